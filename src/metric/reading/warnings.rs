//! Warnings that `normalise` or `extract` will mislead on a suite's expected answers.

use crate::case::Case;
use crate::error::{Place, Problem, listed};
use crate::metric::excerpt::excerpt;
use crate::text::{Normaliser, is_han_or_kana, is_unspaced_alphabet, signed_or_decimal};

pub(super) fn numbers_made_equal(cases: &[&Case]) -> Option<Problem> {
    let fragile =
        |case: &Case| case.answers().iter().find_map(|answer| signed_or_decimal(answer).next());
    let affected = cases_where(cases, |case| fragile(case).is_some());
    let first = affected.first()?;
    let number = excerpt(&fragile(first)?);
    let message = format!(
        "`normalise: squad` deletes signs and decimal points, so `{}` passes for `{number}`: {}",
        number.replace(['-', '.'], ""),
        name_cases(&affected),
    );
    Some(
        Problem::at(&first.place, message)
            .help("set `normalise: light`, which keeps them and compares numbers by value"),
    )
}

/// The first answer in which `find` finds something, with that, and all the cases that have one.
fn first_found<'a>(
    cases: &[&'a Case],
    find: fn(&str) -> Option<&str>,
) -> Option<(String, &'a Place, String)> {
    let found = |case: &'a Case| case.answers().iter().find_map(|answer| find(answer));
    let affected = cases_where(cases, |case| case.answers().iter().any(|it| find(it).is_some()));
    let first = affected.first()?;
    Some((excerpt(found(first)?), &first.place, name_cases(&affected)))
}

pub(super) fn symbols_deleted(cases: &[&Case], normaliser: Normaliser) -> Option<Problem> {
    let (name, place, cases) = first_found(cases, name_with_symbol)?;
    let bare = name.trim_matches(|it: char| !it.is_alphanumeric());
    let message = format!(
        "`normalise: {normaliser}` deletes symbols, so `{bare}` with any other or none passes for `{name}`: {cases}"
    );
    Some(Problem::at(place, message).help("set `normalise: light`, which keeps them"))
}

/// A word like `C++`, `C#`, `O-` or `<5`.
pub(crate) fn name_with_symbol(text: &str) -> Option<&str> {
    const SUFFIXES: [char; 4] = ['+', '#', '-', '−'];
    // Most texts have none of these, and `0xe2` starts `−`.
    if !text.bytes().any(|byte| matches!(byte, b'+' | b'#' | b'-' | b'<' | b'>' | 0xe2)) {
        return None;
    }
    let is_around = |it: char| ".,;:!?()[]\"'*`".contains(it);
    text.split_whitespace().map(|word| word.trim_matches(is_around)).find(|word| {
        let stem = word.trim_end_matches(SUFFIXES);
        // `pre- and post-war` names nothing.
        let is_name = word.len() > stem.len() && (stem.len() <= 2 || !word.ends_with('-'));
        let bound = word.strip_prefix(['<', '>']).map(|rest| rest.trim_start_matches('='));
        is_name && stem.ends_with(char::is_alphanumeric)
            || bound.is_some_and(|rest| rest.starts_with(char::is_numeric))
    })
}

pub(super) fn letter_deleted(cases: &[&Case], normaliser: Normaliser) -> Option<Problem> {
    let (answer, place, cases) = first_found(cases, |answer| {
        let words: Vec<&str> = answer.contains('A').then(|| answer.split_whitespace())?.collect();
        let is_letter =
            |pair: &[&str]| is_letter_a(pair[1]) && !pair[0].ends_with(['.', ':', '!', '?']);
        words.windows(2).any(is_letter).then_some(answer)
    })?;
    let message = format!(
        "`normalise: {normaliser}` takes the `A` of `{answer}` for an article and deletes it, so a wrong letter can pass: {cases}"
    );
    Some(Problem::at(place, message).help("set `normalise: light`, which keeps it"))
}

pub(super) fn letter_sought(cases: &[&Case], normaliser: Normaliser) -> Option<Problem> {
    let (_, place, cases) =
        first_found(cases, |answer| is_letter_a(answer.trim()).then_some(answer))?;
    let message = format!(
        "under `normalise: {normaliser}`, any output with the article `a` holds the answer `A`: {cases}"
    );
    Some(Problem::at(place, message).help("set `normalise: light`, which tells them apart"))
}

fn is_letter_a(word: &str) -> bool {
    word.trim_matches(|it: char| it.is_ascii_punctuation()) == "A"
}

pub(super) fn han_or_kana(cases: &[&Case]) -> Option<Problem> {
    let affected = cases_where(cases, |case| has_run_of(case, is_han_or_kana));
    let place = &affected.first()?.place;
    let message = format!(
        "`normalise: squad` splits on spaces, so a Chinese or Japanese answer is one token and \
         gets no partial credit: {}",
        name_cases(&affected),
    );
    let help = "set `normalise: unicode`, under which each of its characters is a token";
    Some(Problem::at(place, message).help(help))
}

pub(super) fn unspaced_alphabets(cases: &[&Case]) -> Option<Problem> {
    let affected = cases_where(cases, |case| has_run_of(case, is_unspaced_alphabet));
    let place = &affected.first()?.place;
    let message = format!(
        "Thai, Lao, Khmer and Burmese are split on spaces alone, so a phrase is one token: {}",
        name_cases(&affected),
    );
    let help = "put spaces between the words of answers, outputs and contexts, or use \
                `match: substring` where a metric has it";
    Some(Problem::at(place, message).help(help))
}

pub(super) fn not_numbers(cases: &[&Case], is_number: impl Fn(&str) -> bool) -> Option<Problem> {
    let affected = cases_where(cases, |case| {
        case.expected.is_some()
            && case.answers().iter().all(|answer| !answer.trim().is_empty() && !is_number(answer))
    });
    let place = &affected.first()?.place;
    let message = format!(
        "under `extract: last_number`, no output can match an `expected` that has no number: {}",
        name_cases(&affected),
    );
    let help = "write it in digits, set `numbers: true`, or limit the metric with `tags`";
    Some(Problem::at(place, message).help(help))
}

/// Sorted by id, so that a warning does not depend on the order of the cases.
pub(crate) fn cases_where<'a>(cases: &[&'a Case], test: impl Fn(&Case) -> bool) -> Vec<&'a Case> {
    let mut found: Vec<&Case> = cases.iter().copied().filter(|case| test(case)).collect();
    found.sort_unstable_by_key(|case| &case.id);
    found
}

/// Whether an answer has two such characters in a row.
fn has_run_of(case: &Case, class: fn(char) -> bool) -> bool {
    case.answers().iter().filter(|answer| !answer.is_ascii()).any(|answer| {
        answer.chars().zip(answer.chars().skip(1)).any(|(one, next)| class(one) && class(next))
    })
}

/// ``case `a` `` or ``cases `a`, `b` and 7 more``.
pub(crate) fn name_cases(cases: &[&Case]) -> String {
    const MOST_NAMED: usize = 4;
    let mut ids: Vec<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    ids.sort_unstable();
    let named = listed(ids.iter().take(MOST_NAMED));
    match ids.len() {
        1 => format!("case {named}"),
        ..=MOST_NAMED => format!("cases {named}"),
        all => format!("cases {named} and {} more", all - MOST_NAMED),
    }
}
