// What a case asks of its reply: assertions and tool calls.

/** A folded case shows this many missed assertions, and this many calls on each side. */
const FEW_CHECKS = 3;

/** @type {(found: Case, isOpen: boolean) => Field[]} */
function assertionFields({ assertions = [] }, isOpen) {
  if (assertions.length === 0) return [];
  const missed = assertions.filter(({ held }) => held < 1).sort((a, b) => Number(b.hasBroken ?? false) - Number(a.hasBroken ?? false));
  const holding = assertions.filter(({ held }) => held === 1);
  const shown = isOpen ? [...missed, ...holding] : missed.slice(0, FEW_CHECKS);
  const list = shown.length > 0 ? [element("ul", { className: "checks" }, ...shown.map((each) => assertion(each, isOpen)))] : [];
  if (shown.length === assertions.length) return [["assertions", list]];
  const rest = [
    ...(missed.length > shown.length ? [`${thousands(missed.length - shown.length)} more missed`] : []),
    ...(holding.length > 0 ? [`${thousands(holding.length)} of ${thousands(assertions.length)} ${holding.length === 1 ? "holds" : "hold"}`] : []),
  ];
  return [["assertions", [...list, openingButton(rest.join("; "))]]];
}

/** @type {(assertion: Assertion, isOpen: boolean) => HTMLElement} */
function assertion(shown, isOpen) {
  const { text, place, held, reason } = shown;
  const verdict = held === 1 ? span("badge passed", "holds") : span("badge failed", shown.hasBroken ? "broke" : "fails");
  const share = held > 0 && held < 1 ? [span("faint", ` in ${Math.round(100 * (1 - held))}% of the replies`)] : [];
  const why = reason === undefined ? [] : [element("p", {}, ...sentence(reason, isOpen))];
  return element("li", {}, verdict, element("div", {}, element("code", {}, ...plain(text, isOpen)), ...share, " ", span("place", place), ...why));
}

/** @type {(found: Case, isOpen: boolean) => Field[]} */
function callFields({ calls, now }, isOpen) {
  if (calls === undefined) return [];
  const { expected, made } = calls;
  const isUnanswered = now.error !== undefined && now.output === undefined;
  if (expected?.length === 0 && made.length === 0) return isOpen && !isUnanswered ? [["tool calls", [span("faint", "none, as expected")]]] : [];
  const sides = [...(expected ? [callList("expected", expected, isOpen)] : []), ...(isUnanswered ? [] : [callList("called", made, isOpen)])];
  return [["tool calls", [element("div", { className: "calls" }, ...sides)]]];
}

/** @type {(heading: string, calls: Call[], isOpen: boolean) => HTMLElement} */
function callList(heading, calls, isOpen) {
  const all = calls.map((call, at) => ({ ...call, number: at + 1 }));
  const faults = all.filter(({ isAtFault }) => isAtFault);
  const shown = isOpen || all.length <= FEW_CHECKS ? all : (faults.length > 0 ? faults : all).slice(0, FEW_CHECKS);
  const lines = shown.map(({ text, isAtFault, runs, result, number }) => {
    const cross = isAtFault ? [element("span", { role: "img", ariaLabel: "mismatch" }, "✕ ")] : [];
    const call = element("code", { className: isAtFault ? "failed" : "" }, ...cross, ...folded(runs ?? [{ kind: "same", text }], "mark", isOpen));
    const gave = result === undefined ? [] : [element("samp", {}, "→ ", ...plain(result, isOpen))];
    return element("div", { className: "call" }, ...(all.length > 1 ? [span("faint", `${number}.`)] : []), element("div", {}, call, ...gave));
  });
  const unseen = faults.length > shown.length ? `, ${thousands(faults.length)} of them wrong` : "";
  const rest = shown.length < calls.length ? [openingButton(`Show all ${counted(calls.length, "call")}${unseen}`)] : [];
  return element("div", { className: heading }, aside(heading), ...(calls.length > 0 ? lines : [span("faint", "none")]), ...rest);
}
