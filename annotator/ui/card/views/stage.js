import { startOf } from "../actions.js";
import { button, el } from "../dom.js";
import { settings, t } from "../settings.js";
import { itemView } from "./item.js";

const PREPARE_AFTER_MS = 120;

/**
 * The item on screen. The next one is built and painted underneath while this one is read, so that
 * moving on only uncovers it.
 * @param {import("../actions.js").Actions} actions
 */
export function stageView(actions) {
  const { session } = actions;
  const element = el("main");
  /** @type {unknown} */
  let shown;
  /** @type {ReturnType<typeof itemView> | null} */
  let current = null;
  /** @type {ReturnType<typeof itemView> | null} */
  let prepared = null;
  let timer = 0;

  /** Returns true if all it did was uncover the prepared item. */
  function draw() {
    const { sheet, queue } = session;
    const wanted = sheet ?? `${queue.isExhausted} ${queue.finished} ${queue.total}`;
    if (wanted !== shown) {
      shown = wanted;
      const isPrepared = prepared?.sheet === sheet;
      enter(isPrepared ? prepared : sheet && itemView(actions, sheet));
      if (isPrepared) return true;
    }
    current?.update();
    if (!timer) timer = setTimeout(prepare, PREPARE_AFTER_MS);
    return false;
  }

  /** @param {typeof current} view */
  function enter(view) {
    const entering = view?.element ?? emptyView(actions);
    for (const other of [...element.children]) {
      if (other === current?.element) current.leave();
      else if (other !== entering) other.remove();
    }
    if (!entering.isConnected) element.append(entering);
    if (view) view.enter();
    else actions.reset(startOf(null));
    current = view;
    prepared = null;
  }

  function prepare() {
    timer = 0;
    const next = session.queue.next;
    if (prepared && prepared.sheet === next) return;
    for (const old of element.querySelectorAll(".offstage")) old.remove();
    prepared = next ? itemView(actions, next) : null;
    if (!prepared) return;
    element.append(prepared.element);
    prepared.layOut();
  }

  return { element, draw };
}

/** @param {import("../actions.js").Actions} actions */
function emptyView(actions) {
  const { isExhausted, total, finished, filter } = actions.session.queue;
  if (!isExhausted) return el("div", { class: "ending" }, el("p", { class: "hint" }, t("Loading…")));
  const isPart = filter.field || filter.ids || filter.split || !["open", "all"].includes(filter.show);
  const allDone = isPart
    ? t("These are all reviewed. The run may have others.")
    : t("All reviewed. Thank you!");
  const title = !total
    ? t("No item matches.")
    : finished === total
      ? allDone
      : settings.isQueue
        ? t("That was your last one. Others are reviewing the rest.")
        : t("That was the last one.");
  const onward = settings.isBlind
    ? { path: "progress", title: t("Progress") }
    : { path: `results?${new URLSearchParams({ run: settings.runName })}`, title: t("See the results") };
  return el(
    "div",
    { class: "ending", "data-testid": "ending" },
    el("h1", {}, title),
    el(
      "a",
      {
        class: "action primary",
        href: `${settings.base}${onward.path}`,
      },
      onward.title,
    ),
    filter.show !== "flagged" &&
      !settings.isAdjudication &&
      button(t("Flagged items"), null, () => actions.session.setFilter({ ...filter, show: "flagged" })),
    button(t("Choose the run and which items to show"), "H", () => actions.openDialog("filter")),
  );
}
