import { el, setText } from "../dom.js";
import { DIRECT_KEYS, VALUE_KEYS } from "../keys.js";
import { settings, t } from "../settings.js";

/** @type {Record<string, string>} */
const SYMBOLS = { good: "✓", partial: "◐", bad: "✕", conflict: "≠", none: "–", plain: "●" };

/** The state that the views of one item share. An item is built once, and `updates` run after every change. */
export class Canvas {
  /** @type {(() => void)[]} */
  updates = [];
  /** @type {Map<string, HTMLElement>} */
  rows = new Map();

  /** @param {import("../actions.js").Actions} actions @param {import("../sheet.js").Sheet} sheet @param {Place} start */
  constructor(actions, sheet, start) {
    this.actions = actions;
    this.sheet = sheet;
    this.start = start;
  }

  get isShown() {
    return this.sheet === this.actions.session.sheet;
  }

  /** An item that is still to come is drawn as it will open. */
  get focus() {
    return this.isShown ? this.actions.focus : this.start;
  }

  /**
   * Makes `element` the row of a judgement: it takes the focus on a click, and shows its state.
   * @param {HTMLElement} element @param {string} kind @param {number} index
   */
  row(element, kind, index = 0) {
    const { actions, sheet } = this;
    this.rows.set(`${kind}:${index}`, element);
    element.classList.add("row");
    Object.assign(element.dataset, { kind, index });
    element.addEventListener("click", (event) => {
      event.stopPropagation();
      if (actions.isLinking && kind === "evidence") actions.link(index);
      else if (!actions.isLinking) actions.focusOn({ kind, index }, false);
    });
    this.updates.push(() => {
      const judgement = sheet.find(kind, index);
      const value = sheet.valueOf(judgement) ?? "";
      if (settings.isAdjudication) element.classList.toggle("disputed", Boolean(judgement?.votes));
      if (element.dataset.value !== value) element.dataset.value = value;
      element.classList.toggle("focused", this.focus.kind === kind && this.focus.index === index);
      const isWanted = this.isShown && actions.marksOpenRows && judgement && sheet.isOpen(judgement);
      element.classList.toggle("wanted", Boolean(isWanted));
    });
    return element;
  }

  /** The buttons of a judgement's values, and a word on where its label came from. @param {string} kind */
  choices(kind, index = 0) {
    const { actions, sheet } = this;
    const { values, ask } = settings.kinds[kind];
    const buttons = values.map((value, place) =>
      el(
        "button",
        {
          type: "button",
          class: `choice ${value.tone}`,
          title: guideOf(value),
          tabindex: actions.keysAreOn ? -1 : 0,
          "data-value": value.id,
          "data-symbol": SYMBOLS[value.tone],
          "data-key": (DIRECT_KEYS[kind] ?? VALUE_KEYS)[place].toUpperCase(),
          // The second click of a double click would clear the value again.
          onclick: (/** @type {MouseEvent} */ { detail }) =>
            actions.isLinking || detail > 1 || actions.toggle(sheet.find(kind, index), value.id),
        },
        value.name,
      ),
    );
    if (settings.isAdjudication) {
      const votes = sheet.find(kind, index)?.votes;
      if (!votes) return el("div");
      for (const each of buttons) {
        const count = votes.filter((vote) => vote === each.dataset.value).length;
        if (count) each.append(el("b", { class: "votes" }, ` ×${count}`));
      }
    }
    const origin = el("span", { class: "origin" });
    const direct = kind in DIRECT_KEYS ? " direct" : "";
    const group = el(
      "div",
      { class: `choices${direct}`, role: "group", "aria-label": ask },
      ...buttons,
      origin,
    );
    this.updates.push(() => {
      const judgement = sheet.find(kind, index);
      if (!judgement) return;
      // A "no" that waits for a disputed chunk is not in force, but it is still the reviewer's choice.
      const value = sheet.valueOf(judgement) ?? judgement.value;
      for (const each of buttons) {
        const isChosen = String(each.dataset.value === value);
        if (each.ariaPressed !== isChosen) each.ariaPressed = isChosen;
      }
      setText(origin, [originOf(judgement, sheet), suggestionOf(judgement)].filter(Boolean).join(" · "));
    });
    return group;
  }
}

/** A tooltip. @param {{guide?: string, example?: string}} words */
export function guideOf({ guide, example }) {
  return guide && `${guide}\n${t("Example: {example}", { example })}`;
}

/** @param {Judgement} judgement */
function suggestionOf({ kind, suggested }) {
  const value = settings.kinds[kind].values.find(({ id }) => id === suggested?.value)?.name;
  return suggested && (value ? t("Suggested: {value}", { value }) : t("the judges disagree"));
}

/** @param {Judgement} judgement @param {import("../sheet.js").Sheet} sheet */
function originOf(judgement, sheet) {
  const { kind, key, value, carriedFrom, by, byModel, disputed } = judgement;
  if (settings.isAdjudication) return value ? t("decided") : t("reviewers disagree");
  if (kind === "answerable" && sheet.hasRelevantChunk)
    return sheet.isRelevantHere ? t("a chunk is relevant") : t("another run found it");
  if (kind === "answerable" && sheet.mayHaveRelevantChunk && !sheet.valueOf(judgement))
    return t("reviewers disagree on a chunk");
  if (kind === "answerable" && !value && sheet.card.givenAnswerable) return t("from the test set");
  if (disputed) return t("reviewers disagree");
  if (!value)
    return kind === "correctness" || kind === "task_completed" || sheet.isOpen(judgement)
      ? ""
      : t("not needed");
  const isShared = sheet.card.judgements.some((other) => other.key === key && other !== judgement);
  return [
    carriedFrom && t("carried from {run}", { run: carriedFrom }),
    byModel ? t("model-labelled") : by && t("by {name}", { name: by }),
    isShared && t("same text, same label"),
  ]
    .filter(Boolean)
    .join(" · ");
}
