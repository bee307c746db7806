import { badge, el, kbd } from "../dom.js";
import { keyName, shortcuts } from "../keys.js";
import { settings, t } from "../settings.js";
import { richText } from "./text.js";

/** @param {import("../actions.js").Actions} actions @param {() => void} close @returns {import("./dialogs.js").Content} */
export function helpDialog(actions, close) {
  const keys = shortcuts().map(({ keys, shown, does }) =>
    el(
      "div",
      { class: "shortcut" },
      el("span", {}, ...(shown ? [shown] : keys.map((key) => key.toUpperCase())).map(kbd)),
      does,
    ),
  );
  const causes = {
    name: t("Failure causes"),
    ask: t("Why did it fail?"),
    values: settings.causes.filter(({ guide }) => guide).map((cause) => ({ ...cause, tone: "none" })),
  };
  const guidelines = [...Object.values(settings.kinds), causes].map(({ name, ask, values }) =>
    el(
      "section",
      { class: values === causes.values && "long-names" },
      el("h3", {}, name),
      el("p", {}, ask),
      ...values.map((value) =>
        el(
          "div",
          { class: "guideline" },
          el("span", {}, badge(value.name, value.tone)),
          el(
            "p",
            {},
            value.guide,
            " ",
            el("span", { class: "hint" }, t("Example: {example}", { example: value.example })),
          ),
        ),
      ),
    ),
  );
  const marks = el(
    "section",
    {},
    el(
      "p",
      {},
      t(
        "★ Gold is the text that is known to answer the question. A chunk that you mark relevant becomes gold.",
      ),
    ),
    el("p", {}, t("A wavy line marks a figure that no chunk has. Yellow marks a guess at the evidence.")),
  );
  const { text, version } = settings.guidelines;
  const teamGuidelines = el(
    "section",
    {},
    el("h3", {}, t("Guidelines, version {version}", { version })),
    richText(text),
  );
  const areOn = el("input", {
    type: "checkbox",
    checked: actions.keysAreOn && "",
    onchange: () => actions.switchKeys(areOn.checked),
  });
  const body = el(
    "div",
    { class: "halves" },
    el(
      "div",
      { tabindex: 0, autofocus: "" },
      el("label", { class: "check" }, areOn, t("Use single-key shortcuts")),
      ...keys,
    ),
    el("div", { tabindex: 0 }, text && teamGuidelines, marks, ...guidelines),
  );
  return { title: t("Keys and guidelines"), body, onKey: (event) => keyName(event) === "?" && close() };
}
