//! Failures of `regression` and `beats`.

use std::collections::HashSet;

use super::cases::Against;
use super::{Failure, MOST_SHOWN};
use crate::gate::{
    Comparison, Decision, FEWEST_CHANGES, Finding, Require, Slice, Unpaired, Verdict,
};
use crate::order::Order;
use crate::outcome::{CaseOutcome, LostContext};
use crate::report::figures::{beside, percent, signed, signed_interval, unit};
use crate::report::labels;
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::{counted, plain, thousands};

impl<'a> Failure<'a> {
    pub(super) fn regression(self, metric: usize) -> Option<Vec<String>> {
        let outcome = &self.results.metrics[metric];
        let mut lines = match &outcome.regression {
            None => {
                let (name, see) = (plain(&outcome.name), self.test_name(&Test::Snapshot));
                let words = format!("{name} has no baseline to be compared with: see {see}");
                return Some([vec![words], self.cause(&Test::Snapshot)].concat());
            }
            Some(Err(why)) => self.unpaired(metric, why),
            Some(Ok(decision)) if decision.finding() == Some(Finding::Unfinished) => {
                return Some([self.verdict(metric, decision), self.cause(&Test::Run)].concat());
            }
            Some(Ok(decision)) if decision.fails_by_a_slice() => {
                self.regressed_slices(metric, decision)
            }
            Some(Ok(decision)) => {
                let mut lines = self.verdict(metric, decision);
                lines.splice(1..1, labels::fallen(outcome, MOST_SHOWN));
                let worse = self.worse_cases(metric, Against::Baseline);
                lines.extend(self.errors_among(&worse));
                lines.extend(outcome.lost_context.and_then(|lost| self.where_to_look(lost)));
                lines.extend(self.evidence(&worse, metric, Against::Baseline));
                lines
            }
        };
        lines.extend(self.how_to_accept("If this is intended"));
        Some(lines)
    }

