//! The functional checks in a suite.

use crate::support::Project;

fn suite(metric: &str, output: &str) -> Project {
    Project::with_suite(&format!(
        "cases: [{{input: q, output: '{output}'}}]\nmetrics:\n  {metric}\n"
    ))
}

#[test]
fn a_bad_pattern_is_a_load_error_at_its_line() {
    suite("regex: {value: '(a'}", "a")
        .evalgate(&["run"])
        .exits(2)
        .says("evals/s.yaml:3")
        .says("unclosed group");
    suite("regex: 0.9", "a").evalgate(&["check"]).exits(2).says("`value` is missing");
}

#[test]
fn a_misspelt_option_is_not_also_reported_as_missing() {
    let ran = suite("max_words: {vale: 2}", "a").evalgate(&["check"]);
    ran.exits(2).says("did you mean `value`?").never_says("is missing");
}

#[test]
fn a_failed_check_says_why() {
    for (metric, why) in [
        ("max_words: {min: 1, value: 2}", "has 3 words against a limit of 2"),
        ("regex: {min: 1, value: 'sk-\\w+', negate: true}", "the pattern matches `sk-123`"),
        ("citations: 1", "cites `faq`"),
        ("refusal: 1", "no context was retrieved"),
    ] {
        suite(metric, "Use sk-123 [faq]").evalgate(&["run", "--accept"]).exits(1).says(why);
    }
}

#[test]
fn a_check_sees_the_whole_output_whatever_the_suite_extracts() {
    let project = suite("max_words: {value: 2}\nextract: last_number", "She has 18 left");
    assert_eq!(project.run_and_accept().value("max_words"), 0.0);
}

#[cfg(feature = "json-schema")]
mod schema {
    use super::suite;

    const FROM_FILE: &str = "json_schema: {value: data/reply.json}";

    #[test]
    fn a_bad_schema_is_a_load_error_at_its_own_line() {
        let project = suite(FROM_FILE, "{}");
        project.evalgate(&["check"]).exits(2).says("evals/s.yaml:3").says("cannot read the schema");
        project.write(
            "evals/data/reply.json",
            "{\n  \"type\": \"object\",\n  \"required\": \"age\"\n}",
        );
        project
            .evalgate(&["run"])
            .exits(2)
            .says("evals/data/reply.json:3")
            .says("not a valid JSON Schema");
    }

    #[test]
    fn a_reference_to_a_neighbouring_file_is_a_load_error() {
        let project = suite(FROM_FILE, "{}");
        project
            .write("evals/data/reply.json", r#"{"$ref": "other.json"}"#)
            .write("evals/data/other.json", "{}");
        project.evalgate(&["check"]).exits(2).says("nothing is fetched");
    }

    #[test]
    fn editing_the_file_changes_the_signature_and_reformatting_it_does_not() {
        let project = suite(FROM_FILE, "{}");
        let write = |schema| project.write("evals/data/reply.json", schema);
        write(r#"{"type": "object", "maxProperties": 1}"#).run_and_accept().exits(0);
        write("\u{feff}{\r\n\"maxProperties\": 1,\r\n\"type\": \"object\"}\r\n").run().exits(0);
        let ran = write(r#"{"type": "object"}"#).run();
        assert!(ran.exits(1).failed().contains(&"s::regression::json_schema"));
    }

    #[test]
    fn a_keyword_that_was_meant_to_check_something_is_an_error() {
        let check =
            |schema| suite(&format!("json_schema: {{value: {schema}}}"), "{}").evalgate(&["check"]);
        for (schema, advice) in [
            ("{requried: [age]}", "did you mean `required`?"),
            ("{properties: {a: {min_length: 1}}}", "did you mean `minLength`?"),
            ("{anyOf: [{additionalproperties: false}]}", "did you mean `additionalProperties`?"),
            ("{type: object, age: {type: integer}}", "under `properties`"),
            ("{name: person, schema: {type: object}}", "only the value of this key"),
        ] {
            check(schema).exits(2).says(advice);
        }
        check("{type: object, example: {}, x-requried: 1, properties: {requried: {}}}")
            .exits(0)
            .never_says("keyword");
        check("{type: object, nullable: true}").exits(0).says("`nullable` is not");
    }
}

#[test]
fn refusal_warns_when_it_would_reward_declining_everything() {
    let project = Project::with_suite(
        "regression: off\nmetrics: {refusal: {min: 1}}\n\
         cases: [{input: a, expected: b, output: I do not know}]",
    );
    project.run().exits(0).says("wants every output to decline");
    project.edit_suite("min: 1", "min: 1, retrieval: false");
    project.run().exits(1).never_says("wants every output");
}

#[test]
fn a_checker_that_fails_every_case_is_not_recorded_in_silence() {
    let project = Project::with_suite(
        "metrics: {command: {argv: [sh, -c, 'echo no such module >&2; exit 1']}}\n\
         cases: [{input: a, output: b}]",
    );
    project.run_and_accept().exits(0).says("is 0 on every case; one says: no such module");
    project.edit_suite("exit 1", "exit 0").run_and_accept().never_says("is 0 on every case");
}

#[test]
fn refusal_does_not_load_for_a_target_that_can_never_give_a_context() {
    let project = Project::with_suite(
        "target: {command: [echo, I cannot help]}\nmetrics: {refusal: {min: 1}}\ncases: [{input: q, expected: Oslo}]",
    );
    project.run().exits(2).says("`retrieval: false`");
    let ran = project.edit_suite("min: 1", "min: 1, retrieval: false").run_and_accept();
    assert_eq!(ran.failed(), ["s::threshold::refusal"]);
}
