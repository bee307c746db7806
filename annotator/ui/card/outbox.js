import { call, Refusal } from "./server.js";
import { keep, settings } from "./settings.js";

const RETRY_MS = 1000;
const AFTER_PAINT_MS = 40;
const BATCH = 500;

/** @typedef {{client: string, sequence: number, made: number, event: CardEvent}} Entry */

/**
 * Events on their way to the server. Each is in localStorage, under a key of its own so that tabs never
 * overwrite one another, until the server has committed it.
 */
export class Outbox {
  /** @type {Entry[]} */
  #entries = [];
  #client = crypto.getRandomValues(new Uint32Array(3)).join("-");
  #sequence = 0;
  #sending = false;
  #isDue = false;
  #timer = 0;
  #prefix = `annotator/${settings.scope}/outbox/`;
  /** Why the last attempt failed. @type {unknown} */
  failure = null;
  /** Whether everything unsent would survive closing the tab. */
  isKept = true;
  onChange = () => {};
  /** @type {(problems: string[]) => void} */
  onRefused = () => {};

  constructor() {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(this.#prefix)) this.#entries.push(JSON.parse(localStorage[key]));
    }
    this.#entries.sort((a, b) => a.client.localeCompare(b.client) || a.sequence - b.sequence);
  }

  get isEmpty() {
    return this.#entries.length === 0;
  }

  /** The reviewer's own work among the unacknowledged events. */
  get pending() {
    return this.#entries.filter(({ event }) => event.type !== "open" && event.type !== "spend").length;
  }

  /** Grows with every event, so that a reader can tell whether a reply is out of date. */
  get version() {
    return this.#sequence;
  }

  /** @param {CardEvent} event @param {number} delay lets a note be sent once, not once a letter */
  add(event, delay = 0) {
    const last = this.#entries.at(-1);
    const entry = { client: this.#client, sequence: ++this.#sequence, made: Date.now(), event };
    this.isKept = keep(this.#keyOf(entry), entry) && (this.isKept || this.isEmpty);
    this.#entries.push(entry);
    const rewritesNote = event.kind === "note" && last?.event.kind === "note" && last.event.id === event.id;
    if (rewritesNote && last.client === this.#client && last.event.run === event.run) {
      this.#remove((other) => other === last);
    }
    // A label leaves with the rest of its keystroke's; anything else can wait for the paint.
    if (delay || event.type !== "label") this.#sendIn(delay || AFTER_PAINT_MS);
    else {
      this.#isDue = true;
      queueMicrotask(() => this.sendDue());
    }
  }

  /** Called before drawing, it lets the server work while the browser does. */
  sendDue() {
    if (!this.#isDue) return;
    this.#isDue = false;
    this.send();
  }

  /** Sends one request at a time, so that events arrive in order. */
  async send() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      while (!this.isEmpty) await this.#sendBatch();
    } catch (error) {
      this.failure = error;
      this.#sendIn(error instanceof Refusal ? 3 * RETRY_MS : RETRY_MS);
      this.onChange();
    }
    this.#sending = false;
  }

  async #sendBatch() {
    const { client } = this.#entries[0];
    const batch = this.#entries.filter((entry) => entry.client === client).slice(0, BATCH);
    const events = batch.map(({ event, sequence, made }) => ({
      ...event,
      sequence,
      age: Math.max(0, Date.now() - made) / 1000,
    }));
    const { acknowledged, refused } = await call("save", { client, events });
    this.#remove((entry) => entry.client === client && entry.sequence <= acknowledged);
    this.failure = null;
    if (refused.length) this.onRefused(refused);
    this.onChange();
  }

  /** @param {number} delay */
  #sendIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }

  /** @param {(entry: Entry) => boolean} isGone */
  #remove(isGone) {
    for (const entry of this.#entries.filter(isGone)) localStorage.removeItem(this.#keyOf(entry));
    this.#entries = this.#entries.filter((entry) => !isGone(entry));
  }

  /** @param {Entry} entry */
  #keyOf(entry) {
    return `${this.#prefix}${entry.client}/${entry.sequence}`;
  }
}

/** @type {Outbox | undefined} */
let shared;

/** It outlives the card, so that labels are still sent while another page is open. */
export function sharedOutbox() {
  shared ??= new Outbox();
  return shared;
}
