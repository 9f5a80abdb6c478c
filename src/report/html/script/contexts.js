// What a system retrieved: its ranking, and the passages with the answer marked.

/** @type {(found: Case, retrieves: boolean, isOpen: boolean) => Field[]} */
function contextFields({ relevant, expected, contexts, now }, retrieves, isOpen) {
  const wanted = new Set(relevant);
  /** @type {(id: string) => Child} */
  const name = (id) => (wanted.has(id) ? element("mark", { title: "relevant" }, id) : id);
  /** @type {Field[]} */
  const fields = relevant.length > 0 ? [["relevant", firstOf(relevant, relevant.length, ", ", isOpen)]] : [];
  if (contexts === undefined) {
    const ids = now.retrieved ?? [];
    return ids.length > 0 ? [...fields, ["retrieved", [...separated(ids.map(name), ", "), ...cutRanking(now)]]] : fields;
  }

  const { count, first = [], answer } = contexts;
  if (count === 0) return retrieves && now.error === undefined ? [...fields, ["contexts", [span("faint", "none were retrieved")]]] : fields;
  const where = span("faint", answer === undefined ? "" : `; ${answer}`);
  const ids = first.flatMap(({ id }) => (id === undefined ? [] : [name(id)]));
  const hasTexts = first.some(({ text }) => text !== undefined);
  if (ids.length > 0 && !(isOpen && hasTexts)) fields.push(["retrieved", firstOf(ids, count, ", ", isOpen)]);
  if (!hasTexts) {
    return ids.length > 0 ? fields : [...fields, ["contexts", [span("faint", `${counted(count, "passage")}, which this page has no room for`), where]]];
  }

  if (!isOpen) return [...fields, ["contexts", [openingButton(counted(count, "passage")), where]]];
  const items = first.map(({ id, text, leftOut }, at) => {
    const heading = id === undefined ? [] : [element("code", {}, name(id)), " "];
    return element("li", {}, span("rank", String(at + 1)), passage(heading, text === undefined ? [] : withAnswers(text, expected), leftOut));
  });
  const rest = count > first.length ? [aside(`The report leaves out the last ${counted(count - first.length, "passage")}.`)] : [];
  return [...fields, ["contexts", [counted(count, "passage"), where, element("ol", { className: "items" }, ...items), ...rest]]];
}

/**
 * A long one is folded to its start, or to the words around the answer.
 * @type {(heading: Child[], parts: Run[], leftOut: number | undefined) => HTMLElement}
 */
function passage(heading, parts, leftOut) {
  const whole = parts.length > 0 ? marked(parts, "mark") : [];
  if (isShort(parts.map(({ text }) => text).join(""))) return element("div", {}, ...heading, ...whole);
  const summary = element("summary", {}, element("span", {}, ...heading, span("excerpt", ...marked(abridged(parts), "mark")), span("whole faint", "in full")));
  return element("details", {}, summary, element("p", {}, ...whole), ...notKept(leftOut));
}
