import { Clock } from "./clock.js";
import { Queue } from "./queue.js";
import { call, Refusal } from "./server.js";
import { settings, t } from "./settings.js";

const SYNC_DELAY_MS = 60;
const RETRY_MS = 1000;
const POINTER_BATCH = 3;
const HOLD_MS = 60_000;

/** @typedef {import("./sheet.js").Sheet} Sheet */

/** Moving between items, undo, and keeping the item on screen in step with the server. */
export class Session {
  clock = new Clock();
  /** A line for the reviewer, until their next action. */
  message = "";
  isStarted = false;
  /** @type {{sheet: Sheet, undos: Undo[]}[]} */
  #undoSteps = [];
  /** @type {Sheet | null} */
  #shown = null;
  /** The item, and whether it was finished, when the progress was last fetched. */
  #progressFetchedAt = "";
  #timer = 0;
  /** @type {Promise<void> | null} */
  #starting = null;
  #isClosed = false;
  #hasQueue = true;
  #heldAt = Date.now();
  draw = () => {};

  /** @param {import("./outbox.js").Outbox} outbox */
  constructor(outbox) {
    this.outbox = outbox;
    this.queue = new Queue(outbox);
    outbox.onChange = () => {
      this.draw();
      if (outbox.isEmpty) this.syncSoon();
    };
  }

  /** For a page that shows one question and has no queue. @param {Sheet} sheet */
  stayOn(sheet) {
    this.queue.current = sheet;
    this.#hasQueue = false;
    this.isStarted = true;
  }

  get sheet() {
    return this.queue.current;
  }

  get canUndo() {
    return this.#undoSteps.length > 0;
  }

  /** Runs a change on the item on screen, as one step of undo. @param {(sheet: Sheet) => Undo | Undo[]} action */
  change(action) {
    const { sheet } = this;
    if (!sheet) return;
    this.message = "";
    const undos = [action(sheet)].flat();
    this.outbox.sendDue();
    if (undos.length) this.#undoSteps = [...this.#undoSteps.slice(-500), { sheet, undos }];
    this.draw();
  }

  undo() {
    const step = this.#undoSteps.pop();
    if (!step) return;
    this.queue.jump(step.sheet);
    for (const undo of step.undos.toReversed()) undo();
    this.#moved();
    this.say(t("Undone."));
  }

  next() {
    if (!this.sheet) return;
    this.#undoSteps.push({ sheet: this.sheet, undos: [] });
    this.queue.advance();
    this.#moved();
  }

  back() {
    this.#attempt(() => this.queue.back());
  }

  /** @param {string} id */
  jumpTo(id) {
    this.#attempt(async () => {
      const sheet = await this.queue.load(id);
      if (sheet) this.queue.jump(sheet);
    });
  }

  /** @param {Filter} filter */
  setFilter(filter) {
    this.#undoSteps = [];
    this.#attempt(async () => {
      await this.outbox.send();
      await this.queue.setFilter(filter);
      await this.queue.fetchAhead(2);
      if (!this.sheet) this.queue.advance();
      this.syncSoon();
    });
  }

  /** @param {string} message */
  say(message) {
    this.message = message;
    this.draw();
  }

  /** Activity renews the hold on a shared queue's items. Those of an abandoned tab go to other reviewers. */
  noteActivity() {
    this.clock.tick();
    if (!settings.isQueue || Date.now() - this.#heldAt < HOLD_MS) return;
    this.#heldAt = Date.now();
    this.#attempt(async () => {
      await this.queue.hold();
      this.syncSoon();
    });
  }

  recordTime() {
    const seconds = this.clock.take();
    if (seconds > 0) this.#shown?.send({ type: "spend", seconds });
  }

  close() {
    this.#isClosed = true;
    this.recordTime();
    clearTimeout(this.#timer);
  }

  syncSoon(delay = SYNC_DELAY_MS) {
    clearTimeout(this.#timer);
    if (this.#isClosed) return;
    this.#timer = setTimeout(() => {
      this.#sync().catch((error) => {
        if (error instanceof Refusal) this.say(error.message);
        this.syncSoon(RETRY_MS);
      });
    }, delay);
  }

  async #sync() {
    const { outbox, queue } = this;
    if (!this.isStarted) {
      // What an earlier visit left unsent goes first, so that the item opens with it.
      await outbox.send();
      if (!outbox.isEmpty || this.isStarted) return;
      // Only once: a second start would put the item back as it was before the first keys.
      this.#starting ??= queue.start().finally(() => {
        this.#starting = null;
      });
      await this.#starting;
      this.isStarted = true;
      this.#moved();
      return this.#fetchPointers();
    }
    await this.#refreshItem();
    if (!this.#hasQueue) return;
    await this.#fetchPointers();
    const progress = `${this.sheet?.card.id} ${this.sheet?.open.length === 0}`;
    if (!this.sheet || queue.isLow || progress !== this.#progressFetchedAt) await this.#fetchAhead();
    this.#progressFetchedAt = outbox.isEmpty ? progress : "";
  }

  async #refreshItem() {
    const { outbox, sheet } = this;
    if (!sheet || !outbox.isEmpty) return;
    const { version } = outbox;
    const [card] = await call("cards", { run: settings.run, ids: [sheet.card.id], is_refresh: true });
    if (card && version === outbox.version) {
      const { value, by } = sheet.find("correctness") ?? {};
      sheet.refresh(card);
      if (value && by && !sheet.find("correctness")?.value)
        this.message = t("The verdict by {name} no longer applies. Press O to give your own.", { name: by });
    }
    this.draw();
  }

  /** Fetches the likely evidence in a call of its own, so that no item waits for it. */
  async #fetchPointers() {
    const lacking = [this.sheet, ...this.queue.ahead].flatMap((sheet) =>
      sheet?.lacksPointers ? [sheet] : [],
    );
    const sheets = lacking.slice(0, POINTER_BATCH);
    if (!sheets.length) return;
    const found = await call("pointers", { run: settings.run, ids: sheets.map(({ card }) => card.id) });
    for (const sheet of sheets) {
      const { claims = [], points = {} } = found[sheet.card.id] ?? {};
      sheet.pointers = { claims, points: new Map(Object.entries(points)) };
    }
    this.draw();
  }

  async #fetchAhead() {
    await this.queue.fetchAhead();
    if (!this.sheet) this.queue.advance();
    if (this.sheet !== this.#shown) this.#moved();
    else this.draw();
    if (!this.sheet && !this.queue.isExhausted) this.syncSoon();
  }

  /** @param {() => Promise<void>} move */
  async #attempt(move) {
    try {
      await move();
      this.#moved();
    } catch {
      this.say(t("The server is out of reach. Trying again…"));
      this.syncSoon(RETRY_MS);
    }
  }

  #moved() {
    if (!this.#hasQueue) return;
    if (this.sheet !== this.#shown) {
      this.recordTime();
      this.#shown = this.sheet;
      this.message = "";
      this.outbox.add({ type: "open", run: settings.run, id: this.sheet?.card.id ?? "" });
    }
    this.draw();
    // Fetch just after the paint. Waiting for an empty outbox would leave a fast reviewer without items.
    if (this.queue.isLow) setTimeout(() => this.#fetchAhead().catch(() => this.syncSoon(RETRY_MS)), 30);
  }
}
