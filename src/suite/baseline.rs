//! A stored baseline, as one suite reads it.

use std::collections::HashMap;

use super::{Shortened, Suite, SuiteMetric};
use crate::baseline::{Column, Row, Scores, Stored, Tallies, Unmerged};
use crate::case::{Case, Input, Tally};
use crate::error::{Place, Problem};
use crate::gate::auto::lacking_replies;
use crate::gate::{Gate, Slicing};
use crate::metric::Role;
use crate::order::Order;
use crate::setting::{Count, Located};
use crate::targets::Repeats;

impl SuiteMetric {
    pub fn column(&self) -> Column {
        let Self { name, metric, .. } = self;
        Column {
            name: name.clone(),
            pooling: metric.pooling(),
            of_pairs: metric.role() == Role::Pair,
            signature: metric.signature().into(),
        }
    }
}

impl Suite {
    /// Its own baseline, brought to one version with today's fingerprints.
    pub fn baseline(&self) -> Stored {
        let stored = match self.found.store().load() {
            Stored::Found(scores) => Stored::Found(self.merged_baseline(vec![scores])),
            Stored::Unmerged(it) => Stored::Unmerged(Unmerged {
                versions: vec![self.merged_baseline(it.versions)],
                ..it
            }),
            unusable => unusable,
        };
        let Some(lack) = stored.scores().and_then(|scores| self.lacks_replies(scores)) else {
            return stored;
        };
        let message = format!("the baseline {lack}, so it must be recorded anew");
        let problem = Problem::at(&Place::file(self.found.store().snapshot), message);
        Stored::Damaged(problem.help("run the suite on code that you trust, and accept that run"))
    }

    /// `now` holds scores of its cases, and has its metrics as columns in any order.
    pub fn slicing(&self, now: &Scores) -> Slicing<'_> {
        let metric = |column: &Column| self.metrics.iter().find(|it| it.name == column.name);
        let metrics: Vec<_> = now.columns.iter().map(metric).collect();
        let reduce = move |column: usize, tallies: &[Tally]| {
            metrics[column].map_or_else(|| Tally::mean(tallies), |it| it.metric.reduce(tallies))
        };
        Slicing::new(&self.cases, now, Box::new(reduce))
    }

    /// The gate that decides its `regression` tests.
    pub fn gate<'a>(&self, slicing: &'a Slicing<'a>) -> Gate<'a> {
        let gated = self.metrics.iter().enumerate().filter(|(_, it)| it.has_regression_test());
        let metrics = gated.map(|(metric, declared)| (metric, declared.policy)).collect();
        Gate { metrics, auto_repeats: self.auto_repeats(), slicing: Some(slicing) }
    }

    /// A suite that names no `repeats` is asked once for as long as its baseline holds one reply to a
    /// case, since such a baseline cannot show how far the system varies. Shards cannot ask again, so
    /// they make every call that a run may need; with a steady baseline that is as many as it took.
    pub fn follow_baseline(&mut self, is_sharded: bool) {
        let stored = (self.run.repeats.is_none() && self.has_baseline()).then(|| self.baseline());
        let Some(baseline) = stored.as_ref().and_then(Stored::scores) else { return };
        if self.may_follow_one_reply(baseline) {
            self.run.repeats = Some(Repeats::Fixed(1));
            self.shortened = Some(Shortened::ToOneReply);
        } else if is_sharded && baseline.is_steady() && self.steady_passes() < self.repeats() {
            let (value, place) = (Count(self.steady_passes()), Place::file(&self.found.path));
            self.run.max_repeats = Some(Located { value, place });
            self.shortened = Some(Shortened::ToSteadyPasses);
        }
    }

    pub fn may_follow_one_reply(&self, baseline: &Scores) -> bool {
        self.cassette.is_none()
            && self.run.repeats.is_none()
            && self.fewest_passes() == 1
            && baseline.has_one_reply_a_case()
    }

    /// How a baseline falls short of the replies that `repeats: auto` needs. The text follows "the baseline".
    pub fn lacks_replies(&self, baseline: &Scores) -> Option<String> {
        let held = lacking_replies(baseline, self.auto_repeats()?)
            .filter(|_| !self.may_follow_one_reply(baseline))?;
        let replies = if held == 1 { "one reply".into() } else { format!("{held} replies") };
        Some(format!("holds {replies} to a case, and `repeats: auto` needs {}", self.repeats()))
    }

    /// One baseline from the sides of a merge. Of each case and metric it takes the version that
    /// this suite has, and of two such the one that scored higher, so that no merge forgives a drop.
    /// With repeats, every reply must be higher: the luckier sample of each case would be a baseline
    /// that no run can reach.
    pub fn merged_baseline(&self, mut versions: Vec<Scores>) -> Scores {
        for scores in &mut versions {
            upgrade_fingerprints(scores, &self.cases);
            self.conceal(scores);
            self.add_preference_columns(scores);
        }
        if versions.len() > 1 {
            versions = versions.iter().map(|scores| self.current_part(scores)).collect();
        }
        let unite = |all: Scores, next: Scores| {
            let merit = |tallies: &Tallies| {
                let scores = all.columns.iter().zip(all.case_scores(tallies));
                scores.filter_map(|(it, score)| Some(it.pooling.merit(score?).0)).sum::<i64>()
            };
            let merits = |row: &Row| match &*row.replies {
                [] => vec![(!row.errored, merit(&row.tallies))],
                replies => replies.iter().map(|reply| (!row.errored, merit(reply))).collect(),
            };
            all.union(&next, |first, second| {
                merits(second).iter().min() > merits(first).iter().max()
            })
        };
        versions.into_iter().reduce(unite).unwrap_or_default()
    }

    /// The cases of `scores` that the suite still has, under its ids, and its columns in the order of their names.
    fn current_part(&self, scores: &Scores) -> Scores {
        let mut ids: HashMap<u64, Vec<&String>> = HashMap::new();
        self.cases
            .iter()
            .for_each(|case| ids.entry(case.fingerprint()).or_default().push(&case.id));
        let mut columns: Vec<_> = self.metrics.iter().map(SuiteMetric::column).collect();
        columns.order_by(|a, b| a.name.cmp(&b.name));
        let current = |row: &Row| {
            let sources: Vec<_> =
                columns.iter().map(|it| Some((row, scores.same_column(it)?))).collect();
            let ids = ids.get(&row.fingerprint)?;
            let id = if ids.contains(&&row.id) { &row.id } else { ids[0] };
            Some(Row { id: id.clone(), ..row.with_columns(&sources) })
        };
        let mut rows: Vec<Row> = scores.rows.iter().filter_map(current).collect();
        rows.order_by(|a, b| a.id.cmp(&b.id));
        rows.dedup_by(|a, b| a.id == b.id);
        Scores { columns, rows }
    }
}

/// Gives each row that has the format 1 fingerprint of one of `cases` that case's fingerprint of today.
fn upgrade_fingerprints(scores: &mut Scores, cases: &[Case]) {
    let has_keys = |case: &&Case| {
        !matches!(case.input, Input::Text(_))
            || case.expected.as_ref().is_some_and(|it| it.is_structured)
    };
    // A case with assertions cannot be from format 1, so it was edited since.
    let old_cases = cases.iter().filter(has_keys).filter(|case| case.assertions().is_empty());
    let upgrades: HashMap<u64, u64> =
        old_cases.map(|case| (case.format_1_fingerprint(), case.fingerprint())).collect();
    for row in scores.rows.iter_mut().filter(|_| !upgrades.is_empty()) {
        row.fingerprint = upgrades.get(&row.fingerprint).copied().unwrap_or(row.fingerprint);
    }
}
