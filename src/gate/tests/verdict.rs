//! The rules, on comparisons whose figures are set at their edges.

use super::*;
use crate::gate::moves::Moves;

/// Of 100 independent cases, 20 changed. No share is high enough for a verdict.
fn doubtful(delta: f64, standard_error: f64) -> Comparison {
    let moves = Moves { total: 100, better: 10, worse: 10 };
    Comparison {
        before: 0.5.into(),
        now: (0.5 + delta).into(),
        delta: delta.into(),
        is_relative: false,
        interval: [-Fixed::ONE, Fixed::ONE],
        standard_error,
        p_better: 0.4.into(),
        p_held: 0.6.into(),
        p_worse: 0.5.into(),
        cases: moves,
        clusters: moves,
        changed_clusters: 20,
        sign_test: Fixed::ONE,
        histogram: Vec::new(),
    }
}

fn alone(comparison: Comparison, policy: Policy) -> Decision {
    decide(vec![(comparison, policy)]).remove(0)
}

#[test]
fn a_share_must_reach_the_confidence_and_need_not_pass_it() {
    let verdicts = |share: f64| {
        [
            Comparison { p_worse: share.into(), ..doubtful(-0.1, 0.05) },
            Comparison { p_better: share.into(), ..doubtful(0.1, 0.05) },
            Comparison { p_held: share.into(), ..doubtful(0.0, 0.05) },
        ]
        .map(|comparison| alone(comparison, Policy::default()).verdict)
    };
    assert_eq!(verdicts(0.95), [Verdict::Regressed, Verdict::Improved, Verdict::Held]);
    assert_eq!(verdicts(0.949999), [Verdict::Inconclusive; 3]);
}

#[test]
fn under_holm_the_surer_of_two_metrics_may_leave_half_the_doubt() {
    let holm = Policy { correction: Correction::Holm, ..Policy::default() };
    let first = |share: f64| {
        let surer = Comparison { p_better: share.into(), ..doubtful(0.1, 0.05) };
        decide(vec![(surer, holm), (doubtful(0.0, 0.05), holm)])[0].verdict
    };
    assert_eq!([first(0.975), first(0.974999)], [Verdict::Improved, Verdict::Inconclusive]);
}

#[test]
fn warn_excuses_a_drop_until_it_holds_in_under_one_resample_in_twenty() {
    let warn = Policy { inconclusive: OnInconclusive::Warn, ..Policy::default() };
    let passes = |p_held: f64| {
        alone(Comparison { p_held: p_held.into(), ..doubtful(-0.1, 0.05) }, warn).passes()
    };
    assert_eq!([passes(0.05), passes(0.049999)], [true, false]);
}

#[test]
fn a_metric_that_held_passes_and_one_that_regressed_fails_and_neither_needs_more_cases() {
    for (lost, passes) in [(0, true), (20, false)] {
        let decision = decided(&flips(100, lost, 0), Policy::default());
        assert_eq!((decision.passes(), decision.cases_needed()), (passes, None));
    }
}

// In these, cases × ((1.6449 + 0.8416) × standard error / gap)², rounded up to two figures.

#[test]
fn the_cases_needed_are_those_that_settle_the_nearer_of_held_and_regressed() {
    let needed = |delta: f64, min_drop: f64| {
        let policy = Policy { min_drop: min_drop.into(), ..Policy::default() };
        alone(doubtful(delta, 0.04), policy).cases_needed()
    };
    // To the margin: 395.7 for a gap of 0.05, 274.8 for 0.06, 618.3 for 0.04.
    assert_eq!([0.0, 0.01, -0.01].map(|delta| needed(delta, 0.0)), [400, 280, 620].map(Some));
    // To 0, unless the drop is too small to be a regression: 9,892.1 for a gap of 0.01.
    assert_eq!([0.039999, 0.04].map(|min_drop| needed(-0.04, min_drop)), [620, 9_900].map(Some));
    assert_eq!([0.0, 0.05].map(|min_drop| needed(-0.05, min_drop)), [Some(400), None]);
}

#[test]
fn under_require_better_only_a_gain_can_be_settled_by_more_cases() {
    let better = Policy { require: Require::Better, ..Policy::default() };
    let needed = |delta: f64| alone(doubtful(delta, 0.04), better).cases_needed();
    assert_eq!([0.05, 0.0, -0.05].map(needed), [Some(400), None, None]);
}

#[test]
fn the_cases_needed_bring_five_changes_and_are_at_least_a_quarter_more() {
    let needed = |changed_clusters| {
        let comparison = Comparison { changed_clusters, ..doubtful(-0.1, 0.001) };
        alone(comparison, Policy::default()).cases_needed()
    };
    assert_eq!([1, 2, 20].map(needed), [500, 250, 130].map(Some));
}

/// The figures are from scipy's `brentq` on
/// 100 d − 0.5 = (1.6449 + 0.8416) √(100 (d (1 − d) + noise)).
#[test]
fn the_detectable_drop_allows_for_the_noise_and_not_for_a_real_change() {
    let detectable = |verdict, delta| {
        Decision {
            regressed_slices: Vec::new(),
            comparison: doubtful(delta, 0.05),
            policy: Policy::default(),
            verdict,
            chance: None,
        }
        .detectable_drop()
        .get()
    };
    // The noise is 100 × 0.05² = 0.25, less the 0.1 × 0.9 that a real change explains.
    assert_eq!(detectable(Verdict::Inconclusive, -0.1), 0.159029);
    assert_eq!(detectable(Verdict::Regressed, -0.1), 0.135981);
    assert_eq!(detectable(Verdict::Improved, 0.1), 0.135981);
}

#[test]
fn four_cases_can_detect_no_drop() {
    assert_eq!(decided(&flips(4, 0, 0), Policy::default()).detectable_drop(), Fixed::ONE);
}
