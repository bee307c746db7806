import { badge, button, el, setText } from "../dom.js";
import { settings, t } from "../settings.js";
import { pointerBar } from "./pointer.js";
import { pointsView } from "./points.js";
import { richText } from "./text.js";

/** @typedef {import("./choices.js").Canvas} Canvas */

/** @param {Canvas} canvas */
export function answerView(canvas) {
  const { claims, error } = canvas.sheet.card;
  const context = (/** @type {string} */ text) => text && el("div", { class: "context" }, richText(text));
  return el(
    "div",
    { class: "stack" },
    el(
      "section",
      { class: "column claims" },
      el("header", {}, el("h2", {}, t("Answer")), pointerBar(canvas)),
      el(
        "div",
        { class: "scroll", tabindex: 0 },
        error && el("p", { class: "empty" }, badge(t("Error"), "bad"), " ", error),
        claims.length === 0 &&
          el("p", { class: "empty" }, t("There is no answer. Only the chunks need judging.")),
        ...claims.flatMap((claim, index) => [
          context(claim.before),
          claimView(canvas, claim, index),
          context(claim.after),
        ]),
      ),
    ),
    pointsView(canvas),
  );
}

/** @param {Canvas} canvas @param {Claim} claim @param {number} index */
function claimView(canvas, claim, index) {
  const { actions, sheet } = canvas;
  const link = button(
    "",
    "L",
    () => {
      actions.focusOn({ kind: "support", index }, false);
      actions.startLink();
    },
    {
      class: "action quiet link",
      title: t("Link the claim to a chunk, then press its number"),
      tabindex: actions.keysAreOn ? -1 : 0,
    },
  );
  const linkText = link.insertBefore(document.createTextNode(""), link.firstChild);
  canvas.updates.push(() => {
    const ranks = sheet.find("support", index)?.links.map((row) => row + 1) ?? [];
    setText(linkText, ranks.length ? `→ ${ranks.join(", ")}` : t("Link"));
    link.classList.toggle("used", ranks.length > 0);
  });
  const citation =
    claim.citations.length > 0 &&
    !(settings.isAdjudication && !canvas.sheet.find("citation", index)?.votes) &&
    canvas.row(
      el(
        "div",
        { class: "citation" },
        el("span", { class: "hint" }, settings.kinds.citation.name),
        canvas.choices("citation", index),
      ),
      "citation",
      index,
    );
  const element = el(
    "article",
    { class: "claim" },
    richText(
      claim.text,
      [...citationSpans(canvas, claim), ...figureSpans(claim)].sort((a, b) => a.start - b.start),
    ),
    el(
      "div",
      { class: "controls" },
      canvas.choices("support", index),
      citation,
      sheet.card.chunks.length > 0 && link,
    ),
  );
  return canvas.row(element, "support", index);
}

/** @param {Claim} claim */
function figureSpans({ unbacked }) {
  const draw = (/** @type {string} */ text) =>
    el("u", { class: "unbacked", title: t("No chunk has this.") }, text);
  return unbacked.map(([start, end]) => ({ start, end, draw }));
}

/** One bracket may hold several citations. @param {Canvas} canvas @param {Claim} claim */
function citationSpans({ actions }, claim) {
  return [...Map.groupBy(claim.citations, ({ start }) => start).values()].map((citations) => {
    const rows = citations.flatMap((citation) => citation.rows);
    const isFlagged = citations.some((citation) => citation.rows.length === 0);
    let clicks = 0;
    const draw = (/** @type {string} */ text) =>
      el(
        "span",
        {
          class: isFlagged ? "cite flagged" : "cite",
          title: rows.length ? `${t("Show the chunk that the claim cites")} (I)` : null,
          onclick: (/** @type {Event} */ event) => {
            if (!rows.length) return;
            event.stopPropagation(); // The claim's row would scroll to its own guess at the evidence.
            actions.reveal({ kind: "evidence", index: rows[clicks++ % rows.length] });
          },
        },
        text,
        isFlagged && badge(`⚠ ${t("not retrieved")}`, "bad", t("This citation names no retrieved chunk.")),
      );
    return { start: citations[0].start, end: citations[0].end, draw };
  });
}
