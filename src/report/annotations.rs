//! GitHub's workflow commands, which put a failure on its line in a pull request: an error for each
//! failed test, and a warning for each case behind one.

use std::collections::HashSet;

use super::assertions::Assertions;
use super::figures::{shown, shown_all};
use super::notes;
use super::overview::{failures, place_of, short_message};
use super::paint::Paint;
use crate::error::{Place, Problem};
use crate::metric::Note;
use crate::order::Order;
use crate::outcome::{CaseOutcome, Outcome, Results, State};
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::{counted, excerpt, plain};

/// GitHub shows ten annotations of a level for a step, and drops the rest without a word.
const MOST_OF_A_LEVEL: usize = 10;
/// The runner cuts a message at 4,096 UTF-16 units.
const LONGEST_MESSAGE: usize = 2_000;
const LONGEST_TITLE: usize = 120;

pub(crate) fn annotations(outcomes: &[Outcome]) -> String {
    let outcomes: Vec<_> = outcomes.iter().filter(|outcome| !outcome.passed()).collect();
    let mut commands = String::new();
    let mut left_out = Vec::new();
    for (level, of_suite) in [("error", errors as fn(_) -> _), ("warning", warnings)] {
        let suites: Vec<Vec<Subject>> = outcomes.iter().map(|&outcome| of_suite(outcome)).collect();
        // The suites take turns, so that one cannot use up the room.
        let in_turn = (0..MOST_OF_A_LEVEL).flat_map(|turn| {
            let suites = outcomes.iter().zip(&suites);
            suites.filter_map(move |(suite, subjects)| Some((suite, subjects.get(turn)?)))
        });
        for (outcome, subject) in in_turn.take(MOST_OF_A_LEVEL) {
            commands += &subject.command(level, outcome);
        }
        let more = suites.iter().map(Vec::len).sum::<usize>().saturating_sub(MOST_OF_A_LEVEL);
        left_out.extend((more > 0).then(|| counted(more, &format!("more {level}"))));
    }
    if !left_out.is_empty() {
        let more = left_out.join(" and ");
        commands += &format!("::notice title=evalgate::Not annotated: {more}. See the report.\n");
    }
    commands
}

/// What an annotation is about. Its text is made only if it is among those shown.
enum Subject<'a> {
    Problem(&'a Problem),
    Test(&'a Test),
    /// A case, and the metric that it failed. A case that errored has no metric.
    Case(&'a Results, &'a CaseOutcome, Option<usize>),
}

fn errors(outcome: &Outcome) -> Vec<Subject<'_>> {
    match &outcome.state {
        State::NotLoaded(problems) | State::NotMeasured(problems) if outcome.misses().is_none() => {
            problems.kept.iter().map(Subject::Problem).collect()
        }
        _ => failures(outcome).into_iter().map(Subject::Test).collect(),
    }
}

fn warnings<'a>(outcome: &'a Outcome) -> Vec<Subject<'a>> {
    let mut subjects = Vec::new();
    if let Some(results) = outcome.results() {
        let tests = failures(outcome);
        let id_of =
            |test: &&'a Test| if let Test::Case(id) = test { Some(id.as_str()) } else { None };
        // A `must_pass` case that failed has an error already.
        let mut annotated: HashSet<&str> = tests.iter().filter_map(id_of).collect();
        for (case, metric) in tests.iter().flat_map(|test| cases_behind(results, test)) {
            if annotated.insert(&case.id) {
                subjects.push(Subject::Case(results, case, metric));
            }
        }
    }
    subjects.extend(outcome.warnings.iter().map(Subject::Problem));
    subjects
}

/// The cases that made a test fail, the worst first.
fn cases_behind<'a>(results: &'a Results, test: &Test) -> Vec<(&'a CaseOutcome, Option<usize>)> {
    let metric = match test {
        Test::Run => None,
        Test::Regression(name) | Test::Threshold(name) => results.metric(name),
        _ => return Vec::new(),
    };
    let shortfall = |case: &CaseOutcome| match (test, metric) {
        (Test::Run, _) => case.now.error.as_ref().map(|_| -Fixed::ONE),
        (Test::Regression(_), Some(metric)) => results.change(case, metric),
        (_, Some(metric)) => {
            let (limits, score) = (results.metrics[metric].limits, case.now.scores[metric]?);
            let over = limits.max.map(|max| max - score);
            let short = limits.min.map(|min| score - min).into_iter().chain(over).min();
            short.filter(|_| results.metrics[metric].is_missed_by(score))
        }
        (_, None) => None,
    };
    let short = results.cases.iter().filter_map(|case| Some((shortfall(case)?, case)));
    let mut short: Vec<_> = short.filter(|(by, _)| *by < Fixed::ZERO).collect();
    short.order_by_key(|(by, _)| *by);
    short.into_iter().map(|(_, case)| (case, metric)).collect()
}

