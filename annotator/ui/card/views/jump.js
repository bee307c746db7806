import { el } from "../dom.js";
import { call } from "../server.js";
import { settings, t } from "../settings.js";

/** @param {import("../actions.js").Actions} actions @param {() => void} close @returns {import("./dialogs.js").Content} */
export function jumpDialog({ session }, close) {
  const list = el("div", { class: "options" });
  const input = el("input", {
    autofocus: "",
    "aria-label": t("A question's id, or words from it"),
    placeholder: t("A question's id, or words from it"),
  });
  let chosen = 0;
  let searching = Promise.resolve();

  /** @param {number} place */
  function highlight(place) {
    chosen = Math.max(0, Math.min(place, list.children.length - 1));
    for (const [index, option] of [...list.children].entries())
      option.classList.toggle("focused", index === chosen);
    list.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  async function search() {
    const words = input.value;
    /** @type {{id: string, question: string}[] | null} */
    const found = await call("find_responses", { run: settings.run, words }).catch(() => null);
    if (words !== input.value) return;
    const options = (found ?? []).map(({ id, question }) => {
      const onclick = () => {
        close();
        session.jumpTo(id);
      };
      return el(
        "button",
        { type: "button", class: "option", onclick },
        el("span", { class: "id" }, id),
        question,
      );
    });
    const nothing = found ? t("No item matches.") : t("The server is out of reach. Trying again…");
    list.replaceChildren(...(options.length ? options : [el("p", { class: "empty" }, nothing)]));
    highlight(0);
  }

  input.addEventListener("input", () => {
    searching = search();
  });
  searching = search();
  return {
    title: t("Go to a question"),
    body: el("div", {}, input, list),
    onKey({ key, target }) {
      if (key === "ArrowDown" || key === "ArrowUp") highlight(chosen + (key === "ArrowDown" ? 1 : -1));
      if (key === "Enter" && target === input)
        searching.then(() => /** @type {HTMLElement} */ (list.children[chosen])?.click());
    },
  };
}
