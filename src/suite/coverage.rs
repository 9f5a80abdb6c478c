//! That nothing a suite declares goes unmeasured.

use super::{
    SnapshotRule, Suite, SuiteMetric, Test, assertions, known_failures, label_checks, tags, unread,
};
use crate::case::Part;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::metric::{ASSERTIONS, Gauge, Role};
use crate::stats::Fixed;
use crate::targets::CallKind;
use crate::text::counted;

/// The place of the first of the top-level `keys` that is written, or else the whole file.
fn place_of(suite: &Suite, root: &Node, keys: &[&str]) -> Place {
    let written = keys.iter().find_map(|key| root.entries().iter().find(|it| it.key == *key));
    written.map_or_else(|| Place::file(&suite.found.path), |entry| entry.place.clone())
}

/// Reports what would pass without having been measured. For a suite that is otherwise sound.
/// The first `written` cases stand in the suite, and the others in its dataset.
pub(super) fn check_nothing_is_idle(
    suite: &mut Suite,
    root: &Node,
    written: usize,
    problems: &mut Problems,
) {
    let has_trials = !suite.minimal_pairs.is_empty() || root.get("calibration").is_some();
    if suite.cases.is_empty() && !has_trials {
        let place = place_of(suite, root, &["dataset", "cases"]);
        let help = "add `cases`, or name a file under `dataset`";
        return problems.push(Problem::at(&place, "the suite has no cases").help(help));
    } else if suite.metrics.is_empty() && suite.gauges.is_empty() {
        let place = place_of(suite, root, &["metrics"]);
        let help =
            "add some, like `metrics: [exact_match, token_f1]`, or give the cases an `assert`";
        return problems.push(Problem::at(&place, "the suite has no metrics").help(help));
    }
    if suite.cases.is_empty() {
        check_without_cases(suite, root, problems);
    } else {
        // A slip in a tag would also show as each of the later faults.
        tags::check_tags(suite, problems);
        if !problems.is_empty() {
            return;
        }
        check_cases(suite, root, problems);
        assertions::check_coverage(suite, problems);
        if problems.is_empty() {
            unread::check_expectations(suite, written, problems);
        }
        if problems.is_empty() {
            known_failures::set_aside(suite, problems);
        }
        suite.metrics.iter().filter_map(gated_backwards).for_each(|it| problems.push(it));
        suite.warnings.extend(without_a_gate(suite, root));
    }
    check_trials(suite, root, problems);
}

fn without_a_gate(suite: &Suite, root: &Node) -> Option<Problem> {
    let cannot_fail = suite.tests().iter().all(|test| matches!(test, Test::Run | Test::Snapshot))
        && suite.snapshot != Some(SnapshotRule::Exact);
    cannot_fail.then(|| {
        Problem::at(&place_of(suite, root, &["metrics"]), "no score can fail this suite")
            .help("give a metric a threshold, or switch `regression` on")
    })
}

/// A check with only a `max` counts what should be rare. Under `max: 0` it has no room to fall.
fn gated_backwards(declared: &SuiteMetric) -> Option<Problem> {
    let SuiteMetric { name, place, limits, is_gated, metric, .. } = declared;
    let counts_faults = limits.min.is_none() && limits.max.is_some_and(|max| max > Fixed::ZERO);
    (counts_faults && *is_gated && metric.is_binary()).then(|| {
        let message = format!("`{name}` has only a `max`, but the gate treats a higher value as better");
        let help = "to count what must not happen, use `negate: true` with a `min`; or give it `regression: off`";
        Problem::at(place, message).help(help)
    })
}

fn check_without_cases(suite: &Suite, root: &Node, problems: &mut Problems) {
    if suite.target.is_some() || suite.rival.is_some() || !suite.gauges.is_empty() {
        let caller = &place_of(suite, root, &["target", "beat", "metrics"]);
        let help = "add `cases` or a `dataset`";
        problems.push(Problem::at(caller, "the suite has no cases to call a target on").help(help));
    }
    for declared in suite.metrics.iter().filter(|declared| declared.limits.are_set()) {
        let name = &declared.name;
        let message = format!("the threshold of `{name}` is not tested, as the suite has no cases");
        let help = "add cases, or remove the threshold";
        problems.push(Problem::at(&declared.place, message).help(help));
    }
}

