use super::*;
use crate::case::Relevant;
use crate::metric::testing::{expecting, metric, ranked};

fn judged(ids: &str) -> Case {
    let grades = ids.split_whitespace().map(|id| (id.into(), 1)).collect();
    Case { relevant: Some(Relevant::new(grades)), ..expecting(&[]) }
}

fn staged(wide: &str, last: &str) -> Reply {
    ranked(last).with_stage("wide", wide.split_whitespace())
}

fn table(calls: &[(Case, Option<Reply>)]) -> Option<FunnelTable> {
    let mut funnel = Funnel::default();
    calls.iter().for_each(|(case, reply)| funnel.add(case, reply.as_ref()));
    funnel.table()
}

#[test]
fn recall_is_given_by_stage_and_an_errored_call_counts_as_zero() {
    let table = table(&[
        (judged("a"), Some(staged("x y z w a", "x y"))),
        (judged("a b c d"), Some(staged("a b c x y", "x a"))),
        (judged("a"), Some(staged("a", "a"))),
        (judged("a"), None),
        (expecting(&["not judged"]), Some(staged("a", "a"))),
    ]);
    let of_four = |sum: f64| Fixed::from(sum / 4.0);
    let row = |name: &str, depth, recall: [Option<f64>; 3], total| StageRecall {
        name: name.into(),
        depth,
        recall: recall.map(|sum| sum.map(of_four)).into(),
        total: of_four(total),
    };
    let stages = vec![
        row("wide", 5, [Some(1.25), Some(1.75), Some(2.75)], 2.75),
        row("final", 2, [Some(1.0), None, None], 1.25),
    ];
    // Two places hold only two of the second case's four documents.
    let headroom = Headroom { stage: "wide".into(), k: 2, now: of_four(1.25), best: of_four(2.5) };
    assert_eq!(
        table,
        Some(FunnelTable { cutoffs: vec![1, 3, 5], stages, headroom: Some(headroom) })
    );
}

#[test]
fn a_single_ranking_has_the_headroom_of_reordering_it() {
    let headroom = |ranking| table(&[(judged("a"), Some(ranked(ranking)))]).unwrap().headroom;
    let expected = Headroom { stage: "final".into(), k: 3, now: Fixed::ZERO, best: Fixed::ONE };
    assert_eq!(headroom("u v w x y a"), Some(expected));
    assert_eq!(headroom("a"), None);
}

#[test]
fn replies_that_name_no_document_give_no_table() {
    let passages = Reply::new("8080").with_contexts(["The port is 8080."]);
    assert_eq!(table(&[(judged("a"), Some(passages.clone())), (judged("a"), None)]), None);
    assert_eq!(table(&[(judged("a"), Some(Reply::new("8080")))]), None);
    let stages = table(&[(judged("a"), Some(passages.with_stage("wide", ["a"])))]).unwrap().stages;
    assert_eq!(stages.iter().map(|stage| &stage.name).collect::<Vec<_>>(), ["wide"]);
}

#[test]
fn stages_keep_the_order_in_which_they_run_and_distinct_names() {
    let full = ranked("a").with_stage("sparse", ["a"]).with_stage("final", ["a"]);
    let short = ranked("a").with_stage("final", ["a"]);
    let stages = table(&[(judged("a"), Some(short)), (judged("a"), Some(full))]).unwrap().stages;
    let names: Vec<_> = stages.iter().map(|stage| &stage.name).collect();
    assert_eq!(names, ["sparse", "final", "contexts"]);
}

#[test]
fn any_split_into_threads_gives_one_table_that_agrees_with_the_metric() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut ids = |most: usize| -> String {
        (0..random.usize(..=most)).map(|_| format!("{} ", random.u8(..12))).collect()
    };
    let mut calls: Vec<_> =
        (0..200).map(|_| (judged(&ids(4)), Some(staged(&ids(12), &ids(5))))).collect();
    let whole = table(&calls).unwrap();

    random.shuffle(&mut calls);
    let mut merged = Funnel::default();
    for share in calls.chunks(7) {
        let mut part = Funnel::default();
        share.iter().for_each(|(case, reply)| part.add(case, reply.as_ref()));
        merged.merge(part);
    }
    assert_eq!(merged.table().unwrap(), whole);

    let recall = metric("recall@3", "stage: wide");
    let tallies: Vec<_> = (calls.iter())
        .map(|(case, reply)| recall.score(case, reply.as_ref().unwrap()).unwrap().tally)
        .collect();
    assert_eq!(whole.stages[0].recall[1], recall.pooling().pool(&tallies));
}
