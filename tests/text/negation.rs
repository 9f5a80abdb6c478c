//! `negation_consistency`, and `guarded_f1` on minimal pairs.

use serde_json::{Value, json};

use crate::support::{Project, reference_json};
use crate::{run, scores};

const METRIC: &str = "negation_consistency";

fn pair(expected: [&str; 2], outputs: [&str; 2]) -> Value {
    json!({
        "expected": expected[0], "output": outputs[0],
        "negated": {"input": "not?", "expected": expected[1], "output": outputs[1]},
    })
}

#[test]
fn a_pair_scores_only_when_both_halves_are_nearer_their_own_answer() {
    let yes_no = ["yes", "no"];
    let sentences = ["It needs an index", "It does not need an index"];
    for (expected, outputs, value) in [
        (yes_no, ["Yes.", "No."], 1.0),
        (yes_no, ["Yes, it works without one", "No, it does not"], 1.0),
        (yes_no, ["Yes, with no index", "no it can't"], 1.0),
        (yes_no, ["yes", "yes"], 0.0),
        (yes_no, ["no", "no"], 0.0),
        (yes_no, ["Yes", "I wonder"], 0.0),
        (sentences, ["Yes, it needs an index", "No, it doesn't need one"], 1.0),
        (sentences, ["It needs an index", "It does need an index"], 0.0),
        (["Oslo", ""], ["Oslo", ""], 1.0),
    ] {
        let unpaired = json!({"expected": "x", "output": "x"});
        let ran = run("metrics: [negation_consistency]", [pair(expected, outputs), unpaired]);
        assert_eq!(ran.value(METRIC), value, "{outputs:?}");
        assert_eq!(ran.metric(METRIC)["n"], 1);
    }
}

#[test]
fn a_pair_that_no_output_could_pass_is_refused() {
    for expected in [["yes", "Yes."], ["Ann beat Bo", "Bo beat Ann"]] {
        let ran = run("metrics: [negation_consistency]", [pair(expected, expected)]);
        ran.exits(2).says("no output can pass");
    }
}

#[test]
#[ignore = "reads the reference data"]
fn guarded_f1_separates_the_negation_pairs_that_fool_token_f1() {
    let items = reference_json("data/negation/critical_id8_negation.flores.json");
    let items = items.as_array().unwrap();
    let project = Project::with_suite(
        "normalise: squad\nmetrics: [token_f1, guarded_f1]\nminimal_pairs: data/p.jsonl",
    );
    let row = |item: &Value| json!({"reference": item["mt_sent"], "paraphrase": item["eng_sent"], "flipped": item["pert_sent"]});
    let ran = project.write_rows("evals/data/p.jsonl", items.iter().map(row)).run();
    let pairs = |metric: &str| ran.metric(metric)["minimal_pairs"].clone();
    assert_eq!(
        (&pairs("token_f1")["total"], &pairs("token_f1")["separated"]),
        (&json!(500), &json!(33))
    );
    assert!(ran.failed().contains(&"s::minimal_pairs::token_f1"));
    assert!(pairs("guarded_f1")["separated"].as_u64().unwrap() >= 450, "{}", pairs("guarded_f1"));

    let case = |item: &Value| json!({"expected": item["mt_sent"], "output": item["eng_sent"]});
    let paraphrases =
        run("normalise: squad\nmetrics: [token_f1, guarded_f1]", items.iter().map(case));
    for metric in ["token_f1", "guarded_f1"] {
        let zeroed = scores(&paraphrases, metric).iter().filter(|&&s| s == Some(0.0)).count();
        println!("{metric}: {}, paraphrases given 0: {zeroed}", pairs(metric));
        assert!(zeroed <= 25, "{zeroed}");
    }
}
