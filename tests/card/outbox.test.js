import assert from "node:assert/strict";
import { test } from "node:test";
import { Outbox } from "../../annotator/ui/card/outbox.js";
import { settings } from "../../annotator/ui/card/settings.js";
import { Sheet } from "../../annotator/ui/card/sheet.js";
import { describe, saveState } from "../../annotator/ui/card/views/saving.js";
import { cardOf, newBrowser, open, wait } from "./support.js";

const label = (target, value = "relevant") => ({
  type: "label",
  run: "base",
  id: "q",
  kind: "evidence",
  target,
  value,
});
const note = (value, id = "plain") => ({ type: "label", run: "base", id, kind: "note", value });
const targets = (events) => events.map(({ target }) => target);

/** An outbox whose label on chunk b was refused, between two that were stored. */
async function withRefusal() {
  const server = newBrowser();
  server.refuses = ({ target }) => target === "b" && "It is gone.";
  const outbox = new Outbox();
  for (const target of "abc") outbox.add(label(target));
  await wait();
  return { server, outbox };
}

test("events wait through an outage and a reload, and arrive in order", async () => {
  const server = newBrowser();
  server.isReachable = false;
  const closed = new Outbox();
  const numbers = Array.from({ length: 12 }, (_, number) => String(number));
  for (const number of numbers) closed.add(label(number));
  await wait();
  assert.match(saveState(closed), /12 waiting in this browser.*out of reach/);
  server.isReachable = true;
  const reopened = new Outbox();
  await reopened.send();
  assert.deepEqual(targets(server.stored), numbers);
  assert.deepEqual([saveState(reopened), Object.keys(localStorage)], ["✓ Saved", []]);
});

test("a lost reply stores nothing twice, and hides no refusal", async () => {
  const server = newBrowser();
  Object.assign(server, { losesReplies: true, refuses: ({ target }) => target === "b" && "It is gone." });
  const outbox = new Outbox();
  for (const target of "abc") outbox.add(label(target));
  await wait();
  server.losesReplies = false;
  await wait(1000);
  assert.deepEqual([targets(server.stored), saveState(outbox)], [["a", "c"], "⚠ Not saved: 1"]);
});

test("a note is sent once typing pauses, and notes on two items stay apart", async () => {
  const server = newBrowser();
  const outbox = new Outbox();
  for (const event of [note("a"), note("ab"), note("c", "other")]) outbox.add(event, { delay: 400 });
  await wait(399);
  assert.deepEqual(server.stored, []);
  await wait(1);
  assert.deepEqual(
    server.stored.map(({ value }) => value),
    ["ab", "c"],
  );
});

test("with the browser's storage full, it asks to keep the tab open", async () => {
  const server = newBrowser();
  server.isReachable = false;
  localStorage.setItem = () => assert.fail("The quota is exceeded.");
  const outbox = new Outbox();
  outbox.add(label("a"));
  await wait();
  assert.match(saveState(outbox), /keep this tab open/);
  server.isReachable = true;
  await wait(1000);
  assert.deepEqual([outbox.isKept, targets(server.stored)], [true, ["a"]]);
});

test("a refused event stays unsaved after later saves and a reload", async () => {
  const { server, outbox } = await withRefusal();
  outbox.add(label("d"));
  await wait();
  assert.deepEqual(targets(server.stored), ["a", "c", "d"]);
  for (const each of [outbox, new Outbox()]) {
    assert.deepEqual([each.pending, saveState(each)], [1, "⚠ Not saved: 1"]);
    assert.equal(each.refused.entries[0].cause, "It is gone.");
  }
});

test("a retry keeps the time when the label was made, and may be refused again", async () => {
  const { server, outbox } = await withRefusal();
  outbox.retryRefused();
  await wait(60_000);
  assert.equal(outbox.pending, 1);
  server.refuses = () => null;
  outbox.retryRefused();
  await wait();
  const [first, , retried] = server.stored;
  assert.deepEqual([retried.target, retried.age, new Outbox().pending], ["b", 60, 0]);
  assert.notEqual(retried.client, first.client);
});

test("a later label on the same subject takes the place of a refused one", async () => {
  const { server, outbox } = await withRefusal();
  outbox.add(label("b", "partial"));
  await wait();
  assert.deepEqual(
    outbox.refused.entries.map(({ event }) => event.value),
    ["partial"],
  );
  server.refuses = () => null;
  outbox.add(label("b", "irrelevant"));
  await wait();
  assert.equal(new Outbox().pending, 0);
});

test("a refused record of time is not shown as lost work", async () => {
  const server = newBrowser();
  server.refuses = () => "It is gone.";
  const outbox = new Outbox();
  outbox.add({ type: "spend", seconds: 3 });
  await outbox.send();
  assert.deepEqual([outbox.isEmpty, saveState(outbox)], [true, "✓ Saved"]);
});

test("a refused note stays in its box when the item is fetched again", async () => {
  const { server, sheet, sent } = open("plain");
  server.refuses = () => "It is gone.";
  sheet.setNote("Ask legal.");
  await sent();
  sheet.refresh(cardOf("plain"));
  assert.equal(sheet.card.note, "Ask legal.");
  assert.equal(new Sheet(cardOf("plain"), new Outbox()).card.note, "Ask legal.");
  assert.equal(new Sheet(cardOf("cited"), new Outbox()).card.note, "");
});

test("every kind of work can be put into words", async () => {
  const { sheet, actions, sent } = open("with gold");
  settings.causes = [{ id: "incomplete", name: "Incomplete" }];
  actions.chunk(0, "partial");
  actions.clear();
  sheet.setNote("Ask legal.");
  sheet.toggleCause("incomplete");
  sheet.editPoint(null, { text: "In Frankfurt", importance: "vital" });
  sheet.setGoldPresent(sheet.card.gold[0], false);
  sheet.tag("searched_in_vain", "tape");
  actions.toggleRegression();
  sheet.toggleFlag();
  assert.deepEqual((await sent()).map(describe), [
    "evidence: a#1 → partial",
    "evidence: a#1 → removed",
    "Note: Ask legal.",
    "Failure causes: Incomplete",
    "Answer point: In Frankfurt",
    "Gold: 35 days → removed",
    "I searched, and it is not there: tape",
    "Regression: Yes",
    "Flag: Yes",
  ]);
});
