//! A matrix's entries as columns: their figures, and their outputs where they differ.

use super::address::Address;
use super::blocks::{fold, remark, sentence};
use crate::outcome::{CaseOutcome, Outcome};
use crate::report::escape::{markup, text};
use crate::report::figures::{signed, signed_interval};
use crate::report::matrix::{
    CallFigure, CaseScores, Cell, DifferingCase, SideBySide, is_clearly_better,
};
use crate::text::{counted, excerpt, plain, thousands};

const MOST_CASES: usize = 100;
const LONGEST_TEXT: usize = 600;

pub(super) fn section(matrix: &SideBySide<'_>, address: &Address, all: &[Outcome]) -> String {
    let metrics = matrix.metrics.iter().map(|metric| {
        let name = format!("<code>{}</code>", text(metric.name));
        row(&name, metric.cells.iter().map(score))
    });
    let calls = matrix.call_figures().into_iter().map(|CallFigure { name, cells }| {
        row(&markup(&name), cells.iter().map(|cell| markup(cell)))
    });
    let remarks: String = matrix.remarks().iter().map(|words| remark(words)).collect();
    format!(
        "<section id=\"{}\">\n<div class=\"title\"><h2>{}</h2><p><code>{}</code> · {}</p></div>\n\
         <div class=\"card scroll\" tabindex=\"0\">{}</div>\n{remarks}{}</section>\n",
        address.id(),
        text(matrix.name),
        text(&matrix.file.to_string()),
        sentence(&matrix.subtitle()),
        table(matrix, "Metric", metrics.chain(calls)),
        cases(matrix, all)
    )
}

fn table(matrix: &SideBySide<'_>, corner: &str, rows: impl Iterator<Item = String>) -> String {
    let names = [corner].into_iter().chain(matrix.entries.iter().map(|entry| entry.name));
    let headings: String =
        names.map(|name| format!(r#"<th scope="col">{}</th>"#, text(name))).collect();
    let rows: String = rows.collect();
    format!(
        r#"<table class="matrix"><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>"#
    )
}

fn row(heading: &str, cells: impl Iterator<Item = String>) -> String {
    let cells: String = cells.map(|cell| format!("<td>{cell}</td>")).collect();
    format!("<tr><th scope=\"row\">{heading}</th>{cells}</tr>\n")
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
    let more = matrix.differing.len().saturating_sub(MOST_CASES);
    let rest = (more > 0).then(|| format!("<p>… and {}</p>\n", counted(more, "more case")));
    let summary = format!(r#"<span class="sentence">{}</span>"#, matrix.disagreement());
    let body = format!(r#"<div class="scroll differing" tabindex="0">{rows}</div>"#);
    let folded = fold(&summary, &body, true);
    format!("<div class=\"card folds\">\n{folded}{}</div>\n", rest.unwrap_or_default())
}

/// `entries` are the name of each and the address of its suite.
fn case(
    DifferingCase { sides, scores }: &DifferingCase<'_>,
    entries: &[(&str, Address)],
) -> String {
    let side = |(at, side): (usize, &&CaseOutcome)| {
        let scores = scores.iter().filter_map(|CaseScores { metric, each, best }| {
            let (metric, score) = (text(metric), each[at]?);
            let class = if score == *best { "" } else { r#" class="failed""# };
            Some(format!("<small><code>{metric}</code> <b{class}>{score:.3}</b></small>"))
        });
        let reply = &side.now.reply;
        let given = match (&side.now.error, reply.shown()) {
            (Some(error), _) => format!(r#"<span class="failed">error: {}</span>"#, lines(error)),
            (None, Some(output)) => lines(&output),
            (None, None) => lines(&reply.retrieved().join(", ")),
        };
        let (name, suite) = &entries[at];
        let link = suite.with("case", &side.id).link(&format!("Open in {}", text(name)));
        format!("{}<p>{given}</p><small>{link}</small>", scores.collect::<String>())
    };
    let heading =
        format!("<code>{}</code><p>{}</p>", text(&sides[0].id), lines(&sides[0].input.text()));
    row(&heading, sides.iter().enumerate().map(side))
}

/// The start of a user's text, with its line breaks.
fn lines(words: &str) -> String {
    markup(&excerpt(words, LONGEST_TEXT).lines().map(plain).collect::<Vec<_>>().join("\n"))
}
