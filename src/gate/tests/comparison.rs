use super::*;
use crate::gate::moves::Moves;

fn comparison(before: Scores, now: Scores) -> Comparison {
    compared(&(before, now), Policy::default()).0
}

#[test]
fn a_cluster_moves_by_the_sum_of_its_cases() {
    let now = in_clusters_of(2, scores(&[1.0, 0.25, 0.75, 0.25, 0.0, 0.25, 0.5, 0.25]));
    let comparison = comparison(scores(&[0.5; 8]), now);
    assert_eq!(comparison.cases, Moves { total: 8, better: 2, worse: 5 });
    assert_eq!(comparison.clusters, Moves { total: 4, better: 1, worse: 2 });
    assert_eq!((comparison.changed_clusters, comparison.delta.get()), (3, -0.75 / 8.0));
    assert!(!comparison.is_relative);
}

#[test]
fn a_corpus_figure_moves_each_case_by_its_own_score_and_changes_it_by_its_counts() {
    // As true positives, false positives and false negatives: better, worse twice, then F1 unmoved.
    let before =
        [[1., 1., 1.], [2., 0., 0.], [1., 0., 1.], [1., 1., 1.], [0., 0., 1.], [4., 1., 0.]];
    let now = [[2., 0., 0.], [1., 0., 1.], [0., 0., 2.], [2., 2., 2.], [0., 0., 2.], [4., 1., 0.]];
    let [before, now] = [before, now].map(|counts| corpus(Pooling::MicroF1, &counts));
    let comparison = comparison(before, now);
    assert_eq!(
        [comparison.cases, comparison.clusters],
        [Moves { total: 6, better: 1, worse: 2 }; 2]
    );
    assert_eq!(comparison.changed_clusters, 5);
    assert_eq!([comparison.before, comparison.now], [18.0 / 25.0, 18.0 / 28.0].map(Fixed::from));
}

#[test]
fn perplexity_changes_by_a_share_of_its_baseline_and_leaves_out_errors() {
    let [before, now] =
        [[[6., 3.], [2., 1.], [0., 0.], [9., 1.]], [[3., 3.], [1., 1.], [9., 1.], [0., 0.]]]
            .map(|counts| corpus(Pooling::Perplexity, &counts));
    let comparison = comparison(before, now);
    // From e² to e, in each case and so in each resample.
    let gain = Fixed::from(1.0 - (-1.0_f64).exp());
    assert_eq!((comparison.delta, comparison.interval), (gain, [gain; 2]));
    assert_eq!(
        [comparison.cases, comparison.clusters],
        [Moves { total: 2, better: 2, worse: 0 }; 2]
    );
    assert!(comparison.is_relative);
}

#[test]
fn runs_without_a_case_in_common_are_not_compared() {
    let (before, mut now) = flips(1, 0, 0);
    now.rows[0].fingerprint = 1;
    let comparison = compare(&Pairing::new(&before, &now), 0, &Policy::default());
    assert_eq!(comparison, Err(Unpaired::NoCase));
}

#[test]
fn the_baselines_clusters_can_stand_in_for_those_of_the_run() {
    let (before, now) =
        (in_clusters_of(2, scores(&[1.0; 6])), in_clusters_of(6, scores(&[0.0; 6])));
    let clusters = |pairing| compare(&pairing, 0, &Policy::default()).unwrap().clusters.total;
    assert_eq!(clusters(Pairing::new(&before, &now)), 1);
    assert_eq!(clusters(Pairing::new(&before, &now).with_earlier_clusters()), 3);
}
