mod changes;
mod comparison;
mod estimate;
mod policy;
mod verdict;

use super::policy::{Correction, OnInconclusive};
use super::*;
use crate::baseline::{Column, Row, Scores};
use crate::case::Tally;
use crate::metric::Pooling;
use crate::stats::{Fixed, binomial_at_most};

fn scores(values: &[f64]) -> Scores {
    let row = |(index, &value): (usize, &f64)| Row {
        id: format!("{index:05}"),
        tallies: [Some(Tally::score(value))].into(),
        ..Row::default()
    };
    of_one_metric(values.iter().enumerate().map(row).collect())
}

pub(super) fn of_one_metric(rows: Vec<Row>) -> Scores {
    let signature = String::from("m v1").into();
    let column = Column { name: "m".into(), pooling: Pooling::Mean, of_pairs: false, signature };
    Scores { columns: vec![column], rows }
}

fn corpus<const WIDTH: usize>(pooling: Pooling, counts: &[[f64; WIDTH]]) -> Scores {
    let mut run = scores(&vec![0.0; counts.len()]);
    run.columns[0].pooling = pooling;
    for (row, &counts) in run.rows.iter_mut().zip(counts) {
        row.tallies[0] = Some(Tally::counts(counts));
    }
    run
}

fn in_clusters_of(size: usize, mut run: Scores) -> Scores {
    for (index, row) in run.rows.iter_mut().enumerate() {
        row.cluster = Some((index / size).to_string());
    }
    run
}

/// `cases` 0/1 scores before and now, of which `lost` turn wrong and `won` turn right.
fn flips(cases: usize, lost: usize, won: usize) -> (Scores, Scores) {
    let before: Vec<f64> =
        (0..cases).map(|case| f64::from(!(lost..lost + won).contains(&case))).collect();
    let now: Vec<f64> = (0..cases).map(|case| f64::from(case >= lost)).collect();
    (scores(&before), scores(&now))
}

fn compared((before, now): &(Scores, Scores), policy: Policy) -> (Comparison, Policy) {
    (compare(&Pairing::new(before, now), 0, &policy).unwrap(), policy)
}

fn decided(sides: &(Scores, Scores), policy: Policy) -> Decision {
    decide(vec![compared(sides, policy)]).remove(0)
}

fn verdict(cases: usize, lost: usize, won: usize) -> Verdict {
    decided(&flips(cases, lost, won), Policy::default()).verdict
}

#[test]
fn equal_runs_hold_with_a_change_of_exactly_zero() {
    let mut random = fastrand::Rng::with_seed(5);
    for cases in [1, 2, 7, 300] {
        let run = scores(&(0..cases).map(|_| random.f64()).collect::<Vec<_>>());
        let Decision { verdict, comparison, .. } = decided(&(run.clone(), run), Policy::default());
        assert_eq!(
            (verdict, comparison.delta, comparison.interval),
            (Verdict::Held, Fixed::ZERO, [Fixed::ZERO; 2])
        );
        assert_eq!(
            [comparison.p_better, comparison.p_held, comparison.p_worse],
            [Fixed::ZERO, Fixed::ONE, Fixed::ZERO]
        );
    }
}

#[test]
fn the_shares_are_those_of_the_binomial_distribution() {
    let comparison = decided(&flips(100, 4, 0), Policy::default()).comparison;
    assert!((comparison.p_worse.get() - (1.0 - 0.96_f64.powi(100))).abs() < 0.005);
    // A drop of exactly the margin, five cases in a hundred, still holds.
    assert!((comparison.p_held.get() - binomial_at_most(5, 100, 0.04)).abs() < 0.013);
    assert_eq!(comparison.cases, super::moves::Moves { total: 100, better: 0, worse: 4 });
    assert_eq!(
        (comparison.before.get(), comparison.now.get(), comparison.sign_test.get()),
        (1.0, 0.96, 0.125)
    );
}

#[test]
fn it_takes_five_changes_to_regress_or_improve() {
    assert_eq!([verdict(400, 4, 0), verdict(400, 5, 0)], [Verdict::Held, Verdict::Regressed]);
    assert_eq!([verdict(400, 0, 4), verdict(400, 0, 5)], [Verdict::Held, Verdict::Improved]);
    assert_eq!([verdict(400, 4, 3), verdict(20, 1, 0)], [Verdict::Held, Verdict::Inconclusive]);
}

#[test]
fn changes_in_one_cluster_count_once() {
    let (before, mut now) = flips(400, 8, 0);
    now.rows[..8].iter_mut().for_each(|row| row.cluster = Some("one document".into()));
    let decision = decided(&(before, now), Policy::default());
    assert_eq!(
        (decision.comparison.clusters.total, decision.comparison.changed_clusters),
        (393, 1)
    );
    assert!(
        (decision.comparison.p_worse.get() - (1.0 - (392.0_f64 / 393.0).powi(393))).abs() < 0.015
    );
    assert_ne!(decision.verdict, Verdict::Regressed);
}

