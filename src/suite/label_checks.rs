//! Checks that every label tests some metric, and that every `min_agreement` has labels.

use std::collections::{BTreeMap, BTreeSet};

use super::calibration::{Calibration, grade_range};
use super::labels::{Label, Labelled, Subject};
use super::{Suite, SuiteMetric};
use crate::error::{Place, Problem, Problems, listed};
use crate::metric::{ASSERTIONS, Unscorable};
use crate::text::{counted, excerpt};

/// A suite that only lacks labels still loads, since its replies are what is to be labelled.
/// `key` is the place of `calibration`, if the suite has it.
pub(super) fn check(suite: &mut Suite, key: Option<&Place>, problems: &mut Problems) {
    let Suite { calibration, metrics, cases, .. } = &*suite;
    check_subjects(suite, problems);
    check_fields(suite, problems);
    metrics.iter().filter_map(|it| stray_grade(calibration, it)).for_each(|it| problems.push(it));
    let can_label = |declared: &SuiteMetric| {
        calibration.is_in_files && !cases.is_empty() && calibration.asks_about(declared)
    };
    let (mut warnings, can_be_labelled) = (stale(calibration), metrics.iter().any(can_label));
    for mut missing in calibration.missing.iter().cloned() {
        if can_be_labelled {
            let hint = missing.help.take().map(|it| format!(" ({it})")).unwrap_or_default();
            let command = suite.commands().label();
            warnings.push(missing.help(format!("if it is new, start it with `{command}`{hint}")));
        } else {
            problems.push(missing);
        }
    }
    if !problems.is_empty() {
        return;
    }
    let awaits_labels = can_be_labelled && calibration.given().all(|it| calibration.is_stale(it));
    if let Some(key) = key.filter(|_| !awaits_labels && suite.calibrated().next().is_none()) {
        let message = "no metric can be tested on the rows under `calibration`";
        let help = "add one that compares an output with an expected answer, such as `guarded_f1`";
        problems.push(Problem::at(key, message).help(help));
    }
    let is_idle = |it: &&SuiteMetric| !calibration.tests(it) && !can_label(it);
    for declared in metrics.iter().filter(|it| it.min_agreement.is_some()).filter(is_idle) {
        let name = &declared.name;
        let message =
            format!("`{name}` has a `min_agreement`, and no labelled rows that it can score");
        let help = match calibration.asks_about(declared) {
            true => {
                "add them under `calibration`, or name a file for them: `calibration: data/labels.jsonl`"
            }
            false => "labels test only the assertions that a judge decides, such as `rubric`",
        };
        problems.push(Problem::at(&declared.place, message).help(help));
    }
    if problems.is_empty() {
        suite.warnings.extend(warnings)
    } else {
        problems.hints.extend(warnings)
    }
}

/// Each metric that labels name is reported once, at its first row.
fn check_subjects(suite: &Suite, problems: &mut Problems) {
    let mut seen = BTreeSet::new();
    for Labelled { case, subject, .. } in suite.calibration.given() {
        let Subject::Metric(name) = subject else { continue };
        let at_fault =
            |fault| Problem::at(&case.place, format!("this row labels `{name}`, {fault}"));
        let problem = match suite.metrics.iter().find(|declared| declared.name == *name) {
            _ if !seen.insert(name) => continue,
            None => at_fault("which is no metric of the suite")
                .suggest(name, suite.metrics.iter().map(|declared| declared.name.as_str())),
            Some(declared) if declared.kind == ASSERTIONS => {
                at_fault("and does not say which one").help("give its sentence under `rubric`")
            }
            Some(declared) if declared.metric.role().takes_labels() => continue,
            Some(_) => at_fault("which labels cannot test").help("remove those labels"),
        };
        problems.push(problem);
    }
}

/// A row that lacks a field would silently be left out of a metric's agreement. If every row with a
/// plain label lacks it, those are meant for other metrics, which is no fault.
fn check_fields(suite: &Suite, problems: &mut Problems) {
    let Suite { calibration, metrics, .. } = suite;
    let is_plain = |row: &Labelled| row.subject == Subject::EveryMetric;
    let takes_plain = |it: &SuiteMetric| calibration.scorable(it).any(|(row, _)| is_plain(row));
    let is_any_taken = metrics.iter().any(takes_plain);
    let mut reported = BTreeSet::new();
    for declared in metrics {
        let needs_plain = !is_any_taken || takes_plain(declared);
        let rows = calibration.meant_for(declared).filter(|(row, _)| needs_plain || !is_plain(row));
        for (Labelled { case, .. }, metric) in rows {
            let lacks = |field: &&str| metric.admit(case) == Err(Unscorable::lacks(field));
            let field = ["expected", "input"].into_iter().find(lacks);
            if let Some(field) = field.filter(|&field| reported.insert((&case.place, field))) {
                let message = format!("`{field}` is missing, and `{}` needs it", declared.name);
                problems
                    .push(Problem::at(&case.place, message).help("add it to this labelled row"));
            }
        }
    }
}

/// Beside yes and no, a single number outside 0 to 1 has no scale to be read on.
fn stray_grade(calibration: &Calibration, declared: &SuiteMetric) -> Option<Problem> {
    let rows = || calibration.scorable(declared).map(|(row, _)| row);
    let [least, most] = grade_range(rows());
    let is_stray = least == most && !(0.0..=1.0).contains(&least);
    rows().find(|row| is_stray && matches!(row.label, Label::Answer(_)))?;
    let place = &rows().find(|row| row.label == Label::Grade(least))?.case.place;
    let message =
        format!("this label is {least}, and the others of `{}` are yes or no", declared.name);
    Some(Problem::at(place, message).help("write `yes` or `no`"))
}

/// A warning for each sentence that has labels and is no longer in the suite.
fn stale(calibration: &Calibration) -> Vec<Problem> {
    let mut places = BTreeMap::<&str, Vec<&Place>>::new();
    for row in calibration.given().filter(|row| calibration.is_stale(row)) {
        let Subject::Rubric(sentence) = &row.subject else { continue };
        places.entry(sentence).or_default().push(&row.case.place);
    }
    let warn = |(sentence, places): (&str, Vec<&Place>)| {
        let message = format!(
            "{} stale, as no assertion has the sentence `{}`: {}",
            counted(places.len(), "label") + if places.len() == 1 { " is" } else { " are" },
            excerpt(sentence, 200),
            listed(places.iter().map(ToString::to_string))
        );
        Problem::at(places[0], message).help(
                "if they still hold, give them the new sentence as `rubric`; if not, remove them and label again",
            )
    };
    places.into_iter().map(warn).collect()
}
