use serde_json::{Value, json};

use crate::server::{Response, Server};
use crate::support::Project;
use crate::{SUITE, parrot, provider, provider_with};

const CHECK_MJS: &str =
    "export const isShort = async (output, { vars }) => output.length <= vars.most;";
const CHECK_PY: &str = "def get_assert(output, context):
    print('noise')
    return {'pass': len(output) <= context['vars']['most'], 'score': len(output) / 4, 'reason': 'r'}";

fn gives_promptfoos_verdicts(table: &str) {
    let rows: Vec<Value> = serde_yaml::from_str(table).unwrap();
    for rows in rows.chunk_by(|a, b| a["config"] == b["config"]) {
        let mut tests = Vec::new();
        for (row, verdict) in rows.iter().flat_map(|row| [(row, "pass"), (row, "fail")]) {
            for output in row[verdict].as_array().unwrap() {
                let mut test = row.clone();
                test["description"] = format!("{verdict} {}", tests.len()).into();
                test["vars"] = json!({"say": output, "most": 2});
                tests.push(test);
            }
        }
        let model = parrot();
        let config = json!({
            "prompts": "{{say}}",
            "providers": [provider_with(&model, "openai:chat:parrot", &rows[0]["config"])],
            "evaluateOptions": {"repeat": 1},
            "tests": tests,
        });
        let project = Project::with_config(&format!("{config:#}"));
        project.write("check.mjs", CHECK_MJS).write("check.py", CHECK_PY).import().exits(0);
        let ran = project.run_live();
        for test in tests {
            let id = test["description"].as_str().unwrap().replace(' ', "-");
            let case = ran.case(&id);
            let score = case["scores"]["assertions"].as_f64();
            assert_eq!(score, Some(f64::from(id.starts_with("pass"))), "{test}\n{case}");
        }
    }
}

#[test]
fn each_assertion_passes_the_outputs_that_promptfoo_passes() {
    gives_promptfoos_verdicts(include_str!("verdicts.yml"));
}

#[test]
#[ignore = "needs Python and Node.js"]
fn each_adapted_assertion_passes_the_outputs_that_promptfoo_passes() {
    gives_promptfoos_verdicts(include_str!("adapted_verdicts.yml"));
}

#[test]
#[ignore = "needs Python and Node.js"]
fn an_assertion_sees_the_type_and_the_metadata_of_a_programs_output() {
    let project = Project::with_config(
        r#"prompts: '{{q}}'
providers: [file://bot.py]
evaluateOptions: {repeat: 1}
defaultTest: {metadata: {team: blue}}
tests:
  - {vars: {q: map}, assert: [{type: javascript, value: "output.a === 1 && context.metadata.hops === 2"}]}
  - {vars: {q: text}, assert: [{type: python, value: "output == '{}' and context['test']['metadata']['team'] == 'blue'"}]}
  - {vars: {q: unknown}, assert: [{type: not-javascript, value: "(({prompt}) => prompt === 'a')(context)"}]}
  - {vars: {q: broken}, assert: [{type: not-python, value: 'file://broken.py'}]}"#,
    );
    let bot = "def call_api(prompt, options, context):
    return {'output': {'a': 1} if prompt == 'map' else '{}', 'metadata': {'hops': 2}}";
    project.write("bot.py", bot).write("broken.py", "import gone").import().exits(0);
    let ran = project.run_live();
    for id in ["map", "text"] {
        assert_eq!(ran.case(id)["scores"]["assertions"], 1.0, "{}", ran.case(id));
    }
    ran.exits(1).has_error("unknown", "no context.prompt").has_error("broken", "gone");
}

#[test]
fn a_check_names_its_file_from_the_suite_so_that_an_edit_is_seen() {
    let project = Project::with_config(
        "prompts: '{{q}}'\nproviders: [openai:m]
tests: [{vars: {q: a}, assert: [{type: python, value: 'file://./rules/check.py:polite'}]}]",
    );
    project.write("rules/check.py", CHECK_PY).import().exits(0);
    let argv = [
        "python3",
        "promptfoo_adapter.py",
        "python",
        "file://./rules/check.py:polite",
        r#"{"folder":".."}"#,
        "../rules/check.py",
    ];
    assert_eq!(project.imported()["cases"][0]["assert"], json!([{"command": argv}]));
    assert!(project.has("evals/promptfoo_adapter.py"));
}

#[test]
fn g_eval_is_a_grade_that_must_reach_its_threshold() {
    let judge = Server::new(|_| Response::completion(r#"{"reason": "fair", "score": 6}"#));
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nproviders: [{}]\ndefaultTest: {{options: {{provider: {}}}}}
evaluateOptions: {{repeat: 1}}
tests:
  - {{vars: {{q: usual}}, assert: [{{type: g-eval, value: Kind}}]}}
  - {{vars: {{q: low}}, assert: [{{type: g-eval, value: [Kind, Short], threshold: 0.6}}]}}",
        provider(&parrot()),
        provider(&judge)
    ));
    project.import().exits(0);
    let ran = project.run_live();
    let scores = ["usual", "low"].map(|id| ran.case(id)["scores"]["assertions"].as_f64());
    assert_eq!(scores, [Some(0.0), Some(1.0)], "{}", ran.printed());
}

#[test]
fn latency_is_a_budget_and_is_listed_if_only_some_tests_have_it() {
    let config = "prompts: '{{q}}'\nproviders: [openai:m]
defaultTest: {assert: [{type: latency, threshold: 2500}]}
tests: [{vars: {q: a}, assert: [type: is-json]}, vars: {q: b}]";
    let project = Project::with_config(config);
    project.import().exits(0);
    assert_eq!(project.imported()["metrics"], json!({"latency_p95": {"max": 2.5}}));
    let stricter = config.replace("[type: is-json]", "[{type: latency, threshold: 900}]");
    Project::with_config(&stricter).import().exits(1).says(":4: the `latency` of some tests");
}

#[test]
fn without_assertions_a_case_needs_only_a_reply() {
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nproviders: [{}]\ntests: [vars: {{q: '?'}}]",
        provider(&parrot())
    ));
    project.import().exits(0);
    assert_eq!(project.run_live().exits(0).value("assertions"), 1.0);
}

