import { el, kbd } from "../dom.js";
import { settings, t } from "../settings.js";
import { guideOf } from "./choices.js";

const KEYS = [..."abcdefghijklmnopqrstuvwxyz123456789"];

/** @param {import("../actions.js").Actions} actions @param {() => void} close @returns {import("./dialogs.js").Content} */
export function causesDialog({ session, keysAreOn }, close) {
  const choose = (/** @type {string} */ id) => {
    close();
    session.change((sheet) => sheet.toggleCause(id));
  };
  const groups = [...Map.groupBy(settings.causes, ({ stage }) => stage)].map(([stage, causes]) =>
    el(
      "section",
      {},
      el("h3", {}, stage),
      ...causes.map((cause) => {
        const key = KEYS[settings.causes.indexOf(cause)];
        const isOn = session.sheet?.card.causes.includes(cause.id);
        const attributes = {
          type: "button",
          class: "option",
          title: guideOf(cause),
          "aria-pressed": String(isOn),
          onclick: () => choose(cause.id),
        };
        return el("button", attributes, key && kbd(key.toUpperCase()), cause.name, isOn && " ✓");
      }),
    ),
  );
  return {
    title: t("Why did it fail?"),
    body: el("div", { class: "groups" }, ...groups),
    onKey(event) {
      const cause = settings.causes[KEYS.indexOf(event.key.toLowerCase())];
      if (cause && keysAreOn && !event.repeat && !(event.ctrlKey || event.metaKey || event.altKey))
        choose(cause.id);
    },
  };
}
