//! Whole runs under `repeats: auto`, with a closure for a target and its metrics.

use super::{Judgement, policy};
use crate::baseline::{Column, Row, Scores};
use crate::case::{Tally, negated_id};
use crate::gate::auto::{Evidence, Reach, next_replies, reduce_whole_passes};
use crate::gate::{Pairing, Policy};
use crate::metric::Pooling;
use crate::stats::Fixed;

/// A suite with `max_repeats` at its default.
pub struct Suite {
    /// Without replies.
    blank: Scores,
    gated: Vec<(usize, Policy)>,
    mins: Vec<Option<Fixed>>,
}

#[derive(Clone, Copy)]
pub struct Metric<'a> {
    pub figure: Figure,
    /// The YAML under its `regression`.
    pub regression: &'a str,
    pub min: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    Mean,
    MeanOfPairs,
    MicroF1,
    Bleu,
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

const LIMIT: usize = crate::target::DEFAULT_MAX_REPEATS;

impl Reply {
    /// From a tally for each metric, which is empty where it does not score the case.
    pub fn new(tallies: &[&[f64]]) -> Self {
        let tally =
            |parts: &&[f64]| (!parts.is_empty()).then(|| Tally::counts(parts.iter().copied()));
        Self { tallies: tallies.iter().map(tally).collect(), errored: false }
    }

    pub fn errored(self) -> Self {
        Self { errored: true, ..self }
    }
}

impl Suite {
    pub fn new(metrics: &[Metric<'_>], cases: &[Link]) -> Result<Self, String> {
        let column = |(index, metric): (usize, &Metric<'_>)| Column {
            name: format!("{index:03}"),
            pooling: match metric.figure {
                Figure::Mean | Figure::MeanOfPairs => Pooling::Mean,
                Figure::MicroF1 => Pooling::MicroF1,
                Figure::Bleu => Pooling::Bleu,
            },
            of_pairs: metric.figure == Figure::MeanOfPairs,
            signature: String::new(),
        };
        let row = |(index, link): (usize, &Link)| Row {
            id: match link {
                Link::NegatesPrevious => negated_id(&format!("{:09}", index - 1)),
                _ => format!("{index:09}"),
            },
            fingerprint: 0,
            cluster: if let Link::InCluster(name) = link { Some(name.to_string()) } else { None },
            errored: false,
            tallies: Box::default(),
            replies: Box::default(),
            output: Default::default(),
        };
        let policies = metrics.iter().map(|metric| policy(Policy::of_auto(), &[metric.regression]));
        Ok(Self {
            blank: Scores {
                columns: metrics.iter().enumerate().map(column).collect(),
                rows: cases.iter().enumerate().map(row).collect(),
            },
            gated: (0..).zip(policies.collect::<Result<Vec<_>, _>>()?).collect(),
            mins: metrics.iter().map(|metric| metric.min.map(Fixed::from)).collect(),
        })
    }

    /// `ask` takes a case and a repeat.
    pub fn record(&self, mut ask: impl FnMut(usize, usize) -> Reply) -> Baseline {
        let mut scores = self.blank.clone();
        let calls = (0..scores.rows.len()).flat_map(|row| (0..LIMIT).map(move |nth| (row, nth)));
        add_replies(&mut scores, calls, &mut ask);
        Baseline(scores)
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
                next_replies(&run.now, LIMIT, &[evidence], None, &run.missed()).calls().collect()
            });
        }
        run
    }

    /// With every pass asked for at once, as shards do.
    pub fn run_whole<'a>(
        &'a self,
        baseline: &'a Baseline,
        ask: impl FnMut(usize, usize) -> Reply,
    ) -> Run<'a> {
        let Baseline(now) = self.record(ask);
        Run { suite: self, baseline, calls: LIMIT * now.rows.len(), now }
    }

    /// The cases that `evalgate plan` advises for the first metric, which is a mean.
    pub fn plan(&self, Baseline(baseline): &Baseline, drop: f64) -> Option<usize> {
        let scores = |row: &Row| row.each_reply(0).map(|tally| tally.parts()[0]).collect();
        let scores = baseline.rows.iter().map(|row| (row.cluster(), scores(row))).collect();
        let policy = self.gated[0].1;
        let reach = Reach::of(scores, policy, policy.alpha(self.gated.len()), LIMIT);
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
    fn with_evidence<T>(&self, read: impl FnOnce(Evidence<'_>) -> T) -> T {
        let pairing = Pairing::new(&self.baseline.0, &self.now);
        read(Evidence::new(&pairing, self.suite.gated.clone(), LIMIT))
    }

    fn missed(&self) -> Vec<usize> {
        let is_missed = |&column: &usize| {
            self.suite.mins[column].is_some_and(|min| self.now.value(column) < Some(min))
        };
        (0..self.suite.mins.len()).filter(is_missed).collect()
    }

    pub fn misses_a_threshold(&self) -> bool {
        !self.missed().is_empty()
    }

    /// As [`Self::judgements`], but none if all are `held`, which spares their bootstraps.
    pub fn findings(&self) -> Vec<Judgement> {
        if self.with_evidence(|evidence| evidence.finds_nothing()) {
            Vec::new()
        } else {
            self.judgements()
        }
    }

    pub fn judgements(&self) -> Vec<Judgement> {
        let judged = self.with_evidence(|evidence| evidence.judge());
        judged.into_iter().filter_map(|(_, judged)| judged.ok().map(Judgement)).collect()
    }
}
