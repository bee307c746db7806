import { settings } from "./settings.js";

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Calls an operation of the project. Throws a Refusal if the server says no, and another error if it is out of reach.
 * @param {string} name
 * @param {Record<string, unknown>} parameters
 * @returns {Promise<any>}
 */
export async function call(name, parameters) {
  const response = await fetch(`${settings.base}api/card/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    // The server cannot read half of a surrogate pair, as left by cutting an emoji in two.
    body: JSON.stringify({ ...parameters, scope: settings.scope }, (_, value) =>
      typeof value === "string" ? value.toWellFormed() : value,
    ),
    signal: AbortSignal.timeout(name === "save" ? 10_000 : 120_000),
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error, response.status);
  return reply.result;
}
