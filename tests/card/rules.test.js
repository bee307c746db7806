import assert from "node:assert/strict";
import { test } from "node:test";
import { goldOf } from "../../annotator/ui/card/selection.js";
import { examples, open } from "./support.js";

const DISPUTED_CHUNK = "given False, labels [], chunk [relevant irrelevant] in base";

test("the card and the server agree on what is answerable and finished, whoever labelled what", () => {
  const cases = Object.entries(examples.serverDecided);
  assert.equal(cases.length, 96);
  for (const [id, decided] of cases) {
    const { sheet } = open(id);
    const answerable = { yes: true, no: false, null: null }[sheet.valueOf(sheet.find("answerable"))];
    assert.deepEqual({ answerable, finished: sheet.open.length === 0 }, decided, id);
  }
});

test("a disputed chunk holds back the test set's no until the reviewer judges that chunk", () => {
  const { sheet, actions, session } = open(DISPUTED_CHUNK);
  const answerable = () => sheet.valueOf(sheet.find("answerable"));
  assert.deepEqual([answerable(), sheet.open], [null, [sheet.find("answerable")]]);
  actions.chunk(0, "irrelevant");
  assert.deepEqual([answerable(), sheet.open], ["no", []]);
  session.undo();
  assert.equal(answerable(), null);
  actions.chunk(0, "relevant");
  assert.equal(answerable(), "yes");
});

test("a no that waits for a disputed chunk is not asked for again", () => {
  const { sheet, actions } = open(DISPUTED_CHUNK);
  actions.toggleKind("answerable", "no");
  assert.deepEqual([sheet.valueOf(sheet.find("answerable")), sheet.open], [null, []]);
});

test("gold is replaced and removed by the server's identity, not by its words", () => {
  const { sheet } = open("with gold");
  const [first, second] = sheet.card.gold;
  assert.equal(first.text, second.text);
  const tied = { ...second, evidence: { ...second.evidence, point: "35 days" } };
  sheet.addGold(tied);
  assert.deepEqual(sheet.card.gold, [first, tied]);
  sheet.setGoldPresent(first, false);
  assert.deepEqual(sheet.card.gold, [tied]);
});

test("gold that the server has not seen yet is told apart, and can be taken back", async () => {
  const { sheet, sent } = open("plain");
  const [one, other] = ["One.", "Other."].map((quote) => goldOf({ doc_id: "z", quote }, {}));
  sheet.addGold(one);
  const undo = sheet.addGold(other);
  assert.deepEqual(sheet.card.gold, [one, other]);
  undo();
  assert.deepEqual(sheet.card.gold, [one]);
  assert.equal((await sent()).at(-1).present, "withdrawn");
});
