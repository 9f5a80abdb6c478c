use serde_json::{Value, json};

use crate::support::Project;
use crate::{SUITE, parrot, provider};

#[test]
fn each_assertion_passes_the_outputs_that_promptfoo_passes() {
    let rows: Vec<Value> = serde_yaml::from_str(include_str!("verdicts.yml")).unwrap();
    let mut tests = Vec::new();
    for (row, verdict) in rows.iter().flat_map(|row| [(row, "pass"), (row, "fail")]) {
        for output in row[verdict].as_array().unwrap() {
            let description = format!("{verdict} {}", tests.len());
            let mut test = json!({"description": description, "vars": {"say": output}, "assert": row["assert"]});
            row.get("threshold").into_iter().for_each(|it| test["threshold"] = it.clone());
            tests.push(test);
        }
    }
    let model = parrot();
    let config = format!(
        "prompts: '{{{{say}}}}'\nproviders: [{}]\ntests: {:#}",
        provider(&model),
        json!(tests)
    );
    let project = Project::with_config(&config);
    project.import().exits(0);
    let ran = project.run_live();
    for test in tests {
        let id = test["description"].as_str().unwrap().replace(' ', "-");
        let score = &ran.case(&id)["scores"]["assertions"];
        assert_eq!(score.as_f64(), Some(f64::from(id.starts_with("pass"))), "{test}");
    }
}

#[test]
fn an_assertion_that_is_not_carried_over_is_listed_and_is_a_comment() {
    let left_out = [
        ("{type: python, value: 'file://check.py'}", "it is a program"),
        ("{type: javascript, value: \"(output.includes('a') || x) && y\"}", "it is a program"),
        ("{type: javascript, value: \"output.includes('a && b')\"}", "it is a program"),
        ("{type: latency, threshold: 900}", "`latency_p95`"),
        ("{type: 'similar:dot', value: Oslo}", "`similarity`"),
        ("{type: is-sql}", "none like it"),
        ("{type: regex, value: 'a(?!b)'}", "look-around"),
        ("{type: regex, value: 'a*'}", "matches every output"),
        ("{type: contains, value: a, weight: 0}", "never fails"),
        ("{type: contains, value: a, transform: output.a}", "`extract`"),
        ("{type: contains, value: '{{missing}}'}", "is empty"),
        ("{type: contains-any, value: []}", "lists nothing"),
        ("{type: equals, value: 'file://gone.txt'}", "there is no file `gone.txt`"),
        ("{type: llm-rubric, value: '{{ q | title }}'}", "more Nunjucks"),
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
  - {vars: {q: b}, threshold: 0.5, assert: [{type: is-json}, {type: is-sql}]}",
    );
    project.import().exits(1).says(":4: a `threshold`").says(":5: a `threshold`");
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
