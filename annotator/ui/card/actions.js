import { selectedQuote } from "./selection.js";
import { remembered, settings, t } from "./settings.js";

/** The order in which the arrow keys walk through the card. */
const SECTIONS = [
  ["evidence"],
  ["support", "citation"],
  ["coverage"],
  ["refusal", "answerable", "relevancy", "correctness", "task_completed"],
];

/** @param {Judgement} judgement */
function sectionOf({ kind }) {
  return SECTIONS.findIndex((kinds) => kinds.includes(kind));
}

/** @param {import("./sheet.js").Sheet | null} sheet */
function rowsOf(sheet) {
  const all = sheet?.card.judgements ?? [];
  return (settings.isAdjudication ? all.filter(({ votes }) => votes) : all).toSorted(
    (a, b) =>
      sectionOf(a) - sectionOf(b) ||
      a.index - b.index ||
      SECTIONS[sectionOf(a)].indexOf(a.kind) - SECTIONS[sectionOf(a)].indexOf(b.kind),
  );
}

/** Where the focus is when an item opens. @param {import("./sheet.js").Sheet | null} sheet @returns {Place} */
export function startOf(sheet) {
  const rows = rowsOf(sheet);
  const { kind = "", index = 0 } = rows.find((row) => sheet?.isOpen(row)) ?? rows[0] ?? {};
  return { kind, index };
}

