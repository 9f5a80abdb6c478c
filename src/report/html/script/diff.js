// What changed between two outputs, word by word.

/**
 * A run of text. `unknown` lies past the end of what is kept of the other text, so it cannot be compared.
 * @typedef {{kind: "same" | "changed" | "unknown", text: string}} Run
 */

/** Texts that differ by more words than this are marked from their first difference to their last. */
const MOST_EDITS = 1_000;

/** Past this many words, finding where a cut text ends in the other takes too long to be worth it. */
const MOST_ALIGNED = 500;

/** A word with the space after it. Han and kana have no spaces, so each character is a word. */
const WORD = /(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|\S)\s*|\s+/gu;

/**
 * @param {string} kept The earlier output, or its start if it `isCut`.
 * @param {string} output
 * @param {boolean} isCut
 * @returns {{before: Run[], now: Run[]}}
 */
function compare(kept, output, isCut) {
  /** @type {string[]} */
  const before = kept.match(WORD) ?? [];
  /** @type {string[]} */
  const now = output.match(WORD) ?? [];
  // The cut may have fallen inside the last word.
  const stump = isCut && before.length > 1 && /\S$/u.test(kept) ? before.pop() : "";
  const [old, fresh] = [before, now].map((words) => words.map((word) => word.trimEnd()));
  const reach = isCut && old.length <= MOST_ALIGNED ? likeliestEnd(old, fresh.slice(0, 2 * MOST_ALIGNED)) : now.length;
  const [oldShared, freshShared] = shared(old, fresh.slice(0, reach));
  return {
    before: [...runs(before, oldShared), { kind: "unknown", text: isCut ? `${stump}…` : "" }],
    now: [...runs(now.slice(0, reach), freshShared), { kind: "unknown", text: now.slice(reach).join("") }],
  };
}

/**
 * How many words of `now` answer to all of `before`: the longest start at the least edit distance.
 * @param {string[]} before
 * @param {string[]} now
 * @returns {number}
 */
function likeliestEnd(before, now) {
  let costs = Array.from({ length: now.length + 1 }, (_, count) => count);
  for (const word of before) {
    const next = [costs[0] + 1];
    now.forEach((other, at) => {
      next.push(Math.min(costs[at] + (word === other ? 0 : 1), costs[at + 1] + 1, next[at] + 1));
    });
    costs = next;
  }
  return costs.lastIndexOf(Math.min(...costs));
}

/**
 * The positions, in each, of a longest common subsequence, by Myers's O(ND) algorithm.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {[Set<number>, Set<number>]}
 */
function shared(a, b) {
  /**
   * A path through both: its last edit ends at `a[from]`, and equal words follow up to `a[to]`.
   * `shift` is the position in `a` less that in `b`.
   * @typedef {{from: number, to: number, shift: number, earlier?: Path}} Path
   */
  /** @type {(from: number, shift: number, earlier?: Path) => Path} */
  const follow = (from, shift, earlier) => {
    let to = from;
    while (to < a.length && a[to] === b[to - shift]) to++;
    return { from, to, shift, earlier };
  };
  /** @type {(path: Path) => boolean} */
  const isWhole = ({ to, shift }) => to >= a.length && to - shift >= b.length;

  const start = follow(0, 0);
  let furthest = [start];
  for (let edits = 1; edits <= MOST_EDITS && !furthest.some(isWhole); edits++) {
    const last = furthest;
    furthest = Array.from({ length: edits + 1 }, (_, at) => {
      const isInsertion = at === 0 || (at < edits && last[at - 1].to < last[at].to);
      return isInsertion ? follow(last[at].to, 2 * at - edits, last[at]) : follow(last[at - 1].to + 1, 2 * at - edits, last[at - 1]);
    });
  }
  const sameEnd = () => {
    const shift = a.length - b.length;
    let from = a.length;
    while (Math.min(from, from - shift) > start.to && a[from - 1] === b[from - 1 - shift]) from--;
    return follow(from, shift, start);
  };

  /** @type {[Set<number>, Set<number>]} */
  const found = [new Set(), new Set()];
  for (let /** @type {Path | undefined} */ path = furthest.find(isWhole) ?? sameEnd(); path; path = path.earlier) {
    for (let at = path.from; at < path.to; at++) {
      found[0].add(at);
      found[1].add(at - path.shift);
    }
  }
  return found;
}

/**
 * @param {string[]} words
 * @param {Set<number>} unchanged
 * @returns {Run[]}
 */
function runs(words, unchanged) {
  /** @type {Run[]} */
  const found = [];
  words.forEach((text, at) => {
    const kind = unchanged.has(at) ? "same" : "changed";
    const last = found.at(-1);
    if (last?.kind === kind) last.text += text;
    else found.push({ kind, text });
  });
  return found;
}
