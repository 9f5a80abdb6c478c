//! The failure of `snapshot`, and how to accept a run.

use super::Failure;
use crate::error::Problems;
use crate::gate::Changes;
use crate::report::figures::shown_all;
use crate::report::problems;
use crate::run::outcome::{NoBaseline, Written};
use crate::suite::Test;
use crate::text::{counted, plain};

impl Failure<'_> {
    pub(super) fn snapshot(self) -> Option<Vec<String>> {
        let baseline = self.measured.baseline.as_ref()?;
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
            Ok(changes) => (self.changes(changes, baseline.is_exact, &file), "If this is intended"),
        };
        lines.extend(self.how_to_accept(condition));
        Some(lines)
    }

    fn changes(self, changes: &Changes, is_exact: bool, file: &str) -> Vec<String> {
        let mut groups: Vec<(&[String], &str, String)> = vec![
            (&changes.removed_cases, "case", "removed".into()),
            (&changes.edited_cases, "case", "edited".into()),
            (&changes.added_cases, "case", "added".into()),
            (&changes.removed_metrics, "metric", "removed".into()),
            (&changes.redefined_metrics, "metric", "redefined".into()),
            (&changes.added_metrics, "metric", "added".into()),
        ];
        groups.extend(
            changes
                .left
                .iter()
                .map(|(metric, ids)| (ids.as_slice(), "case", format!("left {}", plain(metric)))),
        );
        groups.extend(
            changes
                .joined
                .iter()
                .map(|(metric, ids)| (ids.as_slice(), "case", format!("joined {}", plain(metric)))),
        );
        groups.extend(is_exact.then(|| {
            (
                changes.rescored_cases.as_slice(),
                "case",
                "changed score, under `snapshot: exact`".into(),
            )
        }));
        groups.retain(|(names, ..)| !names.is_empty());
        let headline = groups
            .first()
            .map(|_| format!("{} {file}", self.paint.bad("the suite differs from its baseline")));
        let line = |(names, noun, what): &(&[String], &str, String)| {
            format!("  {} {what}: {}", counted(names.len(), noun), shown_all(names, ", "))
        };
        let caveat =
            changes.alter_the_suite().then(|| "Only what both have in common was compared.".into());
        headline.into_iter().chain(groups.iter().map(line)).chain(caveat).collect()
    }

    /// The next step, after a blank line.
    pub(super) fn how_to_accept(self, condition: &str) -> Vec<String> {
        let action = |command: &str| self.paint.action(command);
        let step = match self.measured.baseline.as_ref().map(|baseline| &baseline.written) {
            None | Some(Written::Nothing | Written::Recorded) => return Vec::new(),
            Some(Written::Proposed) => format!(
                "{condition}: {}, or {}",
                action("cargo insta review"),
                action("evalgate accept")
            ),
            Some(Written::Withheld) => format!(
                "{condition}: run again with {} and commit the snapshot. None is proposed in CI.",
                action("INSTA_UPDATE=always")
            ),
            Some(Written::Refused) => format!(
                "This run cannot become the baseline, as {} failed.",
                self.test_name(&Test::Run)
            ),
            Some(Written::Failed(problem)) => {
                problems::errors(&Problems::from(problem.clone()), self.paint)
            }
        };
        vec![String::new(), step]
    }
}
