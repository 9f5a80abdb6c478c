// A user's text, whole or folded to the part that matters.

const IS_PHONE = matchMedia("(max-width: 40rem)").matches;

/** A text is folded if it has more characters or lines than this. */
const [SHORT_TEXT, FEW_LINES] = [IS_PHONE ? 130 : 280, 4];

/** The characters that stay on each side of a marked run. */
const SURROUNDINGS = IS_PHONE ? 25 : 50;

/** @type {(text: string) => boolean} */
function isShort(text) {
  return text.length <= SHORT_TEXT && text.split("\n").length <= FEW_LINES;
}

/**
 * Up to `most` characters, without a part of a word or of a character at the cut.
 * @type {(text: string, most: number) => string}
 */
function startOf(text, most) {
  return text.length <= most ? text : text.slice(0, most).replace(/\s\S{0,20}$|\p{Cs}$/u, "");
}

/** @type {(text: string, most: number) => string} */
function endOf(text, most) {
  return text.length <= most ? text : text.slice(-most).replace(/^\S{0,20}\s|^\p{Cs}/u, "");
}

/**
 * The first marked runs with their surroundings, or the start if none is marked.
 * @type {(all: Run[]) => Run[]}
 */
function abridged(all) {
  const first = all.findIndex(({ kind }) => kind === "changed");
  /** @type {Run[]} */
  const kept = [];
  let room = SHORT_TEXT;
  for (const [at, { kind, text }] of all.entries()) {
    const isNearMark = first >= 0 && kind !== "changed" && text.length > 2 * SURROUNDINGS;
    const [head, tail] = [at > first, all[at + 1]?.kind === "changed"];
    const near = () => `${head ? startOf(text, SURROUNDINGS) : ""} … ${tail ? endOf(text, SURROUNDINGS) : ""}`;
    const wanted = isNearMark ? near() : text;
    kept.push({ kind, text: startOf(wanted, room) });
    room -= wanted.length;
    if (room < 0) return [...kept, { kind: "unknown", text: " …" }];
  }
  return kept;
}

/** @type {(all: Run[], tag: "del" | "ins" | "mark") => Child[]} */
function marked(all, tag) {
  const children = all.flatMap(/** @returns {Child[]} */ ({ kind, text }) => {
    if (text === "") return [];
    if (kind === "same") return [text];
    if (kind === "unknown") return [span("unknown", text)];
    const words = text.trimEnd() || text;
    return [element(tag, {}, words), text.slice(words.length)];
  });
  return children.length > 0 ? children : [span("faint", "(empty)")];
}

/** @type {(all: Run[], tag: "del" | "ins" | "mark", isOpen: boolean) => Child[]} */
function folded(all, tag, isOpen) {
  const whole = all.map(({ text }) => text).join("");
  if (isOpen || isShort(whole)) return marked(all, tag);
  const kept = abridged(all);
  const [marks, marksKept] = [all, kept].map((runs) => runs.filter(({ kind, text }) => kind === "changed" && text !== "").length);
  const later = marks > marksKept ? `, with ${counted(marks - marksKept, tag === "mark" ? "more mark" : "more change")}` : "";
  return [span("excerpt", ...marked(kept, tag)), " ", openingButton(`Show all ${counted([...whole].length, "character")}${later}`)];
}

/** @type {(text: string, isOpen: boolean) => Child[]} */
function plain(text, isOpen) {
  return folded([{ kind: "same", text }], "mark", isOpen);
}

/**
 * Why a check failed, with the parts in backticks as code.
 * @type {(text: string, isOpen: boolean) => Child[]}
 */
function sentence(text, isOpen) {
  const pieces = text.split("`");
  if (pieces.length % 2 === 0 || text.includes("``") || !(isOpen || isShort(text))) return plain(text, isOpen);
  return pieces.map((piece, at) => (at % 2 === 1 ? element("code", { className: "quoted" }, piece) : piece));
}

/** The start of a message in a transcript. */
const SPEAKER = /^((?:system|developer|user|assistant|tool): )/m;

/**
 * A text that may be a transcript. Folded, that shows its end, which the reply answers.
 * @type {(text: string, isOpen: boolean) => Child[]}
 */
function conversation(text, isOpen) {
  if (text.search(SPEAKER) !== 0) return plain(text, isOpen);
  const isWhole = isOpen || isShort(text);
  const shown = isWhole ? text : endOf(text.split("\n").slice(-FEW_LINES).join("\n"), SHORT_TEXT);
  const parts = shown.split(SPEAKER).map((part, at) => (at % 2 === 1 ? span("speaker", part) : part));
  return isWhole ? parts : [openingButton("Show the start"), " …\n", ...parts];
}

/** @type {(characters: number | undefined) => Child[]} */
function notKept(characters) {
  return characters ? [aside(`The report leaves out the last ${counted(characters, "character")}.`)] : [];
}

/**
 * The first of `items`, of which there are `count` in all, and how many follow.
 * @type {(items: Child[], count: number, separator: string, isOpen: boolean) => Child[]}
 */
function firstOf(items, count, separator, isOpen) {
  const FEW = 10;
  const shown = isOpen ? items : items.slice(0, FEW);
  const rest = `and ${thousands(count - shown.length)} more`;
  const more = shown.length < items.length ? openingButton(rest) : span("faint", rest);
  return [...separated(shown, separator), ...(shown.length < count ? [" ", more] : [])];
}
