//! Cases as evidence in a failure.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::{Failure, MOST_SHOWN};
use crate::outcome::{CaseOutcome, CaseResult};
use crate::report::assertions::{self, Assertions};
use crate::report::figures::{and_more, shown, shown_all};
use crate::report::outputs::{self, Extent, Field, OutputPair};
use crate::report::replies::{how_often_right, then_and_now};
use crate::report::{calls, notes};
use crate::stats::Fixed;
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
            Self::Baseline => case.before(),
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
        // These are the cases that an earlier failure described, by the name of its test.
        let mut repeated: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for case in cases.iter().take(MOST_SHOWN) {
            let other_half = self.results.other_half(case);
            let halves =
                [Some(*case), other_half.filter(|_| self.results.metrics[metric].is_of_pairs)];
            let (this_test, mut body) = (self.test_name(self.test), Vec::new());
            for half in halves.into_iter().flatten() {
                let description = self.description(half, metric, against);
                let described = [vec![half.id.clone()], description.clone()].concat();
                let mut cases = self.already_shown.cases.borrow_mut();
                match cases.entry(described).or_insert(this_test.clone()) {
                    test if *test == this_test => body.extend(description),
                    test => repeated.entry(test.clone()).or_default().push(&half.id),
                }
                body.extend(self.reasons(half, metric, against));
            }
            if !body.is_empty() {
                lines.push(self.scored_heading(case, metric, against));
                lines.extend(body);
            }
        }
        let see =
            |(test, ids): (String, Vec<&str>)| format!("  {}: see {test}", shown_all(&ids, ", "));
        lines.extend(repeated.into_iter().map(see));
        if let Some(more) = and_more(cases.len(), MOST_SHOWN) {
            let command = if self.results.is_from_snapshots {
                "add --cases".into()
            } else {
                self.outcome.commands.explain()
            };
            lines.push(format!("  {more}: {}", self.paint.action(command)));
        }
        lines.extend(cases.first().and_then(|case| self.how_to_rerun(case)));
        lines
    }

    /// The hint is given once among failures that are read together, since any id fits the same
    /// command.
    pub(super) fn how_to_rerun(self, case: &CaseOutcome) -> Option<String> {
        const WORDS: &str = "To run one case alone";
        let command =
            self.outcome.commands.only(&case.id).filter(|_| !self.results.is_from_snapshots)?;
        let is_new = self.is_new(&[WORDS.into()]);
        is_new.then(|| format!("\n{WORDS}: {}", self.paint.action(command)))
    }

    fn scored_heading(self, case: &CaseOutcome, metric: usize, against: Against) -> String {
        // An assertion can break in a case that already scores 0, and then the scores would mislead.
        let outcome = &self.results.metrics[metric];
        let gain = case.before().and_then(|it| outcome.gain(metric, it, case.compared()));
        let is_hidden = gain == Some(Fixed::ZERO) && self.results.change(case, metric) != gain;
        if against == Against::Baseline && is_hidden {
            return self.heading(case);
        }
        let in_words = match against {
            _ if !self.results.is_auto => None,
            Against::Baseline => then_and_now(case, metric),
            Against::Nothing => how_often_right(case, metric),
            Against::Rival => None,
        };
        if let Some(words) = in_words {
            let place = self.paint.faint(format!("({})", plain(&case.place.to_string())));
            return format!("  `{}` {words} {place}", self.paint.strong(shown(&case.id)));
        }
        let now =
            self.paint.bad(format!("{:.2}", against.now(case).scores[metric].unwrap_or_default()));
        let earlier = against.result(case).and_then(|earlier| earlier.scores[metric]);
        let scores = earlier.map_or(now.clone(), |earlier| format!("{earlier:.2} → {now}"));
        format!("{}  {scores}", self.heading(case))
    }

    pub(super) fn heading(self, case: &CaseOutcome) -> String {
        format!("  {}", self.paint.named(&shown(&case.id), &case.place))
    }

    /// Shows the case's input, its expected answers and its output.
    pub(super) fn description(
        self,
        case: &CaseOutcome,
        metric: usize,
        against: Against,
    ) -> Vec<String> {
        let is_of_ranking =
            self.results.metrics[metric].is_of_retrieval && !case.relevant.is_empty();
        let edited = case.on_ref.as_ref().filter(|_| against == Against::Baseline).map(|it| {
            if it.expected == case.expected {
                return "so it is scored by the base's version of it".into();
            }
            format!("so it is scored by what the base expects: {}", shown_all(&it.expected, " | "))
        });
        let asked = [
            ("about", case.description().map(shown)),
            (
                if case.is_negated_half() { "negated" } else { "input" },
                Some(shown(&case.input.text())),
            ),
            ("expected", (!case.expected.is_empty()).then(|| shown_all(&case.expected, " | "))),
            ("edited", edited),
            ("relevant", is_of_ranking.then(|| shown_all(&case.relevant, ", "))),
        ];
        let asked = asked.into_iter().filter_map(|(label, text)| Some((label, text?)));
        let error = case.now.error.as_deref().map(|error| ("error", shown(error)));
        let fields = asked.chain(self.given(case, against, is_of_ranking)).chain(error);
        fields.map(|(label, text)| self.paint.field(label, &text)).collect()
    }

    /// This run's output or ranking, after the one that it is compared with.
    fn given(self, case: &CaseOutcome, against: Against, is_of_ranking: bool) -> Vec<Field> {
        let given = |result: &CaseResult| match result.reply.retrieved() {
            ids if is_of_ranking && !ids.is_empty() => Some(shown_all(&ids, ", ")),
            _ => result.reply.shown().map(Cow::into_owned),
        };
        // A baseline keeps a ranking only where there was no output.
        let is_alike = !is_of_ranking || against == Against::Rival || case.now.output().is_none();
        let earlier = against.result(case).filter(|_| is_alike).and_then(given);
        let labels = [
            if against == Against::Rival { "rival" } else { "before" },
            match (against, &earlier) {
                (Against::Baseline, Some(_)) => "now",
                _ if is_of_ranking => "got",
                _ => "output",
            },
        ];
        let calls = calls::fields(&case.now, Extent::Brief, self.paint);
        // Calls that are listed are repeated in the output only to compare it with an earlier one.
        let is_text_enough = !calls.is_empty() && earlier.is_none() && !is_of_ranking;
        let text = case.now.output().filter(|_| is_text_enough).map(String::from);
        let outputs = match [earlier, text.or_else(|| given(&case.now))] {
            [Some(earlier), Some(now)] if !is_of_ranking => {
                let has_unseen_change = against == Against::Baseline && case.has_unseen_change;
                OutputPair { labels, outputs: [&earlier, &now], has_unseen_change }
                    .fields(Extent::Brief, self.paint)
            }
            texts => (labels.into_iter().zip(texts))
                .filter_map(|(label, text)| Some(outputs::alone(label, &text?, Extent::Brief)))
                .flatten()
                .collect(),
        };
        [calls, outputs].concat()
    }

    pub(super) fn reasons(
        self,
        case: &CaseOutcome,
        metric: usize,
        against: Against,
    ) -> Vec<String> {
        let reasons = match self.results.metrics[metric].is_of_assertions() {
            true if against == Against::Baseline => Assertions::compared(case).missed(),
            true => Assertions::of(case).missed(),
            false => notes::fields(against.now(case).note_of(metric), shown, self.paint),
        };
        reasons.into_iter().map(|(label, text)| self.paint.field(label, &text)).collect()
    }

    /// Warns if some of `cases` errored, since an outage is not a change in quality.
    pub(super) fn errors_among(self, cases: &[&CaseOutcome]) -> Option<String> {
        let errors = cases.iter().filter(|case| case.now.error.is_some()).count();
        let words = format!(
            "{} of these cases errored and took the worst score, so fix the errors first",
            thousands(errors)
        );
        (errors > 0).then(|| self.paint.caution(words))
    }
}
