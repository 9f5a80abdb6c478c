//! One self-contained page. Verdicts, plots and failures are plain HTML; a script lists the cases.

mod blocks;
mod cases;
mod confusion;
mod marks;
mod matrix;
mod plot;
mod scores;

use self::blocks::{fold, remark};
use self::marks::{class, mark};
use super::digest::{self, Standing};
use super::escape::{markup, text};
use super::matrix::side_by_side;
use super::summary::{alerts, remarks, state};
use super::tables::Rows;
use super::{Paint, message, warnings};
use crate::outcome::Outcome;
use crate::text::counted;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(include_str!("diff.js"), include_str!("page.js"));
/// Content Security Policy: the page makes no request, and scripts cannot turn text into markup.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
    img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

pub(super) fn render(outcomes: &[Outcome]) -> String {
    let (standing, verdict) = digest::headline(outcomes);
    let suites = digest::by_standing(outcomes);
    let mut sections: String = side_by_side(outcomes).iter().map(matrix::section).collect();
    sections.extend(suites.iter().enumerate().map(|(at, found)| suite(at, found)));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>evalgate: {verdict}</title>
<style>
{STYLE}</style>
</head>
<body>
<header class="{class}"><p class="brand">evalgate</p><h1>{mark}{verdict}</h1>{contents}</header>
<main>
{sections}</main>
<script type="module">
{SCRIPT}</script>
</body>
</html>
"#,
        class = class(standing),
        mark = mark(standing),
        contents = contents(&suites)
    )
}

fn contents(suites: &[&Outcome]) -> String {
    if suites.len() < 2 {
        return String::new();
    }
    let link = |(at, outcome): (usize, &&Outcome)| {
        let mark = mark(Standing::of_suite(outcome));
        format!(r##"<a href="#suite-{at}">{mark}{}</a>"##, text(&outcome.name))
    };
    let links: String = suites.iter().enumerate().map(link).collect();
    format!(r#"<nav aria-label="Suites">{links}</nav>"#)
}

fn suite(at: usize, outcome: &Outcome) -> String {
    let mut html = format!(
        "<section id=\"suite-{at}\">\n<div class=\"title\"><h2>{}</h2><p><code>{}</code> · {}</p></div>\n",
        text(&outcome.name),
        text(&outcome.file.to_string()),
        markup(&state(outcome, Paint::NONE))
    );
    html.extend(outcome.description.iter().map(|description| {
        let words: Vec<&str> = description.split_whitespace().collect();
        format!("<p class=\"description\">{}</p>\n", text(&words.join(" ")))
    }));
    html.extend(alerts(outcome).iter().map(|sentence| remark(&format!("warning: {sentence}"))));
    let mut folds = failures(outcome);
    if !outcome.warnings.is_empty() {
        let summary = mark(Standing::Doubtful) + &counted(outcome.warnings.len(), "warning");
        folds +=
            &fold(&summary, &log(&warnings(&outcome.name, &outcome.warnings, Paint::NONE)), false);
    }
    if let Some(results) = outcome.results() {
        html += &scores::table(outcome, results);
        html.extend(remarks(results, &outcome.written).iter().map(|words| remark(words)));
        folds += &confusion::folds(results);
        let (scores, others) = digest::tables(results);
        let tables: String = scores.iter().chain(&others).map(table).collect();
        if !tables.is_empty() {
            folds += &fold("All figures", &tables, scores.is_none());
        }
    }
    if !folds.is_empty() {
        html += &format!("<div class=\"card folds\">\n{folds}</div>\n");
    }
    html.extend(outcome.results().map(cases::section));
    html + "</section>\n"
}

fn failures(outcome: &Outcome) -> String {
    const MOST_SHOWN: usize = 200;
    let tests = digest::failures(outcome);
    let failure = |test: &&crate::suite::Test| {
        let message = message(outcome, test, Paint::NONE);
        let summary = format!(
            r#"{}<code>{}</code><span class="gist">{}</span>"#,
            mark(Standing::Failed),
            markup(&test.name(&outcome.name)),
            markup(digest::first_line(&message))
        );
        fold(&summary, &log(&message), outcome.results().is_none())
    };
    let more = tests.len().saturating_sub(MOST_SHOWN);
    let rest = (more > 0).then(|| format!("<p>… and {}</p>\n", counted(more, "more failure")));
    tests.iter().take(MOST_SHOWN).map(failure).chain(rest).collect()
}

fn log(lines: &str) -> String {
    format!("<pre>{}</pre>", markup(lines.trim_end()))
}

fn table(rows: &Rows) -> String {
    let heading = |cell: &String| format!(r#"<th scope="col">{}</th>"#, markup(cell));
    let row = |row: &Vec<String>| {
        let figures: String =
            row[1..].iter().map(|cell| format!("<td>{}</td>", markup(cell))).collect();
        format!(r#"<tr><th scope="row">{}</th>{figures}</tr>"#, markup(&row[0]))
    };
    format!(
        r#"<div class="scroll" tabindex="0"><table class="figures"><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>"#,
        rows[0].iter().map(heading).collect::<String>(),
        rows[1..].iter().map(row).collect::<String>()
    )
}
