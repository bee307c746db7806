import { keep, settings, storedUnder } from "./settings.js";

/** What a label judges. Other events have no such subject. @param {CardEvent} event */
function subjectOf({ type, run, id, kind, target, occurrence }) {
  return type === "label" ? JSON.stringify([run, id, kind, target, occurrence]) : null;
}

/** Work that the server refused to store. It stays in localStorage until the reviewer retries or discards it. */
export class RefusedWork {
  #prefix = `annotator/${settings.scope}/refused/`;
  /** Oldest first. @type {RefusedEntry[]} */
  entries = storedUnder(this.#prefix).sort((a, b) => a.made - b.made || a.sequence - b.sequence);
  /** Whether all of it would survive closing the tab. */
  isKept = true;

  /** @param {RefusedEntry} entry */
  add(entry) {
    this.dropReplacedBy(entry);
    this.isKept = keep(this.#keyOf(entry), entry) && this.isKept;
    this.entries = [...this.entries, entry];
  }

  /** A later label on the same subject is what the reviewer now means. @param {OutboxEntry} later */
  dropReplacedBy(later) {
    const subject = this.entries.length > 0 && subjectOf(later.event);
    if (subject) this.#remove(({ event, made }) => made <= later.made && subjectOf(event) === subject);
  }

  /** Empties the list, and returns what it held. */
  takeAll() {
    const { entries } = this;
    this.#remove(() => true);
    return entries;
  }

  /** The text of a refused note on this item, if there is one. @param {string} run @param {string} id */
  noteOn(run, id) {
    const found = this.entries.findLast(
      ({ event }) => event.kind === "note" && event.run === run && event.id === id,
    );
    return found && String(found.event.value ?? "");
  }

  /** @param {(entry: RefusedEntry) => boolean} isGone */
  #remove(isGone) {
    for (const entry of this.entries.filter(isGone)) localStorage.removeItem(this.#keyOf(entry));
    this.entries = this.entries.filter((entry) => !isGone(entry));
    this.isKept ||= this.entries.length === 0;
  }

  /** @param {OutboxEntry} entry */
  #keyOf({ client, sequence }) {
    return `${this.#prefix}${client}/${sequence}`;
  }
}
