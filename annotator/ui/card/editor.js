import { Actions } from "./actions.js";
import { el, setText } from "./dom.js";
import { isComposing } from "./keys.js";
import { sharedOutbox } from "./outbox.js";
import { Session } from "./session.js";
import { settings } from "./settings.js";
import { Sheet } from "./sheet.js";
import { finderDialog } from "./views/finder.js";
import { saveStateView, unsavedView } from "./views/saving.js";

/** @type {WeakMap<object, {session: Session, unmount: () => void}>} */
const mounted = new WeakMap();

/**
 * The evidence finder alone, under the question editor.
 * @param {HTMLElement} root @param {Settings & {card: Card}} given
 */
export function mount(root, given) {
  const known = mounted.get(root);
  if (known?.session.sheet?.card.id === given.card.id) {
    known.session.syncSoon(0);
    return known.unmount;
  }
  known?.unmount();
  Object.assign(settings, given);
  const session = new Session(sharedOutbox());
  session.stayOn(new Sheet(given.card, session.outbox));
  const finder = finderDialog(new Actions(session), () => {});
  finder.body.querySelector("[autofocus]")?.removeAttribute("autofocus");
  const state = saveStateView(session.outbox);
  const unsaved = unsavedView(session);
  const message = el("span", { role: "status" });
  const onkeydown = (/** @type {KeyboardEvent} */ event) => isComposing(event) || finder.onKey?.(event);
  const card = el(
    "div",
    { class: "card editor", lang: settings.language, tabindex: -1, onkeydown },
    finder.body,
    el("p", { class: "hint" }, state.element, " ", message),
    unsaved.element,
  );
  const element = root.appendChild(el("div", { class: "annotator" }, card));
  session.draw = () => {
    finder.update?.();
    state.update();
    unsaved.update();
    setText(message, session.message);
  };
  document.addEventListener("selectionchange", session.draw);
  session.draw();
  session.outbox.send();

  function unmount() {
    session.close();
    document.removeEventListener("selectionchange", session.draw);
    element.remove();
    mounted.delete(root);
  }
  mounted.set(root, { session, unmount });
  return unmount;
}
