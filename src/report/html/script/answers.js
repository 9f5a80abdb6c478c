// Where a passage holds an expected answer. This guides the eye; the metrics have their own rules.

/** A word or a number. Han and kana have no spaces, so each character is a word. */
const TERM = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}]|(?<=\d)[.,](?=\d))+/gu;

/**
 * The words of a text, without letter case, punctuation or articles.
 * @type {(text: string) => {term: string, from: number, to: number}[]}
 */
function terms(text) {
  return [...text.matchAll(TERM)]
    .map(({ 0: word, index }) => ({ term: word.normalize("NFKC").toLowerCase().replaceAll(",", ""), from: index, to: index + word.length }))
    .filter(({ term }) => !["a", "an", "the"].includes(term));
}

/**
 * The passage, with each answer in it as a `changed` run.
 * @type {(passage: string, expected: string[]) => Run[]}
 */
function withAnswers(passage, expected) {
  const answers = expected
    .map((answer) => terms(answer).map(({ term }) => term))
    // A passage that has the word `no` does not thereby answer no.
    .filter((answer) => !["", "yes", "no"].includes(answer.join(" ")))
    .sort((a, b) => b.length - a.length);
  const words = answers.length > 0 ? terms(passage) : [];
  /** @type {Run[]} */
  const found = [];
  let end = 0;
  words.forEach(({ from }, at) => {
    const answer = from >= end && answers.find((each) => each.every((term, ahead) => words[at + ahead]?.term === term));
    if (!answer) return;
    const { to } = words[at + answer.length - 1];
    found.push({ kind: "same", text: passage.slice(end, from) }, { kind: "changed", text: passage.slice(from, to) });
    end = to;
  });
  return [...found, { kind: "same", text: passage.slice(end) }];
}
