import { RefusedWork } from "./refused.js";
import { call, Refusal } from "./server.js";
import { keep, settings, storedUnder } from "./settings.js";

const RETRY_MS = 1000;
const AFTER_PAINT_MS = 40;
const BATCH = 500;

function newClient() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** The card also records the open item and the time spent, which no reviewer would miss. @param {OutboxEntry} entry */
function isWork({ event }) {
  return event.type !== "open" && event.type !== "spend";
}

/**
 * Events on their way to the server. Each is in localStorage, under a key of its own so that tabs never
 * overwrite one another, until the server has committed it.
 */
export class Outbox {
  #prefix = `annotator/${settings.scope}/outbox/`;
  /** @type {OutboxEntry[]} */
  #entries = storedUnder(this.#prefix).sort(
    (a, b) => a.client.localeCompare(b.client) || a.sequence - b.sequence,
  );
  #client = newClient();
  #sequence = 0;
  #sending = false;
  #isDue = false;
  #timer = 0;
  #areEntriesKept = true;
  refused = new RefusedWork();
  /** Why the last attempt failed. @type {unknown} */
  failure = null;
  onChange = () => {};

  /** Whether everything unsaved would survive closing the tab. */
  get isKept() {
    return (this.#areEntriesKept || this.isEmpty) && this.refused.isKept;
  }

  get isEmpty() {
    return this.#entries.length === 0;
  }

  /** How much of the reviewer's work the server has not stored: on its way, or refused. */
  get pending() {
    return this.#entries.filter(isWork).length + this.refused.entries.length;
  }

  /** Grows with every event, so that a reader can tell whether a reply is out of date. */
  get version() {
    return this.#sequence;
  }

  /**
   * @param {CardEvent} event
   * @param {{delay?: number, question?: string}} options `delay` lets a note be sent once, not once a letter
   */
  add(event, { delay = 0, question } = {}) {
    const last = this.#entries.at(-1);
    this.#push({ client: this.#client, sequence: ++this.#sequence, made: Date.now(), event, question });
    const rewritesNote = event.kind === "note" && last?.event.kind === "note" && last.event.id === event.id;
    if (rewritesNote && last.client === this.#client && last.event.run === event.run) {
      this.#remove((other) => other === last);
    }
    // The labels of one keystroke are sent together, at once. Other events wait until after the paint.
    if (delay || event.type !== "label") this.#sendIn(delay || AFTER_PAINT_MS);
    else {
      this.#isDue = true;
      queueMicrotask(() => this.sendDue());
    }
  }

  /** Under a client of its own, each event keeps the time when it was made, and so replaces no newer label. */
  retryRefused() {
    const client = newClient();
    for (const { made, event, question } of this.refused.takeAll())
      this.#push({ client, sequence: ++this.#sequence, made, event, question });
    this.send();
  }

  /** @param {OutboxEntry} entry */
  #push(entry) {
    this.#areEntriesKept = keep(this.#keyOf(entry), entry) && (this.#areEntriesKept || this.isEmpty);
    this.#entries.push(entry);
  }

  /** Sends the keystroke's labels. Call it before drawing, so that the server saves while the browser draws. */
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
    const isStored = (/** @type {OutboxEntry} */ entry) =>
      entry.client === client && entry.sequence <= acknowledged;
    for (const entry of batch.filter(isStored)) this.refused.dropReplacedBy(entry);
    this.#remove(isStored);
    for (const { sequence, cause, values } of refused) {
      const entry = this.#entries.find((each) => each.client === client && each.sequence === sequence);
      if (entry && isWork(entry)) this.refused.add({ ...entry, cause, values });
      this.#remove((each) => each === entry);
    }
    this.failure = null;
    this.onChange();
  }

  /** @param {number} delay */
  #sendIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.send(), delay);
  }

  /** @param {(entry: OutboxEntry) => boolean} isGone */
  #remove(isGone) {
    for (const entry of this.#entries.filter(isGone)) localStorage.removeItem(this.#keyOf(entry));
    this.#entries = this.#entries.filter((entry) => !isGone(entry));
  }

  /** @param {OutboxEntry} entry */
  #keyOf(entry) {
    return `${this.#prefix}${entry.client}/${entry.sequence}`;
  }
}

/** @type {Outbox | undefined} */
let shared;

/** The tab's one outbox. It outlives the card, so that labels are still sent while another page is open. */
export function sharedOutbox() {
  shared ??= new Outbox();
  return shared;
}
