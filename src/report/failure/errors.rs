//! The failure of `run`: too many errors.

use super::{Failure, MOST_SHOWN, first_problems};
use crate::order::Order;
use crate::outcome::{CaseOutcome, MetricOutcome};
use crate::report::figures::and_more;
use crate::text::{counted, excerpt, plain, thousands};

impl Failure<'_> {
    /// A metric such as perplexity has no worst score to give an error, so any error fails its tests.
    pub(super) fn unscored(self, metric: &MetricOutcome) -> Vec<String> {
        let index = self.results.metric(&metric.name).unwrap_or_default();
        let mut lines = vec![format!(
            "{}: {} errored, and this metric has no worst score that could stand in for an error",
            self.paint.bad(format!("{} was not measured", plain(&metric.name))),
            counted(metric.unscored, "case")
        )];
        let unscored = self.results.cases.iter().filter(|case| case.now.scores[index].is_none());
        let errors = unscored.filter_map(|case| Some((case, case.now.error.as_ref()?)));
        for (case, error) in errors.take(MOST_SHOWN) {
            lines.extend([
                self.heading(case),
                self.paint.field("error", &plain(&excerpt(error, 200))),
            ]);
        }
        lines.push(
            "\nFix the cause, or limit the metric to other cases with its `tags` option.".into(),
        );
        lines
    }

    pub(super) fn errors(self) -> Vec<String> {
        const MOST_KINDS: usize = 5;
        const LONGEST_ERROR: usize = 600;
        let results = self.results;
        let counts = [
            (results.errors(), format!("of {} errored", counted(results.cases.len(), "case"))),
            (results.rival_errors(), "of the rival's calls errored".into()),
            (results.calibration_errors().count(), "of the calibration rows errored".into()),
        ];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        let counts: Vec<_> = counts.map(|(n, words)| format!("{} {words}", thousands(n))).collect();
        let headline = self.paint.bad(counts.join(", "));
        let mut lines = vec![format!("{headline}, and `max_errors` is {}", results.max_errors)];

        let own = results.cases.iter().filter_map(|case| Some((case.now.error.clone()?, case)));
        let rival = results.cases.iter().filter_map(|case| {
            Some((format!("the rival: {}", case.rival.as_ref()?.error.as_ref()?), case))
        });
        let mut errors: Vec<(String, &CaseOutcome)> = own.chain(rival).collect();
        errors.order_by(|a, b| a.0.cmp(&b.0));
        let mut kinds: Vec<_> = errors.chunk_by(|a, b| a.0 == b.0).collect();
        kinds.order_by_key(|kind| std::cmp::Reverse(kind.len()));
        for kind in kinds.iter().take(MOST_KINDS) {
            lines.push(format!("\n  {}", plain(&excerpt(&kind[0].0, LONGEST_ERROR))));
            let headings = kind.iter().take(MOST_SHOWN).map(|(_, case)| self.heading(case));
            lines.extend(headings.map(|heading| format!("  {heading}")));
            lines.extend(and_more(kind.len(), MOST_SHOWN).map(|more| format!("    {more}")));
        }
        if kinds.len() > MOST_KINDS {
            lines.push(format!("\n  … and {}", counted(kinds.len() - MOST_KINDS, "other error")));
        }
        lines.extend(first_problems(results.calibration_errors()));
        let errored = results.cases.iter().find(|case| case.now.error.is_some());
        lines.extend(errored.and_then(|case| self.how_to_rerun(case)));
        lines.push(
            "\nAn error takes the worst score, and this run cannot become a baseline.".into(),
        );
        let setting = self.paint.action("`run: {max_errors: N}`");
        lines.push(format!("Fix the cause, or allow a few with {setting}."));
        lines
    }
}
