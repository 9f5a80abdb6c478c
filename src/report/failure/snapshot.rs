//! The failure of `snapshot`, and how to accept a run.

use std::collections::BTreeMap;

use super::Failure;
use crate::against::how_to_approve;
use crate::commands::ACCEPT_EXPORTED;
use crate::error::{Place, Problem};
use crate::gate::Changes;
use crate::outcome::{BaselineOutcome, NoBaseline, Written};
use crate::report::changes::titled;
use crate::report::figures::{shown, shown_all};
use crate::report::problems;
use crate::suite::{SnapshotRule, Test};
use crate::text::{counted, plain};

impl Failure<'_> {
    pub(super) fn snapshot(self) -> Option<Vec<String>> {
        let baseline = self.results.baseline.as_ref()?;
        let file = plain(&baseline.file.to_string());
        let (mut lines, condition) = match &baseline.changes {
            Err(NoBaseline::Missing) => (
                vec![format!("{}: {file} is missing", self.paint.bad("there is no baseline"))],
                "To make this run the baseline",
            ),
            Err(NoBaseline::Unreadable(problem)) => (
                vec![problems::errors(&problem.clone().into(), self.paint)],
                "To replace it with this run",
            ),
            Err(NoBaseline::Unmerged(problem)) => {
                let problem = Problem { help: None, ..problem.clone() };
                (vec![problems::errors(&problem.into(), self.paint)], "To resolve it")
            }
            Ok(_) if baseline.is_accepted => (Vec::new(), ""),
            Ok(changes) => {
                let has_gains = baseline.has_gains || !baseline.mended_cases.is_empty();
                let is_gain = has_gains && !changes.alter_the_suite();
                let condition = if is_gain { "To keep the gains" } else { "If this is intended" };
                (self.changes(changes, baseline, &file), condition)
            }
        };
        lines.extend(self.mended_failures());
        if !baseline.loosened.is_empty() {
            lines.push(self.paint.bad("this branch loosens the gate"));
            lines.extend(baseline.loosened.iter().map(|way| format!("  {}", plain(way))));
        }
        lines.extend(self.how_to_accept(condition));
        Some(lines)
    }

    /// A heading, and a line for each mark to delete.
    fn mended_failures(self) -> Vec<String> {
        let mut marks: BTreeMap<&Place, (&str, Vec<&str>)> = BTreeMap::new();
        for (case, known) in self.results.mended_failures() {
            marks.entry(&known.place).or_insert((&known.reason, Vec::new())).1.push(&case.id);
        }
        let line = |(place, (reason, ids)): (&&Place, &(&str, Vec<&str>))| {
            let step = format!(
                "delete `known_failure: {}` at {}",
                shown(reason),
                plain(&place.to_string())
            );
            format!("  {}: {}", shown_all(ids, ", "), self.paint.action(step))
        };
        let verb = if marks.len() == 1 { "is" } else { "are" };
        let heading =
            self.paint.bad(format!("{} {verb} mended", counted(marks.len(), "known failure")));
        let next =
            "Then run again and accept the run, so that the gate protects the cases that now pass."
                .into();
        let lines = [heading].into_iter().chain(marks.iter().map(line)).chain([next]);
        lines.filter(|_| !marks.is_empty()).collect()
    }

    fn changes(self, changes: &Changes, baseline: &BaselineOutcome, file: &str) -> Vec<String> {
        let mut groups = titled(changes);
        if baseline.rule == SnapshotRule::Exact && !changes.rescored_cases.is_empty() {
            let cases = counted(changes.rescored_cases.len(), "case");
            let title = format!("{cases} changed score, under `snapshot: exact`");
            groups.push((title, &changes.rescored_cases));
        }
        if baseline.rule == SnapshotRule::Ratchet {
            let gained =
                if baseline.has_gains { &changes.better_cases[..] } else { &baseline.mended_cases };
            for (ids, what) in
                [(gained, "got better"), (&changes.recovered_cases, "stopped erroring")]
            {
                let title =
                    format!("{} {what}, under `snapshot: ratchet`", counted(ids.len(), "case"));
                groups.extend((!ids.is_empty()).then_some((title, ids)));
            }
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

    pub(super) fn how_to_approve(self) -> String {
        plain(&how_to_approve(&self.outcome.name))
    }

    /// The next step, after a blank line.
    pub(super) fn how_to_accept(self, condition: &str) -> Vec<String> {
        let Some(baseline) = &self.results.baseline else { return Vec::new() };
        let action = |command: &str| self.paint.action(command);
        let step = match &self.outcome.written {
            Written::Nothing | Written::Recorded => None,
            Written::Proposed => {
                let commands: Vec<_> =
                    self.outcome.commands.accept().iter().map(|it| action(it)).collect();
                Some(format!("{condition}: {}", commands.join(", or ")))
            }
            Written::Exported => Some(format!(
                "{condition}: download this run's report folder, then {}",
                action(ACCEPT_EXPORTED)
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
        // A branch may accept its own additions, but not a drop or a looser gate.
        let is_worse = self.results.metrics.iter().any(|metric| metric.has_dropped());
        let is_disputed = is_worse || !baseline.loosened.is_empty();
        let overrule = (is_disputed && !baseline.is_own()).then(|| {
            let name = baseline.against.as_deref().map_or("its base".into(), plain);
            format!("If this branch is behind {name}, merge that first. A branch cannot approve its own change: {}.", self.how_to_approve())
        });
        let mut steps: Vec<String> = step.into_iter().chain(overrule).collect();
        steps.retain(|step| self.is_new(std::slice::from_ref(step)));
        steps.first().map(|_| String::new()).into_iter().chain(steps).collect()
    }
}
