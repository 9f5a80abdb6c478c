// What changed between two outputs, word by word.

/**
 * A run of text. `unknown` lies past the end of the baseline's excerpt, so it cannot be compared.
 * @typedef {{kind: "same" | "changed" | "unknown", text: string}} Run
 */

/** The fewest characters of an output that a baseline keeps. It marks a cut with one more, `…`. */
const EXCERPT_LENGTH = 80;

/** A word with the space after it. Han and kana have no spaces, so each character is a word. */
const WORD = /(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|\S)\s*|\s+/gu;

/**
 * @param {string} excerpt What the baseline kept of the earlier output.
 * @param {string} output
 * @returns {{before: Run[], now: Run[], isCut: boolean}}
 */
function compare(excerpt, output) {
  const isCut = [...excerpt].length > EXCERPT_LENGTH && excerpt.endsWith("…");
  const kept = isCut ? excerpt.slice(0, -1) : excerpt;
  if (isCut && output.startsWith(kept)) {
    const rest = output.slice(kept.length);
    return {
      before: [{ kind: "same", text: kept }, { kind: "unknown", text: "…" }],
      now: [{ kind: "same", text: kept }, { kind: "unknown", text: rest }],
      isCut,
    };
  }
  /** @type {string[]} */
  const before = kept.match(WORD) ?? [];
  /** @type {string[]} */
  const now = output.match(WORD) ?? [];
  // The cut may have fallen inside the last word.
  const stump = isCut && before.length > 1 && /\S$/u.test(kept) ? before.pop() : "";
  const [old, fresh] = [before, now].map((words) => words.map((word) => word.trimEnd()));
  const reach = isCut ? likeliestEnd(old, fresh) : now.length;
  const [oldShared, freshShared] = shared(old, fresh.slice(0, reach));
  return {
    before: [...runs(before, oldShared), { kind: "unknown", text: isCut ? `${stump}…` : "" }],
    now: [...runs(now.slice(0, reach), freshShared), { kind: "unknown", text: now.slice(reach).join("") }],
    isCut,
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
 * The positions, in each, of a longest common subsequence.
 * @param {string[]} a
 * @param {string[]} b
 * @returns {[Set<number>, Set<number>]}
 */
function shared(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      lengths[i][j] = a[i] === b[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  /** @type {[Set<number>, Set<number>]} */
  const found = [new Set(), new Set()];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) {
      found[0].add(i++);
      found[1].add(j++);
    } else if (lengths[i + 1][j] >= lengths[i][j + 1]) {
      i++;
    } else {
      j++;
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

