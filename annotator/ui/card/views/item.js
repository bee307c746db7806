import { startOf } from "../actions.js";
import { afterPaint, el } from "../dom.js";
import { answerView } from "./answer.js";
import { Canvas } from "./choices.js";
import { chunksView } from "./chunks.js";
import { overallView } from "./overall.js";
import { highlighter } from "./pointer.js";
import { questionView } from "./question.js";

/** The parts of a card that are built once. When one changes, only its view is built again. */
const PARTS = [
  {
    build: (/** @type {Canvas} */ canvas) => questionView(canvas.sheet.card),
    of: ["question", "history", "reference", "tags"],
  },
  { build: chunksView, of: ["chunks", "gold"] },
  { build: answerView, of: ["points"] },
  { build: overallView, of: ["otherNotes"] },
];

/** @param {import("../actions.js").Actions} actions @param {import("../sheet.js").Sheet} sheet */
export function itemView(actions, sheet) {
  const element = el("div", { class: "item offstage", inert: "" });
  const start = startOf(sheet);
  const parts = PARTS.map((part) => ({
    ...part,
    canvas: new Canvas(actions, sheet, start),
    node: /** @type {Element} */ (element.appendChild(el("div"))),
    /** @type {unknown[]} */
    drawn: [],
  }));
  /** @type {Element[]} */
  let deferred = [];
  const highlight = highlighter(actions, rowAt);

  function update() {
    for (const part of parts) {
      const data = part.of.map((name) => sheet.card[/** @type {keyof Card} */ (name)]);
      const isSame = data.every((value, place) => value === part.drawn[place]);
      if (!isSame && (!part.drawn.length || JSON.stringify(data) !== JSON.stringify(part.drawn))) {
        part.canvas = new Canvas(actions, sheet, start);
        part.node = replaced(part.node, part.build(part.canvas));
      }
      part.drawn = data;
      for (const each of part.canvas.updates) each();
    }
    nameForTests();
    if (sheet !== actions.session.sheet) return;
    if (actions.pointers) activate();
    highlight();
  }

  /** @param {Place} place */
  function rowAt({ kind, index }) {
    return parts.map(({ canvas }) => canvas.rows.get(`${kind}:${index}`)).find(Boolean);
  }

  /** @param {Place} place */
  function reveal({ kind, index }) {
    activate();
    const row = rowAt({ kind, index });
    row?.scrollIntoView({ block: "nearest" });
    if (actions.focus.kind !== kind || actions.focus.index !== index)
      row?.animate({ backgroundColor: ["var(--accent-wash)", "transparent"] }, 900);
  }

  function layOut() {
    update();
    // Rows below the fold are left out of the first paint.
    const fold = element.getBoundingClientRect().bottom;
    const rows = [...element.querySelectorAll(".chunk.row, .claim.row")].slice(0, 40);
    deferred = rows.filter((row) => row.getBoundingClientRect().top > fold);
    for (const row of deferred) row.classList.add("deferred");
    element.querySelector("textarea")?.getBoundingClientRect();
  }

  /** Makes the item interactive and draws the rows below the fold. Neither holds up the first paint. */
  function activate() {
    element.inert = element.classList.contains("offstage");
    for (const row of deferred.splice(0)) row.classList.remove("deferred");
  }

  function enter() {
    element.classList.remove("offstage");
    nameForTests();
    actions.reset(start);
    afterPaint(activate);
    actions.reveal = reveal;
    actions.scroll = (pages) => {
      const box = element.querySelector(".focused")?.closest(".scroll") ?? element.querySelector(".scroll");
      box?.scrollBy(0, pages * box.clientHeight * 0.85);
    };
    actions.focusNote = () => {
      activate();
      element.querySelector("textarea")?.focus();
    };
  }

  /** Only hides the item. It is removed from the page after the next one is painted. */
  function leave() {
    element.classList.add("offstage", "left");
    element.querySelector("textarea")?.blur();
    CSS.highlights?.clear();
    nameForTests();
  }

  /** Only the item on screen answers to a test id. */
  function nameForTests() {
    const isShown = !element.classList.contains("offstage");
    for (const part of element.querySelectorAll("[data-part]")) {
      if (isShown) part.setAttribute("data-testid", part.getAttribute("data-part") ?? "");
      else part.removeAttribute("data-testid");
    }
  }

  return { sheet, element, update, layOut, enter, leave };
}

/** Replaces a view, and keeps its scroll positions. @param {Element} old @param {Element} fresh */
function replaced(old, fresh) {
  const places = [...old.querySelectorAll(".scroll")].map(({ scrollTop }) => scrollTop);
  old.replaceWith(fresh);
  places.forEach((top, place) => {
    fresh.querySelectorAll(".scroll")[place].scrollTop = top;
  });
  return fresh;
}
