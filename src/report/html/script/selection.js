// Which of a suite's cases a view shows, and in what order.

/**
 * The kinds of case to filter by. `chosen` are the indices of the metrics that count.
 * @type {Record<string, (found: Case, metrics: Metric[], chosen: number[]) => boolean>}
 */
const KINDS = {
  all: () => true,
  worse: (found, metrics, chosen) => chosen.some((metric) => change(found, metrics, metric) < 0),
  better: (found, metrics, chosen) => chosen.some((metric) => change(found, metrics, metric) > 0),
  imperfect: (found, metrics, chosen) => chosen.some((metric) => isImperfect(found.now, metrics, metric)),
  errors: (found) => found.now.error !== undefined,
  unstable: (found) => found.now.unstable === true,
};

/** @type {WeakMap<Case, string>} */
const HAYSTACKS = new WeakMap();

/** @type {(found: Case) => string} */
function searchable(found) {
  const known = HAYSTACKS.get(found);
  if (known !== undefined) return known;
  const { id, tags, description, history, input, expected, relevant, now, before, contexts, calls, assertions, replies } = found;
  const texts = [
    [id, tags, description, history, input, expected, relevant, now.output, now.error, now.retrieved, before?.output],
    now.notes?.map(([, note]) => note),
    contexts?.first?.map(({ id }) => id),
    calls?.expected?.map(({ text }) => text),
    assertions?.map(({ text, reason }) => [text, reason]),
    replies?.map(([, { output }]) => output),
  ];
  const haystack = texts.flat(2).join("\n").toLowerCase();
  HAYSTACKS.set(found, haystack);
  return haystack;
}

/**
 * @param {Suite} suite
 * @param {View} view
 * @returns {{chosen: number[], byKind: Map<string, Case[]>, order: string}}
 */
function select({ metrics, cases }, view) {
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  const metric = metrics.findIndex(({ name }) => name === view.metric);
  const chosen = metric < 0 ? metrics.map((_, at) => at) : [metric];
  const candidates = cases.filter(
    (found) =>
      (metric < 0 || found.now.scores[metric] !== null) &&
      (view.tag === "" || found.tags.includes(view.tag)) &&
      words.every((word) => searchable(found).includes(word)),
  );
  let order = "";
  if (metric >= 0) {
    const isOfGains = view.show === "better";
    /** @type {(found: Case) => number} */
    const move = (found) => (isOfGains ? -change(found, metrics, metric) : Math.min(change(found, metrics, metric), 0));
    /** @type {(found: Case) => number} */
    const merit = ({ now }) => (metrics[metric].isLowerBetter ? -1 : 1) * (now.scores[metric] ?? 0);
    candidates.sort((a, b) => move(a) - move(b) || merit(a) - merit(b));
    const first = isOfGains ? "largest gain" : candidates.some((found) => move(found) < 0) ? "largest drop" : "worst score";
    order = `the ${first} in ${view.metric} first`;
  }
  /**
   * A pair that is shown together takes the earlier place of its two halves.
   * @type {(found: Case[]) => Case[]}
   */
  const once = (found) => {
    const firstHalves = new Map(found.filter((it) => isAboutPair(it, metrics, chosen)).map((it) => [it.otherHalf, it]));
    return [...new Set(found.map((it) => firstHalves.get(it.id) ?? it))];
  };
  const byKind = new Map(Object.entries(KINDS).map(([kind, test]) => [kind, once(candidates.filter((found) => test(found, metrics, chosen)))]));
  return { chosen, byKind, order };
}
