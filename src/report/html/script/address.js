// What the reader is looking at, kept after the `#` of the address. `address.rs` makes links with the same keys.

/**
 * A suite's list of cases. An empty text chooses nothing.
 * @typedef {object} View
 * @property {string} show The kind of case.
 * @property {string} metric
 * @property {string} tag
 * @property {string} search
 * @property {number} page From 1.
 * @property {string[]} open The ids of the cases that are unfolded, the latest last.
 */

/** @type {(keys: URLSearchParams) => View} */
function viewIn(keys) {
  const [show, metric, tag, search] = ["show", "metric", "tag", "search"].map((key) => keys.get(key) ?? "");
  return { show, metric, tag, search, page: Number.parseInt(keys.get("page") ?? "") || 1, open: keys.getAll("case") };
}

/**
 * @param {string} suite The id of its section, which is the suite's own address.
 * @param {Partial<View>} view
 * @returns {string}
 */
function addressOf(suite, { page = 1, open = [], ...filters }) {
  const keys = new URLSearchParams(Object.entries(filters).filter(([, value]) => value !== ""));
  if (page > 1) keys.set("page", String(page));
  for (const id of open) keys.append("case", id);
  // A suite's address alone leads to its scores, not to its cases.
  return `#${suite}&${keys.toString() || "show=all"}`;
}

/**
 * Where the reader was on leaving a list by a link.
 * @typedef {{scrollY: number, id: string}} Place
 */

/** The timer of an address that waits for typing to pause. */
let pending = 0;

/**
 * In place, so that Back leaves the page or follows a link back, and does not undo each keystroke.
 * @param {string} address
 * @param {Place} [place]
 */
function setAddress(address, place) {
  clearTimeout(pending);
  try {
    history.replaceState(place, "", address);
  } catch {
    // Safari refuses an address that changes too often. The page works without it.
  }
}

/** @param {string} address */
function setAddressSoon(address) {
  const PAUSE = 400;
  clearTimeout(pending);
  pending = window.setTimeout(() => setAddress(address), PAUSE);
}

/**
 * Whether `target`, whose id is an address, has the value of each of `names` that `keys` has.
 * @type {(target: Element, keys: URLSearchParams, ...names: string[]) => boolean}
 */
function isAddressed(target, keys, ...names) {
  const own = new URLSearchParams(target.id);
  return names.every((name) => keys.has(name) && own.get(name) === keys.get(name));
}
