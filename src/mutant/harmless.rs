//! `harmless`: the same words, typed another way.

use std::cmp::Reverse;

use regex::regex;

use super::prose::{Edit, Prose, edited};
use super::question::prescribes_form;
use crate::case::Case;

/// Makes one of the changes that suit `text`. A label, a number or code only gains a line break.
pub(super) fn retyped(case: &Case, text: &str, seed: usize) -> String {
    let prose = Prose::of(text);
    let is_sentence =
        prose.statements().iter().any(|(_, it)| it.split(' ').count() >= 4 || it.ends_with('。'));
    let mut changes = Vec::new();
    if is_sentence && !prescribes_form(case) {
        changes.extend([apostrophes, emphasis, spacing, final_stop].map(|change| change(&prose)));
        changes.retain(|edits| !edits.is_empty());
    }
    match changes.len() {
        0 => format!("{text}\n"),
        count => edited(text, changes.swap_remove(seed % count)),
    }
}

fn apostrophes(prose: &Prose) -> Vec<Edit> {
    let marks =
        regex!(r"[[:alpha:]](['’])[a-zé]").captures_iter(prose.as_str()).filter_map(|it| it.get(1));
    marks.map(|it| (it.range(), if it.as_str() == "'" { "’" } else { "'" }.into())).collect()
}

/// Sets a word in bold: the first number of the first plain statement, or else its longest word.
fn emphasis(prose: &Prose) -> Vec<Edit> {
    let statements = prose.statements();
    let Some(&(start, statement)) = statements.iter().find(|(_, it)| !it.contains(['*', '_']))
    else {
        return Vec::new();
    };
    let words = regex!(r"[^ ]*[^ .,]").find_iter(statement).skip(1);
    let words = words.filter(|it| regex!(r"^(?:[0-9]+|[A-Z]?[a-z]{4,})$").is_match(it.as_str()));
    let word = words.min_by_key(|it| (it.as_str().parse::<u64>().is_err(), Reverse(it.len())));
    Vec::from_iter(
        word.map(|it| (start + it.start()..start + it.end(), format!("**{}**", it.as_str()))),
    )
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
