import { button, el, kbd } from "../dom.js";
import { remembered, t } from "../settings.js";

/**
 * @param {import("../actions.js").Actions} actions @param {() => void} close @param {Point | null} old
 * @returns {import("./dialogs.js").Content}
 */
export function pointDialog(actions, close, old) {
  const { session } = actions;
  // What was typed is remembered, since the reviewer may close the dialog to look something up.
  const subject = JSON.stringify([session.sheet?.card.id, old?.text]);
  const [drafted, draft] = remembered.get("point") ?? [];
  const input = el(
    "textarea",
    {
      autofocus: "",
      rows: 3,
      maxlength: 5000,
      "aria-label": t("Answer point"),
      oninput: () => remembered.set("point", [subject, input.value]),
    },
    drafted === subject ? draft : old?.text,
  );
  input.setSelectionRange(input.value.length, input.value.length);
  const isVital = el("input", { type: "checkbox", checked: old?.importance !== "okay" && "" });
  const isTypo = el("input", { type: "checkbox" });

  /** Saving an empty text removes the point. @param {string} text */
  function save(text) {
    const points = session.sheet?.card.points ?? [];
    /** @type {Point | null} */
    const point = text ? { ...old, text, importance: isVital.checked ? "vital" : "okay" } : null;
    close();
    remembered.set("point", null);
    if (text !== old?.text && points.some((other) => other.text === text)) {
      return session.say(t("That point is already there."));
    }
    if (old?.text !== point?.text || old?.importance !== point?.importance) {
      session.change((sheet) => sheet.editPoint(old, point, isTypo.checked));
    }
    actions.focusOn(
      session.sheet?.card.judgements.find(({ kind, target }) => kind === "coverage" && target === text),
    );
  }

  const typed = () => input.value.trim().replace(/\s+/g, " ");
  const body = el(
    "div",
    { class: "form" },
    el("p", { class: "hint" }, t("One fact that a good answer states.")),
    input,
    el("label", { class: "check" }, isVital, t("Vital: an answer without it is not fully correct")),
    old && el("label", { class: "check" }, isTypo, t("Meaning unchanged: keep the labels")),
    el(
      "div",
      { class: "buttons" },
      old && button(t("Remove"), null, () => save("")),
      el("button", { class: "action primary", onclick: () => save(typed()) }, t("Save"), kbd("Enter")),
    ),
  );
  return {
    title: old ? t("Edit or remove the answer point") : t("Add an answer point"),
    body,
    onKey(event) {
      if (event.key !== "Enter" || event.target instanceof HTMLButtonElement) return;
      event.preventDefault();
      save(typed());
    },
  };
}
