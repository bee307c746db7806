import { button, el, setText } from "../dom.js";
import { Refusal } from "../server.js";
import { settings, t } from "../settings.js";

/** @typedef {import("../outbox.js").Outbox} Outbox */

/** Says "Saved" only when the server has stored everything. @param {Outbox} outbox */
export function saveStateView(outbox) {
  const element = el("span", { "data-testid": "save-state", role: "status" });
  function update() {
    const { pending, failure, refused } = outbox;
    element.dataset.pending = String(pending);
    element.className = `save ${failure || refused.entries.length ? "bad" : pending ? "none" : "good"}`;
    setText(element, saveState(outbox));
  }
  return { element, update };
}

/** @param {Outbox} outbox */
export function saveState({ pending, failure, refused, isKept }) {
  if (failure) {
    const cause =
      failure instanceof Refusal ? failure.message : t("The server is out of reach. Trying again…");
    const waiting = isKept
      ? t("{count} waiting in this browser.", { count: pending })
      : t("{count} waiting: keep this tab open.", { count: pending });
    return `⚠ ${pending ? waiting : ""} ${cause}`;
  }
  if (refused.entries.length) return `⚠ ${t("Not saved: {count}", { count: refused.entries.length })}`;
  return pending ? t("Saving…") : `✓ ${t("Saved")}`;
}

/** The work that the server refused, with the cause. @param {import("../session.js").Session} session */
export function unsavedView(session) {
  const { outbox } = session;
  const element = el("section", { class: "unsaved", "data-testid": "unsaved", role: "alert", hidden: "" });
  /** @type {RefusedEntry[]} */
  let discarded = [];
  /** @type {RefusedEntry[] | null} */
  let drawn = null;

  /** A button that takes the list's place must not get the second click of a double click. */
  const once = (/** @type {string} */ label, /** @type {() => void} */ action) =>
    button(label, null, action, {
      onclick: (/** @type {MouseEvent} */ { detail }) => {
        if (detail > 1) return;
        action();
        drawn = null;
        session.draw();
        session.syncSoon();
      },
    });
  function discard() {
    discarded = outbox.refused.takeAll();
  }
  function restore() {
    for (const entry of discarded.splice(0)) outbox.refused.add(entry);
  }

  function content() {
    const { entries } = outbox.refused;
    if (entries.length)
      return [
        el("div", { class: "scroll", tabindex: 0 }, ...byQuestion(entries)),
        once(t("Try again"), () => outbox.retryRefused()),
        once(t("Discard these {count}", { count: entries.length }), discard),
      ];
    if (!discarded.length) return [];
    return [
      el("p", { class: "spring" }, t("Unsaved changes discarded: {count}.", { count: discarded.length })),
      once(t("Undo"), restore),
      once(t("Close"), () => discarded.splice(0)),
    ];
  }

  function update() {
    if (drawn === outbox.refused.entries) return;
    drawn = outbox.refused.entries;
    element.replaceChildren(...content());
    element.hidden = !element.children.length;
  }
  return { element, update };
}

/** @param {RefusedEntry[]} entries */
function byQuestion(entries) {
  const groups = Map.groupBy(entries, ({ event, cause }) => JSON.stringify([event.run, event.id, cause]));
  return [...groups.values()].map((group) =>
    el(
      "div",
      {},
      el("h3", {}, group[0].question ?? String(group[0].event.id)),
      el("p", { class: "cause" }, t("Not saved: {cause}", { cause: t(group[0].cause, group[0].values) })),
      // Notes first: they are the hardest to make again.
      ...group
        .toSorted((a, b) => Number(b.event.kind === "note") - Number(a.event.kind === "note"))
        .map(({ event }) => el("p", { class: "text", dir: "auto" }, describe(event))),
    ),
  );
}

/** An event in the reviewer's words, with whatever they typed. @param {any} event */
export function describe(event) {
  const titled = (/** @type {string} */ title, /** @type {string} */ text) =>
    t("{title}: {text}", { title, text });
  const removed = t("removed");
  switch (event.type === "label" ? event.kind : event.type) {
    case "note":
      return titled(t("Note"), event.value ?? removed);
    case "cause": {
      const name = settings.causes.find(({ id }) => id === event.target)?.name ?? event.target;
      return titled(t("Failure causes"), event.value === "yes" ? name : `${name} → ${removed}`);
    }
    case "point":
      return titled(t("Answer point"), event.value?.text ?? `${event.target} → ${removed}`);
    case "gold": {
      const { quote, chunk_id, doc_id } = event.evidence;
      const isRemoval = event.present === false || event.present === "withdrawn";
      return titled(t("Gold"), `${quote ?? chunk_id ?? doc_id}${isRemoval ? ` → ${removed}` : ""}`);
    }
    case "tag":
      return event.field === "regression"
        ? titled(t("Regression"), event.value ? t("Yes") : t("No"))
        : titled(t("I searched, and it is not there"), event.value ?? removed);
    case "flag":
    case "unflag":
      return titled(t("Flag"), event.type === "flag" ? t("Yes") : t("No"));
  }
  const { name, values } = settings.kinds[event.kind];
  const value = values.find(({ id }) => id === event.value)?.name ?? removed;
  return `${event.target ? titled(name, event.target) : name} → ${value}`;
}
