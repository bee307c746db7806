import { badge, button, el } from "../dom.js";
import { t } from "../settings.js";
import { richText } from "./text.js";

/** @param {import("./choices.js").Canvas} canvas */
export function pointsView(canvas) {
  const { actions, sheet } = canvas;
  const { points, reference, claims } = sheet.card;
  const rows = points.map((point, index) => {
    const edit = button(t("Edit"), "W", () => actions.openPointEditor(point), {
      class: "action quiet link",
      tabindex: actions.keysAreOn ? -1 : 0,
    });
    const optional =
      point.importance === "okay" && badge(t("optional"), "none", t("A correct answer may leave this out."));
    const controls = el(
      "div",
      { class: "controls" },
      optional,
      point.generated && badge(t("model-written")),
      edit,
      claims.length > 0 && canvas.choices("coverage", index),
    );
    return canvas.row(el("article", { class: "point" }, richText(point.text), controls), "coverage", index);
  });
  const isUnused = sheet.card.referencePoints.some((text) => points.every((point) => point.text !== text));
  return el(
    "section",
    { class: "column points" },
    el(
      "header",
      {},
      el("h2", {}, t("Answer points")),
      reference &&
        isUnused &&
        button(t("From the reference"), "Q", () => actions.pointsFromReference(), { class: "action quiet" }),
      button(t("Add"), "P", () => actions.openPointEditor(null), { class: "action quiet" }),
    ),
    el(
      "div",
      { class: "scroll", tabindex: 0 },
      ...rows,
      rows.length === 0 &&
        el("p", { class: "empty" }, t("None yet. A point is one fact that a good answer states.")),
    ),
  );
}
