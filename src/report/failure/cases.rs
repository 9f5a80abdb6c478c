//! Cases as evidence in a failure.

use super::{Failure, MOST_SHOWN};
use crate::outcome::{CaseOutcome, CaseResult};
use crate::report::assertions::{self, Assertions};
use crate::report::figures::{and_more, argument, shown, shown_all};
use crate::report::notes;
use crate::report::replies::{how_often_right, then_and_now};
use crate::suite::with_entry;
use crate::text::{plain, thousands};

/// What a case's result is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Against {
    Nothing,
    Baseline,
    Rival,
}

impl Against {
    /// This run's side of the comparison.
    pub fn now(self, case: &CaseOutcome) -> &CaseResult {
        if self == Self::Baseline { case.compared() } else { &case.now }
    }

    pub fn result(self, case: &CaseOutcome) -> Option<&CaseResult> {
        match self {
            Self::Nothing => None,
            Self::Baseline => case.before.as_deref(),
            Self::Rival => case.rival.as_deref().filter(|rival| rival.error.is_none()),
        }
    }
}

impl Failure<'_> {
    /// The first few of `cases` with their scores on `metric`, after a blank line.
    pub(super) fn evidence(
        self,
        cases: &[&CaseOutcome],
        metric: usize,
        against: Against,
    ) -> Vec<String> {
        let mut lines: Vec<String> = cases.first().map(|_| String::new()).into_iter().collect();
        if self.results.metrics[metric].is_of_assertions() && against != Against::Rival {
            let shown = &cases[..cases.len().min(MOST_SHOWN)];
            let scored = self.results.cases.iter().filter(|case| case.now.scores[metric].is_some());
            let broken = assertions::broken(scored, shown);
            let gap = (!broken.is_empty()).then(String::new);
            lines.extend(broken.into_iter().chain(gap));
        }
        for case in cases.iter().take(MOST_SHOWN) {
            let now = self
                .paint
                .bad(format!("{:.2}", against.now(case).scores[metric].unwrap_or_default()));
            let earlier = against.result(case).and_then(|earlier| earlier.scores[metric]);
            let scores = earlier.map_or(now.clone(), |earlier| format!("{earlier:.2} → {now}"));
            let in_words = match against {
                _ if !self.results.is_auto => None,
                Against::Baseline => then_and_now(case, metric),
                Against::Nothing => how_often_right(case, metric),
                Against::Rival => None,
            };
            lines.push(match in_words {
                Some(words) => {
                    let place = self.paint.faint(format!("({})", plain(&case.place.to_string())));
                    format!("  `{}` {words} {place}", self.paint.strong(shown(&case.id)))
                }
                None => format!("{}  {scores}", self.heading(case)),
            });
            lines.extend(self.details(case, metric, against));
            let other_half = self.results.other_half(case);
            if let Some(negated) = other_half.filter(|_| self.results.metrics[metric].is_of_pairs) {
                lines.extend(self.details(negated, metric, against));
            }
        }
        if let Some(more) = and_more(cases.len(), MOST_SHOWN) {
            let command = if self.results.is_from_snapshots {
                "add --cases".into()
            } else {
                let suite = with_entry(&self.outcome.file.to_string(), self.outcome.entry_name());
                format!("evalgate explain {}", argument(&suite))
            };
            lines.push(format!("  {more}: {}", self.paint.action(command)));
        }
        lines
    }

    pub(super) fn heading(self, case: &CaseOutcome) -> String {
        format!("  {}", self.paint.named(&shown(&case.id), &case.place))
    }

    pub(super) fn details(
        self,
        case: &CaseOutcome,
        metric: usize,
        against: Against,
    ) -> Vec<String> {
        let is_of_ranking =
            self.results.metrics[metric].is_of_retrieval && !case.relevant.is_empty();
        let given = |result: &CaseResult| match result.reply.shown() {
            _ if is_of_ranking && !result.reply.retrieved().is_empty() => {
                Some(shown_all(&result.reply.retrieved(), ", "))
            }
            output => output.as_deref().map(shown),
        };
        let edited = case.on_ref.as_ref().filter(|_| against == Against::Baseline).map(|it| {
            if it.expected == case.expected {
                return "so it is scored by the base's version of it".into();
            }
            format!("so it is scored by what the base expects: {}", shown_all(&it.expected, " | "))
        });
        let unseen = (against == Against::Baseline && case.has_unseen_change).then(|| {
            "the output changed after the part that the baseline keeps; `outputs: full` keeps more".into()
        });
        // A baseline keeps a ranking only where there was no output.
        let is_alike =
            !is_of_ranking || against == Against::Rival || case.now.reply.output.is_none();
        let earlier = against.result(case).filter(|_| is_alike).and_then(given);
        let now = match (against, &earlier) {
            (Against::Baseline, Some(_)) => "now",
            _ if is_of_ranking => "got",
            _ => "output",
        };
        let fields = [
            ("about", case.description().map(shown)),
            (if case.is_negated_half() { "negated" } else { "input" }, Some(shown(&case.input))),
            ("expected", (!case.expected.is_empty()).then(|| shown_all(&case.expected, " | "))),
            ("edited", edited),
            ("relevant", is_of_ranking.then(|| shown_all(&case.relevant, ", "))),
            (if against == Against::Rival { "rival" } else { "before" }, earlier),
            (now, given(&case.now)),
            ("note", unseen),
            ("error", case.now.error.as_deref().map(shown)),
        ];
        let reasons = match self.results.metrics[metric].is_of_assertions() {
            true if against == Against::Baseline => Assertions::compared(case).missed(),
            true => Assertions::of(case).missed(),
            false => (against.now(case).notes_of(metric))
                .flat_map(|note| {
                    notes::fields(&self.results.metrics[metric], note, shown, self.paint)
                })
                .collect(),
        };
        let fields = fields.into_iter().filter_map(|(label, text)| Some((label, text?)));
        fields.chain(reasons).map(|(label, text)| self.field(label, &text)).collect()
    }

    pub(super) fn field(self, label: &str, text: &str) -> String {
        format!("    {}  {text}", self.paint.faint(format!("{label:8}")))
    }

    /// Says so if errors are among `cases`, as an outage is not a change in quality.
    pub(super) fn errors_among(self, cases: &[&CaseOutcome]) -> Option<String> {
        let errors = cases.iter().filter(|case| case.now.error.is_some()).count();
        let words = format!(
            "{} of these cases errored and took the worst score, so fix the errors first",
            thousands(errors)
        );
        (errors > 0).then(|| self.paint.caution(words))
    }
}
