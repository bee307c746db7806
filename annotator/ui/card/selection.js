import { richText } from "./views/text.js";

// Enough to tell a quote from the same words elsewhere in its document.
const CONTEXT = 24;

/** @typedef {{row?: number, evidence?: Evidence}} Origin the retrieved row, or the gold, that a text is */
/** @type {WeakMap<Element, {passage: Passage, origin: Origin}>} */
const sources = new WeakMap();

/**
 * Draws a passage so that text selected in it can become a quote.
 * @param {Passage} passage @param {Origin} origin @param {import("./views/text.js").Span[]} spans
 */
export function quotable(passage, origin = {}, spans = []) {
  const element = richText(passage.text, spans);
  sources.set(element, { passage, origin });
  return element;
}

/** @returns {{gold: Gold, row: number | undefined} | null} */
export function selectedQuote() {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const box = elementOf(range.startContainer)?.closest(".text");
  const source = box && !box.closest(".offstage") && sources.get(box);
  if (!box || !source) return null;
  const { passage, origin } = source;
  const from = offsetIn(box, passage.text, range.startContainer, range.startOffset);
  const quoted = quoteBetween(
    passage,
    from,
    offsetIn(box, passage.text, range.endContainer, range.endOffset),
  );
  if (!quoted) return null;
  const evidence = {
    ...quoted,
    from_run: origin.row !== undefined || origin.evidence?.from_run,
    point: origin.evidence?.point,
  };
  return { gold: goldOf(evidence, passage), row: origin.row };
}

/**
 * The passage's text between two offsets, without the space around it. Null if there is only space.
 * The offsets count UTF-16 units, as the browser does. The quote's span counts code points, as the project does.
 * @param {Passage} passage @param {number} from @param {number} to @returns {Evidence | null}
 */
export function quoteBetween(passage, from, to) {
  const chosen = passage.text.slice(from, to);
  const quote = chosen.trim();
  if (!quote) return null;
  const at = from + chosen.indexOf(quote);
  const before = [...passage.text.slice(0, at)];
  const start = passage.start + before.length;
  return {
    doc_id: passage.doc_id,
    chunk_id: passage.chunk_id,
    quote,
    start,
    end: start + [...quote].length,
    before: before.slice(-CONTEXT).join(""),
    after: [...passage.text.slice(at + quote.length)].slice(0, CONTEXT).join(""),
  };
}

let goldsMade = 0;

/**
 * New gold. It equals no other entry until the server's copy, with the real identity, takes its place.
 * @param {Evidence} evidence @param {Passage} passage @returns {Gold}
 */
export function goldOf(evidence, { title, updated_at, version }) {
  const source = { title: title ?? null, updatedAt: updated_at ?? null, version: version ?? null };
  return { identity: `new:${++goldsMade}`, evidence, text: evidence.quote ?? "", state: null, ...source };
}

/** @param {Node} node */
function elementOf(node) {
  return node instanceof Element ? node : node.parentElement;
}

/** @param {Element} box @param {string} text @param {Node} node @param {number} offset */
function offsetIn(box, text, node, offset) {
  const upTo = new Range();
  const line = elementOf(node)?.closest("[data-at]");
  if (line && box.contains(line)) {
    upTo.setStart(line, 0);
    upTo.setEnd(node, offset);
    return Number(line.getAttribute("data-at")) + upTo.toString().length;
  }
  // Between two lines, or past the end: take the start of the next line.
  upTo.setStart(node, offset);
  upTo.collapse(true);
  const next = [...box.querySelectorAll("[data-at]")].find((each) => upTo.comparePoint(each, 0) >= 0);
  return next ? Number(next.getAttribute("data-at")) : text.length;
}
