//! `harmless`: the same words, typed another way.

use regex::{Captures, regex};

use super::prose::{Edit, OPAQUE, Prose, edited};
use super::question::prescribes_form;
use crate::case::Case;

/// Makes one of the changes that suit `text`. A label, a number or code only gains a line break.
pub(super) fn retyped(case: &Case, text: &str, seed: usize) -> String {
    let prose = Prose::of(text);
    let is_sentence =
        prose.statements().iter().any(|(_, it)| it.split(' ').count() >= 4 || it.ends_with('。'));
    let mut changes = Vec::new();
    if is_sentence && !prescribes_form(case) {
        changes =
            vec![quotes(text, &prose), emphasis(case, &prose), spacing(&prose), final_stop(&prose)];
        changes.retain(|edits| !edits.is_empty());
    }
    match changes.len() {
        0 => format!("{text}\n"),
        count => edited(text, changes.swap_remove(seed % count)),
    }
}

/// Curls or straightens the apostrophes, and curls the marks of a quotation within a sentence.
fn quotes(text: &str, prose: &Prose) -> Vec<Edit> {
    let marks = regex!(r#"[[:alpha:]](['’])[a-zé]| "([[:alpha:] ]+)""#).captures_iter(text);
    let edit = |found: Captures<'_>| {
        let (start, end) = (found.get(0)?.start(), found.get(0)?.end());
        let is_prose = |at: usize| prose.as_str().as_bytes()[at] == text.as_bytes()[at];
        match found.get(1) {
            Some(mark) => is_prose(mark.start())
                .then(|| (mark.range(), if mark.as_str() == "'" { "’" } else { "'" }.into())),
            None => is_prose(start).then(|| (start..end, format!(" “{}”", &found[2]))),
        }
    };
    marks.filter_map(edit).collect()
}

/// Sets in bold what a model would: the first word that is an expected answer or a number.
fn emphasis(case: &Case, prose: &Prose) -> Vec<Edit> {
    let is_fact = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_digit())
            || (!word.contains(OPAQUE) && case.answers().iter().any(|it| it == word))
    };
    let bold = |&(start, statement): &(usize, &str)| {
        let word =
            regex!(r"[^ ]*[^ .,]").find_iter(statement).skip(1).find(|it| is_fact(it.as_str()))?;
        Some((start + word.start()..start + word.end(), format!("**{}**", word.as_str())))
    };
    let statements = prose.statements();
    Vec::from_iter(statements.iter().filter(|(_, it)| !it.contains(['*', '_'])).find_map(bold))
}

/// Puts two spaces between sentences.
fn spacing(prose: &Prose) -> Vec<Edit> {
    let gaps =
        regex!(r"[a-z]{4}[.!?]( )[A-Z]").captures_iter(prose.as_str()).filter_map(|it| it.get(1));
    gaps.map(|it| (it.range(), "  ".into())).collect()
}

fn final_stop(prose: &Prose) -> Vec<Edit> {
    let ending = regex!(r"(?: [a-z]{4,}| [0-9]+)(\.?)$|(。)$").captures(prose.as_str());
    let stop = ending.and_then(|it| it.get(1).or(it.get(2)));
    Vec::from_iter(stop.map(|it| (it.range(), if it.is_empty() { "." } else { "" }.into())))
}
