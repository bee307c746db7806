// The card's own modules, on real cards. Only the browser's storage, its clock and the network are stand-ins.
import { execFileSync } from "node:child_process";
import { mock } from "node:test";
import { Actions, startOf } from "../../annotator/ui/card/actions.js";
import { Outbox } from "../../annotator/ui/card/outbox.js";
import { Session } from "../../annotator/ui/card/session.js";
import { settings } from "../../annotator/ui/card/settings.js";
import { Sheet } from "../../annotator/ui/card/sheet.js";

const ROOT = new URL("../..", import.meta.url).pathname;

export const examples = JSON.parse(
  execFileSync(`${ROOT}.venv/bin/python`, ["-m", "tests.card.examples"], { cwd: ROOT, maxBuffer: 1 << 26 }),
);

/** As in a browser, the stored keys are the object's own properties. */
class Storage {
  getItem(key) {
    return this[key] ?? null;
  }
  setItem(key, value) {
    this[key] = value;
  }
  removeItem(key) {
    delete this[key];
  }
}

/** Answers `save` as project/saving.py does. A test adds the other calls that it needs to `calls`. */
class Server {
  stored = [];
  isReachable = true;
  losesReplies = false;
  /** Returns the cause for an event that cannot be stored. */
  refuses = () => null;
  #receipts = {};
  calls = {
    save: ({ client, events }) => {
      const refused = [];
      for (const event of events.filter(({ sequence }) => sequence > (this.#receipts[client] ?? 0))) {
        const cause = this.refuses(event);
        if (cause) {
          refused.push({ sequence: event.sequence, cause, values: {} });
          break;
        }
        this.stored.push({ ...event, client });
        this.#receipts[client] = event.sequence;
      }
      return { acknowledged: this.#receipts[client] ?? 0, refused };
    },
  };

  fetch = async (address, { body }) => {
    if (!this.isReachable) throw new TypeError("Failed to fetch");
    const result = structuredClone(await this.calls[address.split("/").at(-1)](JSON.parse(body)));
    if (this.losesReplies) throw new TypeError("Failed to fetch");
    return { ok: true, json: async () => ({ result }) };
  };
}

/** Starts a test with an empty browser and a stopped clock. */
export function newBrowser(given = {}) {
  mock.timers.reset();
  mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const server = new Server();
  Object.defineProperty(globalThis, "localStorage", { value: new Storage(), configurable: true });
  Object.assign(globalThis, {
    fetch: server.fetch,
    document: { hidden: false },
    HTMLElement: class {},
    requestAnimationFrame: (work) => work(),
  });
  for (const name of Object.keys(settings)) delete settings[name];
  const kinds = Object.entries(examples.values).map(([kind, ids]) => [
    kind,
    { name: kind, ask: `${kind}?`, values: ids.map((id) => ({ id, name: id })) },
  ]);
  Object.assign(settings, {
    base: "/",
    scope: "project/owner",
    run: "base",
    splits: [],
    translations: {},
    guidelines: { version: 0 },
    kinds: Object.fromEntries(kinds),
    rules: examples.rules,
    ...given,
  });
  return server;
}

/** Moves the clock on, and lets the requests that this starts finish. */
export async function wait(milliseconds = 0) {
  await new Promise(setImmediate);
  mock.timers.tick(milliseconds);
  await new Promise(setImmediate);
}

export function cardOf(id, run = "base") {
  return structuredClone(examples.cards[run][id]);
}

/** Opens one of the cards of examples.py. `sent()` gives the events made since it was last called. */
export function open(id, given = {}) {
  const server = newBrowser(given);
  const session = new Session(new Outbox());
  const sheet = new Sheet(cardOf(id, settings.run), session.outbox);
  session.stayOn(sheet);
  const actions = new Actions(session);
  actions.reset(startOf(sheet));
  async function sent() {
    await wait();
    await session.outbox.send();
    return server.stored.splice(0);
  }
  return { server, session, sheet, actions, sent };
}

export function valuesOf(sheet, kind) {
  return sheet.card.judgements.filter((each) => each.kind === kind).map(({ value }) => value);
}

/** Events as "kind target: value". */
export function described(events) {
  return events.map(({ type, kind, target, value }) =>
    type === "label" ? `${[kind, target].filter(Boolean).join(" ")}: ${value}` : type,
  );
}
