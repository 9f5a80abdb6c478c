//! Whole runs of a suite that names no `repeats`, with a closure for a target and its metrics.

pub use super::Figure;
use super::{Decision, policy};
use crate::baseline::{Row, Scores};
use crate::case::{Tally, negated_id};
use crate::gate::auto::{
    Bars, Evidence, MetricBar, Sensitivity, Wanted, next_replies, reduce_whole_passes,
};
use crate::gate::{
    Gate, Limits, Pairing, Policy, Slicing, holds_in_most_replies, misses_too_often,
};
use crate::stats::Fixed;

/// A suite with `max_repeats` at its default.
pub struct Suite {
    /// The suite's columns and rows, with no replies yet.
    blank: Scores,
    gated: Vec<(usize, Policy)>,
    bars: Bars,
    slicing: Slicing<'static>,
    has_cassette: bool,
}

#[derive(Clone, Copy)]
pub struct Metric<'a> {
    pub figure: Figure,
    /// The YAML under its `regression`.
    pub regression: &'a str,
    pub min: Option<f64>,
}

/// How a case belongs with others.
#[derive(Clone, Copy)]
pub enum Link {
    Alone,
    InCluster(usize),
    NegatesPrevious,
}

/// A scored reply.
pub struct Reply {
    tallies: Box<[Option<Tally>]>,
    errored: bool,
}

pub struct Baseline(Scores);

pub struct Run<'a> {
    suite: &'a Suite,
    baseline: &'a Baseline,
    now: Scores,
    pub calls: usize,
}

const LIMIT: usize = crate::targets::DEFAULT_MAX_REPEATS;

impl Reply {
    /// From a tally for each metric, which is empty where it does not score the case.
    pub fn new(tallies: &[&[f64]]) -> Self {
        let tally =
            |parts: &&[f64]| (!parts.is_empty()).then(|| Tally::counts(parts.iter().copied()));
        Self { tallies: tallies.iter().map(tally).collect(), errored: false }
    }

    /// For a suite whose one metric is `assertions`: whether each holds.
    pub fn of_assertions(holds: &[bool]) -> Self {
        let named = holds.iter().zip(0..).map(|(&it, nth)| (format!("{nth}"), Tally::score(it)));
        let tally = Tally::score(!holds.contains(&false)).with_named(named.collect());
        Self { tallies: [Some(tally)].into(), errored: false }
    }

    pub fn errored(self) -> Self {
        Self { errored: true, ..self }
    }
}

impl Suite {
    pub fn new(metrics: &[Metric<'_>], cases: &[Link]) -> Result<Self, String> {
        let row = |(index, link): (usize, &Link)| Row {
            id: match link {
                Link::NegatesPrevious => negated_id(&format!("{:09}", index - 1)),
                _ => format!("{index:09}"),
            },
            cluster: if let Link::InCluster(name) = link { Some(name.to_string()) } else { None },
            ..Row::default()
        };
        let policies = metrics.iter().map(|metric| policy(&[metric.regression]));
        let policies = policies.collect::<Result<Vec<_>, _>>()?;
        let bar = |(metric, policy): (&Metric<'_>, &Policy)| MetricBar {
            limits: Limits { min: metric.min.map(Fixed::from), max: None },
            is_for_each_case: false,
            is_binary: true,
            confidence: policy.confidence,
        };
        Ok(Self {
            blank: Scores {
                columns: metrics.iter().zip(0..).map(|(it, at)| it.figure.column(at)).collect(),
                rows: cases.iter().enumerate().map(row).collect(),
            },
            bars: Bars {
                metrics: metrics.iter().zip(&policies).map(bar).collect(),
                must_pass: Vec::new(),
            },
            gated: (0..).zip(policies).collect(),
            slicing: Slicing::default(),
            has_cassette: false,
        })
    }

    /// The cases take these tags in turn.
    pub fn with_tags(mut self, tags: &[&'static str]) -> Self {
        for (row, tag) in (0..self.blank.rows.len()).zip(tags.iter().cycle()) {
            self.slicing.tags.entry(tag).or_default().push(row);
        }
        self
    }

    /// Its runs are compared as those that replay a cassette are.
    pub fn with_cassette(self) -> Self {
        Self { has_cassette: true, ..self }
    }

    pub fn with_must_pass(mut self, case: usize) -> Self {
        self.bars.must_pass.push(case);
        self
    }

    /// With the threshold that the first metric has if it is `assertions`, and is not listed.
    pub fn with_implied_threshold(mut self) -> Self {
        let bar = &mut self.bars.metrics[0];
        (bar.limits.min, bar.is_for_each_case) = (Some(Fixed::ONE), true);
        self
    }

    /// `ask` takes a case and a repeat.
    pub fn record(&self, mut ask: impl FnMut(usize, usize) -> Reply) -> Baseline {
        let mut scores = self.passes(1, &mut ask);
        let rows = Vec::from_iter(0..scores.rows.len());
        loop {
            let mut wanted = Wanted::new(&scores, LIMIT);
            wanted.confirm(&rows);
            let calls = Vec::from_iter(wanted.calls());
            if calls.is_empty() {
                return Baseline(scores);
            }
            add_replies(&mut scores, calls, &mut ask);
        }
    }

    fn passes(&self, count: usize, ask: &mut impl FnMut(usize, usize) -> Reply) -> Scores {
        let mut scores = self.blank.clone();
        let calls = (0..scores.rows.len()).flat_map(|row| (0..count).map(move |nth| (row, nth)));
        add_replies(&mut scores, calls, ask);
        scores
    }

    pub fn run<'a>(
        &'a self,
        baseline: &'a Baseline,
        mut ask: impl FnMut(usize, usize) -> Reply,
    ) -> Run<'a> {
        let mut run = Run { suite: self, baseline, now: self.blank.clone(), calls: 0 };
        let mut calls: Vec<_> = (0..run.now.rows.len()).map(|row| (row, 0)).collect();
        while !calls.is_empty() {
            run.calls += calls.len();
            add_replies(&mut run.now, calls, &mut ask);
            calls = run.with_evidence(|evidence| {
                next_replies(&run.now, LIMIT, &[evidence], None, &self.bars).calls().collect()
            });
        }
        run
    }

