import { badge, button, el, setText } from "../dom.js";
import { goldOf, quotable, selectedQuote } from "../selection.js";
import { call } from "../server.js";
import { t } from "../settings.js";
import { dateAndVersion, goldList, readable } from "./gold.js";

const TYPING_PAUSE_MS = 120;

/** Search, read a hit in its document, mark it gold. @param {import("../actions.js").Actions} actions @param {() => void} close @returns {import("./dialogs.js").Content} */
export function finderDialog(actions, close) {
  const { session } = actions;
  const hint = t("Search the knowledge base by words or id");
  const input = el("input", { autofocus: "", type: "text", "aria-label": hint, placeholder: hint });
  const heading = el("h2");
  const list = el("div", { class: "scroll", tabindex: 0 });
  const source = el("h2");
  const reading = el("div", { class: "scroll reading", tabindex: 0 });
  const mark = button(" ", "G", markGold, {
    class: "action quiet",
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
  });
  const golds = goldList(session);
  /** @type {Passage[]} */
  let hits = [];
  let chosen = 0;
  /** The chosen hit's passage, once its document has been fetched. @type {Promise<Passage | undefined>} */
  let located = Promise.resolve(undefined);
  let timer = 0;

  async function search() {
    const words = input.value.trim();
    setText(heading, t("Searching…"));
    const asking = words
      ? call("search", { words })
      : call("likely_evidence", { question_id: session.sheet?.card.id });
    const found = await asking.catch(() => null);
    if (words !== input.value.trim()) return;
    hits = found ?? [];
    setText(heading, words ? t("Search results") : t("Likeliest passages"));
    const nothing = found ? t("Nothing found.") : t("The server is out of reach. Trying again…");
    list.replaceChildren(...(hits.length ? hits.map(hitView) : [el("p", { class: "empty" }, nothing)]));
    choose(0);
  }

  /** @param {Passage} hit @param {number} place */
  function hitView(hit, place) {
    const name = [hit.title, readable(hit.doc_id ?? hit.chunk_id)].filter(Boolean).join(" · ");
    return el(
      "div",
      { class: "option hit", onclick: () => choose(place) },
      el("div", { class: "facts" }, name, hit.retrieved && badge(t("retrieved by a run"))),
      el("div", { class: "snippet" }, hit.text),
    );
  }

  /** @param {number} place */
  function choose(place) {
    chosen = Math.max(0, Math.min(place, hits.length - 1));
    const hit = hits[chosen];
    for (const [index, option] of [...list.children].entries())
      option.classList.toggle("focused", index === chosen);
    // Under the question editor, bringing the first hit into view would scroll the page as it opens.
    if (chosen) list.children[chosen].scrollIntoView({ block: "nearest" });
    else list.scrollTop = 0;
    reading.replaceChildren();
    setText(source, "");
    located = hit ? read(hit) : Promise.resolve(undefined);
    update();
  }

  /** @param {Passage} hit */
  async function read(hit) {
    const { doc_id, chunk_id, text } = hit;
    /** @type {Passage[]} */
    const passages = await call("read_around", { doc_id, chunk_id, text }).catch(() => []);
    const own = passages.find((passage) => passage.hit);
    if (hit !== hits[chosen] || !own) return own;
    const draw = (/** @type {string} */ piece) => el("mark", {}, piece);
    reading.replaceChildren(
      ...passages.map((each) =>
        quotable(each, {}, each.hit ? [{ start: each.hit[0], end: each.hit[1], draw }] : []),
      ),
    );
    setText(
      source,
      [own.title ?? doc_id, ...dateAndVersion({ updatedAt: own.updated_at, version: own.version })].join(
        " · ",
      ),
    );
    const first = reading.querySelector("mark");
    if (first)
      reading.scrollTop += first.getBoundingClientRect().top - reading.getBoundingClientRect().top - 40;
    return own;
  }

  async function markGold() {
    if (selectedQuote()) return actions.markSelection();
    const [hit, passage] = [hits[chosen], await located];
    if (!hit || !passage?.hit) return;
    const isPart = !passage.chunk_id || hit.text !== passage.text;
    const span = isPart ? { start: passage.start + passage.hit[0], end: passage.start + passage.hit[1] } : {};
    const evidence = {
      doc_id: passage.doc_id,
      chunk_id: passage.chunk_id,
      quote: hit.text,
      whole_chunk: true,
      ...span,
    };
    session.change((sheet) => {
      // Gold overrules an earlier "it is not there".
      const answerable = sheet.find("answerable");
      const wasDenied = answerable && sheet.valueOf(answerable) === "no";
      return [
        sheet.addGold(goldOf(evidence, passage)),
        ...(wasDenied ? [sheet.set(answerable, "yes"), sheet.tag("searched_in_vain", null)] : []),
      ];
    });
  }

  function markNotFound() {
    const answerable = session.sheet?.find("answerable");
    if (!answerable || session.sheet?.hasRelevantChunk) {
      close();
      return session.say(
        t("A chunk is marked relevant, here or in another run, so the knowledge base can answer."),
      );
    }
    session.change((sheet) => [
      sheet.tag("searched_in_vain", input.value.trim() || sheet.card.question),
      ...sheet.setAndFollow(answerable, "no").undos,
    ]);
    close();
  }

  function update() {
    const isSelected = Boolean(selectedQuote());
    setText(mark.childNodes[0], isSelected ? t("Mark as gold quote") : t("Mark the passage as gold"));
    mark.disabled = !isSelected && !hits.length;
    golds.update();
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  });
  search();
  update();
  const column = (/** @type {Node[]} */ ...[body, ...header]) =>
    el("section", { class: "column" }, el("header", {}, ...header), body);
  const body = el(
    "div",
    { class: "finding" },
    el("div", { class: "searching" }, input, button(t("I searched, and it is not there"), "N", markNotFound)),
    column(list, heading, el("span", { class: "hint" }, t("Enter, then ↑ ↓"))),
    column(reading, source, mark),
    column(golds.element, el("h2", {}, t("Gold"))),
  );
  return {
    title: t("{title}: {text}", { title: t("Find evidence"), text: session.sheet?.card.question }),
    body,
    update,
    onKey(event) {
      const { key, target } = event;
      if (target instanceof HTMLSelectElement || event.ctrlKey || event.metaKey || event.altKey) return;
      /** @type {Record<string, () => void>} */
      const moves = { ArrowDown: () => choose(chosen + 1), ArrowUp: () => choose(chosen - 1) };
      /** @type {Record<string, () => void>} */
      const letters = { g: markGold, n: markNotFound, u: () => session.undo(), "/": () => input.select() };
      const typing = key === "Enter" ? () => list.focus() : undefined;
      const run = moves[key] ?? (target === input ? typing : actions.keysAreOn && letters[key.toLowerCase()]);
      if (!run) return;
      event.preventDefault();
      run();
    },
  };
}
