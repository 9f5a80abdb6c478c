//! The failure of `preference`.

use super::Failure;
use crate::gate::Preferred;
use crate::outcome::PreferenceOutcome;
use crate::report::outputs::Extent;
use crate::report::preference::{counts, losses, opponent};
use crate::suite::Test;
use crate::text::{counted, plain};

const MOST_LOSSES: usize = 25;

impl Failure<'_> {
    pub(super) fn preference(self, metric: usize) -> Vec<String> {
        let metric = &self.results.metrics[metric];
        let name = plain(&metric.name);
        let after = |words: String, cause: &Test| {
            [vec![format!("{words}: see {}", self.test_name(cause))], self.cause(cause)].concat()
        };
        let is_later_entry = self.outcome.entry.as_ref().is_some_and(|it| it.position > 0);
        match &metric.preference {
            _ if !self.results.is_within_max_errors() => {
                after(format!("{name} was not measured on every case"), &Test::Run)
            }
            None if is_later_entry => vec![format!(
                "{name} has nothing to be compared with, as the first entry of the matrix has no baseline. Run that entry and accept it."
            )],
            None => after(format!("{name} has no baseline to be compared with"), &Test::Snapshot),
            Some(outcome) => self.compared(&name, outcome),
        }
    }

    fn compared(self, name: &str, outcome: &PreferenceOutcome) -> Vec<String> {
        let PreferenceOutcome { against, found, excerpts, .. } = outcome;
        let (baseline, off) = (opponent(against), self.paint.action("`regression: off`"));
        let or_for_an_entry = |condition: &str, step: String| match against.entry {
            None => self.how_to_accept(condition),
            Some(_) => vec![String::new(), step],
        };
        if *excerpts > 0 {
            let headline = self.paint.bad(format!("{name} has nothing to be compared with"));
            let cases = counted(*excerpts, "case");
            let words = format!("{headline}: {baseline} lacks the whole output of {cases}");
            let step = "Run that entry and accept it.".into();
            let step = or_for_an_entry("If you trust this run, keep its outputs", step);
            return [vec![words], step].concat();
        } else if outcome.is_weakened {
            let headline = format!("this branch commits weaker outputs than it gives, by {name}");
            let words = format!("{}: this run has {}", self.paint.bad(headline), counts(found));
            return [vec![words], self.how_to_accept("To commit this run's instead")].concat();
        } else if found.verdict == Preferred::TooFewCases {
            let words = format!(
                "{}: it takes {} independent cases or clusters at `false_alarms: {}`, and this run shares {} with {baseline}",
                self.paint.bad(format!("{name} has too few cases to show a drop")),
                found.clusters_needed,
                found.false_alarms,
                found.clusters
            );
            let step = format!(
                "\nAdd cases and accept them, or give the metric {off} to report it without a test."
            );
            return [vec![words, step], self.cause(&Test::Snapshot)].concat();
        }
        let headline = self.paint.bad(format!("{name} is worse than {baseline}"));
        let step = format!(
            "Each entry of the matrix is compared with the first. To compare them without a test, give the metric {off}."
        );
        [
            vec![format!("{headline}: {}\n", counts(found))],
            losses(self.results, &outcome.losses, (MOST_LOSSES, Extent::Brief), self.paint),
            or_for_an_entry("If this is intended", step),
        ]
        .concat()
    }
}
