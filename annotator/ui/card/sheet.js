import { decideAnswerable, expectationOf } from "./rules.js";
import { settings } from "./settings.js";

/** @type {LabelState} */
const BLANK = {
  value: null,
  links: [],
  bulk: false,
  disputed: false,
  mayBeRelevant: false,
  carriedFrom: null,
  by: null,
  byModel: false,
};
const NOTE_DELAY_MS = 400;
const QUESTION_START = 120;

/** One item's labels. Every change goes to the outbox and returns the way to take it back. */
export class Sheet {
  /** @param {Card} card @param {import("./outbox.js").Outbox} outbox */
  constructor(card, outbox) {
    this.card = card;
    this.outbox = outbox;
    /** Whether the outcome and the derived correctness, which come from the server, match the labels. */
    this.isDerived = true;
    /** @type {{claims: Pointer[][], points: Map<string, Pointer[]>} | null} */
    this.pointers = null;
    const own = card.judgements.filter(
      ({ bulk, carriedFrom, usedByOtherRun }) => bulk && !carriedFrom && !usedByOtherRun,
    );
    this.#mayFollow = new Set(own.map(({ key }) => key));
    this.refresh(card);
  }

  /** The keys of the bulk values that may change without being chosen: no other run's review rests on them. */
  #mayFollow;
  /** Removed points too, since the server still has their labels if they come back. @type {Map<string | null, Judgement>} */
  #coverageByPoint = new Map();
  #sawSuggestions = settings.sawSuggestions;

  /** Takes the server's newer copy of the item. A note that it refused stays in the box. @param {Card} card */
  refresh(card) {
    card.note = this.outbox.refused.noteOn(settings.run, card.id) ?? card.note;
    this.card = card;
    this.isDerived = true;
  }

  get lacksPointers() {
    const { pointers, card } = this;
    return (
      card.claims.length > 0 && (!pointers || card.points.some(({ text }) => !pointers.points.has(text)))
    );
  }

  /** @param {string} kind @param {number} index */
  find(kind, index = 0) {
    return this.card.judgements.find((judgement) => judgement.kind === kind && judgement.index === index);
  }

  get isRelevantHere() {
    return this.card.judgements.some(({ kind, value }) => kind === "evidence" && value === "relevant");
  }

  get hasRelevantChunk() {
    return this.card.relevantElsewhere || this.isRelevantHere;
  }

  /** Someone marked a chunk relevant, and others dispute it. */
  get mayHaveRelevantChunk() {
    const { mayBeRelevantElsewhere, judgements } = this.card;
    return mayBeRelevantElsewhere || judgements.some(({ mayBeRelevant }) => mayBeRelevant);
  }

  /** The value in force, whether or not it was set here. @param {Judgement | undefined} judgement */
  valueOf(judgement) {
    if (judgement?.kind !== "answerable") return judgement?.value ?? null;
    return decideAnswerable({
      hasRelevant: this.hasRelevantChunk,
      mayHaveRelevant: this.mayHaveRelevantChunk,
      label: judgement.disputed ? "disputed" : judgement.value,
      given: this.card.givenAnswerable,
    });
  }

  /** @param {Judgement} judgement */
  expectation({ kind, index }) {
    return expectationOf(kind, {
      refusal: this.valueOf(this.find("refusal")),
      answerable: this.valueOf(this.find("answerable")),
      support: kind === "citation" ? this.valueOf(this.find("support", index)) : null,
    });
  }

  /** @param {Judgement} judgement */
  isOpen(judgement) {
    if (settings.isAdjudication) return Boolean(judgement.votes) && !judgement.value;
    if (judgement.value || judgement.disputed) return false;
    return this.valueOf(judgement) === null && this.expectation(judgement).needed;
  }

  get lacksVitalPoints() {
    return this.card.points.every(({ importance }) => importance !== "vital");
  }

