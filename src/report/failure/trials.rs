//! Failures of `minimal_pairs` and `agreement`, which are about a metric and not the system.

use super::{Failure, MOST_SHOWN, first_problems};
use crate::report::figures::{and_more, beside, percent, shown, shown_all};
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
                self.field("reference ", &format!("      {}", shown(&pair.reference))),
                self.field("paraphrase", &scored(&pair.paraphrase)),
                self.field("flipped   ", &scored(&pair.flipped)),
            ]);
        }
        lines.extend(and_more(pairs.fooled.len(), MOST_SHOWN).map(|more| format!("  {more}")));
        let better = if metric.signature.is_of_guarded_f1 {
            "that reads meaning"
        } else {
            "that sees the difference, such as guarded_f1"
        };
        lines.push(format!(
            "\nGate on a metric {better}, and declare this one blind with {}.",
            self.paint.action("`max_fooled: 1`")
        ));
        Some(lines)
    }

    pub(super) fn agreement(self, metric: usize) -> Option<Vec<String>> {
        let metric = &self.results.metrics[metric];
        let (agreement, min) =
            metric.agreement.as_ref().and_then(|agreement| Some((agreement, agreement.min?)))?;
        let spearman = match agreement.spearman {
            Ok(spearman) => beside(spearman, min),
            Err(constant) => return Some(vec![plain(&constant.explain(&metric.name).to_string())]),
        };
        let kappa = agreement.kappa.map_or(String::new(), |kappa| format!("κ {kappa:.3}, "));
        let headline =
            self.paint.bad(format!("{} agrees too little with the labels", plain(&metric.name)));
        let mut lines = vec![format!(
            "{headline}: Spearman {spearman}, under {min} ({kappa}{})\n",
            counted(agreement.rows, "row")
        )];
        for dispute in agreement.disputes.iter().take(MOST_SHOWN) {
            let place = self.paint.strong(plain(&dispute.place.to_string()));
            lines.extend([
                format!("  {place}  scored {:.2}, labelled {}", dispute.score, dispute.label),
                self.field("expected", &shown_all(&dispute.expected, " | ")),
                self.field("output", &shown(&dispute.output)),
            ]);
        }
        lines.push(
            "\nChoose a metric that suits these answers, or add the answers that `expected` lacks."
                .into(),
        );
        Some(lines)
    }
}
