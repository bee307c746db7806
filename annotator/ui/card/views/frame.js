import { advice } from "../advice.js";
import { afterPaint, button, el, setText } from "../dom.js";
import { selectedQuote } from "../selection.js";
import { settings, t } from "../settings.js";
import { dialogs } from "./dialogs.js";
import { filterName } from "./filter.js";
import { saveStateView, unsavedView } from "./saving.js";
import { stageView } from "./stage.js";

/** @typedef {import("../actions.js").Actions} Actions */

/** The whole card: a bar above, the item, and a bar below. @param {Actions} actions */
export function frame(actions) {
  const bars = [topBar(actions), bottomBar(actions)];
  const stage = stageView(actions);
  const element = el(
    "div",
    { class: "card", lang: settings.language },
    bars[0].element,
    stage.element,
    bars[1].element,
  );
  const dialog = dialogs(actions);
  element.append(dialog.element);
  // A clicked button must not keep the keyboard, or the next Enter would press it again.
  element.addEventListener(
    "click",
    ({ target, detail }) => {
      if (detail && target instanceof Element) target.closest("button")?.blur();
    },
    true,
  );

  function draw() {
    // A newly uncovered item is painted first. The bars follow a frame later.
    if (stage.draw()) return afterPaint(draw);
    dialog.update();
    for (const bar of bars) bar.update();
    element.classList.toggle("keys-off", !actions.keysAreOn);
    element.classList.toggle("linking", actions.isLinking);
  }
  return { element, draw };
}

/** @param {Actions} actions */
function topBar(actions) {
  const { outbox, queue } = actions.session;
  const filter = button(" ", "H", () => actions.openDialog("filter"), { class: "action filter" });
  const name = settings.runs.find(([task]) => task === settings.run)?.[1];
  const meter = el("div", { class: "meter", role: "progressbar", "aria-label": t("Progress") });
  const count = el("span", { class: "hint", "data-testid": "progress" });
  const state = saveStateView(outbox);
  const unsaved = unsavedView(actions.session);
  const bar = el(
    "header",
    { class: "bar" },
    filter,
    meter,
    count,
    el("span", { class: "spring" }),
    state.element,
    button(t("Go to"), "G", () => actions.openDialog("jump"), { class: "action quiet" }),
    button(t("Help"), "?", () => actions.openDialog("help"), { class: "action quiet" }),
  );
  function update() {
    setText(filter.childNodes[0], `${name} · ${filterName(queue.filter)}`);
    const percent = String(Math.floor((100 * queue.finished) / (queue.total || 1)));
    if (meter.ariaValueNow !== percent) {
      meter.ariaValueNow = percent;
      meter.style.setProperty("--done", `${percent}%`);
    }
    setText(count, t("{finished} of {total} reviewed", { finished: queue.finished, total: queue.total }));
    state.update();
    unsaved.update();
  }
  return { element: el("div", {}, bar, unsaved.element), update };
}

/** @param {Actions} actions */
function bottomBar(actions) {
  const { session } = actions;
  const back = button(t("Back"), "←", () => session.back());
  const undo = button(t("Undo"), "U", () => session.undo());
  const skip = button(t("Skip"), "S", () => session.next());
  const flag = button(" ", "F", () => session.change((sheet) => sheet.toggleFlag()));
  const plain = button(t("The rest is fine"), "A", () => actions.fillPlain(), {
    title: t("Give the rest their plain value: other chunks irrelevant, the answer fine"),
  });
  const finish = button(t("Finish"), "Enter", () => actions.finish(), { class: "action primary" });
  const regression = button(" ", "=", () => actions.toggleRegression(), {
    title: t("Add the question to the regression set"),
  });
  const quote = button(t("Mark as gold quote"), t("Space"), () => actions.markSelection(), {
    class: "action primary",
    onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
  });
  const message = el("span", { class: "spring message", role: "status", "data-testid": "message" });
  function update() {
    const { sheet } = session;
    const open = sheet?.open.length ?? 0;
    back.disabled = !session.queue.canGoBack;
    undo.disabled = !session.canUndo;
    skip.disabled = flag.disabled = finish.disabled = !sheet;
    plain.disabled = open === 0;
    plain.hidden = settings.isAdjudication;
    flag.ariaPressed = String(Boolean(sheet?.card.flagged));
    setText(flag.childNodes[0], sheet?.card.flagged ? `⚑ ${t("Flagged")}` : t("Flag"));
    regression.disabled = !sheet;
    regression.ariaPressed = String(Boolean(sheet?.card.regression));
    setText(regression.childNodes[0], `${sheet?.card.regression ? "✓ " : ""}${t("Regression")}`);
    quote.hidden = !selectedQuote();
    const { text, isNotice } = advice(session);
    setText(message, text);
    message.classList.toggle("loud", isNotice);
  }
  return {
    element: el(
      "footer",
      { class: "bar" },
      back,
      skip,
      flag,
      regression,
      undo,
      message,
      quote,
      plain,
      finish,
    ),
    update,
  };
}
