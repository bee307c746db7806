import assert from "node:assert/strict";
import { test } from "node:test";
import { advice } from "../../annotator/ui/card/advice.js";
import { keyHandler, keyName, shortcuts } from "../../annotator/ui/card/keys.js";
import { described, open, valuesOf } from "./support.js";

/** Opens a card, with `press` for its keys. */
function openWithKeys(id, given) {
  const card = open(id, given);
  const handle = keyHandler(card.actions, { querySelector: () => null });
  const usual = { code: "", composedPath: () => [], preventDefault() {}, stopPropagation() {} };
  const press = (...keys) => {
    for (const key of keys) handle({ ...usual, ...(typeof key === "string" ? { key } : key) });
  };
  return { ...card, press };
}

test("no key has two meanings", () => {
  open("plain");
  const keys = shortcuts().flatMap((shortcut) => shortcut.keys);
  assert.deepEqual(keys, [...new Set(keys)]);
});

test("keys are named alike on other layouts and in full width", () => {
  const names = [
    { key: "!", code: "Digit1", shiftKey: true },
    { key: "1", code: "Digit1", shiftKey: true },
    { key: "？", code: "Slash", shiftKey: true },
    { key: "A", code: "KeyA" },
    { key: "Z", code: "KeyZ", shiftKey: true },
  ].map(keyName);
  assert.deepEqual(names, ["shift+1", "1", "?", "a", "shift+z"]);
});

test("a held key, a browser's shortcut and an input method label nothing", async () => {
  const { press, sent } = openWithKeys("plain");
  for (const sign of ["repeat", "ctrlKey", "metaKey", "altKey", "isComposing"])
    press({ key: "1", [sign]: true });
  press({ key: "1", keyCode: 229 });
  assert.deepEqual(await sent(), []);
});

test("a value key labels the row in focus, and moves to the next open one", () => {
  const { sheet, actions, press } = openWithKeys("plain");
  press("2", "ArrowUp", "x");
  assert.deepEqual(valuesOf(sheet, "evidence"), ["partial", "relevant", null]);
  assert.deepEqual(actions.focus, { kind: "evidence", index: 2 });
});

test("the section keys go round the card", () => {
  const { actions, press } = openWithKeys("plain");
  const visited = [".", ".", ".", ".", ","].map((key) => {
    press(key);
    return actions.focus.kind;
  });
  assert.deepEqual(visited, ["support", "coverage", "refusal", "evidence", "refusal"]);
});

test("choosing a carried value confirms it before it clears it", async () => {
  const { press, sent } = openWithKeys("shared", { run: "later" });
  press("1");
  const [confirmed] = await sent();
  assert.deepEqual([confirmed.value, confirmed.bulk], ["relevant", false]);
  press("1");
  assert.deepEqual(described(await sent()), ["evidence a#1: null"]);
});

test("L and a digit link the claim to that chunk", async () => {
  const { press, sent } = openWithKeys("plain");
  press(".", "l", "3");
  assert.deepEqual(
    (await sent()).map(({ kind, value, links }) => [kind, value, links]),
    [["support", "supported", ["c#1"]]],
  );
});

test("another key ends the wait for a link", () => {
  const { sheet, press } = openWithKeys("plain");
  press(".", "l", "ArrowDown", "1");
  assert.deepEqual([valuesOf(sheet, "evidence")[0], valuesOf(sheet, "support")], ["relevant", [null, null]]);
});

test("a relevant chunk settles that the question is answerable", async () => {
  const { session, press, sent } = openWithKeys("plain");
  press("1", "n");
  assert.deepEqual(described(await sent()), ["evidence a#1: relevant"]);
  assert.match(session.message, /the knowledge base can answer/);
});

test("Enter stays on an unfinished item, and points to what is open", () => {
  const { sheet, actions, session, press } = openWithKeys("cited");
  press("1", "a", ".", "Enter");
  assert.equal(session.sheet, sheet);
  assert.deepEqual(actions.focus, { kind: "evidence", index: 1 });
  assert.match(session.message, /Still open: 2/);
});

test("the reference adds only the points that are new", () => {
  const { sheet, press } = openWithKeys("with reference");
  press("q", "q");
  assert.deepEqual(
    sheet.card.points.map(({ text }) => text),
    ["35 days", "Kept in Frankfurt."],
  );
});

test("an adjudicator can label only the disputed rows", async () => {
  const { sheet, press, sent } = openWithKeys("plain", { isAdjudication: true });
  sheet.find("evidence", 1).votes = ["irrelevant", "relevant"];
  press("1", "a", "r", "2");
  assert.deepEqual([described(await sent()), sheet.open], [["evidence b#1: relevant"], []]);
});

test("the footer says what the bulk key left in doubt", () => {
  const { sheet, actions, session, press } = openWithKeys("without points");
  const says = (words) => assert.match(advice(session).text, words);
  says(/then press A/);
  press("a", "n");
  says(/it should have refused/);
  press("u", "y");
  says(/no chunk is relevant/);
  press("1");
  says(/underlined figure/);
  actions.toggle(sheet.find("support", 0), "supported");
  says(/press O/);
  press("o");
  assert.deepEqual(advice(session), { text: "All judged. Press Enter.", isNotice: false });
});
