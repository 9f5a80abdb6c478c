//! Public benchmarks as they are published: TREC's files and BEIR's folders.

use serde_json::{Value, json};

use crate::quoted_reference;
use crate::support::{Project, assert_near, reference_json};

/// Our names and trec_eval's.
const MEASURES: [(&str, &str); 13] = [
    ("precision@5", "P_5"),
    ("precision@10", "P_10"),
    ("recall@5", "recall_5"),
    ("recall@10", "recall_10"),
    ("recall@100", "recall_100"),
    ("recall@1000", "recall_1000"),
    ("hit@5", "success_5"),
    ("mrr", "recip_rank"),
    ("mrr@10", "recip_rank_10"),
    ("map", "map"),
    ("map@10", "map_cut_10"),
    ("ndcg", "ndcg"),
    ("ndcg@10", "ndcg_cut_10"),
];

#[test]
#[ignore = "needs the reference data"]
fn every_query_and_mean_agrees_with_trec_eval() {
    let reference = reference_json("data/retrieval/trec/expected.json");
    let runs = reference["cases"].as_array().unwrap();
    assert_eq!(runs.len(), 5);
    for expected in runs {
        let file = |key: &str| {
            quoted_reference(&format!("data/retrieval/trec/{}", expected[key].as_str().unwrap()))
        };
        let level = &expected["relevance_level"];
        let metrics =
            MEASURES.map(|(name, _)| format!("{name}: {{min: 0, relevance_level: {level}}}"));
        let ran = Project::with_suite(&format!(
            "target: {{recorded: {}}}\ndataset: {}\nregression: off\nmetrics: {{{}}}",
            file("run"),
            file("qrels"),
            metrics.join(", ")
        ))
        .run();
        ran.exits(0);
        for (ours, theirs) in MEASURES {
            let value = |scores: &Value| scores[theirs].as_f64().unwrap();
            assert_eq!(ran.metric(ours)["n"], expected["queries"]);
            // A mean of rounded scores is rounded twice.
            assert_near(&ran.metric(ours)["value"], value(&expected["mean"]), 1e-6);
            for (query, scores) in expected["per_query"].as_object().unwrap() {
                assert_near(&ran.case(query)["scores"][ours], value(scores), 0.500001e-6);
            }
        }
    }
}

fn trec(qrels: &str, run: &str) -> Project {
    let project = Project::with_suite(
        "target: {recorded: {path: data/run.txt, format: trec}}
dataset: {path: data/qrels.txt, format: trec}
metrics: {mrr: 0}
regression: off",
    );
    project.write("evals/data/qrels.txt", qrels).write("evals/data/run.txt", run);
    project
}

#[test]
fn a_run_is_ordered_by_score_then_by_id_descending_whatever_its_ranks_say() {
    let run = "1 Q0 a 1 2.0 x\n2 Q0 a 1 1 x\n1 Q0 b 2 2 x\n1 Q0 c 3 1e1 x\n";
    let ran = trec("1 0 a 1\n2 0 a 1\n1 0 c 0\n", run).run();
    assert_eq!(ran.exits(0).case("1")["scores"]["mrr"], 0.333333);
    assert_eq!(ran.case("2")["scores"]["mrr"], 1.0);
}

#[test]
fn a_judged_query_that_the_run_lacks_counts_as_zero_and_fails_the_run() {
    let ran = trec("1 0 a 1\n2 0 a 1\n", "1 Q0 a 1 2.0 x\n").run();
    assert_eq!(ran.exits(1).value("mrr"), 0.5);
    assert!(ran.failed().contains(&"s::run"));
}

#[test]
fn a_malformed_line_is_an_error_with_its_number() {
    let (qrels, run) = ("1 0 a 1\n\n", "1 Q0 a 1 2.0 x\n\n");
    for line in ["1 0", "1 0 b high", "1 0 b 1 extra"] {
        trec(&format!("{qrels}{line}\n"), run).run().exits(2).says("qrels.txt:3");
    }
    for line in ["1 Q0 b", "1 Q0 b 2 high x", "1 Q0 b 2 NaN x"] {
        trec(qrels, &format!("{run}{line}\n")).run().exits(2).says("run.txt:3");
    }
}

#[test]
fn a_beir_folder_needs_no_conversion() {
    let project = Project::with_suite(
        "target: {bm25: {corpus: {path: data/corpus.jsonl, columns: {text: [title, text]}}}}
dataset: data/qrels/test.tsv
metrics: {ndcg@10: 0}
regression: off",
    );
    let passage =
        |id, title, text| json!({"_id": id, "title": title, "text": text, "metadata": {}});
    let query = |id, text| json!({"_id": id, "text": text, "metadata": {}});
    let corpus = [
        passage("d1", "Tea", "Leaves steeped in water"),
        passage("d2", "Coffee", "Beans brewed in water"),
        passage("d3", "Milk", ""),
    ];
    let queries =
        [query("1", "tea"), query("2", "beans and water"), query("3", "in another split")];
    project.write_rows("evals/data/corpus.jsonl", corpus);
    project.write_rows("evals/data/queries.jsonl", queries);
    project.write(
        "evals/data/qrels/test.tsv",
        "query-id\tcorpus-id\tscore\n1\td1\t1\n2\td1\t2\n2\td2\t1\n",
    );
    let ran = project.run();
    assert_eq!(ran.exits(0).suite()["cases"], 2);
    assert_eq!(ran.case("1")["scores"]["ndcg@10"], 1.0, "only the title holds the word");
    // (1 + 2 / log2 3) / (2 + 1 / log2 3)
    assert_eq!(ran.case("2")["scores"]["ndcg@10"], 0.859719);
}

#[test]
fn trec_queries_give_a_live_target_its_text() {
    let suite = |queries| {
        let project = Project::with_suite(&format!(
            "target: {{bm25: {{corpus: data/corpus.csv}}}}
dataset: {{path: data/qrels.txt, format: trec{queries}}}
metrics: {{mrr: 0}}
regression: off"
        ));
        project.write("evals/data/corpus.csv", "id,text\na,green tea\nb,black coffee\n");
        project.write("evals/data/qrels.txt", "301 0 a 1\n302 0 b 1\n");
        project.write("evals/data/topics.tsv", "301\twhich tea\n302\twhich coffee\n");
        project.run()
    };
    assert_eq!(suite(", queries: data/topics.tsv").exits(0).value("mrr"), 1.0);
    suite("").exits(2).says("`queries`");
}