#[test]
fn a_drop_must_exceed_min_drop() {
    let with = |min_drop: f64| {
        decided(&flips(400, 8, 0), Policy { min_drop: min_drop.into(), ..Policy::default() })
            .verdict
    };
    assert_eq!([with(0.019999), with(0.02)], [Verdict::Regressed, Verdict::Held]);
}

#[test]
fn warn_excuses_doubt_but_not_a_sure_drop() {
    let warn = Policy { inconclusive: OnInconclusive::Warn, ..Policy::default() };
    let [doubtful, sure] = [flips(15, 1, 0), flips(10, 4, 0)].map(|sides| decided(&sides, warn));
    assert_eq!([doubtful.verdict, sure.verdict], [Verdict::Inconclusive; 2]);
    assert_eq!([doubtful.passes(), sure.passes()], [true, false]);
    assert!(!decided(&flips(15, 1, 0), Policy::default()).passes());
}

#[test]
fn under_require_better_only_an_improvement_passes() {
    let better = Policy {
        require: Require::Better,
        inconclusive: OnInconclusive::Warn,
        ..Policy::default()
    };
    let passes = [flips(100, 0, 0), flips(15, 1, 0), flips(100, 0, 8)]
        .map(|sides| decided(&sides, better).passes());
    assert_eq!(passes, [false, false, true]);
}

#[test]
fn holm_asks_more_of_one_drop_among_many_metrics() {
    // Worse in about 96% of resamples: enough alone, and not as the smallest of three p-values.
    let sides = [flips(1_000, 10, 3), flips(1_000, 0, 0), flips(1_000, 0, 0)];
    let first_under = |correction| {
        let policy = Policy { correction, ..Policy::default() };
        decide(sides.iter().map(|sides| compared(sides, policy)).collect())[0].verdict
    };
    assert_eq!(
        [first_under(Correction::None), first_under(Correction::Holm)],
        [Verdict::Regressed, Verdict::Held]
    );
}

#[test]
fn swapping_the_sides_mirrors_the_result() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..10 {
        let mut run =
            || scores(&(0..40).map(|_| f64::from(random.u8(..5)) / 4.0).collect::<Vec<_>>());
        let (a, b) = (run(), run());
        let policy = Policy { rounds: 4_000, ..Policy::default() };
        let [forward, back] =
            [(a.clone(), b.clone()), (b, a)].map(|sides| compared(&sides, policy).0);
        assert_eq!((forward.delta, forward.cases.better), (-back.delta, back.cases.worse));
        assert!((forward.p_worse - back.p_better).get().abs() < 0.04);
        assert!(forward.interval[0] <= forward.delta && forward.delta <= forward.interval[1]);
    }
}

#[test]
fn a_corpus_figure_is_resampled_from_its_counts() {
    // Half of the cases score 0 both times, and add ever more false positives.
    let run = |extra: f64| {
        corpus(Pooling::MicroF1, &[[[3.0, 0.0, 0.0]; 10], [[0.0, extra, 0.0]; 10]].concat())
    };
    let decision = decided(&(run(1.0), run(6.0)), Policy::default());
    assert_eq!(
        [decision.comparison.before, decision.comparison.now],
        [60.0 / 70.0, 0.5].map(Fixed::from)
    );
    assert_eq!((decision.verdict, decision.comparison.changed_clusters), (Verdict::Regressed, 10));
}

#[test]
fn edited_and_once_errored_cases_are_not_paired() {
    let (mut before, mut now) = flips(10, 0, 0);
    (before.rows[0].errored, now.rows[1].fingerprint, now.rows[2].errored) = (true, 1, true);
    assert_eq!(compared(&(before, now), Policy::default()).0.cases.total, 8);
}

#[test]
fn a_diagnosis_has_its_edges_where_the_manual_says() {
    let of = |retrieval: f64, answers: f64| Diagnosis::of(retrieval.into(), answers.into(), None);
    assert_eq!([of(0.8, 0.6), of(0.8, 0.599999)], [Diagnosis::Healthy, Diagnosis::Generator]);
    assert_eq!([of(0.6, 0.6), of(0.6, 0.599999)], [Diagnosis::Leakage, Diagnosis::Retriever]);
    assert_eq!([of(0.600001, 0.1), of(0.799999, 0.9)], [Diagnosis::Unclear; 2]);
    assert_eq!(Diagnosis::of(0.9.into(), 0.7.into(), Some(0.75.into())), Diagnosis::Generator);
}
