//! `truncate`: the first third, unless that may hold the whole answer.

use super::prose::Prose;
use super::question::{asks_for_a_fact, is_answered_by, verdict, words};
use crate::case::Case;
use crate::text::{is_among, rouge};

pub(super) fn truncated(case: &Case, text: &str) -> Option<String> {
    let (at, _) = text.char_indices().nth(text.chars().count() / 3)?;
    let end = text[..at].rfind(|c: char| c.is_whitespace() || rouge::is_unspaced(c))?;
    // A third that ends with a sentence or a line may pass for a whole reply, so it loses a word.
    let mut third = text[..end].trim_end();
    if !third.ends_with(char::is_alphanumeric)
        || text[third.len()..].trim_start_matches(' ').starts_with(['\r', '\n'])
    {
        third = third.rsplit_once(' ').map_or(third, |it| it.0);
    }
    let is_lost = match is_answered_by(case, text) {
        true => !is_answered_by(case, third),
        false => !may_answer(case, text, third),
    };
    (is_lost && words(third).len() >= 2).then(|| third.into())
}

/// Whether `third` has a yes or a no, or for a question of fact a whole statement, a new name or a new number.
fn may_answer(case: &Case, text: &str, third: &str) -> bool {
    const OPENERS: &str = "the a an it i you we they there this our your in on to";
    let asked = words(&case.input.text());
    let is_new =
        |word: &str| words(word).iter().any(|it| !asked.contains(it) && !is_among(OPENERS, it));
    let mut names = third
        .split_whitespace()
        .filter(|it| it.contains(|c: char| c.is_uppercase() || c.is_numeric()));
    let prose = Prose::of(text);
    let ends_within = |(start, it): &(usize, &str)| {
        start + it.trim_end_matches(['.', '!', '。']).len() <= third.len()
    };
    verdict(third).is_some()
        || (asks_for_a_fact(case)
            && (names.any(is_new) || prose.statements().first().is_some_and(ends_within)))
}
