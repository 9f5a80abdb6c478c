//! Step two: find the clause that best matches the question, and cut a short answer out of it.

use super::Passage;
use super::retrieve::Index;
use super::words::{is_in, is_negated, terms, words};

/// An answer, with the weighted share of the question's terms that its clause matched.
pub struct Found {
    pub answer: String,
    pub coverage: f64,
}

/// The sort of answer that a question calls for.
#[derive(Clone, Copy)]
enum Kind {
    YesNo,
    Quantity,
    /// A command, setting or path, which the handbook puts in backticks.
    Code,
    Other,
}

/// The answer from the best-matching clause that holds one of the right kind.
pub fn best_clause(index: &Index, question: &str, passages: &[&Passage]) -> Option<Found> {
    let kind = classify(question);
    let query = index.weigh(question);
    let total: f64 = query.iter().map(|(_, weight)| weight).sum();
    let share_in = |text: &str| {
        let terms = terms(text);
        let matched = query.iter().filter(|(term, _)| terms.contains(term));
        matched.map(|(_, weight)| weight).sum::<f64>() / total
    };

    let mut best: Option<Found> = None;
    for passage in passages {
        let in_passage = share_in(&format!("{} {}", passage.title, passage.text));
        for clause in clauses(&passage.text) {
            // A clause often leaves its subject to the rest of the passage, so that counts too.
            let coverage = (share_in(clause) + in_passage) / 2.0;
            if best.as_ref().is_none_or(|best| coverage > best.coverage)
                && let Some(answer) = extract(kind, question, clause)
            {
                best = Some(Found { answer, coverage });
            }
        }
    }
    best
}

/// Splits compound sentences too, lest a "not" in one half be read into the other.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.trim_end_matches('.')
        .split(". ")
        .flat_map(|sentence| sentence.split(", but "))
        .flat_map(|sentence| sentence.split(", and "))
}

fn classify(question: &str) -> Kind {
    const VERBS: &str = "am is are do does can will must should";
    let words = words(question);
    let has = |list| words.iter().any(|word| is_in(list, word));
    let opens_with_verb = words.first().is_some_and(|word| is_in(VERBS, word));
    let no_question_word = !has("what which where when who why");
    let after_how = words.iter().skip_while(|word| *word != "how").nth(1);
    match after_how {
        Some(word) if is_in("do does can would should is are to", word) => Kind::Code,
        Some(_) => Kind::Quantity,
        None if opens_with_verb || (has(VERBS) && no_question_word) => Kind::YesNo,
        None if has("where command setting flag path header") => Kind::Code,
        None if has("when time period port status size limit number maximum") => Kind::Quantity,
        None => Kind::Other,
    }
}

fn extract(kind: Kind, question: &str, clause: &str) -> Option<String> {
    let code = || clause.split('`').nth(1).map(String::from);
    match kind {
        Kind::YesNo if is_negated(question) == is_negated(clause) => Some("yes".into()),
        Kind::YesNo => Some("no".into()),
        Kind::Quantity => quantity(clause),
        Kind::Code => code(),
        Kind::Other => {
            code().or_else(|| names(question, clause)).or_else(|| ending(question, clause))
        }
    }
}

/// The first number, with its unit if it has one.
fn quantity(clause: &str) -> Option<String> {
    const UNITS: &str = "milliseconds seconds minutes hours days weeks months KB MB GB percent";
    let mut rest = tokens(clause).skip_while(|word| !word.starts_with(char::is_numeric));
    let number = rest.next()?;
    Some(match rest.next() {
        Some(unit) if is_in(UNITS, unit) => format!("{number} {unit}"),
        _ => number.into(),
    })
}

/// From the first to the last capitalised word that is news to the asker.
fn names(question: &str, clause: &str) -> Option<String> {
    // The first word may be capitalised only because it starts the sentence.
    let tokens: Vec<_> = tokens(clause).skip(1).collect();
    let is_name = |word: &&str| word.starts_with(char::is_uppercase) && !echoes(question, word);
    let first = tokens.iter().position(is_name)?;
    let last = tokens.iter().rposition(is_name)?;
    Some(tokens[first..=last].join(" "))
}

/// What follows the last word that repeats the question.
fn ending(question: &str, clause: &str) -> Option<String> {
    let tokens: Vec<_> = tokens(clause).collect();
    let last = tokens.iter().rposition(|word| echoes(question, word))?;
    Some(tokens[last + 1..].join(" ")).filter(|rest| !rest.is_empty())
}

fn echoes(question: &str, word: &str) -> bool {
    let asked = terms(question);
    terms(word).iter().any(|term| asked.contains(term))
}

fn tokens(clause: &str) -> impl Iterator<Item = &str> {
    clause.split(' ').map(|word| word.trim_end_matches(','))
}
