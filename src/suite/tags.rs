//! That a metric's `tags` take in the cases that they are meant to.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

use super::{Suite, is_tagged};
use crate::case::Case;
use crate::error::{Place, Problem, Problems};
use crate::metric::name_cases;

pub(super) fn check_tags(suite: &Suite, problems: &mut Problems) {
    let metrics = suite.metrics.iter().map(|it| (&it.name, &it.tags, &it.place));
    let gauges = suite.gauges.iter().map(|it| (&it.name, &it.tags, &it.place));
    for (name, tags, place) in metrics.chain(gauges).filter(|(_, tags, _)| !tags.is_empty()) {
        check_metric(name, tags, place, &suite.cases, problems);
    }
}

/// Reports a tag that no case has, and the cases that are left out as they spell it in another way.
fn check_metric(name: &str, tags: &[String], at: &Place, cases: &[Case], problems: &mut Problems) {
    let used: BTreeSet<&str> =
        cases.iter().flat_map(|case| &case.tags).map(String::as_str).collect();
    for tag in tags {
        let (wanted, mut is_found) = (folded(tag), used.contains(tag.as_str()));
        let is_alike = |other: &&&str| other.split([',', ';', '|']).any(|it| folded(it) == wanted);
        for other in used.iter().filter(is_alike) {
            let is_left_out =
                |case: &&Case| case.tags.iter().any(|it| it == other) && !is_tagged(case, tags);
            let left_out: Vec<&Case> = cases.iter().filter(is_left_out).collect();
            let Some(first) = left_out.first() else { continue };
            let message = format!(
                "`{name}` takes the tag `{tag}` and not `{other}`, so it leaves out {}",
                name_cases(&left_out)
            );
            let help = match other.contains([',', ';', '|']) {
                true => "write several tags as a list, like `[a, b]`".into(),
                false => format!("spell the tag in one way, or list both under `tags` at {at}"),
            };
            problems.push(Problem::at(&first.place, message).help(help));
            is_found = true;
        }
        if !is_found {
            let message = format!("`{name}` names the tag `{tag}`, which no case has");
            let problem = Problem::at(at, message).help("tag some cases, or remove it");
            problems.push(problem.suggest(tag, used.iter().copied()));
        }
    }
}

/// Drops letter case, and what only joins words. `C++` stays apart from `C`, and `1-2` from `12`.
fn folded(tag: &str) -> String {
    let tag: String = tag.nfkc().flat_map(char::to_lowercase).collect();
    let words = tag.split(|it: char| it.is_whitespace() || it == '-' || it == '_');
    words.fold(String::new(), |joined, word| {
        let parts_numbers =
            joined.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        joined + if parts_numbers { "-" } else { "" } + word
    })
}
