//! Perplexity, the one metric on which lower is better, through the gate.

use serde_json::json;

use crate::support::{Project, assert_near};
use crate::tiny;

fn project(options: &str, rest: &str) -> Project {
    let suite =
        format!("metrics: {{perplexity: {{model: ./m, {options}}}}}\ndataset: d.jsonl\n{rest}");
    tiny::project(tiny::language_model(), &suite)
}

/// Cases `c0`, `c1`, …, so many with each output.
fn answer<'a>(project: &'a Project, outputs: &[(usize, &str)]) -> &'a Project {
    let outputs = outputs.iter().flat_map(|&(count, output)| std::iter::repeat_n(output, count));
    let row = |(at, output)| json!({"id": format!("c{at}"), "input": at, "output": output, "tags": "all"});
    project.write_rows("evals/d.jsonl", outputs.enumerate().map(row))
}

#[test]
fn the_value_is_over_all_tokens_and_a_long_output_is_strided() {
    let (project, long) = (project("", ""), "tea ".repeat(20) + &"milk ".repeat(20));
    let ran = answer(&project, &[(1, "tea"), (1, "hot milk tea"), (1, &long)]).run_and_accept();
    for (case, score) in [("c0", 2.0), ("c1", 4.0), ("c2", 4.0)] {
        assert_near(&ran.exits(0).case(case)["scores"]["perplexity"], score, 1e-5);
    }
    // 1 + 6 + 80 bits over 44 tokens.
    assert_near(&ran.metric("perplexity")["value"], 2_f64.powf(87.0 / 44.0), 1e-5);
    assert_eq!(
        ran.case("c2")["notes"]["perplexity"],
        "too long for the model, so read in 5 windows"
    );
    assert_eq!(project.run().exits(0).metric("perplexity")["regression"]["delta"], 0.0);
}

#[test]
fn a_rise_regresses_a_fall_improves_and_changes_are_shares_of_the_baseline() {
    let project = project("", "");
    answer(&project, &[(40, "hot")]).run_and_accept().exits(0);
    let ran = answer(&project, &[(20, "tea"), (20, "hot")]).run();
    assert_eq!(ran.exits(0).verdict("perplexity"), "improved");

    let ran = answer(&project, &[(2, "tea"), (16, "hot"), (22, "milk")]).run();
    let regression = &ran.exits(1).metric("perplexity")["regression"];
    assert_eq!(ran.verdict("perplexity"), "regressed");
    assert_eq!((&regression["better"], &regression["worse"]), (&json!(2), &json!(22)));
    // From 2 bits a token to 2.5.
    assert_near(&regression["delta"], 1.0 - 2_f64.sqrt(), 1e-5);
    assert_eq!(ran.metric("perplexity")["by_tag"]["all"]["delta"], regression["delta"]);
    ran.says("4.000 → 5.657").says("4.00 → 8.00").never_says("4.00 → 2.00");
    project.evalgate(&["explain", "evals/s.yaml"]).says("22 cases got worse");
}

#[test]
fn margin_and_min_drop_are_shares_too() {
    // Every case goes from 2 to 2 × 2^(1/10), which is 7.2% and 0.14 higher.
    let verdict = |regression: &str| {
        let project = project(&format!("regression: {{{regression}}}"), "");
        answer(&project, &[(20, &"tea ".repeat(10))]).run_and_accept().exits(0);
        answer(&project, &[(20, &("tea ".repeat(9) + "hot"))])
            .run()
            .verdict("perplexity")
            .to_owned()
    };
    assert_eq!(verdict("min_drop: 0.07"), "regressed");
    assert_eq!(verdict("min_drop: 0.08"), "inconclusive");
    assert_eq!(verdict("min_drop: 0.08, margin: 0.08"), "held");
}

#[test]
fn an_error_fails_its_tests_even_within_max_errors() {
    for run in ["run: {max_errors: 5}", "run: {max_errors: 5, repeats: 2}"] {
        let project = project("max: 3", run);
        answer(&project, &[(10, "tea")]).run_and_accept().exits(0);
        let ran = answer(&project, &[(9, "tea"), (1, "")]).run();
        assert_eq!(ran.failed(), ["s::threshold::perplexity", "s::regression::perplexity"]);
        ran.says("perplexity was not measured: 1 case errored")
            .says("an empty output has no perplexity");
        assert_eq!(ran.case("c9")["scores"], json!({}));
        answer(&project, &[(10, "")]).run().exits(1).says("10 cases errored");
    }
}

#[test]
fn a_bare_threshold_is_its_max_and_the_bar_of_a_case_that_must_pass() {
    let suite = "metrics: {perplexity: {model: ./m, max: 4.5}}\ncases:
- {id: a, input: a, output: tea, must_pass: true}
- {id: b, input: b, output: milk, must_pass: true}";
    let ran = tiny::project(tiny::language_model(), suite).run_and_accept();
    assert_eq!(ran.failed(), ["s::case::b"]);
    ran.says("over its max of 4.5");

    let check = |threshold| {
        Project::with_suite(&format!(
            "metrics: {{perplexity: {threshold}}}\ncases: [{{input: a, output: b}}]"
        ))
        .evalgate(&["check"])
    };
    check("60").exits(0);
    check("0.8").exits(2).says("a perplexity is at least 1");
}

#[test]
fn it_is_not_tried_on_minimal_pairs() {
    let suite = "metrics: {perplexity: {model: ./m}, exact_match: }
cases: [{input: a, expected: tea, output: tea}]
minimal_pairs: [{reference: hot, paraphrase: hot, flipped: tea}]";
    let ran = tiny::project(tiny::language_model(), suite).run_and_accept();
    ran.exits(0).says("minimal_pairs::exact_match").never_says("minimal_pairs::perplexity");
}
