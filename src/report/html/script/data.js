// The data of a suite, as `case.rs` writes it, and what follows from it.

/**
 * @typedef {object} Scores
 * @property {(number | null)[]} scores One for each metric.
 * @property {number} [replies] How many there were, if several.
 * @property {(number | null)[]} [right] How many of them score 1, on each metric of 0 or 1.
 *
 * @typedef {object} Reply
 * @property {string} [output] A line for each tool call, and then the text.
 * @property {number} [leftOut] The characters of the output that the page lacks.
 * @property {string} [error]
 * @property {string[]} [retrieved] The first five ids, which a baseline keeps where there is no output.
 * @property {[number, string][]} [notes] What a metric, by its index, said.
 * @property {boolean} [unstable]
 * @typedef {Scores & Reply} Answer
 *
 * @typedef {Scores & {output?: string, rest?: "changed" | "unknown"}} Before Its output is left out if it is today's.
 * @typedef {{id?: string, text?: string, leftOut?: number}} Context
 * @typedef {{text: string, isAtFault: boolean, runs?: Run[], result?: string}} Call
 * @typedef {{text: string, place: string, held: number, hasBroken?: boolean, reason?: string}} Assertion
 *
 * @typedef {object} Case
 * @property {string} id
 * @property {string} place
 * @property {string[]} tags
 * @property {string} input
 * @property {string[]} expected
 * @property {string[]} relevant
 * @property {Answer} now Of the reply that scored lowest.
 * @property {boolean} [mustPass]
 * @property {string} [knownFailure] The reason. None of its scores counts.
 * @property {string} [description]
 * @property {Before} [before]
 * @property {Answer} [rival]
 * @property {Scores & {expected: string[]}} [onRef] The base's version, if the branch edited the case.
 * @property {string} [otherHalf] The id of the other half of its negation pair.
 * @property {number} [turn]
 * @property {string} [history]
 * @property {{count: number, first?: Context[], answer?: string}} [contexts] `answer` says which passages hold one.
 * @property {{expected?: Call[], made: Call[]}} [calls]
 * @property {Assertion[]} [assertions]
 * @property {[number, Answer][]} [replies] Each distinct one, after how often it was given.
 *
 * @typedef {{name: string, isLowerBetter: boolean, isOfPairs: boolean, isOfAssertions: boolean}} Metric
 * @typedef {{metrics: Metric[], retrieves: boolean, cases: Case[]}} Suite
 */

/**
 * The scores that are compared with the baseline.
 * @type {(found: Case) => Scores}
 */
function compared({ onRef, now }) {
  return onRef ?? now;
}

/**
 * A case's change since the baseline. Positive is better.
 * @type {(found: Case, metrics: Metric[], metric: number) => number}
 */
function change(found, metrics, metric) {
  const [is, was] = [compared(found).scores[metric], found.before?.scores[metric] ?? null];
  if (is === null || was === null) return 0;
  // A broken assertion is a loss, also in a case that failed already.
  if (is >= was && metrics[metric].isOfAssertions && found.assertions?.some((it) => it.hasBroken)) return -1;
  return metrics[metric].isLowerBetter ? was - is : is - was;
}

/** @type {(found: Scores, metrics: Metric[], metric: number) => boolean} */
function isImperfect({ scores }, metrics, metric) {
  return !metrics[metric].isLowerBetter && (scores[metric] ?? 1) < 1;
}

/**
 * Whether a case is listed with the other half of its pair. The score of a pair stands with its first
 * half, though the fault may lie with the second.
 * @type {(found: Case, metrics: Metric[], chosen: number[]) => boolean}
 */
function isAboutPair(found, metrics, chosen) {
  const scoresPair = chosen.filter((metric) => metrics[metric].isOfPairs && found.now.scores[metric] !== null);
  return scoresPair.some((metric) => chosen.length === 1 || isImperfect(found.now, metrics, metric) || change(found, metrics, metric) !== 0);
}

/**
 * The metrics whose notes say what is wrong with a case: those that fell, or else those short of full marks.
 * @type {(found: Case, other: Case | undefined, metrics: Metric[], chosen: number[]) => number[]}
 */
function atFault(found, other, metrics, chosen) {
  /** @type {(metric: number) => Case} */
  const scored = (metric) => (other && metrics[metric].isOfPairs && found.now.scores[metric] === null ? other : found);
  const fell = chosen.filter((metric) => change(scored(metric), metrics, metric) < 0);
  const isBest = (/** @type {number} */ metric) => scored(metric).now.scores[metric] === (metrics[metric].isLowerBetter ? 0 : 1);
  return fell.length > 0 ? fell : chosen.filter((metric) => !isBest(metric));
}

/**
 * As in a baseline, a ranking stands in for a missing output.
 * @type {(answer: Answer) => string | undefined}
 */
function outputText({ output, retrieved }) {
  return output ?? retrieved?.join(", ");
}
