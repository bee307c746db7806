import { t } from "./settings.js";

/** @typedef {import("./actions.js").Actions} Actions */
/** @typedef {{keys: string[], shown?: string, does: string, run: (actions: Actions, place: number) => void}} Shortcut */

const DIGITS = [..."1234567890"];
/** The keys that give the row in focus its first, second… value. */
export const VALUE_KEYS = [..."zxcvb"];
/** The keys that work wherever the focus is. @type {Record<string, string[]>} */
export const DIRECT_KEYS = { refusal: ["e", "r"], answerable: ["y", "n"] };
/** @type {Record<string, string>} */
export const CYCLE_KEYS = { relevancy: "t", correctness: "o" };

/** @returns {Shortcut[]} */
export function shortcuts() {
  return [
    {
      keys: DIGITS,
      shown: "1 … 0",
      does: t("Mark a chunk relevant, or clear it"),
      run: (a, n) => a.chunk(n, "relevant"),
    },
    {
      keys: DIGITS.map((digit) => `shift+${digit}`),
      shown: "Shift 1 … 0",
      does: t("Mark a chunk partial"),
      run: (a, n) => a.chunk(n, "partial"),
    },
    {
      keys: ["a"],
      does: t("Give the rest their plain value: other chunks irrelevant, the answer fine"),
      run: (a) => a.fillPlain(),
    },
    { keys: ["enter"], shown: "Enter", does: t("Finish and show the next item"), run: (a) => a.finish() },
    {
      keys: ["arrowup", "arrowdown", "k", "j"],
      shown: "↑ ↓",
      does: t("Move between rows"),
      run: (a, n) => a.move(n % 2 ? 1 : -1),
    },
    {
      keys: ["pageup", "pagedown"],
      shown: "PgUp PgDn",
      does: t("Scroll the section"),
      run: (a, n) => a.scroll(n ? 1 : -1),
    },
    { keys: [",", "."], does: t("Move between sections"), run: (a, n) => a.moveSection(n ? 1 : -1) },
    {
      keys: VALUE_KEYS,
      does: t("Choose a value in the row, from left to right"),
      run: (a, n) => a.choose(n),
    },
    { keys: ["backspace", "delete"], shown: "Delete", does: t("Clear the row"), run: (a) => a.clear() },
    {
      keys: DIRECT_KEYS.refusal,
      does: t("Answered, or refused"),
      run: (a, n) => a.toggleKind("refusal", n ? "refused" : "answered"),
    },
    {
      keys: DIRECT_KEYS.answerable,
      does: t("The knowledge base can answer, or cannot"),
      run: (a, n) => a.toggleKind("answerable", n ? "no" : "yes"),
    },
    { keys: [CYCLE_KEYS.relevancy], does: t("Step through relevancy"), run: (a) => a.cycle("relevancy") },
    {
      keys: [CYCLE_KEYS.correctness],
      does: t("Step through overall correctness"),
      run: (a) => a.cycle("correctness"),
    },
    {
      keys: ["[", "]"],
      does: t("Step through the likely evidence for a claim or a point"),
      run: (a, n) => a.stepPointer(n ? 1 : -1),
    },
    {
      keys: ["shift+z"],
      shown: "Shift Z",
      does: t("Supported, and linked to the highlighted chunk"),
      run: (a) => a.supportWithHighlighted(),
    },
    { keys: ["l"], does: t("Link the claim to a chunk, then press its number"), run: (a) => a.startLink() },
    { keys: ["i"], does: t("Show the chunk that the claim cites"), run: (a) => a.followCitation() },
    {
      keys: [" "],
      shown: t("Space"),
      does: t("Mark the selected text as a gold quote"),
      run: (a) => a.markSelection(),
    },
    {
      keys: ["/"],
      does: t("Search the knowledge base, and manage the gold"),
      run: (a) => a.openDialog("finder"),
    },
    { keys: ["="], does: t("Add the question to the regression set"), run: (a) => a.toggleRegression() },
    { keys: ["p"], does: t("Add an answer point"), run: (a) => a.openPointEditor(null) },
    { keys: ["w"], does: t("Edit or remove the answer point"), run: (a) => a.editFocusedPoint() },
    { keys: ["q"], does: t("Turn the reference answer into points"), run: (a) => a.pointsFromReference() },
    {
      keys: ["d"],
      does: t("Choose a failure cause, then press its letter"),
      run: (a) => a.openDialog("causes"),
    },
    { keys: [";"], does: t("Confirm the derived cause"), run: (a) => a.confirmCause() },
    { keys: ["m"], does: t("Write a note; Esc leaves it, Ctrl+Enter finishes"), run: (a) => a.focusNote() },
    { keys: ["u"], does: t("Undo"), run: (a) => a.session.undo() },
    { keys: ["arrowleft"], shown: "←", does: t("Back"), run: (a) => a.session.back() },
    {
      keys: ["s", "arrowright"],
      shown: "S →",
      does: t("Skip; the item comes back later"),
      run: (a) => a.session.next(),
    },
    { keys: ["f"], does: t("Flag for later"), run: (a) => a.session.change((sheet) => sheet.toggleFlag()) },
    { keys: ["g"], does: t("Go to a question"), run: (a) => a.openDialog("jump") },
    { keys: ["h"], does: t("Choose the run and which items to show"), run: (a) => a.openDialog("filter") },
    { keys: ["?"], does: t("Keys and guidelines"), run: (a) => a.openDialog("help") },
  ];
}

/** Whether the key belongs to an input method. Safari reports the Enter that ends it only by key code. @param {KeyboardEvent} event */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/** @param {KeyboardEvent} event */
export function keyName(event) {
  // Some layouts need Shift for a digit, so a typed digit always counts as one.
  const shiftedDigit = event.shiftKey && event.code.startsWith("Digit") && !DIGITS.includes(event.key);
  const name = event.key.toLowerCase().normalize("NFKC");
  if (shiftedDigit) return `shift+${event.code.at(-1)}`;
  return event.shiftKey && name === "z" ? "shift+z" : name;
}

/** @param {Actions} actions @param {HTMLElement} root @returns {(event: KeyboardEvent) => void} */
export function keyHandler(actions, root) {
  const table = shortcuts();
  return (event) => {
    if (isComposing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const [target] = event.composedPath();
    const isElement = target instanceof HTMLElement;
    if (root.querySelector("dialog[open]") || (isElement && target.matches("textarea, select, input")))
      return;
    const name = keyName(event);
    // On a focused button or link, Enter and Space keep their usual meaning.
    if ((name === "enter" || name === " ") && isElement && target.matches("button, a")) return;
    if (name === "escape" && actions.isLinking) return actions.startLink();
    const shortcut = table.find(({ keys }) => keys.includes(name));
    if (!shortcut || !actions.keysAreOn) return;
    event.preventDefault();
    event.stopPropagation();
    // Any other key replaces the prompt for a link, so the next digit must not make one.
    if (name !== "l" && !DIGITS.includes(name)) actions.isLinking = false;
    if (!event.repeat || /^(arrow|page)(up|down)$/.test(name))
      shortcut.run(actions, shortcut.keys.indexOf(name));
  };
}
