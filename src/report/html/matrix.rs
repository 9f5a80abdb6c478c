//! A matrix's entries as columns: their figures, and their outputs where they differ.

use super::blocks::{fold, remark, sentence};
use crate::outcome::CaseOutcome;
use crate::report::escape::{markup, text};
use crate::report::figures::{signed, signed_interval};
use crate::report::matrix::{
    CallFigure, CaseScores, Cell, DifferingCase, SideBySide, is_clearly_better,
};
use crate::text::{counted, excerpt, plain, thousands};

const MOST_CASES: usize = 100;
const LONGEST_TEXT: usize = 600;

pub(super) fn section(matrix: &SideBySide<'_>) -> String {
    let metrics = matrix.metrics.iter().map(|metric| {
        let name = format!("<code>{}</code>", text(metric.name));
        row(&name, metric.cells.iter().map(score))
    });
    let calls = matrix.call_figures().into_iter().map(|CallFigure { name, cells }| {
        row(&markup(&name), cells.iter().map(|cell| markup(cell)))
    });
    let remarks: String = matrix.remarks().iter().map(|words| remark(words)).collect();
    format!(
        "<section>\n<div class=\"title\"><h2>{}</h2><p><code>{}</code> · {}</p></div>\n\
         <div class=\"card scroll\" tabindex=\"0\">{}</div>\n{remarks}{}</section>\n",
        text(matrix.name),
        text(&matrix.file.to_string()),
        sentence(&matrix.subtitle()),
        table(matrix, "Metric", metrics.chain(calls)),
        cases(matrix)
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

fn cases(matrix: &SideBySide<'_>) -> String {
    if matrix.differing.is_empty() {
        return remark(&matrix.disagreement());
    }
    let rows = table(matrix, "Case", matrix.differing.iter().take(MOST_CASES).map(case));
    let more = matrix.differing.len().saturating_sub(MOST_CASES);
    let rest = (more > 0).then(|| format!("<p>… and {}</p>\n", counted(more, "more case")));
    let summary = format!(r#"<span class="sentence">{}</span>"#, matrix.disagreement());
    let body = format!(r#"<div class="scroll" tabindex="0">{rows}</div>"#);
    let folded = fold(&summary, &body, true);
    format!("<div class=\"card folds\">\n{folded}{}</div>\n", rest.unwrap_or_default())
}

fn case(DifferingCase { sides, scores }: &DifferingCase<'_>) -> String {
    let side = |(at, side): (usize, &&CaseOutcome)| {
        let scores = scores.iter().filter_map(|CaseScores { metric, each, best }| {
            let (metric, score) = (text(metric), each[at]?);
            let class = if score == *best { "" } else { r#" class="failed""# };
            Some(format!("<small><code>{metric}</code> <b{class}>{score:.3}</b></small>"))
        });
        let reply = &side.now.reply;
        let given = match (&side.now.error, reply.output()) {
            (Some(error), _) => format!(r#"<span class="failed">error: {}</span>"#, lines(error)),
            (None, Some(output)) => lines(output),
            (None, None) => lines(&reply.retrieved().join(", ")),
        };
        format!("{}<p>{given}</p>", scores.collect::<String>())
    };
    let heading = format!("<code>{}</code><p>{}</p>", text(&sides[0].id), lines(&sides[0].input));
    row(&heading, sides.iter().enumerate().map(side))
}

/// The start of a user's text, with its line breaks.
fn lines(words: &str) -> String {
    markup(&excerpt(words, LONGEST_TEXT).lines().map(plain).collect::<Vec<_>>().join("\n"))
}
