import { button, el } from "../dom.js";
import { isComposing } from "../keys.js";
import { t } from "../settings.js";
import { causesDialog } from "./causes.js";
import { filterDialog } from "./filter.js";
import { finderDialog } from "./finder.js";
import { helpDialog } from "./help.js";
import { jumpDialog } from "./jump.js";
import { pointDialog } from "./point_editor.js";

/** @typedef {{title: string, body: HTMLElement, onKey?: (event: KeyboardEvent) => void, update?: () => void}} Content */

/** The one dialog, filled anew each time that it opens. @param {import("../actions.js").Actions} actions */
export function dialogs(actions) {
  const dialog = el("dialog", { "aria-labelledby": "dialog-title" });
  /** @type {Content["update"]} */
  let updateContent;
  const close = () => {
    dialog.close();
    dialog.replaceChildren();
  };
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && close());

  /** @param {string} name @param {Content} content */
  function open(name, { title, body, onKey, update }) {
    updateContent = update;
    const header = el(
      "header",
      {},
      el("h2", { id: "dialog-title" }, title),
      button(t("Close"), "Esc", close, { class: "action quiet" }),
    );
    const panel = el("div", { class: `panel ${name}`, tabindex: -1 }, header, body);
    dialog.replaceChildren(panel);
    dialog.onkeydown = (event) => {
      event.stopPropagation();
      if (!isComposing(event)) onKey?.(event);
    };
    dialog.showModal();
    /** @type {HTMLElement} */ (body.querySelector("[autofocus]") ?? panel).focus();
  }

  /** @type {Record<string, (given: typeof actions, close: () => void) => Content>} */
  const contents = {
    causes: causesDialog,
    finder: finderDialog,
    filter: filterDialog,
    help: helpDialog,
    jump: jumpDialog,
  };
  actions.openDialog = (name) => {
    if (!["causes", "finder"].includes(name) || actions.session.sheet)
      open(name, contents[name](actions, close));
  };
  actions.openPointEditor = (point) => {
    if (actions.session.sheet) open("point", pointDialog(actions, close, point));
  };
  return { element: dialog, update: () => dialog.open && updateContent?.() };
}
