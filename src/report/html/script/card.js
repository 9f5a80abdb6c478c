// One case in a list, folded or open.

/**
 * What a case needs to know of its suite.
 * @typedef {object} Surroundings
 * @property {Metric[]} metrics
 * @property {boolean} retrieves
 * @property {number[]} chosen The indices of the metrics that the list is about.
 * @property {Map<string, Case>} cases By id.
 * @property {(id: string) => string} addressOfCase
 */

/** @type {(found: Case, suite: Surroundings, isOpen: boolean) => HTMLElement} */
function card(found, suite, isOpen) {
  const toggle = element("button", { className: "toggle", ariaExpanded: String(isOpen) }, found.id);
  const other = suite.cases.get(found.otherHalf ?? "");
  const showsBothHalves = isOpen || isAboutPair(found, suite.metrics, suite.chosen);
  const parts = [half(found, [element("h4", {}, toggle), ...labels(found, suite, showsBothHalves)], suite, isOpen)];
  if (other && showsBothHalves) {
    parts.push(half(other, [span("faint", "the other half"), element("h5", {}, other.id), span("place", other.place)], suite, isOpen));
  }
  return element("li", { className: isOpen ? "case open" : "case" }, ...parts);
}

/** @type {(found: Case, heading: Child[], suite: Surroundings, isOpen: boolean) => HTMLElement} */
function half(found, heading, suite, isOpen) {
  const { metrics } = suite;
  const texts = fields(found, suite, isOpen).flatMap(([label, content]) => [
    element("dt", {}, label),
    element("dd", { className: label.replace(" ", "-") }, ...content),
  ]);
  return element(
    "div",
    { className: "half" },
    element("div", { className: "heading" }, ...heading),
    element("dl", { className: "texts" }, ...texts),
    element("dl", { className: "marks" }, ...metrics.flatMap((_, metric) => score(found, metrics, metric))),
  );
}

/** @type {(found: Case, suite: Surroundings, showsBothHalves: boolean) => Child[]} */
function labels(found, suite, showsBothHalves) {
  /** @type {(id: string, words: string) => HTMLElement} */
  const link = (id, words) => element("a", { href: suite.addressOfCase(id) }, words);
  const all = found.tags.map((tag) => span("tag", tag));
  if (found.mustPass) all.push(span("badge untested", "must pass"));
  if (found.knownFailure) all.push(span("badge doubtful", "known failure"));
  if (found.now.unstable) all.push(span("badge doubtful", "unstable"));
  all.push(span("place", found.place));
  if (found.otherHalf !== undefined && !showsBothHalves) all.push(link(found.otherHalf, "other half"));
  if (found.turn !== undefined) {
    const stem = found.id.slice(0, found.id.lastIndexOf("/"));
    const neighbours = [found.turn - 1, found.turn + 1].filter((turn) => suite.cases.has(`${stem}/${turn}`));
    all.push(...neighbours.map((turn) => link(`${stem}/${turn}`, `turn ${turn}`)));
  }
  return all;
}

/** @type {(found: Case, suite: Surroundings, isOpen: boolean) => Field[]} */
function fields(found, suite, isOpen) {
  const { metrics, retrieves } = suite;
  const { description, history, input, expected, onRef, now, rival } = found;
  /** @type {(texts: string[]) => Child[]} */
  const answers = (texts) => firstOf(texts.map((text) => span("answer", ...plain(text, isOpen))), texts.length, "", isOpen);
  /** @type {Field[]} */
  const rows = [];
  if (description !== undefined) rows.push(["about", plain(description, isOpen)]);
  if (found.knownFailure) rows.push(["known", plain(found.knownFailure, isOpen)]);
  if (history !== undefined) rows.push(["earlier", conversation(history, isOpen)]);
  rows.push(["input", conversation(input, isOpen)]);
  if (expected.length > 0) rows.push(["expected", answers(expected)]);
  if (onRef) {
    const theirs = onRef.expected.join() === expected.join() ? [] : [", which expects ", ...answers(onRef.expected)];
    rows.push(["edited", ["so it is compared as the base has it", ...theirs]]);
  }
  rows.push(...outputFields(found, isOpen));
  if (now.error !== undefined) rows.push(["error", [span("failed", ...plain(now.error, isOpen))]]);
  rows.push(...assertionFields(found, isOpen), ...callFields(found, isOpen), ...noteFields(found, suite, isOpen));
  rows.push(...contextFields(found, retrieves, isOpen), ...replyFields(found, metrics, isOpen));
  if (rival) rows.push(["rival", outputOrError(rival, isOpen)]);
  return rows.filter(([, content]) => content.length > 0);
}

/**
 * What the other metrics said is no reason, so only an open case has it. Metrics that say the same share a line.
 * @type {(found: Case, suite: Surroundings, isOpen: boolean) => Field[]}
 */
function noteFields(found, { metrics, chosen, cases }, isOpen) {
  const faults = atFault(found, cases.get(found.otherHalf ?? ""), metrics, chosen);
  const [reasons, others] = [true, false].map((areReasons) => {
    const notes = (found.now.notes ?? []).filter(([metric]) => faults.includes(metric) === areReasons);
    return [...new Set(notes.map(([, note]) => note))].map((note) => {
      const names = notes.filter(([, other]) => other === note).map(([metric]) => metrics[metric].name);
      return element("p", {}, span("faint", `${names.join(", ")}: `), ...sentence(note, isOpen));
    });
  });
  if (isOpen) return [["why", reasons], ["notes", others]];
  const rest = reasons.length > FEW_CHECKS ? [openingButton(counted(reasons.length - FEW_CHECKS, "more reason"))] : [];
  return [["why", [...reasons.slice(0, FEW_CHECKS), ...rest]]];
}

/** @type {(found: Case, metrics: Metric[], metric: number) => HTMLElement[]} */
function score(found, metrics, metric) {
  const moved = change(found, metrics, metric);
  const sides = moved !== 0 && found.before ? [found.before, compared(found)] : [found.now];
  const scores = sides.flatMap(({ scores }) => scores[metric] ?? []);
  if (scores.length === 0) return [];
  const digits = [2, 3, 4, 5].find((count) => new Set(scores.map((each) => each.toFixed(count))).size === scores.length) ?? 6;
  const figures = sides.map(({ right, replies }, at) => (typeof right?.[metric] === "number" ? `${right[metric]} of ${replies}` : scores[at].toFixed(digits)));
  const className = moved === 0 ? "" : moved < 0 ? "failed" : "passed";
  return [element("div", { className }, element("dt", {}, metrics[metric].name), element("dd", {}, figures.join(" → ")))];
}
