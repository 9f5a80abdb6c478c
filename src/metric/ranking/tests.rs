use super::{Hit, hits};
use crate::case::{Case, Context, Relevant, Reply};
use crate::metric::testing::{expecting, metric, node, ranked, score, try_metric};
use crate::setting::Setting;

const ALL: [&str; 6] = ["recall@3", "precision@3", "hit@3", "mrr", "map", "ndcg"];

fn judged(relevant: &str) -> Case {
    Case { relevant: Some(Relevant::read(&node(relevant)).unwrap()), ..expecting(&[]) }
}

fn value(name: &str, ranking: &str, relevant: &str) -> f64 {
    score(&*metric(name, ""), &judged(relevant), &ranked(ranking))
}

#[test]
fn a_repeated_document_keeps_its_place_and_earns_nothing() {
    assert_eq!(value("recall@3", "k k z", "[k, m]"), 0.5);
    assert_eq!(value("precision@3", "k k z", "[k, m]"), 0.333333);
    assert_eq!(value("ndcg@3", "k k z", "[k, m]"), 0.613147);
    assert_eq!(value("recall@2", "k k m", "[k, m]"), 0.5);
    assert_eq!(value("mrr", "z z k", "[k]"), 0.333333);
}

#[test]
fn a_document_that_was_judged_irrelevant_is_no_hit() {
    let relevant = judged("{a: 0, b: 2}").relevant.unwrap();
    assert_eq!(hits(["a", "b"].into_iter(), &relevant), [Hit { rank: 2, grade: 2 }]);
}

#[test]
fn average_precision_is_divided_by_all_relevant_documents() {
    assert_eq!(value("map", "a x", "[a, b, c]"), 0.333333);
    // (1/1 + 2/3) / 3
    assert_eq!(value("map", "a x b", "[a, b, c]"), 0.555556);
    assert_eq!(value("map@2", "a x b", "[a, b, c]"), 0.333333);
}

#[test]
fn precision_counts_the_places_that_a_short_ranking_left_empty() {
    assert_eq!(value("precision@5", "a", "[a]"), 0.2);
}

#[test]
fn an_empty_ranking_or_a_case_with_nothing_to_find_scores_zero() {
    for name in ALL {
        assert_eq!(value(name, "", "[a]"), 0.0, "{name}");
        assert_eq!(value(name, "a b", "{a: 0, b: -1}"), 0.0, "{name}");
    }
}

#[test]
fn ndcg_gains_the_grade_and_cuts_the_ideal_ranking_too() {
    // (1 + 3 / log2 3) / (3 + 2 / log2 3 + 1 / 2)
    assert_eq!(value("ndcg", "c a d", "{a: 3, b: 2, c: 1, d: -1}"), 0.607492);
    assert_eq!(value("ndcg@1", "c a", "{a: 3, b: 2, c: 1}"), 0.333333);
}

#[test]
fn relevance_level_sets_what_counts_except_for_ndcg() {
    let (case, reply) = (judged("{a: 1, b: 2}"), ranked("a b"));
    let strict = |name| score(&*metric(name, "relevance_level: 2"), &case, &reply);
    assert_eq!([strict("mrr"), strict("recall@1"), strict("recall@2")], [0.5, 0.0, 1.0]);
    assert_eq!(strict("ndcg"), value("ndcg", "a b", "{a: 1, b: 2}"));
    assert!(try_metric("mrr", "relevance_level: 0").is_err());
}

#[test]
fn bare_strings_are_ids_unless_they_read_as_passages() {
    let recall = |contexts: &[&str], relevant| {
        let reply = Reply::default().with_contexts(contexts.iter().copied());
        let scored = metric("recall@3", "").score(&judged(relevant), &reply);
        scored.map(|score| score.tally.parts()[0].get())
    };
    assert_eq!(recall(&["k", "k", "z"], "[k, m]"), Ok(0.5));
    assert_eq!(recall(&["docs/a.md#top", "Zürich"], "[k]"), Ok(0.0));
    assert_eq!(recall(&["Tim Burton", "Ed Wood"], "[Ed Wood]"), Ok(1.0));
    assert_eq!(recall(&["Tim Burton"], "[Ed Wood]"), Ok(0.0));
    for (passage, relevant) in [
        ("The server listens on port 8080", "[network]"),
        ("Ed Wood is a film by Tim Burton.", "[Ed Wood]"),
        ("北京是中国的首都。", "[p1]"),
    ] {
        assert!(recall(&[passage], relevant).unwrap_err().contains("`{id, text}`"), "{passage}");
    }
}

