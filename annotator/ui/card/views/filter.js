import { el } from "../dom.js";
import { call } from "../server.js";
import { settings, t } from "../settings.js";

const shows = () => ({
  open: t("Open items"),
  flagged: t("Flagged items"),
  gold: t("Gold to check"),
  all: t("All items"),
});

/** @param {string} field */
const fieldName = (field) => (Object.hasOwn(settings.tags, field) ? settings.tags[field] : field);

/** @param {Filter} filter */
export function filterName({ show, field, value, split, ids, order = "seeded" }) {
  if (ids) return t("Chosen cases");
  const slice = field && t("{title}: {text}", { title: fieldName(field), text: value });
  return [shows()[show], split, slice, order !== "seeded" && settings.orders[order]]
    .filter(Boolean)
    .join(" · ");
}

/** @param {import("../actions.js").Actions} actions @param {() => void} close @returns {import("./dialogs.js").Content} */
export function filterDialog({ session }, close) {
  const { filter } = session.queue;
  const run = el(
    "select",
    {},
    ...settings.runs.map(([task, name]) => new Option(name, task, false, task === settings.run)),
  );
  const show = el(
    "select",
    { autofocus: "" },
    ...Object.entries(shows())
      .filter(([id]) => id !== "gold" || !settings.isBlind)
      .map(([id, name]) => new Option(name, id, false, id === filter.show)),
  );
  const slice = el("select", {}, new Option(t("Every question"), "[null, null]"));
  const split = el(
    "select",
    {},
    new Option(t("Every split"), ""),
    ...settings.splits.map((name) => new Option(name, name, false, name === filter.split)),
  );
  const order = el(
    "select",
    {},
    ...Object.entries(settings.orders).map(([id, name]) => new Option(name, id, false, id === filter.order)),
  );
  call("slice_values", { run: settings.run }).then(
    (/** @type {Record<string, string[]>} */ fields) => {
      for (const [field, values] of Object.entries(fields)) {
        const isChosen = (/** @type {string} */ value) => field === filter.field && value === filter.value;
        const options = values.map(
          (value) => new Option(value, JSON.stringify([field, value]), false, isChosen(value)),
        );
        slice.append(el("optgroup", { label: fieldName(field) }, ...options));
      }
    },
    () => session.say(t("The server is out of reach. Trying again…")),
  );

  /** @param {Event} event */
  function apply(event) {
    event.preventDefault();
    close();
    if (run.value !== settings.run) return location.assign(`?${new URLSearchParams({ run: run.value })}`);
    const [field, value] = JSON.parse(slice.value);
    session.setFilter({
      show: /** @type {Filter["show"]} */ (show.value),
      field,
      value,
      split: split.value || null,
      order: settings.hasSuggestions ? order.value : "seeded",
    });
  }
  run.addEventListener("change", () => {
    show.disabled = slice.disabled = run.value !== settings.run;
  });
  const body = el(
    "form",
    { onsubmit: apply },
    el("label", {}, t("Run"), run),
    el("label", {}, t("Show"), show),
    el("label", {}, t("Slice"), slice),
    settings.splits.length > 0 && el("label", {}, t("Split"), split),
    settings.hasSuggestions && el("label", {}, t("Order"), order),
    el("button", { class: "action primary" }, t("Apply"), el("kbd", {}, "Enter")),
  );
  const onKey = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" && event.target instanceof HTMLSelectElement && apply(event);
  return { title: t("Choose the run and which items to show"), body, onKey };
}
