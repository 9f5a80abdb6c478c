// Making elements. Text reaches the document only as text nodes.

/**
 * @typedef {Node | string} Child
 * @typedef {[label: string, content: Child[]]} Field One row of a case.
 */

/** Characters that are invisible or reorder the text around them. */
const DISRUPTIVE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/** @type {(text: string) => string} */
function visible(text) {
  return text.replace(DISRUPTIVE, (found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
function span(className, ...children) {
  return element("span", { className }, ...children);
}

/** @type {(...children: Child[]) => HTMLElement} */
function aside(...children) {
  return element("small", {}, ...children);
}

/**
 * Words that open their case when clicked. A keyboard has the case's heading for that.
 * @type {(words: string) => HTMLElement}
 */
function openingButton(words) {
  return element("button", { className: "more", tabIndex: -1 }, words);
}

/** @type {(items: Child[], separator: string) => Child[]} */
function separated(items, separator) {
  return items.flatMap((item, at) => (at === 0 ? [item] : [separator, item]));
}

/** @type {(count: number) => string} */
function thousands(count) {
  return count.toLocaleString("en");
}

/** @type {(count: number, noun: string) => string} */
function counted(count, noun) {
  return `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
}
