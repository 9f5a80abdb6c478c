// Lists each suite's cases, a page at a time. Text reaches the document only as text nodes.

/**
 * @typedef {object} Answer
 * @property {(number | null)[]} scores One for each metric.
 * @property {string} [output]
 * @property {string} [error]
 * @property {string[]} [retrieved]
 * @property {[number, string][]} [notes] What a metric, by its index, said.
 * @property {boolean} [unstable]
 *
 * @typedef {object} Case
 * @property {string} id
 * @property {string} place
 * @property {string[]} tags
 * @property {string} [description]
 * @property {string} input
 * @property {string[]} expected
 * @property {string[]} relevant
 * @property {Answer} now
 * @property {number[]} [inverted] The metrics on which lower is better.
 * @property {Answer} [before]
 * @property {Answer} [rival]
 *
 * @typedef {{metrics: string[], cases: Case[]}} Suite
 * @typedef {Node | string} Child
 */

/** Shorter where a long list would bury the next suite. */
const PAGE_SIZE = document.querySelectorAll(".cases").length > 1 ? 10 : 25;

/** Characters that are invisible or reorder the text around them. */
const DISRUPTIVE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu;

/**
 * The kinds of case to filter by. `metrics` are the indices of those chosen.
 * @type {Record<string, (found: Case, metrics: number[]) => boolean>}
 */
const KINDS = {
  All: () => true,
  Worse: (found, metrics) => metrics.some((metric) => change(found, metric) < 0),
  Better: (found, metrics) => metrics.some((metric) => change(found, metric) > 0),
  Imperfect: (found, metrics) => metrics.some((metric) => (found.now.scores[metric] ?? 1) < 1),
  Errors: (found) => found.now.error !== undefined,
  Unstable: (found) => found.now.unstable === true,
};

/** @type {(found: Case, metric: number) => number} */
function change({ now, before, inverted }, metric) {
  const [is, was] = [now.scores[metric], before?.scores[metric] ?? null];
  return is === null || was === null ? 0 : inverted?.includes(metric) ? was - is : is - was;
}

