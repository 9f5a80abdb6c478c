//! The failure of `snapshot`, and how to accept a run.

use super::Failure;
use crate::against::HOW_TO_OVERRULE;
use crate::gate::Changes;
use crate::outcome::{NoBaseline, Written};
use crate::report::changes::titled;
use crate::report::figures::shown_all;
use crate::report::problems;
use crate::suite::Test;
use crate::text::{counted, plain};

impl Failure<'_> {
    pub(super) fn snapshot(self) -> Option<Vec<String>> {
        let baseline = self.results.baseline.as_ref()?;
        let against = baseline.against.as_ref().filter(|_| baseline.changes.is_ok());
        let on_ref = against.map_or(String::new(), |name| format!(" on {name}"));
        let file = plain(&format!("{}{on_ref}", baseline.file));
        let (mut lines, condition) = match &baseline.changes {
            Err(NoBaseline::Missing) => (
                vec![format!("{}: {file} is missing", self.paint.bad("there is no baseline"))],
                "To make this run the baseline",
            ),
            Err(NoBaseline::Unreadable(problem)) => (
                vec![problems::errors(&problem.clone().into(), self.paint)],
                "To replace it with this run",
            ),
            Ok(changes) => (self.changes(changes, baseline.is_exact, &file), "If this is intended"),
        };
        if !baseline.loosened.is_empty() {
            lines.push(self.paint.bad("this branch loosens the gate"));
            lines.extend(baseline.loosened.iter().map(|way| format!("  {}", plain(way))));
        }
        lines.extend(self.how_to_accept(condition));
        Some(lines)
    }

    fn changes(self, changes: &Changes, is_exact: bool, file: &str) -> Vec<String> {
        let mut groups = titled(changes);
        if is_exact && !changes.rescored_cases.is_empty() {
            let cases = counted(changes.rescored_cases.len(), "case");
            let title = format!("{cases} changed score, under `snapshot: exact`");
            groups.push((title, &changes.rescored_cases));
        }
        let headline = groups
            .first()
            .map(|_| format!("{} {file}", self.paint.bad("the suite differs from its baseline")));
        let line =
            |(title, names): &(String, &[String])| format!("  {title}: {}", shown_all(names, ", "));
        let caveat =
            changes.alter_the_suite().then(|| "Only what both have in common was compared.".into());
        headline.into_iter().chain(groups.iter().map(line)).chain(caveat).collect()
    }

    /// The next step, after a blank line.
    pub(super) fn how_to_accept(self, condition: &str) -> Vec<String> {
        let Some(baseline) = &self.results.baseline else { return Vec::new() };
        let action = |command: &str| self.paint.action(command);
        let step = match &self.outcome.written {
            Written::Nothing | Written::Recorded => None,
            Written::Proposed => Some(format!(
                "{condition}: {}, or in a crate {}",
                action("evalgate accept"),
                action("cargo insta review")
            )),
            Written::Exported => Some(format!(
                "{condition}: download this run's report folder, then {}",
                action("evalgate accept --from DIR")
            )),
            Written::Withheld => Some(format!(
                "{condition}: run again with {} and commit the snapshot. None is proposed in CI, or under INSTA_UPDATE=no.",
                action("INSTA_UPDATE=always")
            )),
            Written::Refused => Some(format!(
                "This run cannot become the baseline, as {} failed.",
                self.test_name(&Test::Run)
            )),
            Written::Failed(problem) => Some(problems::errors(&problem.clone().into(), self.paint)),
        };
        // A branch that only adds cases or metrics needs no approval.
        let takes_away = |changes: &Changes| {
            changes.take_something_away()
                || (baseline.is_exact && !changes.rescored_cases.is_empty())
        };
        let mut judgements = self.results.metrics.iter().filter_map(|metric| metric.judgement());
        let is_disputed = judgements.any(|judgement| !judgement.passes())
            || !baseline.loosened.is_empty()
            || baseline.changes.as_ref().is_ok_and(takes_away);
        let overrule = (is_disputed && !baseline.is_own()).then(|| {
            let name = baseline.against.as_deref().map_or("its base".into(), plain);
            format!("If this branch is behind {name}, merge that first. A branch cannot approve its own change: {HOW_TO_OVERRULE}.")
        });
        let steps: Vec<String> = step.into_iter().chain(overrule).collect();
        steps.first().map(|_| String::new()).into_iter().chain(steps).collect()
    }
}
