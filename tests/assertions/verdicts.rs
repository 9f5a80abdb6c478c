use serde_json::{Value, json};

use crate::holding;
use crate::support::Project;

/// Each row is an assertion, outputs for which it holds, and outputs for which it does not. With
/// `not_` before it, each must have the other verdict.
fn check(keys: &str, table: &[(&str, &[&str], &[&str])]) {
    let (mut suite, mut wanted) = (format!("{keys}\nregression: off\ncases:\n"), Vec::new());
    let case = json!({"name": "a+b", "list": ["x", "y"], "key": "a/b", "test": {"$any": true}});
    for &(assertion, taken, refused) in table {
        for (output, holds) in
            taken.iter().map(|it| (it, true)).chain(refused.iter().map(|it| (it, false)))
        {
            suite += &format!(
                "- id: c{}\n  input: {case}\n  metadata: {{most: 2, order: {{city: New York}}}}\n  output: {}\n  assert:\n  - {assertion}\n  - not_{assertion}\n",
                wanted.len(),
                Value::from(*output)
            );
            wanted.push((assertion, output, holds));
        }
    }
    let ran = Project::with_suite(&suite).run();
    for (number, (assertion, output, holds)) in wanted.into_iter().enumerate() {
        assert_eq!(
            holding(ran.exits(1), &format!("c{number}")),
            [holds, !holds],
            "{assertion} on {output}"
        );
    }
}

