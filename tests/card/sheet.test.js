import assert from "node:assert/strict";
import { test } from "node:test";
import { cardOf, described, open, valuesOf, wait } from "./support.js";

const POINT = { text: "Kept in Frankfurt", importance: "vital" };

test("the bulk key fills what is open, and overwrites nothing", () => {
  const { sheet, actions } = open("plain");
  actions.chunk(0, "relevant");
  actions.toggle(sheet.find("support", 1), "unsupported");
  actions.fillPlain();
  assert.deepEqual(valuesOf(sheet, "evidence"), ["relevant", "irrelevant", "irrelevant"]);
  assert.deepEqual(valuesOf(sheet, "support"), ["supported", "unsupported"]);
  assert.deepEqual(sheet.open, []);
});

test("the bulk key leaves known gold and a citation of no chunk to the reviewer", async () => {
  const { sheet, actions, sent } = open("cited");
  actions.chunk(2, "partial");
  actions.fillPlain();
  assert.deepEqual(valuesOf(sheet, "evidence"), ["irrelevant", null, "partial"]);
  assert.deepEqual(valuesOf(sheet, "citation"), ["right", null]);
  assert.deepEqual(sheet.open, [sheet.find("evidence", 1), sheet.find("citation", 1)]);
  assert.deepEqual(described((await sent()).filter(({ bulk }) => !bulk)), ["evidence c#1: partial"]);
});

test("the bulk key does not take a likely refusal for an answer", () => {
  const { sheet, actions } = open("refusing");
  actions.fillPlain();
  assert.deepEqual(valuesOf(sheet, "refusal"), [null]);
  actions.toggleKind("refusal", "refused");
  actions.chunk(0, "relevant");
  actions.fillPlain();
  assert.deepEqual([valuesOf(sheet, "support"), valuesOf(sheet, "coverage")], [["no_claim"], ["missing"]]);
});

test("bulk values follow a later correction, and one undo takes all of it back", async () => {
  const { sheet, actions, session, sent } = open("plain");
  actions.chunk(0, "relevant");
  actions.fillPlain();
  const before = structuredClone(sheet.card);
  await sent();
  actions.toggleKind("refusal", "refused");
  assert.deepEqual(described(await sent()), [
    "refusal: refused",
    "support Backups last 35 days.: no_claim",
    "support They run nightly.: no_claim",
    "coverage 35 days: missing",
    "relevancy: null",
  ]);
  session.undo();
  assert.deepEqual(sheet.card, before);
});

test("a citation set in bulk follows its claim", () => {
  const { sheet, actions } = open("cited");
  actions.fillPlain();
  actions.toggle(sheet.find("support", 0), "unsupported");
  assert.equal(sheet.find("citation", 0).value, "wrong");
});

test("bulk values of an earlier visit follow too, where no other run uses them", () => {
  const { sheet, actions } = open("finished");
  actions.toggleKind("refusal", "refused");
  assert.deepEqual(valuesOf(sheet, "support"), ["no_claim", "no_claim"]);
});

test("bulk values that a later run carried stay, and the card says so", () => {
  const { sheet, actions, session } = open("shared");
  actions.toggleKind("refusal", "refused");
  assert.deepEqual(valuesOf(sheet, "support"), ["supported", "no_claim"]);
  assert.match(session.message, /another run uses them: 1/);
});

test("no two actions on another row, or their undo, touch a carried label", async () => {
  const steps = [
    ({ actions }) => actions.fillPlain(),
    ({ actions }) => actions.toggleKind("refusal", "refused"),
    ({ actions }) => actions.toggleKind("refusal", "answered"),
    ({ actions, sheet }) => actions.toggle(sheet.find("support", 1), "unsupported"),
    ({ actions }) => actions.cycle("relevancy"),
    ({ session }) => session.change((sheet) => sheet.editPoint(null, POINT)),
    ({ session }) => session.undo(),
  ];
  for (const [first, second] of steps.flatMap((one) => steps.map((other) => [one, other]))) {
    const card = open("shared", { run: "later" });
    const carried = card.sheet.card.judgements.filter(({ carriedFrom }) => carriedFrom);
    assert.equal(carried.length, 4);
    for (const step of [first, second, steps.at(-1), steps.at(-1)]) step(card);
    const touches = ({ kind, target }) =>
      carried.some((each) => each.kind === kind && each.target === target);
    assert.deepEqual((await card.sent()).filter(touches), []);
  }
});

test("chunks with the same text share one label", () => {
  const { sheet, actions } = open("twin chunks");
  actions.chunk(1, "relevant");
  assert.deepEqual(valuesOf(sheet, "evidence"), ["relevant", "relevant", null]);
});

test("undo over a colleague's label clears one's own, and signs nothing for them", async () => {
  const { sheet, actions, session, sent } = open("by a colleague");
  actions.toggle(sheet.find("support", 0), "partial");
  session.undo();
  assert.deepEqual(
    (await sent()).map(({ value }) => value),
    ["partial", null],
  );
  assert.deepEqual([sheet.find("support", 0).value, sheet.find("support", 0).by], ["supported", "r1"]);
});

test("the reviewer's verdict is stored again after every change to the points", async () => {
  const { sheet, actions, session, sent } = open("with reference");
  actions.toggle(sheet.find("correctness"), "wrong");
  await sent();
  for (const change of [
    () => actions.pointsFromReference(),
    () => session.change(() => sheet.editPoint(sheet.card.points[0], { ...POINT, text: "30 days" })),
    () => session.change(() => sheet.editPoint(sheet.card.points[0], null)),
    () => session.undo(),
  ]) {
    change();
    assert.deepEqual(described(await sent()), ["point", "correctness: wrong"]);
  }
});

test("a colleague's verdict is not signed by whoever adds a point, who is told that it lapsed", async () => {
  const { server, session, sent } = open("by a colleague");
  const withoutVerdict = cardOf("by a colleague");
  Object.assign(withoutVerdict.judgements.at(-1), { value: null, by: null });
  server.calls.cards = () => [withoutVerdict];
  session.change((sheet) => sheet.editPoint(null, POINT));
  assert.deepEqual(described(await sent()), ["point"]);
  await wait(100);
  assert.match(session.message, /verdict by r1 no longer applies/);
});

test("a point that comes back has its label, so the bulk key cannot overwrite it", () => {
  const { sheet, actions, session } = open("plain");
  actions.toggle(sheet.find("coverage"), "missing");
  session.change(() => sheet.editPoint(sheet.card.points[0], null));
  session.undo();
  actions.fillPlain();
  assert.deepEqual(valuesOf(sheet, "coverage"), ["missing"]);
});

test("a reworded point keeps its label only if its meaning is unchanged", () => {
  for (const [sameMeaning, kept] of [
    [true, "missing"],
    [false, null],
  ]) {
    const { sheet, actions } = open("plain");
    actions.toggle(sheet.find("coverage"), "missing");
    sheet.editPoint(sheet.card.points[0], { ...POINT, text: "35 day" }, sameMeaning);
    assert.deepEqual(valuesOf(sheet, "coverage"), [kept]);
  }
});
