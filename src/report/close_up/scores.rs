//! How a case got its scores.

use super::CloseUp;
use crate::outcome::CaseOutcome;
use crate::report::assertions::Assertions;
use crate::report::replies::{how_often_right, then_and_now};
use crate::report::{Paint, notes};
use crate::stats::Fixed;
use crate::text::plain;

impl CloseUp<'_> {
    /// A score, and the reasons for it. `None` if the metric does not score the case.
    pub(super) fn metric(self, case: &CaseOutcome, index: usize) -> Option<Vec<String>> {
        let (metric, scored) = (&self.results.metrics[index], self.results.scored_as(case, index));
        let score = self.score(scored, index)?;
        let counts =
            how_often_right(scored, index).map(|now| then_and_now(scored, index).unwrap_or(now));
        let counts =
            counts.map(|words| self.paint.faint(format!("  ({words})"))).unwrap_or_default();
        let rival = scored.rival.as_ref().and_then(|rival| rival.scores[index]);
        let mut fields = Vec::from_iter(rival.map(|score| ("rival", format!("{score:.3}"))));
        if metric.is_of_assertions() && case.now.error.is_none() {
            fields.extend(Assertions::of(case).every_one());
        } else {
            // What a metric says of full marks is no reason for anything.
            let is_full =
                !metric.pooling.is_lower_better() && scored.now.scores[index] == Some(Fixed::ONE);
            let notes = notes::fields(case.now.note_of(index), plain, self.paint).into_iter();
            fields.extend(notes.map(|(label, text)| (if is_full { "note" } else { label }, text)));
        }
        let other = self.results.other_half(case).filter(|_| metric.is_of_pairs);
        fields.extend(other.map(|it| ("pair", format!("scored together with {}", plain(&it.id)))));
        let heading = format!("{}  {score}{counts}", self.paint.strong(plain(&metric.name)));
        Some([vec![heading], self.lines(fields)].concat())
    }

    /// Like `1.000 → 0.500`. `None` if the metric does not score the case.
    pub(super) fn score(self, case: &CaseOutcome, metric: usize) -> Option<String> {
        let now = case.now.scores[metric]?;
        let is_lower_better = self.results.metrics[metric].pooling.is_lower_better();
        Some(match case.before().and_then(|before| before.scores[metric]) {
            Some(before) if now != before => {
                let paint =
                    if (now > before) == is_lower_better { Paint::bad } else { Paint::good };
                format!("{before:.3} → {}", paint(self.paint, format!("{now:.3}")))
            }
            _ => format!("{now:.3}"),
        })
    }
}