#[test]
fn each_check_holds_where_the_manual_says() {
    check(
        "",
        &[
            ("equals: The Hague", &["the  hague\n"], &["Hague", "The Hague.", "In The Hague"]),
            ("equals: {value: Oslo, normalise: none}", &["Oslo"], &["oslo", "Oslo "]),
            ("equals: ''", &["", " \n"], &["."]),
            ("contains: C++", &["in c++17"], &["in C#"]),
            ("contains_any: [cat, dog]", &["Dogs", "a cat"], &["a cow"]),
            ("contains_any: {value: [cat], match: word}", &["a cat."], &["category"]),
            ("contains_all: [14 days, ',']", &["Yes, 14\ndays"], &["14 days", "Yes, 4 days"]),
            ("starts_with: 'Yes '", &["\n yes."], &["Oh yes"]),
            ("starts_with: {value: Yes, match: word}", &["Yes."], &["Yesterday"]),
            ("ends_with: {value: Bye!, normalise: none}", &["So. Bye!\n"], &["bye!", "Bye! So."]),
            ("min_words: 3", &["a b c", "北京大"], &["a b"]),
            ("is_json", &["{}", " 1\n"], &["{a: 1}", "NaN", "```json\n{}\n```", "{} {}"]),
            (
                "is_json: {fenced: true}",
                &["[]", "```JSON\n{}\n```", "````\n1\n````"],
                &["Here: ```\n{}\n```", "```\n{\n```"],
            ),
            (
                "json: {value: {id: 5}}",
                &[r#"{"id": 5.0, "x": 1}"#, "Here:\n```json\n{\"id\": 5}\n```"],
                &[r#"{"id": "5"}"#, "no"],
            ),
            (
                "json: {value: {a: B}, extra: fail, ignore_case: true}",
                &[r#"{"a": "b"}"#],
                &[r#"{"a": "b", "c": 1}"#],
            ),
            ("json: [1, {$min: 2}]", &["[1, 3]"], &["[3, 1]"]),
            ("any_of: [starts_with: a, not_min_words: 2]", &["a b", "b"], &["b a"]),
        ],
    );
}

#[test]
fn any_metric_is_an_assertion_and_its_value_stands_for_expected() {
    check(
        "",
        &[
            ("exact_match: [Oslo, Bergen]", &["bergen."], &["Bodø"]),
            // Two shared tokens of 2 + 3 are 0.8, and one of 2 + 3 is 0.4.
            ("token_f1: {value: red old car, min: 0.8}", &["red car"], &["red bus"]),
            ("token_f1: {value: red old car, max: 0.4}", &["red bus"], &["red car"]),
            ("rouge1: one two", &["two one"], &["one"]),
            ("regex: '^\\d+$'", &["12"], &["12a"]),
            ("command: [grep, -q, needle]", &["a needle"], &["hay"]),
        ],
    );
}

#[test]
fn a_placeholder_is_text_and_never_syntax() {
    check(
        "",
        &[
            ("regex: '^{{input.name}}$'", &["a+b"], &["aab", "ab"]),
            ("regex: '^{{ input.name }}{2}$'", &["a+ba+b"], &["a+bb"]),
            ("regex: '(?x) ^ {{metadata.order.city}} $'", &["New York"], &["NewYork"]),
            ("json: {value: {$regex: '^{{input.name}}$'}}", &["\"a+b\""], &["\"aab\""]),
            (
                "json: {value: {regex: '{{input.name}}'}}",
                &[r#"{"regex": "a+b"}"#],
                &[r#"{"regex": "aab"}"#],
            ),
            (
                "json: {value: {a: '{{input.test}}'}}",
                &[r#"{"a": "{\"$any\":true}"}"#],
                &[r#"{"a": 1}"#],
            ),
            (
                "equals: {value: 1, extract: {pointer: '/{{input.key}}'}}",
                &[r#"{"a/b": 1}"#],
                &[r#"{"a": {"b": 1}}"#],
            ),
            ("contains_all: '{{input.list}}'", &["y x"], &["x"]),
            ("max_words: '{{metadata.most}}'", &["a b"], &["a b c"]),
            ("any_of: [equals: '{{input.name}}']", &["A+B"], &["{{input.name}}"]),
        ],
    );
}

#[test]
fn light_reads_product_text_as_a_reader_would() {
    check(
        "normalise: light",
        &[
            ("exact_match: 145", &["145.0", "**145**.", "１４５"], &["14.5", "1450", "-145"]),
            ("equals: O'Neill", &["O’Neill", "“_o’neill_”"], &["ONeill"]),
            ("equals: $1,000.50 – 5%", &["$1000.5 - 5.0%"], &["1000.5 5%", "$1000.5 5"]),
            ("equals: C++", &["`C++`.", "c++"], &["C#", "C"]),
            ("equals: O-", &["O−", "(O-)"], &["O+", "O"]),
            ("equals: The Hague", &["the hague!"], &["Hague"]),
            ("equals: v1.10", &["V1.10"], &["v1.1"]),
            ("equals: '007'", &["007"], &["7"]),
            ("equals: Straße 北京", &["STRASSE，北 京。"], &["Strasse 北"]),
            ("contains: 14 days", &["**14** days", "14.0 days,"], &["114 days", "2.14 days"]),
            ("contains: ','", &["a, b"], &["a b"]),
            ("contains: {value: C, match: word}", &["in C.", "C-like"], &["in C++", "C#"]),
            ("contains: {value: Vitamin A, match: word}", &["vitamin a"], &["Vitamin C"]),
            (
                "contains: {value: A, match: word}",
                &["A, surely", "(a)", "a"],
                &["B, because a whale is"],
            ),
            ("starts_with: 5", &["- 5.0 of them"], &["50", "5.5"]),
        ],
    );
}

#[test]
fn the_suites_extract_hides_nothing_from_a_search() {
    check(
        "extract: last_number",
        &[
            ("contains: sorry", &["Sorry, 18"], &["18"]),
            ("contains_any: [sorry]", &["Sorry, 18"], &["18"]),
            ("equals: 18", &["Sorry, 18.0"], &["18 or 180"]),
        ],
    );
}

#[test]
fn the_new_checks_are_metrics_too() {
    let metrics = "{equals: {value: a b}, starts_with: {value: b}, contains_all: {value: [a, b], negate: true}, \
        min_words: {value: 2}, is_json: , json: {value: {$min: 2}}}";
    let cases = "[{input: q, output: a b}, {input: r, output: b}, {input: s, output: '1'}, {input: t, output: '2'}]";
    let ran = Project::with_suite(&format!("metrics: {metrics}\ncases: {cases}")).run_and_accept();
    let values = ["equals", "starts_with", "contains_all", "min_words", "is_json", "json"];
    assert_eq!(values.map(|metric| ran.value(metric)), [0.25, 0.25, 0.75, 0.25, 0.5, 0.25]);
}

#[test]
fn an_item_that_errors_never_holds_and_makes_the_case_an_error() {
    let crash = "command: [sh, -c, 'echo broken >&2; exit 1']";
    for assertion in [format!("not_{crash}"), format!("any_of: [contains: a, not_{crash}]")] {
        let suite = format!("cases: [{{id: c, input: q, output: a, assert: [{assertion}]}}]");
        let ran = Project::with_suite(&suite).run();
        ran.exits(1).has_error("c", "(evals/s.yaml:1)").has_error("c", "broken");
        assert_eq!(ran.value("assertions"), 0.0);
    }
}
