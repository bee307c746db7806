import { Actions } from "./actions.js";
import { el } from "./dom.js";
import { Outbox } from "./outbox.js";
import { Session } from "./session.js";
import { settings } from "./settings.js";
import { Sheet } from "./sheet.js";
import { itemView } from "./views/item.js";

/**
 * Draws an item that is not imported yet. Its session is never started, so nothing is sent.
 * @param {HTMLElement} root @param {Settings & {card: Card}} given
 */
export function mount(root, given) {
  Object.assign(settings, given);
  const session = new Session(new Outbox());
  const view = itemView(new Actions(session), new Sheet(given.card, session.outbox));
  view.enter();
  view.update();
  const card = el("div", { class: "card preview", lang: settings.language }, el("main", {}, view.element));
  const element = el("div", { class: "annotator" }, card);
  root.querySelector(".annotator")?.remove();
  root.append(element);
  return () => element.remove();
}
