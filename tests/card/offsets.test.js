import assert from "node:assert/strict";
import { test } from "node:test";
import { quoteBetween } from "../../annotator/ui/card/selection.js";
import { inUtf16 } from "../../annotator/ui/card/views/text.js";

const TEXT = "😀 👨‍👩‍👧 𠮷野家的备份\r\n保留 35 days. 😀 Twice: 35 days, and then some more.";
const POINTS = [...TEXT];

test("every selection gives a span in code points that holds exactly its quote", () => {
  for (let start = 0; start < POINTS.length; start++) {
    for (let end = start + 1; end <= POINTS.length; end++) {
      const chosen = POINTS.slice(start, end).join("");
      const [units] = inUtf16(TEXT, [{ start, end }]);
      assert.equal(TEXT.slice(units.start, units.end), chosen);
      const found = quoteBetween({ text: TEXT, start: 0 }, units.start, units.end);
      assert.equal(found?.quote ?? "", chosen.trim());
      if (!found) continue;
      assert.equal(POINTS.slice(found.start, found.end).join(""), found.quote);
      assert.equal(found.before, POINTS.slice(Math.max(0, found.start - 24), found.start).join(""));
      assert.equal(found.after, POINTS.slice(found.end, found.end + 24).join(""));
    }
  }
});

test("a quote's span counts from the start of its document, not of the part shown", () => {
  const passage = { doc_id: "ops", chunk_id: null, start: 1000, text: "😀 kept " };
  assert.deepEqual(quoteBetween(passage, 2, 8), {
    doc_id: "ops",
    chunk_id: null,
    quote: "kept",
    start: 1002,
    end: 1006,
    before: "😀 ",
    after: " ",
  });
});
