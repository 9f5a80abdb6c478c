//! Whether a suite's targets, or its recorded replies, can give what its cases and metrics need.

use super::{Suite, SuiteMetric};
use crate::case::Part;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::gate::Policy;
use crate::targets::{CallKind, Target};

pub(super) fn check(
    suite: &mut Suite,
    has_replies: bool,
    is_run_by_binary: bool,
    problems: &mut Problems,
) {
    let file = Place::file(&suite.found.path);
    for target in [&suite.target, &suite.rival].into_iter().flatten() {
        suite.warnings.extend(problems.keep(target.admit(&suite.cases)).unwrap_or_default());
        if is_run_by_binary {
            problems.keep(target.reachable());
        }
        if suite.reads_tool_calls {
            problems.keep(target.check_for_unread_calls());
        }
    }
    if suite.reads_tool_calls && suite.target.is_none() {
        problems.keep(suite.case_rows.check_for_unread_calls());
    }
    if let Some(target) = &suite.target
        && suite.reads_tool_calls
        && target.call_kind() != CallKind::Recorded
        && !target.gives(Part::ToolCalls)
    {
        let help = "give `openai` its `tools`, `command` the setting `reply: json`, or `http` a pointer under `tool_calls`";
        let message = "the suite checks tool calls, which its target does not give";
        problems.push(Problem::at(&file, message).help(help));
    }
    // Without contexts `refusal` would pass a system that declines every question.
    let lacks_contexts =
        |it: &dyn Target| !it.gives(Part::ContextTexts) && !it.gives(Part::ContextIds);
    if suite.target.as_deref().is_some_and(lacks_contexts)
        && suite.cases.iter().any(|case| case.expected.is_some() && !case.is_unanswerable())
        && let Some(declared) = suite
            .metrics
            .iter()
            .find(|it| it.metric.properties().warning_without_contexts.is_some())
    {
        let message =
            "the target gives no contexts, so `refusal` would want every output to decline";
        let help =
            "for a system that retrieves nothing, give `refusal` the option `retrieval: false`";
        problems.push(Problem::at(&declared.place, message).help(help));
    }
    if suite.target.is_none() && !suite.cases.is_empty() && !has_replies {
        let help = "name the system under `target`, or record each case's reply under `output`";
        let message = "the suite has no `target`, and no case has an `output`";
        problems.push(Problem::at(&file, message).help(help));
    }
    let recorded = suite.case_rows.inline.iter().filter_map(|row| Some((row, row.get("output")?)));
    // In a case that expects nothing else, it was surely meant as the answer.
    let says_more = |row: &Node| {
        ["expected", "expected_calls", "relevant", "assert"]
            .iter()
            .any(|key| row.get(key).is_some())
    };
    if suite.target.is_some()
        && let Some((row, output)) = recorded.min_by_key(|(row, _)| says_more(row))
    {
        let message = "this `output` is not scored, as the suite has a `target`";
        let help = "if it is the right answer, write `expected`; if not, remove it";
        let unscored = Problem::at(&output.place, message).help(help);
        if says_more(row) { suite.warnings.push(unscored) } else { problems.push(unscored) }
    }
    let sets_false_alarms =
        |it: &SuiteMetric| it.policy.false_alarms != Policy::default().false_alarms;
    let uses_it = suite.run.is_auto() || suite.preferences().next().is_some();
    if !uses_it && suite.metrics.iter().any(sets_false_alarms) {
        let message = "`false_alarms` does nothing without `repeats: auto`";
        suite
            .warnings
            .push(Problem::at(&file, message).help("set that under `run`, or remove this"));
    }
    let has_one_reply = |target: &dyn Target| {
        target.call_kind() == CallKind::Recorded && target.replies_held() == 1
    };
    if suite.repeats() > 1 && suite.target.as_deref().is_none_or(has_one_reply) {
        let message = "`repeats` only scores each recorded reply again";
        let help = "give the suite a target to call, or remove `repeats`";
        suite.warnings.push(Problem::at(&file, message).help(help));
    }
}
