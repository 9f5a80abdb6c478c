// A suite's list of cases with its controls, a page at a time.

/** Shorter where a long list would bury the next suite. */
const PAGE_SIZE = document.querySelectorAll(".cases").length > 1 ? 10 : 25;

/**
 * A menu whose first entry chooses nothing.
 * @type {(ariaLabel: string, all: string, names: string[]) => HTMLSelectElement}
 */
function menu(ariaLabel, all, names) {
  const made = element("select", { ariaLabel, hidden: names.length === 0 }, element("option", { value: "" }, all));
  for (const value of names) made.append(element("option", { value }, value));
  return made;
}

/**
 * Fills `root` with the list.
 * @param {Element} root
 * @param {string} address The suite's.
 * @param {Suite} suite
 * @returns {(view: View, id?: string) => HTMLElement} Shows a view, and gives the element to bring the reader to: the case `id`, or the latest that is open.
 */
function browse(root, address, suite) {
  const cases = new Map(suite.cases.map((found) => [found.id, found]));
  let view = viewIn(new URLSearchParams());
  let selection = select(suite, view);
  /** @type {Case[]} */
  let shown = [];

  const search = element("input", { type: "search", placeholder: "Search cases", ariaLabel: "Search cases" });
  const metricMenu = menu("Metric", "All metrics", suite.metrics.map(({ name }) => name));
  const tagMenu = menu("Tag", "All tags", [...new Set(suite.cases.flatMap(({ tags }) => tags))].sort());
  const kinds = [...selection.byKind]
    .filter(([, ofKind]) => ofKind.length > 0)
    .map(([kind]) => {
      const count = span("count");
      return { kind, count, button: element("button", {}, `${kind[0].toUpperCase()}${kind.slice(1)} `, count) };
    });
  const list = element("ol", { className: "card" });
  const notice = element("p", { className: "notice doubtful" });
  const [status, position] = [element("p", { role: "status" }), element("p", {})];
  const [previous, next] = ["Previous", "Next"].map((name) => element("button", {}, name));

  const matches = () => selection.byKind.get(view.show || "all") ?? [];
  /** @type {(at: number) => HTMLElement | undefined} */
  const toggleAt = (at) => list.children[at]?.querySelector("button") ?? undefined;

  /** @type {(found: Case) => HTMLElement} */
  function cardOf(found) {
    /** @type {(id: string) => string} */
    const addressOfCase = (id) => addressOf(address, { open: [id] });
    return card(found, { metrics: suite.metrics, retrieves: suite.retrieves, chosen: selection.chosen, cases, addressOfCase }, view.open.includes(found.id));
  }

  function draw() {
    const all = matches();
    view.page = Math.max(1, Math.min(view.page, Math.ceil(all.length / PAGE_SIZE)));
    const start = (view.page - 1) * PAGE_SIZE;
    shown = all.slice(start, start + PAGE_SIZE);
    list.replaceChildren(...shown.map(cardOf));
    for (const { kind, count, button } of kinds) {
      count.textContent = thousands(selection.byKind.get(kind)?.length ?? 0);
      button.ariaPressed = String(kind === (view.show || "all"));
    }
    const range = `${thousands(start + 1)}–${thousands(start + shown.length)} of ${thousands(all.length)}`;
    const pairs = all.some((found) => isAboutPair(found, suite.metrics, selection.chosen)) && "a pair that is shown together counts once";
    status.textContent = all.length === 0 ? "No case matches." : visible([range, selection.order, pairs].filter(Boolean).join(", "));
    position.textContent = range;
    previous.disabled = start === 0;
    next.disabled = start + shown.length === all.length;
    pages.hidden = all.length <= PAGE_SIZE;
  }

  /** @param {Partial<View>} changes */
  function update(changes, keep = setAddress) {
    view = { ...view, page: 1, open: [], ...changes };
    selection = select(suite, view);
    notice.replaceChildren();
    draw();
    keep(addressOf(address, view));
  }

  /** @param {number} by */
  function turn(by) {
    update({ page: view.page + by });
    root.scrollIntoView();
    toggleAt(0)?.focus({ preventScroll: true });
  }

  /** @param {number} at */
  function toggle(at) {
    const { id } = shown[at];
    view.open = view.open.includes(id) ? view.open.filter((other) => other !== id) : [...view.open, id];
    list.children[at].replaceWith(cardOf(shown[at]));
    toggleAt(at)?.focus();
    setAddress(addressOf(address, view));
  }

  for (const { kind, button } of kinds) button.addEventListener("click", () => update({ show: kind === "all" ? "" : kind }));
  search.addEventListener("input", () => update({ search: search.value }, setAddressSoon));
  search.addEventListener("change", () => setAddress(addressOf(address, view)));
  metricMenu.addEventListener("input", () => update({ metric: metricMenu.value }));
  tagMenu.addEventListener("input", () => update({ tag: tagMenu.value }));
  previous.addEventListener("click", () => turn(-1));
  next.addEventListener("click", () => turn(1));
  list.addEventListener("click", ({ target }) => {
    const at = [...list.children].findIndex((item) => target instanceof Node && item.contains(target));
    if (target instanceof HTMLButtonElement) toggle(at);
    if (target instanceof HTMLAnchorElement) setAddress(addressOf(address, view), { scrollY, id: shown[at].id });
  });

  const group = element("div", { className: "kinds", role: "group", ariaLabel: "Kind of case" }, ...kinds.map(({ button }) => button));
  const controls = element("div", { className: "controls", tabIndex: -1 }, group, metricMenu, tagMenu, search);
  const pages = element("div", { className: "pages" }, position, previous, next);
  root.replaceChildren(controls, status, list, pages, notice);
  draw();

  /**
   * Where a case is among the matches, by itself or with the other half of its pair.
   * @type {(id: string | undefined) => number}
   */
  function positionOf(id) {
    const own = matches().findIndex((found) => found.id === id);
    return own >= 0 || id === undefined ? own : matches().findIndex((found) => found.otherHalf === id && isAboutPair(found, suite.metrics, selection.chosen));
  }

  /** @type {(wanted: View, id?: string) => HTMLElement} */
  function show(wanted, id = wanted.open.at(-1)) {
    // The address may be that of another run's page.
    [search.value, metricMenu.value, tagMenu.value] = [wanted.search, wanted.metric, wanted.tag];
    const lacking = [
      ...(metricMenu.selectedIndex < 0 ? [`no metric “${wanted.metric}”`] : []),
      ...(tagMenu.selectedIndex < 0 ? [`no tag “${wanted.tag}”`] : []),
      ...wanted.open.filter((id) => !cases.has(id)).map((id) => `no case “${id}”`),
    ];
    notice.textContent = lacking.length > 0 ? visible(`This list has ${lacking.join(" and ")}.`) : "";
    for (const each of [metricMenu, tagMenu]) each.selectedIndex = Math.max(each.selectedIndex, 0);
    view = { ...wanted, show: Object.hasOwn(KINDS, wanted.show) ? wanted.show : "", metric: metricMenu.value, tag: tagMenu.value };
    selection = select(suite, view);
    const latest = positionOf(id);
    if (latest < 0 && id !== undefined && cases.has(id)) {
      const target = show({ ...wanted, show: "", metric: "", tag: "", search: "" }, id);
      notice.textContent = visible(`In this run the link's filters would hide “${id}”, so they are cleared.`);
      return target;
    }
    if (latest >= 0) view.page = Math.floor(latest / PAGE_SIZE) + 1;
    view.open = view.open.map((open) => matches()[positionOf(open)]?.id ?? open);
    draw();
    return (latest >= 0 && toggleAt(latest % PAGE_SIZE)) || controls;
  }
  return show;
}