  /** With no point to go by, only the reviewer can say that an answer is right. */
  get needsVerdict() {
    const [correctness, refusal, answerable] = ["correctness", "refusal", "answerable"].map((kind) =>
      this.find(kind),
    );
    const isAnswered = this.valueOf(refusal) === "answered" && this.valueOf(answerable) === "yes";
    return (
      isAnswered &&
      this.lacksVitalPoints &&
      !correctness?.value &&
      !this.card.derivedCorrectness &&
      !settings.isAdjudication
    );
  }

  get open() {
    return this.card.judgements.filter((judgement) => this.isOpen(judgement));
  }

  /**
   * @param {Judgement} judgement @param {string | null} value @param {Partial<LabelState>} details
   * @returns {Undo}
   */
  set(judgement, value, details = {}) {
    const before = { ...judgement };
    this.#write(judgement, { ...BLANK, value, ...details });
    return () => {
      // The judgement may have been fetched again since.
      const same = this.card.judgements.find(
        ({ kind, target, occurrence }) =>
          kind === before.kind && target === before.target && occurrence === before.occurrence,
      );
      const { value, links, bulk, disputed, mayBeRelevant, carriedFrom, by, byModel } = before;
      if (same) this.#write(same, { value, links, bulk, disputed, mayBeRelevant, carriedFrom, by, byModel });
    };
  }