/** @type {(text: string) => string} */
function visible(text) {
  return text.replace(DISRUPTIVE, (found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
}

/** @type {(count: number) => string} */
function thousands(count) {
  return count.toLocaleString("en");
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

/** @type {(text: string) => Child} */
function orEmpty(text) {
  return text === "" ? span("faint", "(empty)") : text;
}

/** @type {(found: Run[], tag: "del" | "ins") => Child[]} */
function marked(found, tag) {
  const children = found.flatMap(/** @returns {Child[]} */ ({ kind, text }) => {
    if (text === "") return [];
    if (kind === "same") return [text];
    if (kind === "unknown") return [span("unknown", text)];
    const words = text.trimEnd() || text;
    return [element(tag, {}, words), text.slice(words.length)];
  });
  return children.length > 0 ? children : [orEmpty("")];
}

/**
 * What a system said. As in a baseline, a ranking stands in for a missing output.
 * @type {(answer: Answer) => string | undefined}
 */
function said({ output, retrieved }) {
  return output ?? retrieved?.join(", ");
}

/** @type {(found: Case, metrics: string[]) => [string, Child[]][]} */
function fields({ description, input, expected, relevant, now, before, rival }, metrics) {
  /** @type {[string, Child[]][]} */
  const rows = [["input", [orEmpty(input)]]];
  if (description !== undefined) rows.unshift(["about", [description]]);
  if (expected.length > 0) rows.push(["expected", expected.map((text) => span("answer", orEmpty(text)))]);
  const [was, is] = [before?.output, said(now)];
  if (was !== undefined && is !== undefined && was !== is) {
    const compared = compare(was, is);
    const caveat = element("small", {}, `The baseline keeps ${[...was].length - 1} characters; the rest is not compared.`);
    rows.push(["before", marked(compared.before, "del")]);
    rows.push(["now", [...marked(compared.now, "ins"), ...(compared.isCut ? [caveat] : [])]]);
  } else if (is !== undefined) {
    rows.push([now.output === undefined ? "retrieved" : "output", [orEmpty(is)]]);
  } else if (was) {
    rows.push(["before", [was]]);
  }
  if (now.error !== undefined) rows.push(["error", [span("failed", now.error)]]);
  if (relevant.length > 0) rows.push(["relevant", [relevant.join(", ")]]);
  if (now.output !== undefined && now.retrieved) rows.push(["retrieved", [now.retrieved.join(", ")]]);
  const theirs = rival && (rival.error === undefined ? said(rival) : `error: ${rival.error}`);
  if (theirs !== undefined) rows.push(["rival", [orEmpty(theirs)]]);
  for (const [metric, note] of now.notes ?? []) rows.push(["why", [`${metrics[metric]}: ${note}`]]);
  return rows;
}

/** @type {(found: Case, name: string, metric: number) => HTMLElement[]} */
function score(found, name, metric) {
  const [is, moved] = [found.now.scores[metric], change(found, metric)];
  if (is === null) return [];
  const was = found.before?.scores[metric] ?? is;
  const digits = [2, 3, 4, 5].find((count) => moved === 0 || was.toFixed(count) !== is.toFixed(count)) ?? 6;
  const figures = `${moved === 0 ? "" : `${was.toFixed(digits)} → `}${is.toFixed(digits)}`;
  const className = moved === 0 ? "" : moved < 0 ? "failed" : "passed";
  return [element("div", { className }, element("dt", {}, name), element("dd", {}, figures))];
}

/** @type {(found: Case, metrics: string[]) => HTMLElement} */
function card(found, metrics) {
  const labels = found.tags.map((tag) => span("tag", tag));
  if (found.now.unstable) labels.push(span("badge doubtful", "unstable"));
  const texts = fields(found, metrics).flatMap(([label, value]) => [
    element("dt", {}, label),
    element("dd", { className: label }, ...value),
  ]);
  return element(
    "li",
    {},
    element("div", { className: "heading" }, element("h4", {}, found.id), ...labels, span("place", found.place)),
    element("dl", { className: "texts" }, ...texts),
    element("dl", { className: "marks" }, ...metrics.flatMap((name, metric) => score(found, name, metric))),
  );
}

/** @type {(found: Case) => string} */
function searchable({ id, tags, description, input, expected, relevant, now, before }) {
  const notes = now.notes?.map(([, note]) => note);
  const texts = [id, tags, description, input, expected, relevant, now.output, now.error, now.retrieved, notes, before?.output];
  return texts.flat().join("\n").toLowerCase();
}

/**
 * A menu whose first entry, at index 0, chooses nothing.
 * @type {(ariaLabel: string, all: string, names: string[]) => HTMLSelectElement}
 */
function menu(ariaLabel, all, names) {
  const select = element("select", { ariaLabel, hidden: names.length === 0 });
  for (const name of [all, ...names]) select.append(element("option", {}, name));
  return select;
}

/** @type {(root: Element, suite: Suite) => void} */
function browse(root, { metrics, cases }) {
  const everyMetric = metrics.map((_, metric) => metric);
  const tags = [...new Set(cases.flatMap((found) => found.tags))].sort();
  const search = element("input", { type: "search", placeholder: "Search cases", ariaLabel: "Search cases" });
  const [metricMenu, tagMenu] = [menu("Metric", "All metrics", metrics), menu("Tag", "All tags", tags)];
  const kinds = Object.entries(KINDS)
    .filter(([, test]) => cases.some((found) => test(found, everyMetric)))
    .map(([name, test]) => {
      const count = span("count");
      return { test, count, button: element("button", {}, `${name} `, count) };
    });
  const list = element("ol", { className: "card" });
  const status = element("p", { role: "status" });
  const [previous, next] = ["Previous", "Next"].map((name) => element("button", {}, name));

  let [kind, matches, start] = [kinds[0], cases, 0];
  /** @type {string[] | undefined} */
  let haystacks;

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const [metric, tag] = [metricMenu.selectedIndex - 1, tags[tagMenu.selectedIndex - 1]];
    const chosen = metric < 0 ? everyMetric : [metric];
    const candidates = cases.filter(
      (found, at) =>
        (metric < 0 || found.now.scores[metric] !== null) &&
        (tag === undefined || found.tags.includes(tag)) &&
        words.every((word) => (haystacks ??= cases.map(searchable))[at].includes(word)),
    );
    for (const each of kinds) {
      const ofKind = candidates.filter((found) => each.test(found, chosen));
      each.count.textContent = thousands(ofKind.length);
      each.button.ariaPressed = String(each === kind);
      if (each === kind) matches = ofKind;
    }
    show(0);
  }

  /** @param {number} from */
  function show(from) {
    start = from;
    const shown = matches.slice(start, start + PAGE_SIZE);
    const end = start + shown.length;
    list.replaceChildren(...shown.map((found) => card(found, metrics)));
    status.textContent =
      end === 0 ? "No case matches." : `${thousands(start + 1)}–${thousands(end)} of ${thousands(matches.length)}`;
    previous.disabled = start === 0;
    next.disabled = end === matches.length;
    previous.hidden = next.hidden = matches.length <= PAGE_SIZE;
  }

  /** @param {number} by */
  function turn(by) {
    show(start + by);
    root.scrollIntoView();
  }

  for (const each of kinds) {
    each.button.addEventListener("click", () => {
      kind = each;
      filter();
    });
  }
  for (const control of [search, metricMenu, tagMenu]) control.addEventListener("input", filter);
  previous.addEventListener("click", () => turn(-PAGE_SIZE));
  next.addEventListener("click", () => turn(PAGE_SIZE));

  const buttons = kinds.map(({ button }) => button);
  const group = element("div", { className: "kinds", role: "group", ariaLabel: "Kind of case" }, ...buttons);
  root.replaceChildren(
    element("div", { className: "controls" }, group, metricMenu, tagMenu, search),
    list,
    element("div", { className: "pages" }, status, previous, next),
  );
  filter();
}

for (const root of document.querySelectorAll(".cases")) browse(root, JSON.parse(root.textContent ?? ""));
