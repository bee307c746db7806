// The rules are written in review/expectations.py. The card only looks up their results.
import { settings } from "./settings.js";

/**
 * Whether the knowledge base can answer: "yes", "no", or null while that is not settled.
 * @param {{hasRelevant: boolean, mayHaveRelevant: boolean, label: string | null, given: string | null}} facts
 */
export function decideAnswerable({ hasRelevant, mayHaveRelevant, label, given }) {
  return settings.rules.answerable[[hasRelevant, mayHaveRelevant, label, given].join("|")];
}

/**
 * Whether a judgement is needed, and the plain value that the bulk key gives it.
 * @param {string} kind
 * @param {{refusal: string | null, answerable: string | null, support: string | null}} values
 * @returns {Expectation}
 */
export function expectationOf(kind, { refusal, answerable, support }) {
  const optional = { needed: false, plain: null };
  return settings.rules.expectations[[kind, refusal, answerable, support].join("|")] ?? optional;
}
