//! A suite's checks in two tiers, so that a judge is asked only for what nothing cheaper catches.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::case::{Assertion, Case, Resources, Tally};
use crate::error::{Place, Problems};
use crate::metric::ASSERTIONS;
use crate::progress::say;
use crate::run::ask::{Call, CallResult};
use crate::run::score::{ScoredReply, score_by_versions};
use crate::stats::Fixed;
use crate::suite::{Suite, SuiteMetric};
use crate::text::counted;

pub(super) type ScoredCalls = BTreeMap<Call, ScoredReply>;

pub(super) struct Checks<'a> {
    pub suite: &'a Suite,
    pub resources: &'a Resources,
    /// The suite's cases without the assertions that ask a judge.
    free_cases: Vec<Case>,
    /// For each metric, the cases that it scores without a judge, and those that it scores with one.
    free: Vec<Vec<bool>>,
    judged: Vec<Vec<bool>>,
}

/// A metric or an assertion that a reply fails.
pub(super) struct Objection<'a> {
    pub metric: usize,
    pub text: &'a str,
    pub place: &'a Place,
}

impl<'a> Checks<'a> {
    pub fn new(suite: &'a Suite, resources: &'a Resources) -> Self {
        let free_cases: Vec<Case> = suite.cases.iter().map(without_judged_assertions).collect();
        let covers = |cases: &[Case], asks_judge: bool| {
            let covers = |declared: &SuiteMetric, (position, case): (usize, &Case)| {
                can_fail(suite, declared, position)
                    && declared.metric.admits(case)
                    && (declared.metric.judge_calls(case) > 0) == asks_judge
            };
            let of_metric = |it| cases.iter().enumerate().map(|case| covers(it, case)).collect();
            suite.metrics.iter().map(of_metric).collect()
        };
        let (free, judged) = (covers(&free_cases, false), covers(&suite.cases, true));
        Self { suite, resources, free_cases, free, judged }
    }

    /// `replies` are sorted by their calls, here and in [`Self::judge`].
    pub fn score_freely(&self, replies: &[CallResult]) -> Result<ScoredCalls, Problems> {
        score_by_versions(self.suite, &self.free_cases, &self.free, replies)
    }

    /// Scores the replies to the cases that have a judge. Before it pays, it says for how many `things`.
    pub fn judge<'r>(
        &self,
        replies: impl Iterator<Item = &'r CallResult>,
        things: &str,
    ) -> Result<ScoredCalls, Problems> {
        let has_judge = |it: &&CallResult| self.judged.iter().any(|covers| covers[it.call.case]);
        let mut replies: Vec<CallResult> = replies.filter(has_judge).cloned().collect();
        let score = |replies: &[CallResult], may_call: bool| {
            self.resources.judge_may_call.iter().for_each(|it| it.store(may_call, Relaxed));
            score_by_versions(self.suite, &self.suite.cases, &self.judged, replies)
        };
        let mut scored = score(&replies, false)?;
        let is_new = |error: &str| error.contains(Resources::JUDGE_NOT_ASKED);
        replies.retain(|it| scored[&it.call].error.as_deref().is_some_and(is_new));
        if !replies.is_empty() {
            let (name, count) = (self.suite.found.name.escape_debug(), replies.len());
            say(&format!("{name}: asking the judge about {}", counted(count, things)));
            scored.extend(score(&replies, true)?);
        }
        Ok(scored)
    }

    /// What keeps a reply from being a good one: a broken assertion, or a score of 0 or under `min`.
    pub fn faults(&self, case: usize, reply: &ScoredReply) -> Vec<Objection<'a>> {
        self.objections(case, reply, |metric, merit| {
            let SuiteMetric { limits, metric, .. } = &self.suite.metrics[metric];
            let is_low = merit == Fixed::ZERO || limits.min.is_some_and(|min| merit < min);
            // Under a `max`, a low score may be the right one.
            is_low && limits.max.is_none() && !metric.pooling().is_lower_better()
        })
    }

    /// What catches a mutant: a broken assertion, or a score that has fallen by half or more.
    pub fn catches(&self, case: usize, [good, mutant]: [&ScoredReply; 2]) -> Vec<Objection<'a>> {
        self.objections(case, mutant, |metric, now| {
            let before = self.merit(metric, good).unwrap_or_default();
            before > Fixed::ZERO && 2 * now.0 <= before.0
        })
    }

    fn merit(&self, metric: usize, reply: &ScoredReply) -> Option<Fixed> {
        let pooling = self.suite.metrics[metric].metric.pooling();
        Some(pooling.merit(pooling.case_score(reply.tallies[metric].as_ref()?)))
    }

    fn objections(
        &self,
        case: usize,
        reply: &ScoredReply,
        is_too_low: impl Fn(usize, Fixed) -> bool,
    ) -> Vec<Objection<'a>> {
        let mut objections = Vec::new();
        for (metric, SuiteMetric { name, kind, place, .. }) in self.suite.metrics.iter().enumerate()
        {
            let Some(tally) = &reply.tallies[metric] else { continue };
            if kind == ASSERTIONS {
                for Assertion { condition, place } in self.suite.cases[case].assertions() {
                    let is_broken = tally.part(condition.name()) == Some(&Tally::score(0));
                    let text = condition.text();
                    objections.extend(is_broken.then_some(Objection { metric, text, place }));
                }
            } else if self.merit(metric, reply).is_some_and(|merit| is_too_low(metric, merit)) {
                objections.push(Objection { metric, text: name, place });
            }
        }
        objections
    }
}

fn without_judged_assertions(case: &Case) -> Case {
    let is_free = |it: &&Assertion| it.condition.judge_calls(case) == 0;
    let free: Box<[_]> = case.assertions().iter().filter(is_free).cloned().collect();
    let mut version = case.clone();
    if let Some(details) = version.details.as_mut().filter(|it| it.assertions.len() > free.len()) {
        Arc::make_mut(details).assertions = free;
    }
    version
}

/// Whether the metric reads what a mutant changes, and has a test that this case can fail.
fn can_fail(suite: &Suite, declared: &SuiteMetric, case: usize) -> bool {
    let binds_case =
        || suite.cases[case].must_pass && suite.unbinding(case).all(|it| it.name != declared.name);
    let has_test = declared.is_gated || declared.limits.are_set() || binds_case();
    declared.scores(case)
        && (declared.kind == ASSERTIONS || (has_test && !declared.is_of_retrieval()))
}
