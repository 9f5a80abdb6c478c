//! The top of the page: what went wrong, before any table.

use std::collections::HashSet;

use super::address::Address;
use super::blocks::sentence;
use super::marks::mark;
use crate::gate::{Decision, Verdict};
use crate::order::Order;
use crate::outcome::{MetricOutcome, Outcome};
use crate::report::escape::text;
use crate::report::figures::{beside, percent, shown};
use crate::report::overview::{self, Standing};
use crate::report::{Paint, message};
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::excerpt;

const MOST_CAUSES: usize = 4;
const LONGEST_CAUSE: usize = 200;

/// A metric that fails its comparison with the baseline by being lower.
struct Fall<'a> {
    outcome: &'a Outcome,
    metric: &'a MetricOutcome,
    decision: &'a Decision,
}

/// The title for the browser's tab, and the heading as HTML.
pub(super) fn headline(outcomes: &[Outcome]) -> (String, String) {
    let (standing, verdict, caveats) = overview::headline(outcomes);
    let mark = mark(standing);
    let Some(fall) = outcomes.iter().flat_map(falls).min_by_key(Fall::rank) else {
        let heading = format!(r#"{verdict}<span class="caveats">{caveats}</span>"#);
        let html = format!("<h1>{mark}<span>{heading}</span></h1>{}", causes(outcomes, None));
        return (verdict + &caveats, html);
    };
    let Fall { outcome, metric, decision: Decision { comparison, .. } } = fall;
    let (name, words) = (text(&metric.name), fall.words());
    let test = Test::Regression(metric.name.clone());
    let suite = Address::of_suite(outcome, outcomes);
    let cases = outcome.results().and_then(|results| suite.cases_behind(results, &test));
    let html = format!(
        r#"<h1>{mark}<span><code>{name}</code> {words}</span></h1><p class="lead">From {} to {} in {}. {verdict}{caveats}. {}</p>{}"#,
        beside(comparison.before, comparison.now),
        beside(comparison.now, comparison.before),
        suite_name(outcome),
        cases.map(|cases| cases.link("See what got worse")).unwrap_or_default(),
        causes(outcomes, Some(&fall))
    );
    (format!("{name} {words}; {verdict}"), html)
}

/// A suite's name may be a long path, so it may wrap after each `/`.
fn suite_name(outcome: &Outcome) -> String {
    format!("<b>{}</b>", text(&outcome.name).replace('/', "/<wbr>"))
}

/// There are none if too many cases errored, since an outage is no change in quality.
fn falls(outcome: &Outcome) -> impl Iterator<Item = Fall<'_>> {
    let results = outcome.results().filter(|results| results.is_within_max_errors());
    outcome.failures().filter_map(move |test| {
        let Test::Regression(name) = test else { return None };
        let metric = &results?.metrics[results?.metric(name)?];
        let decision = metric.decision()?;
        let has_fallen =
            decision.verdict != Verdict::Held && decision.comparison.delta < Fixed::ZERO;
        let fall = Fall { outcome, metric, decision };
        (has_fallen && !decision.passes() && !decision.fails_by_a_slice()).then_some(fall)
    })
}

impl Fall<'_> {
    /// Regressions come before inconclusive drops, and larger drops before smaller ones.
    fn rank(&self) -> (bool, Fixed) {
        (self.decision.verdict != Verdict::Regressed, self.decision.comparison.delta)
    }

    fn words(&self) -> String {
        let Decision { comparison, verdict, .. } = self.decision;
        let size = -comparison.delta;
        let size = if comparison.is_relative { percent(size) } else { beside(size, Fixed::ZERO) };
        match verdict {
            Verdict::Regressed => format!("regressed by {size}"),
            _ => format!("is {verdict}, down by {size}"),
        }
    }
}

/// The first few failures that the heading does not tell of, one for each metric.
fn causes(outcomes: &[Outcome], told: Option<&Fall<'_>>) -> String {
    let failed: Vec<&Outcome> = outcomes.iter().filter(|outcome| !outcome.passed()).collect();
    let mut causes = Vec::new();
    for &outcome in &failed {
        let told = told.filter(|fall| std::ptr::eq(fall.outcome, outcome));
        let mut metrics: HashSet<&String> = told.iter().map(|fall| &fall.metric.name).collect();
        let mut tests = overview::failures(outcome);
        tests.retain(|test| match *test {
            Test::Regression(name) | Test::Threshold(name) => metrics.insert(name),
            _ => true,
        });
        causes.extend(tests.into_iter().enumerate().map(|(rank, test)| (rank, outcome, test)));
    }
    // Each suite gets one line before any suite gets a second.
    causes.order_by_key(|&(rank, ..)| rank);
    causes.truncate(MOST_CAUSES);
    causes.order_by_key(|&(_, outcome, _)| &outcome.name);
    let cause = |&(_, outcome, test): &(usize, &Outcome, &Test)| {
        let message = match (test, outcome.results()) {
            (Test::Case(id), Some(_)) => format!("`{}` must pass, and does not", shown(id)),
            _ => message(outcome, test, Paint::NONE),
        };
        let words = sentence(&excerpt(overview::first_line(&message), LONGEST_CAUSE));
        let suite = (failed.len() > 1).then(|| suite_name(outcome) + ": ");
        let address = Address::of_suite(outcome, outcomes).with("test", &test.name(&outcome.name));
        let link = address.link(&(suite.unwrap_or_default() + &words));
        format!("<li>{}{link}</li>", mark(Standing::Failed))
    };
    let items: String = causes.iter().map(cause).collect();
    if items.is_empty() { items } else { format!(r#"<ul class="causes">{items}</ul>"#) }
}
