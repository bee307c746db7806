import assert from "node:assert/strict";
import { test } from "node:test";
import { Actions } from "../../annotator/ui/card/actions.js";
import { Outbox } from "../../annotator/ui/card/outbox.js";
import { Session } from "../../annotator/ui/card/session.js";
import { cardOf, newBrowser, valuesOf, wait } from "./support.js";

/** A reviewer at a run of that many items, q0 and onward. Nothing is fetched until `start`. */
function reviewing(size, given = {}) {
  const server = newBrowser(given);
  const ids = Array.from({ length: size }, (_, number) => `q${number}`);
  const cards = (wanted) => wanted.map((id) => ({ ...cardOf("plain"), id }));
  Object.assign(server.calls, {
    position: () => null,
    pointers: () => ({}),
    // A refresh gets no card, since this server does not apply the labels.
    cards: (asked) => (asked.is_refresh ? [] : cards(asked.ids)),
    upcoming: ({ choice, passed, count }) => ({
      cards: cards((choice.ids ?? ids).filter((id) => !passed.includes(id)).slice(0, count)),
      finished: 0,
      total: size,
    }),
  });
  const session = new Session(new Outbox());
  const actions = new Actions(session);
  const shown = () => session.sheet?.card.id ?? null;
  async function start() {
    session.syncSoon(0);
    await wait();
    await wait(100);
  }
  /** Finishes the item on screen, and returns its id. */
  async function finish() {
    const id = shown();
    actions.chunk(0, "relevant");
    actions.fillPlain();
    actions.finish();
    await wait(100);
    return id;
  }
  async function finishAll() {
    const finished = [];
    while (shown()) finished.push(await finish());
    return finished;
  }
  return { server, session, actions, ids, shown, start, finish, finishAll };
}

test("every item comes once, in the server's order", async () => {
  const { session, ids, start, finishAll } = reviewing(60);
  await start();
  assert.deepEqual(await finishAll(), ids);
  assert.deepEqual([session.queue.isExhausted, session.outbox.pending], [true, 0]);
});

test("a skipped item comes back after ten others, or last if there are fewer", async () => {
  for (const [size, place] of [
    [15, 10],
    [4, 3],
  ]) {
    const { session, start, finishAll } = reviewing(size);
    await start();
    session.next();
    const order = await finishAll();
    assert.deepEqual([order.indexOf("q0"), order.length], [place, size]);
  }
});

test("at least sixteen items can be reviewed without the server", async () => {
  const { server, start, finishAll } = reviewing(60);
  await start();
  server.isReachable = false;
  const finished = await finishAll();
  assert.ok(finished.length >= 16, String(finished.length));
  server.isReachable = true;
  await wait(1000);
  assert.deepEqual([...new Set(server.stored.filter(({ kind }) => kind).map(({ id }) => id))], finished);
});

test("going back shows the labels that were made, and going on returns", async () => {
  const { session, shown, start, finish } = reviewing(5);
  await start();
  await finish();
  session.back();
  await wait();
  assert.deepEqual([shown(), session.sheet.open], ["q0", []]);
  session.next();
  assert.equal(shown(), "q1");
});

test("undo returns to the item before it takes a label back", async () => {
  const { session, shown, start, finish } = reviewing(5);
  await start();
  await finish();
  session.undo();
  assert.deepEqual([shown(), session.sheet.open], ["q0", []]);
  session.undo();
  assert.deepEqual(valuesOf(session.sheet, "evidence"), ["relevant", null, null]);
});

test("a new filter drops the items fetched for the old one", async () => {
  const { session, start, finishAll } = reviewing(30);
  await start();
  session.setFilter({ show: "all", ids: ["q7", "q29"] });
  await wait(100);
  assert.deepEqual(await finishAll(), ["q7", "q29"]);
});

test("a shared queue holds few items, and gives up those that went to someone else", async () => {
  const { server, session, shown, start } = reviewing(30, { isQueue: true });
  await start();
  assert.equal(session.queue.ahead.length, 2);
  server.calls.hold = ({ ids }) => ids.filter((id) => id !== "q1");
  await session.queue.hold();
  session.next();
  assert.equal(shown(), "q2");
});

test("a slow start never brings back the item without its new label", async () => {
  const { server, session, actions, start } = reviewing(1);
  const { cards } = server.calls;
  let loads = 0;
  server.calls.position = () => "q0";
  server.calls.cards = (asked) => new Promise((done) => setTimeout(done, 500 * ++loads, cards(asked)));
  // An earlier visit's event is sent while this one starts, and its reply asks for a second start.
  session.outbox.add({ type: "flag", run: "base", id: "q0" });
  await start();
  await wait(400);
  actions.chunk(0, "relevant");
  await wait(1000);
  assert.deepEqual(valuesOf(session.sheet, "evidence"), ["relevant", null, null]);
});
