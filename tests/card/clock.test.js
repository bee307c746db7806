import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock } from "../../annotator/ui/card/clock.js";
import { newBrowser } from "./support.js";

test("a long pause counts as two minutes, and time in another tab not at all", (context) => {
  newBrowser();
  let now = 0;
  context.mock.method(performance, "now", () => now);
  const clock = new Clock();
  now += 5000;
  assert.equal(clock.take(), 5);
  now += 600_000;
  document.hidden = true;
  assert.equal(clock.take(), 120);
  now += 30_000;
  document.hidden = false;
  assert.equal(clock.take(), 0);
});
