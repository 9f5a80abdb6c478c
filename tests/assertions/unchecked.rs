//! What is declared is checked, or is an error.

use serde_json::json;

use crate::support::{Project, Ran};

fn check(keys: &str, case: &str) -> Ran {
    let suite = format!("{keys}\ncases:\n- {{id: a, input: q, output: Bergen, {case}}}\n");
    Project::with_suite(&suite).evalgate(&["check"])
}

#[test]
fn an_expectation_that_nothing_reads_is_an_error_that_names_a_metric() {
    for (keys, case, key, metric) in [
        ("assert: [max_words: 5]", "expected: Oslo", "expected", "exact_match"),
        ("metrics: {regex: {value: e}}", "expected: [Oslo, oslo]", "expected", "exact_match"),
        ("metrics: {contains: {value: e}}", "expected: Oslo", "expected", "exact_match"),
        ("assert: [token_f1: {value: Bergen}]", "expected: Oslo", "expected", "exact_match"),
        ("metrics: [mrr]", "expected: Oslo, relevant: d", "expected", "exact_match"),
        ("metrics: [token_f1]", "expected: x, expected_calls: [f]", "expected_calls", "tool_calls"),
        ("assert: [tool_calls: [f]]", "expected_calls: []", "expected_calls", "tool_calls"),
        ("assert: [max_words: 5]", "relevant: [d]", "relevant", "recall@5"),
    ] {
        check(keys, case)
            .exits(2)
            .says(&format!("nothing checks the `{key}` of case `a`"))
            .says(&format!("such as `{metric}`"));
        let listed = keys.strip_prefix("assert").map_or("", |_| keys);
        let others = ["exact_match", "mrr"].iter().zip(["expected:", "relevant:"]);
        let mut metrics: Vec<_> = others.filter(|it| case.contains(it.1)).map(|it| *it.0).collect();
        metrics.extend((!metrics.contains(&metric)).then_some(metric));
        check(&format!("{listed}\nmetrics: [{}]", metrics.join(", ")), case).exits(0);
    }
}

#[test]
fn so_is_one_of_a_turn_a_negated_half_or_a_case_that_tags_leave_out() {
    check("assert: [max_words: 5]", "negated: {input: r, output: x, expected: y}")
        .exits(2)
        .says("case `a/negated`");
    let turns =
        "assert: [max_words: 5]\ncases: [{id: a, turns: [{input: q, output: x, expected: y}]}]";
    Project::with_suite(turns).evalgate(&["check"]).exits(2).says("`expected` of case `a/1`");
    check(
        "metrics: {exact_match: {tags: t}}",
        "expected: Oslo}\n- {input: r, output: x, expected: x, tags: t",
    )
    .exits(2)
    .says("widen the `tags` of `exact_match`");
}

#[test]
fn an_assertion_a_judge_a_checker_or_a_metric_of_ones_own_may_read_it() {
    for keys in [
        "assert: [exact_match]",
        "assert: [any_of: [is_json, not_contains]]",
        "metrics: [pass@1]",
        "metrics: [refusal]",
        "metrics: {command: {argv: [sh, check.sh]}}",
        "assert: [command: [sh, check.sh]]",
        #[cfg(feature = "http")]
        "judge: {model: m}\nassert: [rubric: It names the capital.]",
    ] {
        check(keys, "expected: Oslo").exits(0);
    }
    let own = "target: {function: f}\nmetrics: [brief]\ncases: [{input: q, expected: Oslo}]";
    Project::with_suite(own).evalgate(&["check"]).exits(0);
    check("assert: [max_words: 5]", "expected: ''").exits(0);
    check("metrics: [token_f1]", "expected: x, relevant: [d]").exits(0);
    // The metric reads the answer, and finds that it does not apply.
    check(
        "metrics: [answer_in_context@5]",
        "expected: yes}\n- {input: r, output: x, expected: Oslo",
    )
    .exits(0);
}

#[test]
fn a_dataset_may_hold_answers_and_judgments_that_a_suite_does_not_need() {
    let project = Project::with_suite("assert: [max_words: 5]\ndataset: {path: d.jsonl}");
    let mut row = json!({"input": "q", "output": "x", "expected": "y", "relevant": ["d"]});
    project.write_rows("evals/d.jsonl", [row.clone()]).run_and_accept().exits(0);
    row["expected_calls"] = json!(["find"]);
    let advice = "columns: {expected_calls: null}";
    project.write_rows("evals/d.jsonl", [row]).run().exits(2).says(advice);
    project.edit_suite("d.jsonl", &format!("d.jsonl, {advice}")).run().exits(0);
}

#[test]
fn a_tag_in_another_spelling_is_an_error_with_both() {
    let tagged = |of_metric: &str, of_case: &str| {
        let metrics = format!("metrics: {{token_f1: , exact_match: {{tags: [{of_metric}]}}}}");
        let first = of_metric.split(',').next().unwrap();
        check(
            &metrics,
            &format!(
                "expected: x, tags: {of_case}}}\n- {{input: r, output: x, expected: x, tags: {first}"
            ),
        )
    };
    for (of_metric, of_case) in [
        ("billing", "Billing"),
        ("Rückgabe", "RU\u{308}CKGABE"),
        ("follow-up", "follow_up"),
        ("follow-up", "Follow up"),
        ("tier1", "tier 1"),
        ("billing", "billing; refund"),
    ] {
        tagged(of_metric, of_case).exits(2).says(&format!(
            "takes the tag `{of_metric}` and not `{of_case}`, so it leaves out case `a`"
        ));
    }
    for (of_metric, of_case) in [
        ("billing, Billing", "Billing"),
        ("billing", "[Billing, billing]"),
        ("c", "C++"),
        ("12", "1-2"),
        ("tier1", "tier2"),
    ] {
        tagged(of_metric, of_case).exits(0);
    }
    tagged("billing, refnud", "refund").exits(2).says("did you mean `refund`?");
    check("metrics: {exact_match: {tags: billing}}", "expected: x, tags: Billing")
        .exits(2)
        .says("`billing` and not `Billing`");
}

#[test]
fn a_setting_that_would_not_do_what_it_says_is_an_error() {
    let pairs = "minimal_pairs: [{reference: a b, paraphrase: b a, flipped: not a b}]";
    let without_cases = Project::with_suite(&format!("metrics: {{guarded_f1: 0.5}}\n{pairs}"));
    without_cases.evalgate(&["check"]).exits(2).says("is not tested");
    check("target: {command: [cat]}\nassert: [max_words: 5]", "tags: t")
        .exits(2)
        .says("this `output` is not scored");
    let counting = |options: &str| {
        check(&format!("metrics: {{regex: {{value: sorry, {options}}}}}"), "tags: t")
    };
    counting("max: 0.1").exits(2).says("use `negate: true` with a `min`");
    counting("max: 0.1, regression: off").exits(0);
    counting("max: 0").exits(0);
}
