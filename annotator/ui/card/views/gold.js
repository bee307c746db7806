import { badge, button, el } from "../dom.js";
import { quotable } from "../selection.js";
import { settings, t } from "../settings.js";

/** @param {{updatedAt?: string | null, version?: string | null}} source */
export function dateAndVersion({ updatedAt, version }) {
  return [updatedAt, version && t("version {version}", { version })].filter(Boolean);
}

/** An id, unless it is the hash given to a chunk that came without any. @param {string | null | undefined} id */
export function readable(id) {
  return id && !/^chunk#[0-9a-f]{10}$/.test(id) ? id : null;
}

/** A piece of gold: how this run fared with it, its source, and its text. @param {Gold} gold */
export function goldParts(gold) {
  const { evidence, state, text, title } = gold;
  const names = {
    missed: t("Gold, not retrieved"),
    partly: t("Gold, only partly retrieved"),
    unresolved: t("Gold, perhaps retrieved: judge the chunks, or select the words that matter"),
    stale: t("Stale gold: no longer in its document"),
    absent: t("Gold that is not in the corpus"),
  };
  // Without a run, nothing is missed.
  const shown = state && (settings.run || state === "stale" || state === "absent") ? names[state] : null;
  const source = [title, readable(evidence.doc_id ?? evidence.chunk_id), ...dateAndVersion(gold)]
    .filter(Boolean)
    .join(" · ");
  const passage = {
    doc_id: evidence.doc_id ?? null,
    chunk_id: evidence.chunk_id ?? null,
    start: evidence.start ?? 0,
    text,
    title,
  };
  return [
    el(
      "div",
      { class: "facts" },
      shown && badge(`★ ${shown}`, state === "stale" ? "bad" : "partial"),
      source,
    ),
    text && quotable(passage, { evidence }),
  ];
}

/** The question's gold, to tie to points or remove. @param {import("../session.js").Session} session */
export function goldList(session) {
  const element = el("div", { class: "scroll golds", tabindex: 0 });
  let drawn = "";

  /** @param {Gold} gold @param {Point[]} points */
  function entry(gold, points) {
    const options = points.map(({ text }) => new Option(text, text, false, text === gold.evidence.point));
    const tie = el(
      "select",
      { "aria-label": t("The point that it proves") },
      new Option(t("Proves no single point"), ""),
      ...options,
    );
    tie.addEventListener("change", () =>
      session.change((sheet) =>
        sheet.addGold({ ...gold, evidence: { ...gold.evidence, point: tie.value || null } }),
      ),
    );
    const remove = button(
      t("Remove"),
      null,
      () => {
        session.change((sheet) => sheet.setGoldPresent(gold, false));
        // The button is gone, and the keys with it.
        element.focus();
      },
      { class: "action quiet" },
    );
    const canTie = points.length > 0 && Boolean(gold.evidence.quote || gold.evidence.chunk_id);
    const [facts, text] = goldParts(gold);
    // Long text scrolls here, so the keyboard must reach it.
    if (text) text.tabIndex = 0;
    return el(
      "article",
      { class: "chunk" },
      facts,
      text,
      el("div", { class: "controls" }, canTie && tie, remove),
    );
  }

  function update() {
    const { gold = [], points = [], searchedInVain = null } = session.sheet?.card ?? {};
    const state = JSON.stringify([gold, points, searchedInVain]);
    if (state === drawn) return;
    drawn = state;
    const none = searchedInVain
      ? t("Searched for “{words}” and found nothing.", { words: searchedInVain })
      : t("None yet.");
    element.replaceChildren(
      ...(gold.length ? gold.map((each) => entry(each, points)) : [el("p", { class: "empty" }, none)]),
    );
  }
  return { element, update };
}