impl Subject<'_> {
    fn command(&self, level: &str, outcome: &Outcome) -> String {
        let suite = plain(&outcome.name);
        let (place, title, message) = match *self {
            Self::Problem(Problem { message, place, help, .. }) => {
                let lines = [message].into_iter().chain(help);
                let lines: Vec<_> =
                    lines.map(|it| excerpt(&plain(it), LONGEST_MESSAGE / 2)).collect();
                (place.as_ref().unwrap_or(&outcome.file), suite, lines.join("\n"))
            }
            Self::Test(test) => {
                let message = short_message(outcome, test, LONGEST_MESSAGE);
                (place_of(outcome, test), test.name(&outcome.name), message)
            }
            Self::Case(results, case, metric) => (
                place_of_case(results, case, metric),
                format!("{suite}: {}", shown(&case.id)),
                excerpt(&about_case(results, case, metric), LONGEST_MESSAGE),
            ),
        };
        command(level, outcome, place, &title, &message)
    }
}

fn command(level: &str, outcome: &Outcome, place: &Place, title: &str, message: &str) -> String {
    // GitHub matches a path by its characters. A run that could not start has no file.
    let place = match plain(&outcome.path_from_root(place)) {
        file if file.is_empty() => file,
        file => format!("file={},line={},", property(&file), place.line.max(1)),
    };
    let title = property(&excerpt(title, LONGEST_TITLE));
    format!("::{level} {place}title={title}::{}\n", data(message))
}

/// The line of the case's own missed assertion, or else of the case. An assertion of the whole suite is
/// passed over, since every case's annotation would land on its line.
fn place_of_case<'a>(results: &Results, case: &'a CaseOutcome, metric: Option<usize>) -> &'a Place {
    let is_of_assertions = metric.is_some_and(|metric| results.metrics[metric].is_of_assertions());
    let missed = case.assertions().iter().filter(|it| is_of_assertions && !it.holds());
    let places = missed.map(|assertion| &assertion.place);
    let mut own = places.filter(|place| place.path() == case.place.path() && **place > case.place);
    own.next().unwrap_or(&case.place)
}

fn about_case(results: &Results, case: &CaseOutcome, metric: Option<usize>) -> String {
    let before = case.before();
    let score = metric.and_then(|metric| {
        let (name, now) = (shown(&results.metrics[metric].name), case.now.scores[metric]?);
        Some(match before.and_then(|before| before.scores[metric]).filter(|&was| was != now) {
            Some(was) => format!("{name} {was:.2} → {now:.2}"),
            None => format!("{name} {now:.2}"),
        })
    });
    let list =
        |texts: &[String], separator| (!texts.is_empty()).then(|| shown_all(texts, separator));
    let is_of_ranking = metric.is_some_and(|metric| results.metrics[metric].is_of_retrieval);
    let label_of_output = if before.is_some() { "now" } else { "output" };
    let fields = [
        ("about", case.description().map(shown)),
        ("input", Some(shown(&case.input.text()))),
        ("expected", list(&case.expected, " | ")),
        ("relevant", list(&case.relevant, ", ").filter(|_| is_of_ranking)),
        ("got", list(&case.now.reply.retrieved(), ", ").filter(|_| is_of_ranking)),
        ("before", before.and_then(|before| before.output()).map(shown)),
        (label_of_output, case.now.reply.shown().as_deref().map(shown)),
        ("error", case.now.error.as_deref().map(shown)),
    ];
    let is_of_assertions = metric.is_some_and(|metric| results.metrics[metric].is_of_assertions());
    let missed = if is_of_assertions { Assertions::compared(case).missed() } else { Vec::new() };
    let diff = metric.and_then(|it| case.now.note_of(it)).filter(|it| matches!(it, Note::Calls(_)));
    let diff = notes::fields(diff, shown, Paint::NONE);
    let fields = fields.into_iter().filter_map(|(label, text)| Some((label, text?)));
    let fields = fields.chain(missed).chain(diff).map(|(label, text)| format!("{label:8}  {text}"));
    score.into_iter().chain(fields).collect::<Vec<_>>().join("\n")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_end_a_property_or_a_command_is_escaped() {
        assert_eq!([property("a,b::c"), data("5%\nx")], ["a%2Cb%3A%3Ac", "5%25%0Ax"]);
    }
}
