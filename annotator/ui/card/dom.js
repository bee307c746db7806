/**
 * Builds an element. Strings become text nodes, so nothing a user wrote is ever parsed as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes names that start with "on" are handlers
 * @param {...(Node | string | null | undefined | false)} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== null && value !== undefined && value !== false)
      element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} key */
export function kbd(key) {
  return el("kbd", {}, key);
}

/**
 * @param {string} label @param {string | null} key @param {() => void} onclick
 * @param {Record<string, unknown>} attributes
 */
export function button(label, key, onclick, attributes = {}) {
  return el("button", { type: "button", class: "action", onclick, ...attributes }, label, key && kbd(key));
}

/** @param {string} text @param {string} tone @param {string | null} title */
export function badge(text, tone = "none", title = null) {
  return el("span", { class: `badge ${tone}`, title }, text);
}

/** For work that the reviewer is not waiting to see. @param {() => void} work */
export function afterPaint(work) {
  requestAnimationFrame(() => requestAnimationFrame(work));
}

/** Writes only on a change, which spares the browser a layout. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
