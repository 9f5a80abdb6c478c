use crate::support::Project;

/// The assertion stands on line 5.
fn with_assertion(assertion: &str) -> String {
    format!(
        "cases:\n- id: c\n  input: {{name: Ann, none: null, blank: ' '}}\n  output: a\n  assert: {assertion}\n"
    )
}

#[test]
fn what_could_pass_by_accident_is_one_load_error_with_its_line() {
    for (assertion, words) in [
        ("[]", "list of assertions is empty"),
        ("", "list of assertions is empty"),
        ("[not_any_of: []]", "list of assertions is empty"),
        ("[contains_all: []]", "the list of `contains_all` is empty"),
        ("[not_contains_any: [a, ' ']]", "`value` is blank"),
        ("[not_contians: a]", "did you mean `not_contains`?"),
        ("[not-contains-any: [a]]", "did you mean `not_contains_any`?"),
        ("[anyof: [is_json]]", "did you mean `any_of`?"),
        ("[llm-rubric: a]", "did you mean `rubric`?"),
        ("[sparkles]", "unknown metric `sparkles`"),
        ("[Is polite]", "put a sentence after `rubric: `"),
        ("[{type: contains, value: a}]", "with no `type`"),
        ("[{contains: a, match: word}]", "`- contains: {value: …, match: …}`"),
        ("[contains: {value: a, macth: word}]", "did you mean `match`?"),
        ("[not_contains: [a, b]]", "use `not_contains_any`"),
        ("[not_json: {status: failed}]", "write `not_json: {value: {…}}`"),
        ("[not_contains]", "give the assertion a `value`"),
        ("[is_json: yes]", "takes no value"),
        ("[token_f1: 0.8]", "`token_f1: {min: 0.8}`"),
        ("[token_f1: {value: a, min: 0}]", "checks nothing"),
        ("[min_words: 0]", "a whole number from 1"),
        ("[regex: 'a*']", "matches every text"),
        ("[not_contains: '{{input.nmae}}']", "case `c` has nothing for `{{input.nmae}}`"),
        ("[not_contains: 'a{{input.none}}']", "has nothing for"),
        ("[regex: '^{{input.blank}}']", "has nothing for"),
        ("[not_contains: '{{metadata.name}}']", "has nothing for"),
        ("[not_contains: '{{name}}']", "unknown placeholder `{{name}}`"),
        ("[json_schema: '{{input.name}}']", "cannot be a schema"),
        ("[not_contains: {$file: gone.txt}]", "there is no file `evals/gone.txt`"),
        ("[rubric: Is polite]", "the suite has no `judge`"),
        ("[cost]", "cannot be an assertion"),
        ("[pass@1]", "cannot be an assertion"),
        ("[negation_consistency]", "cannot be an assertion"),
        ("[assertions]", "cannot be one of them"),
    ] {
        println!("{assertion}");
        let ran = Project::with_suite(&with_assertion(assertion)).evalgate(&["check"]);
        ran.exits(2).says(words).says("evals/s.yaml:5").says("s: 1 error");
    }
}

#[test]
fn a_fault_in_the_suites_own_assertion_is_reported_once() {
    let cases: String = (0..20).map(|n| format!("- {{input: q{n}, output: a}}\n")).collect();
    let suite =
        format!("metrics: [token_f1]\nassert: [contains: '{{{{input.name}}}}']\ncases:\n{cases}");
    Project::with_suite(&suite).evalgate(&["check"]).exits(2).says("s.yaml:2").says("s: 1 error");
}

#[test]
fn what_goes_unchecked_is_said() {
    let project = Project::with_suite(
        "metrics: {assertions: {tags: a}}\ncases:\n\
         - {id: a, input: q, output: a, tags: a, assert: [contains: a]}\n\
         - {id: b, input: r, output: a, assert: [contains: b]}\n\
         - {id: c, input: s, output: a}",
    );
    let ran = project.evalgate(&["check"]);
    ran.exits(2).says("assertions of case `b` are never checked");
    // The suite's own assertions may be limited to some cases, but not to others than must pass.
    project.edit_suite(", assert: [contains: b]", "").evalgate(&["check"]).says("no metric scores");
    project.edit_suite("cases:", "assert: [max_words: 3]\ncases:").evalgate(&["check"]).exits(0);
    project.edit_suite("id: b,", "id: b, must_pass: true,").evalgate(&["check"]).exits(2);

    let idle = "metrics: [assertions]\ncases: [{input: q, output: a}]";
    Project::with_suite(idle).evalgate(&["check"]).exits(2).says("give some cases an `assert`");
    let hidden =
        format!("metrics: {{assertions: {{use: is_json}}}}\n{}", with_assertion("[equals: b]"));
    Project::with_suite(&hidden).evalgate(&["check"]).exits(2).says("nothing would check these");
}

#[test]
fn the_schema_takes_each_way_to_write_an_assertion_and_no_typo() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("urn:suite", Project::new().evalgate(&["schema"]).json().clone())
        .unwrap();
    let schema = compiler.compile("urn:suite", &mut schemas).unwrap();
    let is_valid = |assertion| {
        let suite: serde_json::Value = serde_yaml::from_str(&with_assertion(assertion)).unwrap();
        schemas.validate(&suite, schema).is_ok()
    };
    for assertion in [
        "[is_json, not_contains: a, contains_all: [a, 1], own: {min: 0.5}, recall@5: {min: 0.5}]",
        "[not_any_of: [equals: {value: a, normalise: light}, rubric: {$file: a.md}]]",
        "[json: {value: {a: {$min: 1}}}, token_f1: {value: a, min: 0.5}, max_words: '{{input.most}}']",
        "{$file: checks.yaml}",
    ] {
        assert!(is_valid(assertion), "{assertion}");
    }
    for typo in
        ["[]", "[{equals: a, min: 1}]", "[not_equals: {vaule: a}]", "[any_of: [contains: [a]]]"]
    {
        assert!(!is_valid(typo), "{typo}");
    }
}

#[test]
fn a_name_that_is_only_like_a_built_in_one_may_be_a_harnesss_own() {
    let suite = "target: {function: f}\nmetrics: [starts_right, brief]\ncases: [{input: q, assert: [not_rude]}]";
    let project = Project::with_suite(suite);
    project.evalgate(&["check"]).exits(0).says("or did you mean `starts_with`?").says("`rude`");
    project.edit_suite("brief", "token_f2").evalgate(&["check"]).exits(2);
}
