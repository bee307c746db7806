/** What the page handed to the card. */
export const settings = /** @type {Settings} */ ({});

/**
 * The text in the reviewer's language.
 * @param {string} template
 * @param {Record<string, unknown>} values
 */
export function t(template, values = {}) {
  return (settings.translations[template] ?? template).replace(/\{(\w+)\}/g, (_, name) =>
    String(values[name]),
  );
}

/** A small preference of this reviewer in this browser. Losing one is harmless. */
export const remembered = {
  /** @param {string} name */
  get(name) {
    return JSON.parse(localStorage.getItem(`annotator/${settings.scope}/${name}`) ?? "null");
  },
  /** @param {string} name @param {unknown} value */
  set(name, value) {
    keep(`annotator/${settings.scope}/${name}`, value);
  },
};

/** Every stored value whose key starts so. @param {string} prefix */
export function storedUnder(prefix) {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(prefix))
    .map((key) => JSON.parse(localStorage[key]));
}

/**
 * Returns false where the browser's storage is full.
 * @param {string} key @param {unknown} value
 */
export function keep(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
