import { badge, el } from "../dom.js";
import { t } from "../settings.js";
import { richText } from "./text.js";

/** @param {Card} card */
export function questionView(card) {
  const turns = card.history.map(({ role, content }) =>
    labelled(role === "user" ? t("User") : role === "assistant" ? t("Assistant") : role, content),
  );
  const asked = el(
    "div",
    { class: "asked", tabindex: 0 },
    el(
      "div",
      { class: "facts" },
      el("span", { class: "id" }, card.id),
      ...card.tags.map((tag) => badge(tag)),
      card.isGenerated && badge(t("generated")),
      card.feedback === "thumbs_down" && badge(t("The user gave a thumbs down"), "bad"),
      card.feedback === "thumbs_up" && badge(t("The user gave a thumbs up"), "good"),
    ),
    el("h1", { "data-part": "question", dir: "auto" }, card.question),
    card.rewrittenQuery && labelled(t("Searched as"), card.rewrittenQuery),
  );
  return el(
    "section",
    { class: "question" },
    asked,
    turns.length > 0 &&
      el(
        "div",
        { class: "aside turns", tabindex: 0 },
        el("div", {}, el("h2", {}, t("Earlier turns")), ...turns),
      ),
    card.reference &&
      el(
        "div",
        { class: "aside", tabindex: 0 },
        el("h2", {}, t("Reference answer")),
        richText(card.reference),
      ),
  );
}

/** @param {string} label @param {string} text */
function labelled(label, text) {
  return el("div", { class: "labelled" }, el("b", {}, label), richText(text));
}
