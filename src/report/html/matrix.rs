//! A matrix's entries as columns: their figures, and their outputs where they differ.

use super::address::Address;
use super::blocks::{self, fold, lines, remark, section_start, sentence};
use crate::outcome::{CaseOutcome, Outcome};
use crate::report::diff::split;
use crate::report::escape::{markup, text};
use crate::report::figures::{more_of, signed, signed_interval};
use crate::report::matrix::{
    CaseScores, Cell, DifferingCase, Entry, SideBySide, is_clearly_better,
};
use crate::text::{excerpt, thousands};

const MOST_CASES: usize = 100;
const LONGEST_TEXT: usize = 600;
/// How many words and spaces a long output keeps on each side of a difference.
const SURROUNDINGS: usize = 40;

pub(super) fn section(matrix: &SideBySide<'_>, address: &Address, all: &[Outcome]) -> String {
    // A narrow window has no column headings, so each cell names its entry.
    let named = |(entry, cell): (&Entry<'_>, String)| {
        format!(r#"<code class="entry">{}</code>{cell}"#, text(entry.name))
    };
    let metrics = matrix.metrics.iter().map(|metric| {
        let name = format!("<code>{}</code>", text(metric.name));
        row(&name, matrix.entries.iter().zip(metric.cells.iter().map(score)).map(named))
    });
    let calls = matrix.call_figures().into_iter().map(|(name, cells)| {
        row(&markup(&name), matrix.entries.iter().zip(cells.iter().map(|it| markup(it))).map(named))
    });
    let remarks: String = matrix.remarks().iter().map(|words| remark(words)).collect();
    let start =
        section_start(address.id(), matrix.name, matrix.file, &sentence(&matrix.subtitle()));
    let (scores, cases) = (table(matrix, "Metric", metrics.chain(calls)), cases(matrix, all));
    format!(
        "{start}<div class=\"card scroll\" tabindex=\"0\">{scores}</div>\n{remarks}{cases}</section>\n"
    )
}

fn table(matrix: &SideBySide<'_>, corner: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let names = [corner].into_iter().chain(matrix.entries.iter().map(|entry| entry.name));
    blocks::table(
        "matrix",
        &[names.map(text).collect()].into_iter().chain(rows).collect::<Vec<_>>(),
    )
}

fn row(heading: &str, cells: impl Iterator<Item = String>) -> Vec<String> {
    [heading.into()].into_iter().chain(cells).collect()
}

fn score(Cell { value, difference }: &Cell) -> String {
    let Some(value) = value else { return r#"<span class="faint">none</span>"#.into() };
    let compared = difference.as_ref().map(|difference| {
        if difference.changed_clusters == 0 {
            return "<small>no case differs</small>".into();
        }
        let class = match is_clearly_better(difference) {
            Some(true) => "passed",
            Some(false) => "failed",
            None => "untested",
        };
        format!(
            r#" <span class="badge {class}">{}</span><small>95% CI {}</small><small>{} worse, {} better</small>"#,
            signed(difference.delta),
            signed_interval(difference.interval),
            thousands(difference.cases.worse),
            thousands(difference.cases.better)
        )
    });
    format!(r#"<b class="figure">{value:.3}</b>{}"#, compared.unwrap_or_default())
}

fn cases(matrix: &SideBySide<'_>, all: &[Outcome]) -> String {
    if matrix.differing.is_empty() {
        return remark(&matrix.disagreement());
    }
    let entries = matrix.entries.iter().filter_map(|entry| {
        let is_it = |it: &&Outcome| it.results().is_some_and(|it| std::ptr::eq(it, entry.results));
        Some((entry.name, Address::of_suite(all.iter().find(is_it)?, all)))
    });
    let entries: Vec<_> = entries.collect();
    let rows = matrix.differing.iter().take(MOST_CASES).map(|differing| case(differing, &entries));
    let rows = table(matrix, "Case", rows);
    let rest =
        more_of(matrix.differing.len(), MOST_CASES, "case").map(|it| format!("<p>{it}</p>\n"));
    let summary = format!(r#"<span class="sentence">{}</span>"#, matrix.disagreement());
    let body = format!(r#"<div class="scroll differing" tabindex="0">{rows}</div>"#);
    let folded = fold(&summary, &body, true);
    format!("<div class=\"card folds\">\n{folded}{}</div>\n", rest.unwrap_or_default())
}

/// `entries` holds the name of each entry and the address of its suite.
fn case(
    DifferingCase { sides, scores }: &DifferingCase<'_>,
    entries: &[(&str, Address)],
) -> Vec<String> {
    let output = |side: &&CaseOutcome| {
        let reply = &side.now.reply;
        reply.shown().map_or_else(|| reply.retrieved().join(", "), Into::into)
    };
    let outputs: Vec<String> = sides.iter().map(output).collect();
    let side = |(at, side): (usize, &&CaseOutcome)| {
        let scores = scores.iter().filter_map(|CaseScores { metric, each, best }| {
            let (metric, score) = (text(metric), each[at]?);
            let class = if score == *best { "" } else { r#" class="failed""# };
            Some(format!("<small><code>{metric}</code> <b{class}>{score:.3}</b></small>"))
        });
        let given = match &side.now.error {
            Some(error) => format!(r#"<span class="failed">error: {}</span>"#, start(error)),
            None => where_it_differs(&outputs[at], &outputs),
        };
        let (name, suite) = &entries[at];
        let link = suite.with("case", &side.id).link(&format!("Open in {}", text(name)));
        format!("{}<p>{given}</p><small>{link}</small>", scores.collect::<String>())
    };
    let heading =
        format!("<code>{}</code><p>{}</p>", text(&sides[0].id), start(&sides[0].input.text()));
    row(&heading, sides.iter().enumerate().map(side))
}

/// Marks the first word in which `output` departs from each other output. A long one is cut down to
/// those places.
fn where_it_differs(output: &str, all: &[String]) -> String {
    let words = split(output);
    let shared =
        |other: &String| words.iter().zip(split(other)).take_while(|(a, b)| *a == b).count();
    let partings: Vec<usize> = all.iter().filter(|other| *other != output).map(shared).collect();
    if partings.is_empty() {
        return start(output);
    }
    let is_short = output.chars().count() <= LONGEST_TEXT;
    let (mut html, mut unmarked) = (String::new(), String::new());
    for (at, word) in words.iter().enumerate() {
        if partings.contains(&at) {
            html += &format!("{}<ins>{}</ins>", lines(&std::mem::take(&mut unmarked)), start(word));
        } else if is_short || partings.iter().any(|parting| parting.abs_diff(at) <= SURROUNDINGS) {
            unmarked += &excerpt(word, LONGEST_TEXT);
        } else if !unmarked.ends_with('…') {
            unmarked.push('…');
        }
    }
    html + &lines(&unmarked)
}

fn start(words: &str) -> String {
    lines(&excerpt(words, LONGEST_TEXT))
}
