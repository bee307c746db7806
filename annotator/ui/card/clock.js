// A longer time without input is taken for a break.
const LONGEST_PAUSE_MS = 120_000;

/** Time spent on an item, without breaks or time in other tabs. */
export class Clock {
  #last = performance.now();
  #spent = 0;
  #isRunning = !document.hidden;

  /** Call it on every key, click or scroll. */
  tick() {
    const now = performance.now();
    if (this.#isRunning) this.#spent += Math.min(now - this.#last, LONGEST_PAUSE_MS);
    this.#last = now;
    this.#isRunning = !document.hidden;
  }

  /** The seconds since this was last called. */
  take() {
    this.tick();
    const seconds = Math.round(this.#spent) / 1000;
    this.#spent = 0;
    return seconds;
  }
}
