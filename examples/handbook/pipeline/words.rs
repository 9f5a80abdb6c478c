//! Just enough English for both steps: stop words, negations and a light stemmer.

const STOP_WORDS: &str = "a about after am an and another any are as at be been before but by can \
    could did do does each every for from get gets go has have how i if in into is it its long \
    many may me much must my of often on one or our s should so t that the their them there they \
    this to up was we what when where which who why will with would you your";

const NEGATIONS: &str = "no not never cannot without unable disabled";

/// Whether `word` is in a space-separated `list`.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// Lower-cased runs of letters and digits.
pub fn words(text: &str) -> Vec<String> {
    text.to_lowercase()
        .replace("can't", "cannot")
        .replace("n't", " not")
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// The stems of the words that say what a text is about.
pub fn terms(text: &str) -> Vec<String> {
    words(text)
        .iter()
        .filter(|word| !is_in(STOP_WORDS, word) && !is_in(NEGATIONS, word))
        .map(|word| stem(word))
        .collect()
}

/// Whether a text has an odd number of negations, since two cancel out.
pub fn is_negated(text: &str) -> bool {
    let negations = words(text).into_iter().filter(|w| is_in(NEGATIONS, w));
    negations.count() % 2 == 1
}

/// Makes "expire", "expires" and "expired" one term. A stem need not be a word.
fn stem(word: &str) -> String {
    let stem = "ions ion ing ied ies ed es s e y"
        .split(' ')
        .filter_map(|suffix| word.strip_suffix(suffix))
        .find(|stem| stem.len() >= 3)
        .unwrap_or(word);
    let mut letters: Vec<char> = stem.chars().collect();
    letters.dedup(); // "logging" has left "logg"
    letters.truncate(6); // joins "config" and "configuration"
    letters.into_iter().collect()
}