    /// With every pass asked for at once, as shards do.
    pub fn run_whole<'a>(
        &'a self,
        baseline: &'a Baseline,
        mut ask: impl FnMut(usize, usize) -> Reply,
    ) -> Run<'a> {
        let now = self.passes(LIMIT, &mut ask);
        Run { suite: self, baseline, calls: LIMIT * now.rows.len(), now }
    }

    /// The cases that `evalgate plan` advises for the first metric, which is a mean.
    pub fn plan(&self, Baseline(baseline): &Baseline, drop: f64) -> Option<usize> {
        let scores = |row: &Row| row.each_reply(0).map(|tally| tally.parts()[0]).collect();
        let scores = baseline.rows.iter().map(|row| (row.cluster(), scores(row))).collect();
        let policy = self.gated[0].1;
        let reach = Sensitivity::of(scores, policy, policy.alpha(self.gated.len()), LIMIT);
        Some(reach.cases_in(reach.clusters_for(drop.into())?))
    }
}

fn add_replies(
    scores: &mut Scores,
    calls: impl IntoIterator<Item = (usize, usize)>,
    ask: &mut impl FnMut(usize, usize) -> Reply,
) {
    for (row, repeat) in calls {
        let (Reply { tallies, errored }, row) = (ask(row, repeat), &mut scores.rows[row]);
        row.errored |= errored;
        let mut replies = std::mem::take(&mut row.replies).into_vec();
        match repeat {
            0 => row.tallies = tallies,
            1 => replies.extend([row.tallies.clone(), tallies]),
            _ => replies.push(tallies),
        }
        row.replies = replies.into();
    }
    reduce_whole_passes(scores, |_, tallies| Tally::mean(tallies));
}

impl Run<'_> {
    fn pairing(&self) -> Pairing<'_> {
        Pairing::new(&self.baseline.0, &self.now).with_shared_draws(self.suite.has_cassette)
    }

    fn with_evidence<T>(&self, read: impl FnOnce(Evidence<'_>) -> T) -> T {
        let pairing = self.pairing();
        read(Evidence::new(&pairing, self.suite.gated.clone(), LIMIT, Some(&self.suite.slicing)))
    }

    /// Each of a case's scores on the first metric.
    fn scores(&self, case: usize) -> impl Iterator<Item = Fixed> {
        self.now.rows[case].each_reply(0).map(|tally| tally.parts()[0])
    }

    /// On the first metric.
    pub fn misses_a_threshold(&self) -> bool {
        let MetricBar { limits, is_for_each_case, .. } = self.suite.bars.metrics[0];
        let score = |case| {
            Fixed::mean(self.scores(case).map(|it| it.0).sum(), self.scores(case).count() as i64)
        };
        match is_for_each_case {
            true => !(0..self.now.rows.len()).map(score).all(holds_in_most_replies),
            false => self.now.value(0).is_some_and(|value| !limits.allow(value)),
        }
    }

    /// On the first metric.
    pub fn fails_a_must_pass_case(&self) -> bool {
        self.suite.bars.must_pass.iter().any(|&case| {
            let misses = self.scores(case).filter(|&score| score < Fixed::ONE);
            misses_too_often(misses.count(), self.scores(case).count())
        })
    }

    /// As [`Self::decisions`], but none if all are `held`, which spares their bootstraps.
    pub fn findings(&self) -> Vec<Decision> {
        if self.with_evidence(|evidence| evidence.finds_nothing()) {
            Vec::new()
        } else {
            self.decisions()
        }
    }

    pub fn decisions(&self) -> Vec<Decision> {
        let (metrics, slicing) = (self.suite.gated.clone(), Some(&self.suite.slicing));
        let decided = Gate { metrics, auto_repeats: Some(LIMIT), slicing }.decide(&self.pairing());
        decided.into_values().flatten().map(Decision).collect()
    }
}
