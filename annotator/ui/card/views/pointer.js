import { button, el, setText } from "../dom.js";
import { t } from "../settings.js";
import { rangesIn } from "./text.js";

/** The answer's heading: what to check, or the way through the evidence. @param {import("./choices.js").Canvas} canvas */
export function pointerBar(canvas) {
  const { actions } = canvas;
  const hint = el("span", { class: "hint" }, " ");
  const link = button(" ", "Shift Z", () => actions.supportWithHighlighted(), { class: "action quiet" });
  const step = button(" ", "]", () => actions.stepPointer(1), { class: "action quiet pointer" });
  canvas.updates.push(() => {
    const spans = canvas.isShown ? actions.pointers : undefined;
    const pointed = spans?.[actions.pointer];
    hint.hidden = Boolean(pointed);
    step.hidden = !pointed;
    const isRuledOut = pointed && canvas.sheet.find("evidence", pointed[0])?.value === "irrelevant";
    link.hidden = !(pointed && actions.focus.kind === "support") || Boolean(isRuledOut);
    setText(hint, spans ? t("No sentence looks like evidence.") : t("Do the chunks back each claim?"));
    if (!pointed) return;
    setText(
      step.childNodes[0],
      t("Evidence {place} of {count}", { place: actions.pointer + 1, count: spans.length }),
    );
    setText(link.childNodes[0], t("Mark supported, link chunk {rank}", { rank: pointed[0] + 1 }));
  });
  return el("div", { class: "pointer-bar" }, hint, link, step);
}

/**
 * Marks the likeliest sentences for the row in focus. The browser paints them, so no text is laid out again.
 * @param {import("../actions.js").Actions} actions @param {(place: Place) => Element | undefined} rowAt
 */
export function highlighter(actions, rowAt) {
  /** @type {unknown[]} */
  let drawn = [];
  return () => {
    const { pointers = [], pointer, focus, session } = actions;
    const kind = focus.kind === "coverage" ? "support" : "evidence";
    const rows = pointers.map(([index]) => rowAt({ kind, index }));
    const state = rows.length ? [pointers, pointer, rows[0]] : [];
    if (state.length === drawn.length && state.every((part, place) => part === drawn[place])) return;
    drawn = state;
    const texts = (kind === "support" ? session.sheet?.card.claims : session.sheet?.card.chunks) ?? [];
    const ranges = pointers.map(([index, start, end], place) => {
      const box = rows[place]?.querySelector(".text");
      return box ? rangesIn(box, texts[index].text, start, end) : [];
    });
    CSS.highlights?.set("likely", new Highlight(...ranges.slice(pointer + 1, pointer + 3).flat()));
    CSS.highlights?.set("likeliest", new Highlight(...(ranges[pointer] ?? [])));
    if (ranges[pointer]?.length) scrollTo(ranges[pointer][0], rows[pointer]);
  };
}

/** Scrolls to the sentence, and shows its chunk's heading too if both fit. @param {Range} range @param {Element | undefined} row */
function scrollTo(range, row) {
  const box = row?.closest(".scroll");
  if (!row || !box) return;
  row.scrollIntoView({ block: "nearest" });
  const [view, sentence] = [box, range].map((each) => each.getBoundingClientRect());
  if (sentence.top < view.top || sentence.bottom > view.bottom)
    box.scrollTop += sentence.top - view.top - view.height / 3;
}