#[test]
fn an_assertion_that_is_not_carried_over_is_listed_and_is_a_comment() {
    let left_out = [
        ("{type: python, value: 'file://check.py'}", "cannot read"),
        ("{type: javascript, value: 'file://check.ts'}", "in a local JavaScript or Python file"),
        ("{type: javascript, value: 'context.prompt === output'}", "`context.prompt`"),
        ("{type: python, value: output, transform: output.a}", "is JavaScript"),
        ("{type: ruby, value: 'true'}", "it is a program"),
        ("{type: not-latency, threshold: 900}", "`latency_p95`"),
        ("{type: 'similar:dot', value: Oslo}", "`embedding_similarity`"),
        ("{type: is-sql}", "none like it"),
        ("{type: contains, value: a, weight: 0}", "never fails"),
        ("{type: llm-rubric, value: a, transform: output.trim()}", "`extract`"),
        ("{type: contains, value: '{{missing}}'}", "is empty"),
        ("{type: contains-any, value: []}", "lists nothing"),
        ("{type: equals, value: 'file://gone.txt'}", "there is no file `gone.txt`"),
        ("{type: llm-rubric, value: '{{ q | title }}'}", "Nunjucks syntax"),
    ];
    let items: String = left_out.iter().map(|(item, _)| format!("      - {item}\n")).collect();
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nproviders: [openai:m]\ntests:\n  - vars: {{q: a}}\n    assert:\n      - {{type: is-json}}\n{items}"
    ));
    let ran = project.import();
    ran.exits(1).says("1 of 15 assertions");
    for ((item, why), line) in left_out.iter().zip(7..) {
        let place = format!("promptfooconfig.yaml:{line}");
        assert!(
            ran.stdout.lines().any(|it| it.contains(&place) && it.contains(why)),
            "{item}\n{}",
            ran.stdout
        );
        assert!(project.read(SUITE).contains(&format!("# Not imported ({place})")), "{item}");
    }
    assert_eq!(project.imported()["cases"][0]["assert"], json!(["is_json"]));
    project.evalgate(&["check"]).exits(0);
}

#[test]
fn a_threshold_that_has_no_counterpart_is_made_stricter_and_listed() {
    let project = Project::with_config(
        "prompts: '{{q}}'
providers: [openai:m]
tests:
  - {vars: {q: a}, threshold: 0.6, assert: [{type: icontains, value: a}, {type: icontains, value: b}, {type: is-json}]}
  - {vars: {q: b}, threshold: 0.5, assert: [{type: is-json}, {type: is-sql}]}
  - {vars: {q: c}, threshold: 1, assert: [{type: javascript, value: '0.5'}]}",
    );
    project
        .import()
        .exits(1)
        .says(":4: a `threshold`")
        .says(":5: a `threshold`")
        .says(":6: a `threshold`");
    let anywhere =
        |text| json!({"contains": {"value": text, "normalise": "squad", "match": "substring"}});
    assert_eq!(
        project.imported()["cases"][0]["assert"],
        json!([anywhere("a"), anywhere("b"), "is_json"])
    );
}

#[test]
fn rubrics_go_to_the_configs_grader() {
    let project = Project::with_config(
        "prompts: '{{q}}'
providers: [openai:m]
defaultTest:
  options: {provider: 'groq:big'}
  assert: [{type: not-llm-rubric, value: 'Is rude about {{q}}'}]
tests: [{vars: {q: cats}, assert: [{type: factuality, value: They purr., provider: 'openai:other'}]}]",
    );
    project.import().exits(1).says("a second grader");
    let suite = project.imported();
    let judge = json!({"model": "big", "base_url": "https://api.groq.com/openai/v1", "api_key_env": "GROQ_API_KEY"});
    assert_eq!(suite["judge"], judge);
    assert_eq!(suite["cases"][0]["assert"][0], json!({"not_rubric": "Is rude about cats"}));
    project.evalgate(&["check"]).exits(0);
}

#[test]
fn a_grader_that_cannot_be_imported_is_not_replaced_by_another_vendor() {
    let model = parrot();
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nproviders: [{}]\ntests: [{{vars: {{q: a}}, assert: [{{type: llm-rubric, value: Kind, provider: 'bedrock:m'}}]}}]",
        provider(&model)
    ));
    project.import().exits(1).says("a grader, for `judge`");
    assert_eq!(project.imported()["judge"]["base_url"], "${JUDGE_BASE_URL}");
    project.run_live().exits(1).says("JUDGE_BASE_URL");
    assert_eq!(model.count(), 0);
}