fn check_cases(suite: &Suite, root: &Node, problems: &mut Problems) {
    for SuiteMetric { name, kind, place, metric, .. } in
        suite.metrics.iter().filter(|declared| !declared.covers.contains(&true))
    {
        let help = match metric.role() {
            _ if kind == ASSERTIONS => "give some cases an `assert`, or remove the metric",
            Role::Pair => "give some cases a `negated` half, or remove the metric",
            _ => "the metric skips such cases; add some that it scores, or remove it",
        };
        let message = format!("`{name}` scores none of the {}", counted(suite.cases.len(), "case"));
        problems.push(Problem::at(place, message).help(help));
    }
    for declared in &suite.gauges {
        if matches!(declared.gauge, Gauge::LatencyP95)
            && suite.target.as_ref().is_none_or(|target| target.call_kind() == CallKind::Recorded)
        {
            let message = format!(
                "`{}` measures how long calls take, and recorded replies need no call",
                declared.name
            );
            let help = "remove the metric, or give the suite a target to call";
            problems.push(Problem::at(&declared.place, message).help(help));
        }
    }
    for (index, case) in suite.cases.iter().enumerate().filter(|(_, case)| case.must_pass) {
        if !suite.metrics.iter().any(|declared| declared.scores(index)) {
            let message = format!("case `{}` must pass, but no metric scores it", case.id);
            let help =
                "give it one of the `tags` that a metric is limited to, or remove `must_pass`";
            problems.push(Problem::at(&case.place, message).help(help));
        }
    }
    // Recorded replies are not checked here: one that lacks a part makes its own case an error.
    if let Some(target) =
        suite.target.as_ref().filter(|target| target.call_kind() != CallKind::Recorded)
    {
        for declared in
            suite.metrics.iter().filter(|declared| !target.gives(declared.metric.role().part()))
        {
            let lack = match declared.metric.role().part() {
                Part::Output => "an output".into(),
                Part::Stage(name) => format!("the stage `{name}`"),
                // The loader checks these, for assertions too.
                Part::ToolCalls => continue,
                // No contexts is a score of 0.
                Part::ContextIds | Part::ContextTexts => continue,
            };
            let message =
                format!("`{}` reads {lack}, which this target does not give", declared.name);
            let help = "remove the metric, or choose another target";
            problems.push(Problem::at(&declared.place, message).help(help));
        }
    }
    if let Some(rival) = &suite.rival
        && suite.contested().next().is_none()
    {
        let help = if rival.gives(Part::Output) {
            "it lacks what these metrics read; add one on its answers, such as `token_f1`, or choose another rival"
        } else {
            "a rival that only retrieves needs a metric such as `recall@5` or `answer_in_context@5`"
        };
        let message = "no metric can score the replies of the rival under `beat`";
        problems.push(Problem::at(&place_of(suite, root, &["beat"]), message).help(help));
    }
}

fn check_trials(suite: &mut Suite, root: &Node, problems: &mut Problems) {
    if !suite.minimal_pairs.is_empty() {
        let tried = suite.tried_on_pairs().map(|(_, declared)| declared);
        match tried.min_by_key(|declared| declared.max_fooled) {
            None => {
                let message = "no metric can be tested on the rows under `minimal_pairs`";
                let help =
                    "add one that compares an output with an expected answer, such as `guarded_f1`";
                let place = place_of(suite, root, &["minimal_pairs"]);
                problems.push(Problem::at(&place, message).help(help));
            }
            Some(strictest) if strictest.max_fooled == Fixed::ONE => {
                let message = "every metric has `max_fooled: 1`, so the minimal pairs test nothing";
                let help = "add a metric that can tell them apart, such as `guarded_f1`";
                problems.push(Problem::at(&strictest.place, message).help(help));
            }
            Some(_) => {}
        }
    }
    let key = root.get("calibration").map(|_| place_of(suite, root, &["calibration"]));
    label_checks::check(suite, key.as_ref(), problems);
}