#[test]
fn a_title_is_one_line_of_at_most_100_bytes_and_a_word_has_any_length() {
    let is_id = |context: &str| {
        let reply = Reply::default().with_contexts([context]);
        metric("mrr", "").score(&judged("[Ed Wood]"), &reply).is_ok()
    };
    let title = "Tim Burton".repeat(10);
    assert!(is_id(&title) && is_id(&"x".repeat(200)) && is_id("Jr."));
    assert!(!is_id(&(title + "s")) && !is_id("Tim\nBurton"));
}

#[test]
fn a_judged_document_shows_that_a_list_is_a_ranking() {
    let reply = Reply::default().with_contexts(["Washington, D.C.", "Apple Inc."]);
    assert_eq!(score(&*metric("mrr", ""), &judged("[Apple Inc.]"), &reply), 0.5);
}

#[test]
fn only_hit_and_precision_at_1_are_right_or_wrong() {
    let names = ["hit@3", "precision@1", "precision@2", "recall@1"];
    assert_eq!(names.map(|name| metric(name, "").is_binary()), [true, true, false, false]);
}

#[test]
fn a_passage_without_an_id_keeps_its_place_among_those_with_one() {
    let reply = Reply::default().with_contexts(["some text".into(), Context::new("a", "more")]);
    assert_eq!(score(&*metric("mrr", ""), &judged("[a]"), &reply), 0.5);
}

#[test]
fn a_stage_is_scored_in_place_of_the_contexts_and_must_exist() {
    let (case, reply) = (judged("[a]"), ranked("a").with_stage("wide", ["x", "a"]));
    assert_eq!(score(&*metric("mrr", "stage: wide"), &case, &reply), 0.5);
    let error = metric("mrr", "stage: wde").score(&case, &reply).unwrap_err();
    assert!(error.contains("no stage `wde`; use one of `wide`"), "{error}");
    let error = metric("mrr", "stage: wide").score(&case, &ranked("a")).unwrap_err();
    assert!(error.contains("with_stage"), "{error}");
}

#[test]
fn a_miss_notes_where_the_document_was() {
    let scored = metric("hit@1", "").score(&judged("[a]"), &ranked("x y a")).unwrap();
    assert_eq!(scored.note.unwrap().to_string(), "the first relevant document is at rank 3");
    assert_eq!(metric("hit@1", "").score(&judged("[a]"), &ranked("a")).unwrap().note, None);
}

#[test]
fn a_case_needs_judgments_and_one_that_cannot_score_is_warned_of() {
    assert_eq!(metric("map", "").admit(&expecting(&["a"])).unwrap_err().fault, "has no `relevant`");
    let case = judged("{a: 1}");
    assert!(metric("map", "").warnings(&[&case]).is_empty());
    let warnings = metric("map", "relevance_level: 2").warnings(&[&case]);
    assert!(warnings[0].message.contains("case `case` has no document of grade 2"));
    let warnings = metric("map", "relevance_level: 2").warnings(&[&case; 3]);
    assert!(warnings[0].message.contains("and 2 more have"));
}

#[test]
fn signatures_name_only_what_is_not_a_default() {
    assert_eq!(metric("ndcg", "relevance_level: 2").signature(), "ndcg v1");
    assert_eq!(
        metric("recall@5", "{relevance_level: 2, stage: wide}").signature(),
        "recall@5 v1 relevance_level=2 stage=wide"
    );
}

#[test]
fn moving_a_better_document_up_never_lowers_a_score() {
    let mut random = fastrand::Rng::with_seed(4);
    let metrics = ALL.map(|name| metric(name, ""));
    for _ in 0..300 {
        let grades: Vec<i32> = (0..8).map(|_| random.i32(0..4)).collect();
        let judgments = grades.iter().enumerate().map(|(id, &grade)| (id.to_string(), grade));
        let case = Case { relevant: Some(Relevant::new(judgments.collect())), ..expecting(&[]) };
        let scores = |order: &[usize]| {
            let contexts = order.iter().map(|id| Context::from_id(id.to_string()));
            let reply = Reply::default().with_contexts(contexts);
            metrics.each_ref().map(|metric| score(&**metric, &case, &reply))
        };
        let mut order: Vec<usize> = (0..8).collect();
        random.shuffle(&mut order);
        let before = scores(&order);
        let from = random.usize(0..7);
        order[from..].sort_by_key(|&id| -grades[id]);
        for (before, after) in before.into_iter().zip(scores(&order)) {
            assert!(0.0 <= before && before <= after && after <= 1.0, "{grades:?} {order:?}");
        }
    }
}