    fn regressed_slices(self, metric: usize, decision: &Decision) -> Vec<String> {
        let slices = decision.regressed_slices.iter();
        let mut slices: Vec<_> = slices.filter(|it| it.slice.can_fail(&decision.policy)).collect();
        // The slice of a named assertion says more than the slice of all assertions.
        if slices.iter().any(|it| matches!(it.slice, Slice::Assertion(_))) {
            slices.retain(|it| it.slice != Slice::HeldAssertions);
        }
        let fallen = |case: &'a CaseOutcome| {
            case.compared_assertions().iter().filter(|it| it.holds_less_often())
        };
        let lower = self.worse_cases(metric, Against::Baseline);
        let cases_of = |slice: &Slice| -> Vec<&CaseOutcome> {
            let all = self.results.cases.iter();
            match slice {
                Slice::Tag(tag) => {
                    lower.iter().copied().filter(|it| it.tags.contains(tag)).collect()
                }
                Slice::Assertion(text) => {
                    all.filter(|it| fallen(it).any(|it| *it.text == **text)).collect()
                }
                Slice::HeldAssertions => all.filter(|it| fallen(it).next().is_some()).collect(),
            }
        };
        let mut seen = HashSet::new();
        let mut worse: Vec<_> = slices.iter().flat_map(|it| cases_of(&it.slice)).collect();
        worse.retain(|case| seen.insert(&case.id));
        worse.order_by_key(|case| !fallen(case).any(|it| it.has_broken));
        let name = &self.results.metrics[metric].name;
        let headlines = slices.iter().map(|it| self.paint.bad(plain(&it.describe(name))));
        headlines
            .chain(self.errors_among(&worse))
            .chain(self.evidence(&worse, metric, Against::Baseline))
            .collect()
    }

    fn unpaired(self, metric: usize, why: &Unpaired) -> Vec<String> {
        let metric = &self.results.metrics[metric];
        let headline = |words: &str| self.paint.bad(format!("{} {words}", plain(&metric.name)));
        match why {
            Unpaired::NewMetric => vec![headline("is not in the baseline yet")],
            Unpaired::Redefined { before } => vec![
                headline("is not comparable with the baseline, as its definition changed"),
                self.paint.field("before", &plain(before)),
                self.paint.field("now", &plain(&metric.signature.text)),
            ],
            Unpaired::NoCase => vec![
                headline("has no case to pair with the baseline"),
                "each of its cases is new, was edited, or errored in the baseline, so a run without errors must be accepted".into(),
            ],
        }
    }

    fn verdict(self, metric: usize, decision: &Decision) -> Vec<String> {
        if let Some(chance) = &decision.chance {
            return self.verdict_by_chance(metric, decision, chance);
        }
        let metric = &self.results.metrics[metric];
        let unit = unit(metric);
        let Decision { comparison, policy, verdict, .. } = decision;
        let resamples = format!("of {} paired resamples", thousands(policy.rounds));
        let margin = policy.margin;
        let (words, share) = match (verdict, policy.require) {
            (Verdict::Regressed, _) => {
                ("regressed", format!("worse in {} {resamples}", percent(comparison.p_worse)))
            }
            (_, Require::Better) => {
                ("did not improve, as `require: better` asks", distance_from_improved(decision))
            }
            _ if decision.is_surely_past_the_margin() => {
                let past = percent(Fixed::ONE - comparison.p_held);
                ("dropped past the margin", format!("worse by over {margin} in {past} {resamples}"))
            }
            _ => {
                let (held, bar) = (percent(comparison.p_held), percent(policy.confidence));
                let share = format!("within the margin of {margin} in {held} {resamples}");
                ("is inconclusive", format!("{share}, short of {bar}"))
            }
        };
        let cases = comparison.cases;
        let mut lines = vec![
            self.moved(&metric.name, words, comparison),
            format!(
                "{share}; of {}, {} got worse and {} better",
                counted(cases.total, unit),
                thousands(cases.worse),
                thousands(cases.better)
            ),
        ];
        let is_open = *verdict != Verdict::Regressed && !decision.is_surely_past_the_margin();
        if is_open && *verdict == Verdict::Inconclusive && !self.results.follows_one_reply {
            lines.push(if self.results.is_from_snapshots {
                format!("if the system samples, name its suite with {} to allow for chance", self.paint.action("--suite"))
            } else {
                let auto = self.paint.action("`run: {repeats: auto}`");
                format!("if the system samples, set {auto}, which asks again until it can tell a drop from chance")
            });
        }
        lines.extend(self.what_would_decide(decision, unit).filter(|_| is_open));
        lines
    }

    /// The first line of a failed comparison, like "token_f1 regressed: 0.812 → 0.740 (…)".
    pub(super) fn moved(self, name: &str, words: &str, comparison: &Comparison) -> String {
        let headline = self.paint.bad(format!("{} {words}", plain(name)));
        let [before, now] = both_values(comparison);
        format!("{headline}: {before} → {now} {}", change(comparison))
    }

    pub(super) fn what_would_decide(self, decision: &Decision, unit: &str) -> Option<String> {
        let otherwise = match decision.policy.require {
            Require::Held => {
                "; until then, widen `margin` or set `inconclusive: warn` for this metric"
            }
            Require::Better => "",
        };
        let Some(cases) = decision.cases_needed() else {
            let why = "the drop is at the margin, where more cases would not settle it";
            return (!otherwise.is_empty()).then(|| format!("{why}{otherwise}"));
        };
        let cases_alone = format!("about {} would settle it", counted(cases, unit));
        // Repeats cannot make up for too few independent cases.
        if decision.comparison.clusters.total < FEWEST_CHANGES || self.results.is_auto {
            return Some(format!("{cases_alone}{otherwise}"));
        }
        let repeats = (self.results.repeats * cases).div_ceil(decision.comparison.cases.total);
        Some(format!(
            "{cases_alone}, or {repeats} repeats if the noise is from sampling{otherwise}"
        ))
    }

    /// Advises whether to look at the retriever or the generator.
    fn where_to_look(self, LostContext { metric, of, lost }: LostContext) -> Option<String> {
        let retrieval = &self.results.metrics[metric];
        let (name, value) = (plain(&retrieval.name), retrieval.estimate.as_ref()?.value);
        let has_held =
            retrieval.decision().is_some_and(|decision| decision.comparison.delta >= Fixed::ZERO);
        let also = format!(
            "{} of {} also lost their context ({name} is {value:.2})",
            thousands(lost),
            counted(of, "worse case")
        );
        Some(self.paint.action(match 3 * lost {
            0 if has_held => {
                format!("{name} held at {value:.2}, so look at the generator, not the retriever")
            }
            thirds if thirds < of => format!("only {also}, so look at the generator first"),
            thirds if thirds >= 2 * of => format!("{also}, so look at the retriever"),
            _ => format!("{also}, so look at both the retriever and the generator"),
        }))
    }

    /// The cases that got worse, the largest drop first.
    pub(super) fn worse_cases(self, metric: usize, against: Against) -> Vec<&'a CaseOutcome> {
        let change = |case: &CaseOutcome| {
            self.results.metrics[metric].gain(metric, against.result(case)?, against.now(case))
        };
        let mut worse: Vec<_> = self.results.cases.iter().collect();
        worse.retain(|case| change(case).is_some_and(|change| change < Fixed::ZERO));
        worse.order_by_key(|case| change(case));
        worse
    }

    pub(super) fn beats(self, metric: usize) -> Option<Vec<String>> {
        let name = plain(&self.results.metrics[metric].name);
        let Ok(decision) = self.results.metrics[metric].beat.as_ref()? else {
            let see = self.test_name(&Test::Run);
            let why = "as the rival errored on every case";
            let words = format!("{name} cannot be compared, {why}: see {see}");
            return Some([vec![words], self.cause(&Test::Run)].concat());
        };
        let comparison = &decision.comparison;
        let (cases, [before, now]) = (&comparison.cases, both_values(comparison));
        let unit = unit(&self.results.metrics[metric]);
        let headline = self.paint.bad(format!("{name} does not beat the rival"));
        let mut lines = vec![
            format!("{headline}: {now} against {before} {}", change(comparison)),
            format!(
                "{}; of {}, it won {} and lost {}",
                self.short_of_better(decision),
                counted(cases.total, unit),
                thousands(cases.better),
                thousands(cases.worse)
            ),
        ];
        lines.extend(self.what_would_decide(decision, unit));
        let lost = self.worse_cases(metric, Against::Rival);
        lines.extend(self.errors_among(&lost));
        lines.extend(self.evidence(&lost, metric, Against::Rival));
        let step = if comparison.clusters.total < FEWEST_CHANGES {
            format!("Add cases: it takes {FEWEST_CHANGES} independent ones to beat a rival.")
        } else {
            "Improve the target, or use the rival: on these cases it is not shown to be worse."
                .into()
        };
        lines.extend([String::new(), step]);
        Some(lines)
    }
}

fn both_values(&Comparison { before, now, .. }: &Comparison) -> [String; 2] {
    [beside(before, now), beside(now, before)]
}

fn change(comparison: &Comparison) -> String {
    let unit = if comparison.is_relative { " as a share, where a rise is a loss" } else { "" };
    format!("({}{unit}, 95% CI {})", signed(comparison.delta), signed_interval(comparison.interval))
}

pub(super) fn distance_from_improved(Decision { comparison, policy, .. }: &Decision) -> String {
    let (better, rounds) = (percent(comparison.p_better), thousands(policy.rounds));
    let share = format!("better in {better} of {rounds} paired resamples");
    if comparison.p_better < policy.confidence {
        format!("{share}, short of {}", percent(policy.confidence))
    } else if comparison.changed_clusters < FEWEST_CHANGES {
        format!("{share}, but fewer than {FEWEST_CHANGES} cases or clusters differ")
    } else {
        format!("{share}, which is not enough after Holm's correction")
    }
}
