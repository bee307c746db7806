import { el } from "../dom.js";

/** A piece of the text, in code points, to be drawn by `draw`. */
/** @typedef {{start: number, end: number, draw: (text: string) => Node}} Span */

const FENCE = /^\s*(```|~~~)/;
const TABLE_ROW = /^\s*\|.*\|/;
const TABLE_RULE = /^[\s|:-]*-[\s|:-]*$/;
const LIST_ITEM = /^\s*([-*+•]|\d{1,3}[.)])\s/;
const HEADING = /^#{1,6}\s/;
const EMPHASIS = /(`[^`\n]+`|(?<![\w*])\*\*[^*\n]+\*\*(?![\w*]))/;

/**
 * Lays out lists, tables, headings and code. Only a table's bars and rule are replaced, by its grid;
 * every other character is shown as it is. Each line or cell has its place in the text as `data-at`.
 * @param {string} text
 * @param {Span[]} spans
 */
export function richText(text, spans = []) {
  const box = el("div", { class: "text", dir: "auto" });
  const pieces = inUtf16(text, spans);
  /** @type {HTMLElement | null} */
  let block = null;
  let next = 0;
  const lines = text.split("\n");
  for (const [number, line] of lines.entries()) {
    const start = next;
    next += line.length + 1;
    if (block?.tagName === "PRE" || FENCE.test(line)) {
      /** @type {boolean} */
      const closes = block?.tagName === "PRE" && FENCE.test(line);
      if (block?.tagName !== "PRE") block = box.appendChild(el("pre"));
      block.append(el("div", { class: FENCE.test(line) && "marker", "data-at": start }, line || "\n"));
      if (closes) block = null;
    } else if (TABLE_ROW.test(line) || (line.includes("|") && (block || isRule(lines[number + 1])))) {
      if (block?.tagName !== "TABLE") block = box.appendChild(el("table"));
      if (TABLE_RULE.test(line) && block.children.length === 1) block.children[0].classList.add("heading");
      else block.append(tableRow(line, start, pieces));
    } else {
      block = null;
      const kind = LIST_ITEM.test(line)
        ? "bullet"
        : HEADING.test(line)
          ? "heading"
          : line.trim()
            ? null
            : "gap";
      const marker = HEADING.exec(line)?.[0] ?? "";
      const rest = inline(line.slice(marker.length), start + marker.length, pieces);
      box.append(
        el(
          "p",
          { class: kind, "data-at": start },
          marker && el("span", { class: "marker" }, marker),
          ...rest,
        ),
      );
    }
  }
  return box;
}

/** The line under a table's header. @param {string | undefined} line */
function isRule(line) {
  return Boolean(line?.includes("|") && TABLE_RULE.test(line));
}

/**
 * Where a piece of the text, in code points, is in the box that `richText` made of it.
 * @param {Element} box @param {string} text @param {number} start @param {number} end
 */
export function rangesIn(box, text, start, end) {
  const [wanted] = inUtf16(text, [{ start, end }]);
  const ranges = [];
  for (const line of box.querySelectorAll("[data-at]")) {
    const nodes = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let at = Number(line.getAttribute("data-at"));
    while (at < wanted.end && nodes.nextNode()) {
      const node = /** @type {Text} */ (nodes.currentNode);
      if (node.parentElement?.closest(".badge")) continue;
      if (at + node.length > wanted.start) {
        const range = new Range();
        range.setStart(node, Math.max(0, wanted.start - at));
        range.setEnd(node, Math.min(node.length, wanted.end - at));
        ranges.push(range);
      }
      at += node.length;
    }
  }
  return ranges;
}

/**
 * Converts spans from code points, which the server counts, to the browser's UTF-16 units.
 * @template {{start: number, end: number}} Piece @param {string} text @param {Piece[]} spans
 */
export function inUtf16(text, spans) {
  const points = spans.length ? [...text] : [];
  const units = (/** @type {number} */ offset) => points.slice(0, offset).join("").length;
  return spans.map((span) => ({ ...span, start: units(span.start), end: units(span.end) }));
}

/** @param {string} line @param {number} start @param {Span[]} spans */
function tableRow(line, start, spans) {
  const row = el("tr");
  for (const cell of line.matchAll(/(^\s*\||\||^)((?:\\\||[^|])*)/g)) {
    const at = start + cell.index + cell[1].length;
    const isEnd = cell.index + cell[0].length === line.length && !cell[2].trim();
    if (!isEnd) row.append(el("td", { "data-at": at }, ...inline(cell[2], at, spans)));
  }
  return row;
}

/** @param {string} text @param {number} offset @param {Span[]} spans @returns {(Node | string)[]} */
function inline(text, offset, spans) {
  const nodes = [];
  let done = 0;
  for (const span of spans) {
    const start = Math.max(span.start - offset, done);
    const end = Math.min(span.end - offset, text.length);
    if (start >= end) continue;
    nodes.push(...emphasised(text.slice(done, start)), span.draw(text.slice(start, end)));
    done = end;
  }
  return [...nodes, ...emphasised(text.slice(done))];
}

/** @param {string} text */
function emphasised(text) {
  return text.split(EMPHASIS).map((piece, place) => {
    if (place % 2 === 0) return piece;
    const width = piece.startsWith("`") ? 1 : 2;
    const marker = () => el("span", { class: "marker" }, piece.slice(0, width));
    return el(width === 1 ? "code" : "strong", {}, marker(), piece.slice(width, -width), marker());
  });
}
