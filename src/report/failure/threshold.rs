//! Failures of `threshold` and `case`.

use super::Failure;
use super::cases::Against;
use crate::gate::{Estimate, Limits};
use crate::order::Order;
use crate::outcome::CaseOutcome;
use crate::outcome::passing::Bar;
use crate::report::figures::{beside, unit};
use crate::report::replies::{how_often_right, then_and_now};
use crate::report::summary::diagnosis;
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::{counted, plain, thousands};

impl Failure<'_> {
    pub(super) fn threshold(self, index: usize) -> Option<Vec<String>> {
        let metric = &self.results.metrics[index];
        let estimate @ &Estimate { value, .. } = metric.estimate.as_ref()?;
        if let Some(on_ref) = metric.value_on_ref.filter(|_| self.results.meets_threshold(index)) {
            let headline = self.paint.bad(outside(&metric.name, on_ref, metric.limits)?);
            let mut lines = vec![
                format!("{headline}, on the base's cases as the base has them"),
                format!("the cases that this branch adds or edits bring it to {value:.3}"),
            ];
            let is_lifted = |case: &&CaseOutcome| {
                metric.gain(index, case.compared(), &case.now) > Some(Fixed::ZERO)
            };
            let lifted: Vec<_> = self.results.cases.iter().filter(is_lifted).collect();
            lines.extend(self.evidence(&lifted, index, Against::Baseline));
            lines.push(format!("\nIf this is intended, {}.", self.how_to_approve()));
            return Some(lines);
        }
        let is_low = metric.limits.min.is_some_and(|min| value < min);
        let [low, high] = estimate.interval;
        let is_outside =
            |case: &&CaseOutcome| case.now.scores[index].is_some_and(|it| metric.is_missed_by(it));
        let mut cases: Vec<&CaseOutcome> = self.results.cases.iter().filter(is_outside).collect();
        let (all, place) =
            (counted(estimate.cases, unit(metric)), plain(&metric.place.to_string()));
        let mut lines = vec![if metric.is_implied && self.results.repeats > 1 {
            let words = format!(
                "{} of {all} missed an assertion in half of the replies or more",
                thousands(cases.len())
            );
            format!("{} ({place})", self.paint.bad(words))
        } else {
            let headline = self.paint.bad(outside(&metric.name, value, metric.limits)?);
            format!("{headline} (95% CI {low:.3} to {high:.3}, {all}; {place})")
        }];
        cases.order_by_key(|case| {
            case.now.scores[index].map(|score| if is_low { score } else { -score })
        });
        lines.extend(self.errors_among(&cases));
        let diagnosed = self.results.diagnosis.filter(|diagnosed| {
            is_low && [diagnosed.answers, diagnosed.retrieval].contains(&index)
        });
        lines.extend(
            diagnosed.map(|diagnosed| self.paint.action(diagnosis(self.results, diagnosed))),
        );
        let regression = Test::Regression(metric.name.clone());
        // A regression's own failure shows the cases that changed, which say more than the lowest.
        let has_regressed =
            metric.has_dropped() && self.outcome.failures().any(|test| *test == regression);
        if has_regressed && self.is_shown(&regression) {
            let see = self.test_name(&regression);
            lines.push(format!("for the cases that got worse, see {see}"));
        } else {
            let worse = self.worse_cases(index, Against::Baseline);
            lines.extend(match has_regressed && !worse.is_empty() {
                true => self.evidence(&worse, index, Against::Baseline),
                false => self.evidence(&cases, index, Against::Nothing),
            });
        }
        Some(lines)
    }

    pub(super) fn budget(self, name: &str) -> Option<Vec<String>> {
        let gauge = self.results.gauge(name)?;
        let place = plain(&gauge.place.to_string());
        Some(match &gauge.value {
            Ok(value) => {
                let headline = self.paint.bad(outside(name, *value, gauge.limits)?);
                let step = "Bring it down, or raise the budget.".into();
                vec![format!("{headline} ({}; {place})", counted(gauge.cases, "case")), step]
            }
            Err(why) => {
                let headline = self.paint.bad(format!("{} was not measured", plain(name)));
                vec![format!("{headline}: {why} ({place})")]
            }
        })
    }

    pub(super) fn must_pass(self, case: &CaseOutcome) -> Vec<String> {
        let shortfalls = self.results.shortfalls(case);
        let errored = if case.now.error.is_some() { ", and it errored" } else { "" };
        let mut lines = vec![self.paint.bad(format!("this case must pass{errored}"))];
        for shortfall in shortfalls.iter().filter(|_| case.now.error.is_none()) {
            let metric = &self.results.metrics[shortfall.metric];
            if metric.is_of_assertions() {
                lines.push("each of its assertions must hold".into());
                continue;
            }
            if self.results.is_auto && metric.is_binary && case.now.replies.is_some() {
                lines.push(format!(
                    "it must be right on {}, and may miss only once",
                    plain(&metric.name)
                ));
                continue;
            }
            let (side, key) =
                if metric.pooling.is_lower_better() { ("over", "max") } else { ("under", "min") };
            let bar = match shortfall.kind {
                Bar::Threshold => format!("its {key} of {}", shortfall.bar),
                Bar::Baseline => format!("its baseline of {}", shortfall.bar),
                Bar::FullMarks => format!("1, the score required when no metric has a {key}"),
            };
            let score = beside(shortfall.score, shortfall.bar);
            lines.push(format!("{} is {score}, {side} {bar}", plain(&metric.name)));
        }
        lines.dedup();
        let short = shortfalls.iter().map(|shortfall| shortfall.metric);
        let shown = short.min_by_key(|&metric| !self.results.metrics[metric].is_of_assertions());
        let how_often = shown.filter(|_| self.results.is_auto).and_then(|metric| {
            then_and_now(case, metric).or_else(|| how_often_right(case, metric))
        });
        lines.extend(how_often.map(|words| format!("it {words}")));
        lines.extend([String::new(), self.heading(case)]);
        lines.extend(self.description(case, shown.unwrap_or(0), Against::Baseline));
        lines.extend(self.reasons(case, shown.unwrap_or(0), Against::Baseline));
        lines.extend(self.how_to_rerun(case));
        if shortfalls.iter().any(|shortfall| shortfall.kind == Bar::Baseline) {
            let step = "Accepting a run does not lower this case's baseline. Fix the case, or remove its `must_pass`.";
            lines.extend([String::new(), step.into()]);
        }
        lines
    }
}

fn outside(name: &str, value: Fixed, limits: Limits) -> Option<String> {
    let under = limits.min.filter(|&min| value < min).map(|min| ("under its min", min));
    let (side, limit) = under.or(limits.max.map(|max| ("over its max", max)))?;
    Some(format!("{} is {}, {side} of {limit}", plain(name), beside(value, limit)))
}
