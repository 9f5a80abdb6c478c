//! Failures of `minimal_pairs` and `agreement`, which are about a metric and not the system.

use super::{Failure, MOST_SHOWN, first_problems};
use crate::report::agreement;
use crate::report::figures::{and_more, beside, percent, shown};
use crate::text::{counted, plain, thousands};

impl Failure<'_> {
    pub(super) fn minimal_pairs(self, metric: usize) -> Option<Vec<String>> {
        let metric = &self.results.metrics[metric];
        let (name, pairs) = (plain(&metric.name), metric.minimal_pairs.as_ref()?);
        let total = counted(pairs.total, "minimal pair");
        let headline =
            |what, count| self.paint.bad(format!("{name} {what} {} of {total}", thousands(count)));
        if !pairs.errors.is_empty() {
            let headline = headline("errored on", pairs.errors.len());
            return Some(
                [headline].into_iter().chain(first_problems(pairs.errors.iter())).collect(),
            );
        }
        let headline = headline("is fooled by", pairs.fooled.len());
        let mut lines = vec![
            format!(
                "{headline}, where `max_fooled` allows {}; it separates {}",
                percent(pairs.max_fooled),
                thousands(pairs.separated)
            ),
            "it scores the opposite meaning at least as high as a correct paraphrase".into(),
            String::new(),
        ];
        for pair in pairs.fooled.iter().take(MOST_SHOWN) {
            let scored = |(text, score): &(String, _)| format!("{score:.2}  {}", shown(text));
            lines.extend([
                format!("  {}", self.paint.strong(plain(&pair.place.to_string()))),
                self.paint.field("reference ", &format!("      {}", shown(&pair.reference))),
                self.paint.field("paraphrase", &scored(&pair.paraphrase)),
                self.paint.field("flipped   ", &scored(&pair.flipped)),
            ]);
        }
        lines.extend(and_more(pairs.fooled.len(), MOST_SHOWN).map(|more| format!("  {more}")));
        let better = if metric.signature.is_of_guarded_f1 {
            "that reads meaning"
        } else {
            "that sees the difference, such as guarded_f1"
        };
        lines.push(format!(
            "\nGate on a metric {better}, and allow this one to be fooled with {}.",
            self.paint.action("`max_fooled: 1`")
        ));
        Some(lines)
    }

    pub(super) fn agreement(self, metric: usize) -> Option<Vec<String>> {
        let metric = &self.results.metrics[metric];
        let (name, found) = (plain(&metric.name), metric.agreement.as_ref()?);
        if found.errors.len() > self.results.max_errors {
            let rows = counted(found.errors.len(), "labelled row");
            let headline = self.paint.bad(format!("{name} errored on {rows}"));
            return Some(
                [headline].into_iter().chain(first_problems(found.errors.iter())).collect(),
            );
        }
        let (spearman, min) = match found.spearman {
            Ok(spearman) => (spearman, found.min?),
            Err(why) => {
                let problem = why.explain(&metric.name, &self.outcome.commands);
                return Some(vec![plain(&problem.to_string())]);
            }
        };
        let kappa = found.kappa.map_or(String::new(), |kappa| format!("κ {kappa:.3}, "));
        let headline = self.paint.bad(format!("{name} agrees too little with the labels"));
        let (spearman, rows) = (beside(spearman, min), counted(found.rows, "row"));
        let mut lines = vec![
            format!("{headline}: Spearman {spearman}, under {min} ({kappa}{rows})"),
            format!("it {}\n", agreement::heading(found)),
        ];
        lines.extend(agreement::lines(found, MOST_SHOWN, self.paint));
        lines.push(
            "\nMend the rubric or choose another metric, or correct the rows that are wrong."
                .into(),
        );
        if found.disagreements.len() > MOST_SHOWN && !self.outcome.is_of_agreement() {
            let how = self.paint.action("select only this test, or add --agreement");
            lines.push(format!("To list them all without calling the target, {how}."));
        }
        Some(lines)
    }
}
