import { Actions } from "./actions.js";
import { el } from "./dom.js";
import { keyHandler } from "./keys.js";
import { sharedOutbox } from "./outbox.js";
import { Session } from "./session.js";
import { settings } from "./settings.js";
import { frame } from "./views/frame.js";

const ACCESS_CHECK_MS = 2000;

/** Streamlit calls `mount` again on every rerun. @type {WeakMap<object, () => void>} */
const mounted = new WeakMap();

/** @param {HTMLElement} root @param {Settings} given */
export function mount(root, given) {
  const unmount = mounted.get(root) ?? start(root, given);
  mounted.set(root, unmount);
  return unmount;
}

/** @param {HTMLElement} root @param {Settings} given */
function start(root, given) {
  Object.assign(settings, given);
  const session = new Session(sharedOutbox());
  const actions = new Actions(session);
  const view = frame(actions);
  session.draw = view.draw;
  root.append(el("div", { class: "annotator" }, view.element));
  // After a click on the page's link, Enter would follow that link again.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  forgetStartingQuestion();

  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  addEventListener("keydown", keyHandler(actions, root), options);
  for (const name of ["keydown", "pointerdown", "wheel"]) {
    addEventListener(name, () => session.noteActivity(), { ...options, passive: true });
  }
  addEventListener("visibilitychange", () => session.recordTime(), options);
  addEventListener("pagehide", () => session.recordTime(), options);
  document.addEventListener("selectionchange", () => view.draw(), options);
  const watch = setInterval(() => document.hidden || leaveIfRevoked(), ACCESS_CHECK_MS);
  addEventListener("focus", () => session.syncSoon(), { signal: listening.signal });
  addEventListener("beforeunload", (event) => session.outbox.isKept || event.preventDefault(), options);

  view.draw();
  session.syncSoon(0);
  return () => {
    session.close();
    clearInterval(watch);
    listening.abort();
    view.element.parentElement?.remove();
    mounted.delete(root);
  };
}

/** The card keeps working without the server, so it must ask whether the reviewer's access was revoked. */
async function leaveIfRevoked() {
  const reply = await fetch(import.meta.url, { method: "HEAD" }).catch(() => null);
  if (reply?.status === 401 || reply?.status === 403) location.reload();
}

/** Drops the starting question from the address, so that a reload opens the reviewer's current item. */
function forgetStartingQuestion() {
  const address = new URL(location.href);
  if (!["id", "show"].some((name) => address.searchParams.has(name))) return;
  for (const name of ["id", "show"]) address.searchParams.delete(name);
  history.replaceState(history.state, "", address);
}