/** What the reviewer can do to the item on screen, by key or by mouse. */
export class Actions {
  /** The row that the value keys act on. */
  focus = { kind: "", index: 0 };
  /** Enter was pressed too early, so the open judgements are marked. */
  marksOpenRows = false;
  /** The next digit links a chunk to the claim in focus. */
  isLinking = false;
  /** Which of the sentences that the finder points to is shown. */
  pointer = 0;
  #citationsShown = 0;
  keysAreOn = !remembered.get("keys-off");
  /** The views set the functions below. @type {(row: Place) => void} */
  reveal = () => {};
  /** @type {(point: Point | null) => void} */
  openPointEditor = () => {};
  focusNote = () => {};
  /** @type {(pages: number) => void} */
  scroll = () => {};
  /** @type {(name: string) => void} */
  openDialog = () => {};

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    this.session = session;
  }

  get focused() {
    return this.session.sheet?.find(this.focus.kind, this.focus.index);
  }

  get focusedClaim() {
    const { kind, index } = this.focus;
    return kind === "support" || kind === "citation" ? this.session.sheet?.card.claims[index] : undefined;
  }

  /** The likeliest sentences for the claim or the point in focus, once they are known. */
  get pointers() {
    const { pointers, card } = this.session.sheet ?? {};
    const { kind, index } = this.focus;
    if (kind === "coverage") return pointers?.points.get(card?.points[index]?.text ?? "");
    return this.focusedClaim && pointers?.claims[index];
  }

  get rows() {
    return rowsOf(this.session.sheet);
  }

  /** Clears the state that belonged to the previous item. @param {Place} start */
  reset(start) {
    this.focus = start;
    this.pointer = 0;
    this.marksOpenRows = this.isLinking = false;
  }

  /** @param {Place | undefined} row */
  focusOn(row, scroll = true) {
    if (!row) return;
    if (row.kind !== this.focus.kind || row.index !== this.focus.index) this.pointer = 0;
    this.focus = { kind: row.kind, index: row.index };
    this.session.draw();
    if (scroll) this.reveal(row);
  }

  /** @param {number} step */
  move(step) {
    const { rows, focused } = this;
    this.focusOn(rows[focused ? rows.indexOf(focused) + step : 0]);
  }

  /** @param {number} step */
  moveSection(step) {
    const { rows, focused } = this;
    const starts = rows.filter((row, place) => place === 0 || sectionOf(row) !== sectionOf(rows[place - 1]));
    const here = starts.findIndex((row) => focused && sectionOf(row) === sectionOf(focused));
    this.focusOn(starts.at((here + step) % starts.length));
  }

  /**
   * Choosing the current value clears it. A carried value, a bulk one or a colleague's is confirmed instead.
   * @param {Judgement | undefined} row @param {string} value
   */
  toggle(row, value) {
    if (row) this.#set(row, row.value === value && !(row.by || row.carriedFrom || row.bulk) ? null : value);
  }

  /** @param {Judgement} row @param {string | null} value */
  #set(row, value, links = row.links) {
    this.isLinking = false;
    if (settings.isAdjudication && !row.votes) return;
    if (row.kind === "answerable" && this.session.sheet?.hasRelevantChunk) {
      this.session.say(
        t("A chunk is marked relevant, here or in another run, so the knowledge base can answer."),
      );
    } else {
      const wasOpen = this.session.sheet?.open ?? [];
      let leftAlone = 0;
      this.session.change((sheet) => {
        const { undos, left } = sheet.setAndFollow(row, value, { links: value ? links : [] });
        leftAlone = left.length;
        return undos;
      });
      const refusal = this.session.sheet?.open.find(({ kind }) => kind === "refusal");
      if (refusal && refusal !== row && !wasOpen.includes(refusal))
        this.session.say(t("Then it should have refused. Did it? Press E or R, then A for the rest."));
      else if (leftAlone)
        this.session.say(
          t("Labels left as they were, because another run uses them: {count}.", { count: leftAlone }),
        );
    }
  }

  /** Gives the row in focus its first, second… value, and moves on. @param {number} place */
  choose(place) {
    const row = this.focused;
    const value = row && settings.kinds[row.kind].values[place];
    if (!value) return;
    this.#set(row, value.id);
    this.#moveOn(row);
  }

  /** @param {number} step */
  stepPointer(step) {
    const count = this.pointers?.length;
    if (!count) return this.session.say(this.pointers ? "" : t("Move to a claim or an answer point first."));
    this.pointer = (this.pointer + step + count) % count;
    this.session.draw();
  }

  /** Marks the claim supported and links the highlighted chunk. The highlight is a guess, so linking takes its own key. */
  supportWithHighlighted() {
    const row = this.focused;
    const chunk = this.pointers?.[this.pointer]?.[0];
    if (row?.kind !== "support" || chunk === undefined) return this.choose(0);
    if (settings.isAdjudication && !row.votes) return;
    this.#set(row, "supported", [...new Set([...row.links, chunk])]);
    this.#moveOn(row);
  }

  /** @param {Judgement} row */
  #moveOn(row) {
    const next = this.rows
      .slice(this.rows.indexOf(row) + 1)
      .find((other) => this.session.sheet?.isOpen(other));
    this.focusOn(next);
  }

  clear() {
    if (this.focused?.value) this.#set(this.focused, null);
  }

  /** @param {string} kind @param {string} value */
  toggleKind(kind, value) {
    this.toggle(this.session.sheet?.find(kind), value);
  }

  /** @param {string} kind */
  cycle(kind) {
    const row = this.session.sheet?.find(kind);
    const values = settings.kinds[kind].values.map(({ id }) => id);
    if (row) this.#set(row, values[values.indexOf(row.value ?? "") + 1] ?? null);
  }

  /** @param {number} index @param {string} value */
  chunk(index, value) {
    if (this.isLinking) return this.link(index);
    const row = this.session.sheet?.find("evidence", index);
    this.toggle(row, value);
    this.focusOn(row);
  }

  startLink(index = this.focus.index) {
    if (!this.focusedClaim) {
      return this.session.say(t("Move to a claim first, then link its chunk."));
    }
    this.isLinking = !this.isLinking;
    this.focusOn({ kind: "support", index });
    this.session.say(this.isLinking ? t("Press the chunk's number, or click the chunk. Esc cancels.") : "");
  }

  /** Linking a chunk says that it supports the claim. @param {number} chunk */
  link(chunk) {
    const row = this.focused;
    this.isLinking = false;
    if (row?.kind !== "support" || !this.session.sheet?.card.chunks[chunk]) return this.session.say("");
    const links = row.links.includes(chunk)
      ? row.links.filter((other) => other !== chunk)
      : [...row.links, chunk];
    this.session.change((sheet) => sheet.set(row, row.value ?? "supported", { links }));
  }

  /** Shows the chunks that the claim in focus cites, one each time. */
  followCitation() {
    const cited = this.focusedClaim?.citations.flatMap(({ rows }) => rows);
    if (cited?.length) this.reveal({ kind: "evidence", index: cited[this.#citationsShown++ % cited.length] });
  }

  fillPlain() {
    this.session.change((sheet) => sheet.fillPlain());
    if (this.session.sheet?.open.length) this.#showOpenRows();
  }

  finish() {
    if (this.session.sheet?.open.length) this.#showOpenRows();
    else this.session.next();
  }

  #showOpenRows() {
    const open = this.rows.filter((row) => this.session.sheet?.isOpen(row));
    // Whether it refused decides what the answer's other judgements are.
    const first = open.find(({ kind }) => kind === "evidence" || kind === "refusal") ?? open[0];
    this.marksOpenRows = true;
    this.session.say(
      t("Still open: {count}. {question}", { count: open.length, question: settings.kinds[first.kind].ask }),
    );
    this.focusOn(first);
  }

  pointsFromReference() {
    const card = this.session.sheet?.card;
    if (!card?.reference) return this.session.say(t("This question has no reference answer."));
    const words = (/** @type {string} */ text) => text.toLowerCase().replace(/\s|[.。!！;；]\s*$/g, "");
    const known = new Set(card.points.map(({ text }) => words(text)));
    const fresh = [...new Set(card.referencePoints)].filter((text) => !known.has(words(text)));
    if (!fresh.length) return this.session.say(t("That point is already there."));
    this.session.change((sheet) => fresh.map((text) => sheet.editPoint(null, { text, importance: "vital" })));
    this.focusOn(this.session.sheet?.find("coverage", card.points.length - fresh.length));
  }

  /** Makes the selected text gold. In a retrieved chunk, that also makes the chunk relevant. */
  markSelection() {
    const selected = selectedQuote();
    if (!selected) return this.session.say(t("Select some text in a chunk first."));
    getSelection()?.removeAllRanges();
    this.session.change((sheet) => {
      const row = selected.row === undefined ? undefined : sheet.find("evidence", selected.row);
      return [
        sheet.addGold(selected.gold),
        ...(row && row.value !== "relevant" ? [sheet.set(row, "relevant")] : []),
      ];
    });
    this.session.say(t("The quote is now gold."));
  }

  confirmCause() {
    const { sheet } = this.session;
    const cause = sheet?.isDerived && sheet.card.diagnosis?.cause;
    if (cause && !sheet.card.causes.includes(cause)) this.session.change(() => sheet.toggleCause(cause));
  }

  toggleRegression() {
    this.session.change((sheet) => sheet.tag("regression", sheet.card.regression ? null : true));
  }

  editFocusedPoint() {
    const point = this.focus.kind === "coverage" && this.session.sheet?.card.points[this.focus.index];
    if (point) this.openPointEditor(point);
    else this.session.say(t("Move to an answer point first."));
  }

  /** @param {boolean} areOn */
  switchKeys(areOn) {
    this.keysAreOn = areOn;
    remembered.set("keys-off", !areOn);
    this.session.draw();
  }
}
