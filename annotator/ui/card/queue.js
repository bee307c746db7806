import { afterPaint } from "./dom.js";
import { call } from "./server.js";
import { remembered, settings } from "./settings.js";
import { Sheet } from "./sheet.js";

const AHEAD = 24;
const REFILL_BELOW = 16;
// A shared queue fetches few items ahead, since no other reviewer can take those.
const SHARED_AHEAD = 2;
const HISTORY_LENGTH = 100;
// An unfinished item breaks the random sample, so a skipped one comes back after this many others.
const SKIP_FOR = 10;

/** The items behind and ahead. Those ahead are fetched early, so moving on never waits for the server. */
export class Queue {
  /** @type {Sheet | null} */
  current = null;
  // A new split starts the filter afresh, on dev.
  #filterName = `filter/${settings.run}/${settings.splits.toSorted()}`;
  /** @type {Filter} */
  filter = (settings.asked ? null : remembered.get(this.#filterName)) ?? {
    show: "open",
    field: null,
    value: null,
    split: settings.splits.includes("dev") && !settings.asked?.ids ? "dev" : null,
    ...settings.asked,
  };
  finished = 0;
  total = 0;
  /** The server has nothing more that matches. */
  isExhausted = false;
  /** @type {string[]} */
  #behind = remembered.get(`trail/${settings.run}`) ?? [];
  /** @type {Map<string, Sheet>} */
  #recent = new Map();
  /** The items that the reviewer went back from. @type {Sheet[]} */
  #forward = [];
  /** @type {Sheet[]} */
  #ahead = [];
  /** @type {{sheet: Sheet, due: number}[]} */
  #skipped = [];
  /** @type {Set<string>} */
  #passed = new Set();
  #moves = 0;
  /** @type {Promise<void> | null} */
  #fetching = null;

  /** @param {import("./outbox.js").Outbox} outbox */
  constructor(outbox) {
    this.outbox = outbox;
  }

  get canGoBack() {
    return this.#behind.length > 0;
  }

  /** The item that is likely to come next. */
  get next() {
    return this.#forward.at(-1) ?? this.#ahead.at(0);
  }

  get ahead() {
    return this.#ahead;
  }

  get isLow() {
    return this.#ahead.length < (settings.isQueue ? SHARED_AHEAD : REFILL_BELOW) && !this.isExhausted;
  }

  /** Opens the item asked for, or the one that the reviewer was working on. */
  async start() {
    const id = settings.startAt ?? (settings.asked ? null : await call("position", { run: settings.run }));
    const sheet = id ? await this.load(id) : null;
    const isOwn = sheet?.card.judgements.some(({ value, by, carriedFrom }) => value && !by && !carriedFrom);
    if (sheet && (settings.startAt || isOwn || sheet.open.length)) this.#show(sheet);
    await this.fetchAhead(2);
    if (!this.current) this.advance();
  }

  /** @param {string} id */
  async load(id) {
    const known = this.#recent.get(id);
    if (known && !settings.isQueue) return known;
    const [card] = await call("cards", { run: settings.run, ids: [id] });
    // Prefer the sheet in memory: it may have labels that the server has not stored yet.
    return card ? (known ?? new Sheet(card, this.outbox)) : null;
  }

  /** Tops up the items ahead, and brings the progress up to date. */
  fetchAhead(count = this.isLow ? (settings.isQueue ? SHARED_AHEAD : AHEAD) - this.#ahead.length : 0) {
    this.#fetching ??= this.#fetch(count).finally(() => {
      this.#fetching = null;
    });
    return this.#fetching;
  }

  /** @param {number} count */
  async #fetch(count) {
    const { filter } = this;
    const passed = [...this.#passed, ...this.#ahead.map(({ card }) => card.id)];
    /** @type {Upcoming} */
    const reply = await call("upcoming", { run: settings.run, choice: filter, passed, count });
    if (filter !== this.filter) return;
    const fresh = reply.cards.filter(({ id }) => !this.#passed.has(id));
    this.#ahead.push(...fresh.map((card) => new Sheet(card, this.outbox)));
    if (count) this.isExhausted = reply.cards.length < count;
    this.finished = reply.finished;
    this.total = reply.total;
  }

  /** Renews the hold on a shared queue's items, and gives up those that went to someone else. */
  async hold() {
    const held = [this.current, ...this.#forward, ...this.#ahead, ...this.#skipped.map(({ sheet }) => sheet)];
    const ids = held.flatMap((sheet) => sheet?.card.id ?? []);
    /** @type {string[]} */
    const kept = await call("hold", { run: settings.run, ids });
    const stays = (/** @type {Sheet} */ { card }) => kept.includes(card.id) || !ids.includes(card.id);
    this.#forward = this.#forward.filter(stays);
    this.#ahead = this.#ahead.filter(stays);
    this.#skipped = this.#skipped.filter(({ sheet }) => stays(sheet));
    if (this.current && !stays(this.current)) this.current = null;
    this.isExhausted = false;
  }

  /** Moves to the next item. If none has been fetched, `current` becomes null. */
  advance() {
    this.#leave();
    this.#moves += 1;
    const isDue =
      (this.#skipped[0]?.due ?? Infinity) <= this.#moves || (this.isExhausted && !this.#ahead.length);
    const next = this.#forward.pop() ?? (isDue ? this.#skipped.shift()?.sheet : null) ?? this.#ahead.shift();
    if (next) this.#show(next);
  }

  async back() {
    const id = this.#behind.at(-1);
    const sheet = id ? (this.#recent.get(id) ?? (await this.load(id))) : null;
    if (id !== this.#behind.at(-1)) return;
    this.#behind.pop();
    if (!sheet) return;
    if (this.current) this.#forward.push(this.current);
    this.#show(sheet);
  }

  /** @param {Sheet} sheet */
  jump(sheet) {
    if (sheet === this.current) return;
    if (this.current && sheet.card.id === this.#behind.at(-1)) {
      this.#forward.push(this.current);
      this.#behind.pop();
    } else {
      this.#leave();
    }
    this.#show(sheet);
  }

  /** @param {Filter} filter */
  async setFilter(filter) {
    this.filter = filter;
    remembered.set(this.#filterName, filter);
    this.#leave();
    this.#forward = [];
    this.#ahead = [];
    this.#skipped = [];
    this.#passed.clear();
    this.#recent.clear();
    this.isExhausted = false;
    // Wait only after clearing, or a fetch that ends meanwhile would show an item of the old filter.
    await this.#fetching?.catch(() => {});
  }

  #leave() {
    const sheet = this.current;
    if (!sheet) return;
    this.#behind = [...this.#behind, sheet.card.id].slice(-HISTORY_LENGTH);
    afterPaint(() => remembered.set(`trail/${settings.run}`, this.#behind));
    if (this.filter.show === "open" && sheet.open.length)
      this.#skipped.push({ sheet, due: this.#moves + SKIP_FOR + 1 });
    this.current = null;
  }

  /** @param {Sheet} sheet */
  #show(sheet) {
    const { id } = sheet.card;
    this.#ahead = this.#ahead.filter(({ card }) => card.id !== id);
    this.#forward = this.#forward.filter(({ card }) => card.id !== id);
    this.#skipped = this.#skipped.filter((skipped) => skipped.sheet.card.id !== id);
    this.#passed.add(id);
    this.#recent.delete(id);
    this.#recent.set(id, sheet);
    if (this.#recent.size > HISTORY_LENGTH) this.#recent.delete(this.#recent.keys().next().value ?? "");
    this.current = sheet;
  }
}
