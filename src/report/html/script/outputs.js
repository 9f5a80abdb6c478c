// What a system said: beside the baseline's output, and reply by reply.

/**
 * A baseline, a rival and a large run have only the start of a ranking.
 * @type {(answer: Answer) => Child[]}
 */
function cutRanking({ retrieved }) {
  const RANKS_KEPT = 5;
  return retrieved?.length === RANKS_KEPT ? [span("faint", ` (the first ${RANKS_KEPT})`)] : [];
}

/** @type {(found: Case, isOpen: boolean) => Field[]} */
function outputFields({ now, before, calls }, isOpen) {
  const [was, is] = [before?.output, outputText(now)];
  if (is === undefined) return was ? [["before", plain(was, isOpen)]] : [];
  if (was === undefined || (was === is && !before?.rest)) {
    // Tool calls and rankings have rows of their own.
    const lines = calls?.made.map(({ text }) => text).join("\n");
    const text = lines && is.startsWith(lines) ? is.slice(lines.length + 1) : is;
    if (lines && text === "") return [];
    return now.output === undefined ? [] : [["output", [...plain(text, isOpen), ...notKept(now.leftOut)]]];
  }
  const caveat = [...(now.output === undefined ? cutRanking(now) : []), ...restOf(was, before?.rest), ...notKept(now.leftOut)];
  if (before?.rest && is.startsWith(was)) {
    /** @type {Run[]} */
    const parts = [{ kind: "same", text: was }, { kind: "unknown", text: is.slice(was.length) }];
    return [["output", [...folded(parts, "ins", isOpen), ...caveat]]];
  }
  const sides = compare(was, is, before?.rest !== undefined);
  const hasMarks = [...sides.before, ...sides.now].some(({ kind }) => kind === "changed");
  if (!hasMarks && !before?.rest) caveat.push(aside("Only white space changed."));
  return [
    ["before", folded(sides.before, "del", isOpen)],
    ["now", [...folded(sides.now, "ins", isOpen), ...caveat]],
  ];
}

/** @type {(kept: string, rest: Before["rest"]) => Child[]} */
function restOf(kept, rest) {
  const EXCERPT = 80;
  if (rest === undefined) return [];
  const length = [...kept].length;
  const first = `the first ${counted(length, "character")}`;
  const words = rest === "changed" ? `The output changed after ${first}, and the earlier one is not kept past them.` : `Only ${first} are compared.`;
  const advice = length === EXCERPT ? [" With ", element("code", {}, "outputs: full"), " the baseline keeps the rest."] : [];
  return [element("small", { className: rest === "changed" ? "doubtful" : "" }, words, ...advice)];
}

/** @type {(answer: Answer, isOpen: boolean) => Child[]} */
function outputOrError(answer, isOpen) {
  const text = outputText(answer);
  const output = text === undefined ? [] : [...plain(text, isOpen), ...(answer.output === undefined ? cutRanking(answer) : notKept(answer.leftOut))];
  if (answer.error === undefined) return output;
  return [...output, element("p", {}, span("failed", "error: ", ...plain(answer.error, isOpen)))];
}

/** @type {(found: Case, metrics: Metric[], isOpen: boolean) => Field[]} */
function replyFields({ now, replies = [] }, metrics, isOpen) {
  if (now.replies === undefined) return [];
  const all = `${thousands(now.replies)} replies`;
  if (replies.length === 0) return [["replies", [span("faint", `${all}, of which the report keeps the one that scored lowest`)]]];
  if (replies.length === 1) return [["replies", [span("faint", `${all}, all alike`)]]];
  const summary = `${all}, ${thousands(replies.length)} distinct`;
  const which = span("faint", "; the one above scored lowest");
  if (!isOpen) return [["replies", [openingButton(summary), which]]];
  // A reason is given once, as replies often fail alike.
  const given = new Set(now.notes?.map(([, note]) => note));
  const items = replies.map(([count, answer]) => {
    const scores = metrics.flatMap(({ name }, metric) => {
      const score = answer.scores[metric];
      return score === null ? [] : [span(isImperfect(answer, metrics, metric) ? "failed" : "", `${name} ${score.toFixed(2)}`)];
    });
    const fresh = (answer.notes ?? []).filter(([, note]) => !given.has(note));
    for (const [, note] of fresh) given.add(note);
    const notes = fresh.map(([metric, note]) => aside(`${metrics[metric].name}: `, ...sentence(note, true)));
    const body = element("div", {}, ...outputOrError(answer, true), aside(...separated(scores, " · ")), ...notes);
    return element("li", {}, span("rank", `${thousands(count)}×`), body);
  });
  return [["replies", [summary, which, element("ul", { className: "items" }, ...items)]]];
}
