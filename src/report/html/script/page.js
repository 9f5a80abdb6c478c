// Starts each suite's list, and takes the reader to what the address names.

const lists = [...document.querySelectorAll("section")].flatMap((section) => {
  const root = section.querySelector(".cases");
  return root ? [{ section, show: browse(root, section.id, JSON.parse(root.textContent ?? "")) }] : [];
});
const failures = [...document.querySelectorAll("details")].filter(({ id }) => id !== "");

/**
 * The browser itself finds a suite or a matrix, whose address is its id.
 * @param {Place | null} [place] Where the reader was, after Back.
 */
function followAddress(place) {
  clearTimeout(pending);
  const keys = new URLSearchParams(location.hash.slice(1));
  const failure = failures.find((fold) => isAddressed(fold, keys, "suite", "test"));
  const isOfCases = !keys.has("test") && [...keys.keys()].some((key) => key !== "suite");
  const list = isOfCases ? lists.find(({ section }) => isAddressed(section, keys, "suite")) : undefined;
  if (failure) failure.open = true;
  const target = failure?.querySelector("summary") ?? list?.show(viewIn(keys), place?.id);
  if (place) scrollTo({ top: place.scrollY });
  else target?.scrollIntoView();
  target?.focus({ preventScroll: true });
}

for (const fold of failures) {
  fold.querySelector("summary")?.addEventListener("click", () => setAddress(`#${fold.open ? fold.closest("section")?.id : fold.id}`));
}
addEventListener("hashchange", () => followAddress(history.state));
// A link to the present address changes nothing, yet should bring the reader back.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) followAddress();
});
followAddress(history.state);
