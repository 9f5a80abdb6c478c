//! One self-contained page. Verdicts, plots and failures are plain HTML; a script lists the cases.

mod address;
mod agreement;
pub(super) mod blocks;
mod calls;
mod case;
mod cases;
mod confusion;
mod headline;
mod marks;
mod matrix;
mod mutants;
mod plot;
mod preference;
mod scores;

use self::address::Address;
use self::blocks::{figures, fold, page, remark, section_start, sentence};
use self::headline::headline;
use self::marks::mark;
use super::escape::{markup, text};
use super::figures::more_of;
use super::matrix::{SideBySide, side_by_side};
use super::overview::{self, Standing};
use super::summary::{alerts, remarks, state};
use super::{Paint, message, warnings};
use crate::outcome::Outcome;
use crate::suite::Test;
use crate::text::counted;

const STYLE: &str = concat!(
    include_str!("style/page.css"),
    include_str!("style/scores.css"),
    include_str!("style/mutants.css"),
    include_str!("style/cases.css")
);
/// The files form one JavaScript module, and each uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("script/data.js"),
    include_str!("script/dom.js"),
    include_str!("script/address.js"),
    include_str!("script/diff.js"),
    include_str!("script/answers.js"),
    include_str!("script/texts.js"),
    include_str!("script/outputs.js"),
    include_str!("script/contexts.js"),
    include_str!("script/checks.js"),
    include_str!("script/card.js"),
    include_str!("script/selection.js"),
    include_str!("script/list.js"),
    include_str!("script/page.js"),
);
/// Content Security Policy: the page makes no request, and scripts cannot turn text into markup.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; \
    img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

pub(super) fn render(outcomes: &[Outcome]) -> String {
    let (title, heading) = headline(outcomes);
    let (suites, matrices) = (overview::by_standing(outcomes), side_by_side(outcomes));
    let section = |outcome: &&Outcome| suite(outcome, &Address::of_suite(outcome, outcomes));
    let side_by_side = |(at, it)| matrix::section(it, &Address::of_matrix(at), outcomes);
    // What failed comes first, and a matrix before its entries that passed.
    let (failed, others) = suites.split_at(suites.partition_point(|outcome| !outcome.passed()));
    let sections: String = (failed.iter().map(section))
        .chain(matrices.iter().enumerate().map(side_by_side))
        .chain(others.iter().map(section))
        .collect();
    let contents = contents(&suites, &matrices, outcomes);
    let header = format!(r#"<header><p class="brand">evalgate</p>{heading}{contents}</header>"#);
    let script = format!("<script type=\"module\">\n{SCRIPT}</script>");
    page(&title, POLICY, STYLE, &format!("{header}\n<main>\n{sections}</main>\n{script}\n"))
}

fn contents(suites: &[&Outcome], matrices: &[SideBySide<'_>], all: &[Outcome]) -> String {
    if suites.len() < 2 {
        return String::new();
    }
    let suites = suites.iter().map(|outcome| {
        Address::of_suite(outcome, all)
            .link(&(mark(Standing::of_suite(outcome)) + &text(&outcome.name)))
    });
    let matrices = matrices.iter().enumerate().map(|(at, matrix)| {
        Address::of_matrix(at).link(&format!("<span>{}, side by side</span>", text(matrix.name)))
    });
    format!(r#"<nav aria-label="Suites">{}</nav>"#, suites.chain(matrices).collect::<String>())
}

fn suite(outcome: &Outcome, address: &Address) -> String {
    let state = markup(&state(outcome, Paint::NONE));
    let mut html = section_start(address.id(), &outcome.name, &outcome.file, &state);
    html.extend(outcome.description.iter().map(|description| {
        let words: Vec<&str> = description.split_whitespace().collect();
        format!("<p class=\"description\">{}</p>\n", text(&words.join(" ")))
    }));
    let alert = |words: &String| format!("<li>{}</li>", sentence(words));
    let alerts: String = alerts(outcome).iter().map(alert).collect();
    if !alerts.is_empty() {
        html += &format!("<ul class=\"alerts doubtful\">{alerts}</ul>\n");
    }
    let mut folds = failures(outcome, address);
    if !outcome.warnings.is_empty() {
        let summary = mark(Standing::Doubtful) + &counted(outcome.warnings.len(), "warning");
        folds +=
            &fold(&summary, &log(&warnings(&outcome.name, &outcome.warnings, Paint::NONE)), false);
    }
    if let Some(results) = outcome.results() {
        html += &scores::table(outcome, results, address);
        html.extend(remarks(results, outcome, true).iter().map(|words| remark(words)));
        folds += &preference::folds(results, address);
        folds += &confusion::folds(results);
        folds += &agreement::folds(results);
        let (scores, others) = overview::tables(results);
        let tables: String = scores.iter().chain(&others).map(figures).collect();
        if !tables.is_empty() {
            folds += &fold("All figures", &tables, scores.is_none());
        }
    }
    html.extend(outcome.mutation().map(mutants::shares));
    if !folds.is_empty() {
        html += &format!("<div class=\"card folds\">\n{folds}</div>\n");
    }
    html.extend(outcome.results().map(|results| cases::section(outcome, results)));
    html.extend(outcome.mutation().map(mutants::list));
    html + "</section>\n"
}

fn failures(outcome: &Outcome, suite: &Address) -> String {
    const MOST_SHOWN: usize = 200;
    let tests = overview::failures(outcome);
    let failure = |test: &&Test| {
        let message = message(outcome, test, Paint::NONE);
        let summary = format!(
            r#"{}<code>{}</code><span class="gist">{}</span>"#,
            mark(Standing::Failed),
            markup(&test.name(&outcome.name)),
            markup(overview::first_line(&message))
        );
        let cases = outcome.results().and_then(|results| suite.cases_behind(results, test));
        let words = if matches!(test, Test::Case(_)) { "See this case" } else { "See these cases" };
        let cases = cases.map(|cases| format!("<p>{}</p>", cases.link(words)));
        format!(
            "<details id=\"{}\"{}><summary>{summary}</summary>{}{}</details>\n",
            suite.with("test", &test.name(&outcome.name)).id(),
            if outcome.results().is_none() && outcome.mutation().is_none() { " open" } else { "" },
            log(&message),
            cases.unwrap_or_default()
        )
    };
    let rest = more_of(tests.len(), MOST_SHOWN, "failure").map(|more| format!("<p>{more}</p>\n"));
    tests.iter().take(MOST_SHOWN).map(failure).chain(rest).collect()
}

fn log(lines: &str) -> String {
    format!("<pre>{}</pre>", markup(lines.trim_end()))
}
