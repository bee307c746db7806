import { button, el, kbd, setText } from "../dom.js";
import { CYCLE_KEYS, isComposing } from "../keys.js";
import { settings, t } from "../settings.js";

/** @typedef {import("./choices.js").Canvas} Canvas */

/** @param {Canvas} canvas */
export function overallView(canvas) {
  const { sheet } = canvas;
  /** @param {string} kind @param {Node | null} below */
  const field = (kind, below = null) =>
    (settings.isAdjudication ? sheet.find(kind)?.votes : sheet.find(kind)) &&
    canvas.row(
      el(
        "div",
        { class: "field" },
        el("h3", {}, settings.kinds[kind].name, kind in CYCLE_KEYS && kbd(CYCLE_KEYS[kind].toUpperCase())),
        canvas.choices(kind),
        below,
      ),
      kind,
    );
  return el(
    "section",
    { class: "column overall" },
    el("header", {}, el("h2", {}, t("Verdict")), outcomeView(canvas)),
    el(
      "div",
      { class: "scroll", tabindex: 0 },
      field("refusal"),
      field("answerable"),
      field("relevancy"),
      field("correctness", derivedView(canvas)),
      field("task_completed"),
      causesView(canvas),
      noteView(canvas),
    ),
  );
}

/** @param {Canvas} canvas */
function outcomeView({ sheet, updates }) {
  const element = el("span", { "data-part": "outcome" });
  updates.push(() => {
    const outcome = settings.outcomes[sheet.card.outcome ?? ""];
    element.className = outcome ? `badge ${outcome.tone}${sheet.isDerived ? "" : " outdated"}` : "";
    setText(element, outcome && (sheet.isDerived || !sheet.outbox.failure) ? outcome.name : "");
  });
  return element;
}

/** @param {Canvas} canvas */
function derivedView({ sheet, updates }) {
  const element = el("p", { class: "hint", "data-part": "derived" });
  updates.push(() => {
    const { derivedCorrectness } = sheet.card;
    const derived = settings.kinds.correctness.values.find(({ id }) => id === derivedCorrectness);
    const isAsked = !sheet.find("correctness")?.value && sheet.lacksVitalPoints;
    element.classList.toggle("outdated", Boolean(derived) && !sheet.isDerived);
    if (derived) setText(element, t("From the labels: {value}", { value: derived.name }));
    else
      setText(
        element,
        isAsked ? t("No points to go by: is the answer right?") : t("Follows from the labels."),
      );
  });
  return element;
}

/** @param {Canvas} canvas */
function causesView({ actions, sheet, updates }) {
  const list = el("div", { class: "causes" });
  let drawn = "";
  updates.push(() => {
    const { causes } = sheet.card;
    if (drawn === causes.join()) return;
    drawn = causes.join();
    const chips = causes.map((id) => {
      const name = settings.causes.find((cause) => cause.id === id)?.name ?? id;
      const remove = () => actions.session.change(() => sheet.toggleCause(id));
      return button(`${name} ✕`, null, remove, { class: "badge bad", title: t("Remove") });
    });
    list.replaceChildren(...chips);
  });
  const reason = el("p", { class: "hint" });
  const confirm = button(" ", ";", () => actions.confirmCause(), { title: t("Confirm the derived cause") });
  const derived = el("div", { class: "derived", "data-part": "diagnosis" }, confirm, reason);
  updates.push(() => {
    const { diagnosis, causes } = sheet.card;
    derived.hidden = !diagnosis || causes.length > 0;
    derived.classList.toggle("outdated", !sheet.isDerived);
    if (!diagnosis) return;
    setText(confirm.childNodes[0], `${settings.causes.find(({ id }) => id === diagnosis.cause)?.name}?`);
    setText(reason, t(diagnosis.reason, diagnosis.values));
  });
  const add = button(t("Add"), "D", () => actions.openDialog("causes"), { class: "action quiet" });
  return el("div", { class: "field" }, el("h3", {}, t("Failure causes"), add), list, derived);
}

/** @param {Canvas} canvas */
function noteView({ actions, sheet, updates }) {
  const note = el("textarea", {
    "aria-label": t("Note"),
    rows: 2,
    maxlength: 20_000,
    oninput: () => {
      sheet.setNote(note.value);
      actions.session.draw();
    },
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      const finishes = event.key === "Enter" && (event.ctrlKey || event.metaKey);
      if (isComposing(event) || !(finishes || event.key === "Escape")) return;
      event.preventDefault();
      note.blur();
      if (finishes) actions.finish();
    },
  });
  const origin = el("span", { class: "origin" });
  updates.push(() => {
    const run = sheet.card.noteCarriedFrom;
    setText(origin, run ? t("carried from {run}", { run }) : "");
    if (note.value !== sheet.card.note && !note.matches(":focus")) note.value = sheet.card.note;
  });
  return el(
    "div",
    { class: "field note" },
    el("h3", {}, t("Note"), kbd("M")),
    ...sheet.card.otherNotes.map((text) => el("blockquote", {}, text)),
    origin,
    note,
  );
}