  /**
   * Sets a value, and brings the values set in bulk in line with it, as when "answered" becomes "refused".
   * `left` are those that no longer fit but stay, because another run uses them.
   * @param {Judgement} judgement @param {string | null} value @param {Partial<LabelState>} details
   */
  setAndFollow(judgement, value, details = {}) {
    const misfitsBefore = this.card.judgements.filter((each) => this.#isBulkMisfit(each));
    const undos = [this.set(judgement, value, details)];
    /** @type {Judgement[]} */
    const left = [];
    // In the card's order, since a citation's plain value depends on its claim's new one.
    for (const each of this.card.judgements) {
      if (!this.#isBulkMisfit(each)) continue;
      const { plain } = this.expectation(each);
      if (this.#mayFollow.has(each.key)) undos.push(this.set(each, plain, { bulk: Boolean(plain) }));
      else if (plain && !misfitsBefore.includes(each)) left.push(each);
    }
    return { undos, left };
  }

  /** @param {Judgement} judgement */
  #isBulkMisfit(judgement) {
    return (
      judgement.bulk && judgement.value !== null && judgement.value !== this.expectation(judgement).plain
    );
  }

  /** Gives what is still open its plain value. @returns {Undo[]} */
  fillPlain() {
    if (settings.isAdjudication) return [];
    return this.card.judgements.flatMap((judgement) => {
      const { plain } = this.expectation(judgement);
      if (!plain || judgement.skipInBulk || !this.isOpen(judgement)) return [];
      this.#mayFollow.add(judgement.key);
      return [this.set(judgement, plain, { bulk: true })];
    });
  }

  /** @param {string} cause @returns {Undo} */
  toggleCause(cause, isUndo = false) {
    const isOn = this.card.causes.includes(cause);
    this.card.causes = isOn
      ? this.card.causes.filter((other) => other !== cause)
      : [...this.card.causes, cause];
    this.send({ type: "label", kind: "cause", target: cause, value: isOn ? (isUndo ? null : "no") : "yes" });
    return () => void this.toggleCause(cause, true);
  }

  /** @returns {Undo} */
  toggleFlag() {
    this.card.flagged = !this.card.flagged;
    this.send({ type: this.card.flagged ? "flag" : "unflag" });
    return () => void this.toggleFlag();
  }

  /** @param {"regression" | "searched_in_vain"} field @param {true | string | null} value @returns {Undo} */
  tag(field, value) {
    const { card } = this;
    const before = field === "regression" ? card.regression || null : card.searchedInVain;
    Object.assign(card, field === "regression" ? { regression: Boolean(value) } : { searchedInVain: value });
    this.send({ type: "tag", field, value });
    return () => void this.tag(field, before);
  }

  /** Adds gold, or replaces the entry for the same passage. @param {Gold} gold @returns {Undo} */
  addGold(gold) {
    const { card } = this;
    const before = card.gold;
    const place = before.findIndex(({ identity }) => identity === gold.identity);
    card.gold = before.toSpliced(place < 0 ? before.length : place, 1, gold);
    this.isDerived = false;
    this.send({ type: "gold", evidence: gold.evidence });
    return () => {
      this.card.gold = before;
      this.isDerived = false;
      // Removing it would also take the same gold from a colleague, which a blind reviewer cannot see.
      this.send({ type: "gold", evidence: gold.evidence, present: "withdrawn" });
    };
  }

  /** @param {Gold} gold @param {boolean} present @returns {Undo} */
  setGoldPresent(gold, present) {
    const others = this.card.gold.filter(({ identity }) => identity !== gold.identity);
    this.card.gold = present ? [...others, gold] : others;
    this.isDerived = false;
    this.send({ type: "gold", evidence: gold.evidence, present });
    return () => void this.setGoldPresent(gold, !present);
  }

  /** @param {string} text */
  setNote(text) {
    this.card.note = text;
    this.card.noteCarriedFrom = null;
    this.send({ type: "label", kind: "note", value: text || null }, NOTE_DELAY_MS);
  }

  /**
   * Adds a point (no `old`), replaces one, or removes it (no `point`).
   * @param {Point | null} old @param {Point | null} point @returns {Undo}
   */
  editPoint(old, point, sameMeaning = false) {
    const { card } = this;
    const place = card.points.findIndex(({ text }) => text === old?.text);
    card.points = card.points.toSpliced(place < 0 ? card.points.length : place, 1, ...(point ? [point] : []));
    const known = this.#coverageByPoint;
    for (const each of card.judgements) if (each.kind === "coverage") known.set(each.target, each);
    const coverage = card.points.map(({ text }, index) => ({
      ...{ ...BLANK, kind: "coverage", key: `point:${text}`, target: text, occurrence: 0, skipInBulk: false },
      ...known.get(sameMeaning && old && text === point?.text ? old.text : text),
      target: text,
      index,
    }));
    card.judgements = [
      ...card.judgements.filter(({ kind }) => kind !== "coverage"),
      ...(card.claims.length ? coverage : []),
    ];
    this.isDerived = false;
    this.send({ type: "point", target: old?.text ?? null, value: point, same_meaning: sameMeaning });
    this.#keepVerdict();
    return () => void this.editPoint(point, old, sameMeaning);
  }

  /** A verdict is stored for one set of points. The reviewer's own is stored again for the new set. */
  #keepVerdict() {
    const verdict = this.find("correctness");
    if (verdict?.value && !verdict.by && (verdict.votes || !settings.isAdjudication))
      this.#write(verdict, { ...BLANK, value: verdict.value });
  }

  /** @param {CardEvent} event @param {number} delay */
  send(event, delay = 0) {
    this.#sawSuggestions ||= this.card.judgements.some(({ suggested }) => suggested);
    const made = event.type === "label" && {
      guideline: settings.guidelines.version,
      suggestion_shown: this.#sawSuggestions,
    };
    const { id, question } = this.card;
    const start = question.length > QUESTION_START ? `${question.slice(0, QUESTION_START)}…` : question;
    this.outbox.add({ ...event, ...made, run: settings.run, id }, { delay, question: start });
  }

  /** Equal keys share one label. @param {Judgement} judgement @param {LabelState} state */
  #write({ key, kind, target, occurrence }, state) {
    for (const each of this.card.judgements) if (each.key === key) Object.assign(each, state);
    this.isDerived = false;
    // To go back to a colleague's value, clear this reviewer's label, which hides it.
    const value = state.by ? null : state.value;
    const links = value ? state.links.map((row) => this.card.chunks[row].id) : [];
    this.send({ type: "label", kind, target, occurrence, value, links, bulk: state.bulk });
  }
}
