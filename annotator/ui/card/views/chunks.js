import { badge, button, el, kbd } from "../dom.js";
import { quotable } from "../selection.js";
import { t } from "../settings.js";
import { dateAndVersion, goldParts, readable } from "./gold.js";

/** @param {import("./choices.js").Canvas} canvas */
export function chunksView(canvas) {
  const { chunks, gold } = canvas.sheet.card;
  const missed = gold
    .filter(({ state }) => state)
    .map((each) => el("article", { class: "chunk missed" }, ...goldParts(each)));
  return el(
    "section",
    { class: "column chunks" },
    el(
      "header",
      {},
      el("h2", {}, t("Retrieved chunks")),
      button(t("Find evidence"), "/", () => canvas.actions.openDialog("finder"), { class: "action quiet" }),
    ),
    el(
      "div",
      { class: "scroll", tabindex: 0 },
      missed.length > 0 && el("div", { class: "missed-gold", tabindex: 0 }, ...missed),
      ...chunks.map((chunk, index) => chunkView(canvas, chunk, index)),
      chunks.length === 0 && el("p", { class: "empty" }, t("Nothing was retrieved.")),
    ),
  );
}

/** @param {import("./choices.js").Canvas} canvas @param {Chunk} chunk @param {number} index */
function chunkView(canvas, chunk, index) {
  const { actions } = canvas;
  const gold = { passage: t("Known gold"), document: t("Gold document"), part: t("Part of the gold") };
  const hasOwnDocument = chunk.docId && !chunk.shownId.includes(chunk.docId);
  const facts = [
    hasOwnDocument && chunk.docId,
    chunk.title && readable(chunk.shownId),
    chunk.score !== null && t("score {score}", { score: Number(chunk.score.toPrecision(4)) }),
    chunk.rankBefore !== null &&
      chunk.rankBefore !== index + 1 &&
      t("rank {rank} before reranking", { rank: chunk.rankBefore }),
    ...dateAndVersion(chunk),
    chunk.showsDocument && t("The run gives no text, so this is the chunk's whole document."),
  ].filter(Boolean);
  const rank = rankView(index + 1);
  rank.title = t("Rank {rank}", { rank: index + 1 });
  const choices = canvas.choices("evidence", index);
  const element = el(
    "article",
    { class: "chunk" },
    el(
      "header",
      {},
      rank,
      el("h3", { title: chunk.title ?? chunk.shownId }, chunk.title ?? readable(chunk.shownId) ?? t("Chunk")),
      choices,
    ),
    el(
      "div",
      { class: "facts" },
      chunk.isOutsideAccess && badge(`⚠ ${t("Outside the question's access group")}`, "bad"),
      chunk.gold && badge(`★ ${gold[chunk.gold]}`, "gold"),
      facts.join(" · "),
      // The label's origin moves down here. Beside the buttons it would crowd out the chunk's title.
      choices.querySelector(".origin"),
    ),
    chunk.text
      ? quotable({ doc_id: chunk.docId, chunk_id: chunk.id, start: 0, text: chunk.text }, { row: index })
      : el("p", { class: "empty" }, t("The run gives no text for this chunk.")),
  );
  canvas.updates.push(() => {
    const claim = canvas.isShown ? actions.focusedClaim : undefined;
    element.classList.toggle("cited", Boolean(claim?.citations.some(({ rows }) => rows.includes(index))));
  });
  return canvas.row(element, "evidence", index);
}

/** A chunk's rank. The first ten are drawn as keys, the tenth as 0. @param {number} rank */
function rankView(rank) {
  if (rank > 10) return el("span", { class: "rank" }, String(rank));
  return rank === 10 ? el("kbd", {}, "1", el("u", {}, "0")) : kbd(String(rank));
}
