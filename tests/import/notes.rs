//! What cannot change a verdict of promptfoo 0.126 is a note, and its nearest kin that can is listed.

use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{SUITE, outputs, parrot, provider, provider_with};

/// A config with one model and one test, whose keys `more` replaces.
fn project_with(more: &str) -> Project {
    let mut config =
        json!({"prompts": "{{q}}", "providers": ["openai:m"], "tests": [{"vars": {"q": "a"}}]});
    let more: serde_json::Map<String, Value> = serde_yaml::from_str(more).unwrap();
    config.as_object_mut().unwrap().extend(more);
    Project::with_config(&format!("{config:#}"))
}

#[test]
fn what_changes_no_verdict_is_a_note() {
    let rows = [
        ("redteam: {plugins: [pii]}", "does not run `redteam`"),
        ("env: {OPENAI_API_KEY: hunter2}", "set `OPENAI_API_KEY` where"),
        ("providers: [{id: 'openai:m', config: {apiKey: hunter2}}]", "set OPENAI_API_KEY instead"),
        ("providers: [{id: 'openai:m', config: {body: {a: '{{q}}'}}}]", "does not read `body`"),
        ("defaultTest: {options: {transformVars: '{ ...vars }'}}", "as they are"),
    ];
    for (more, words) in rows {
        let project = project_with(more);
        project.import().exits(0).says(words).never_says("hunter2");
        let suite = project.read(SUITE);
        assert!(suite.contains("# Note (") && !suite.contains("hunter2"), "{suite}");
    }
}

#[test]
fn what_may_change_a_verdict_is_listed() {
    let own = "tests: [{vars: {q: a}, provider: 'openai:m'}]";
    let call = "tests: [{vars: {q: a}, assert: [type: is-valid-openai-function-call]}]";
    let rows = [
        ("redteam: {maxCharsPerMessage: 9}", "", "`redteam`"),
        ("redteam: {}", "tests: [vars: {q: '{{b}}', b: c}]", "`redteam`"),
        ("redteam: {}", r#"tests: [vars: {q: "a\n"}]"#, "`redteam`"),
        ("env: {OPENAI_API_KEY: a, MODE: b}", "", "`env`"),
        ("providers: [{id: 'openai:m', env: {OPENAI_API_KEY: a}}]", "", "`env`"),
        ("providers: [{id: 'openai:m', config: {headers: {X-Api-Key: '{{q}}'}}}]", "", "a key"),
        ("providers: [{id: 'file://bot.py', config: {api_key: a}}]", "", "a key"),
        ("defaultTest: {options: {transformVars: '{ ...vars, q: 1 }'}}", "", "`transformVars`"),
        ("providers: ['openai:other']", own, "`provider`"),
        ("providers: ['openai:m', 'openai:other']", own, "`provider`"),
        ("providers: [{id: 'openai:m', config: {temperature: 1}}]", own, "`provider`"),
        ("providers: [{id: 'openai:m', config: {functions: [name: f]}}]", call, "the assertion"),
        ("providers: ['google:m']", call, "the assertion"),
    ];
    for (first, second, words) in rows {
        let ran = project_with(&format!("{first}\n{second}")).import();
        let listed = ran.stdout.split_once("Not imported").unwrap_or_default().1;
        assert!(listed.contains(words), "{first}\n{}", ran.exits(1).stdout);
    }
}

#[test]
fn a_test_that_names_the_only_model_is_sent_to_it_once_its_key_is_set() {
    let model = parrot();
    let project = project_with(
        "providers: [{id: 'mistral:m', config: {apiKey: typed, url: 'http://127.0.0.1:9', method: PUT, headers: {Content-Type: application/json}}}]
tests: [{vars: {q: a}, provider: 'mistral:m'}]",
    );
    let run = |arguments: &[&str], key: &[(&str, &str)]| {
        let mut command = project.binary();
        command.args(arguments).env("MISTRAL_API_BASE_URL", &model.url);
        Ran::of(command.envs(key.iter().copied()))
    };
    run(&["import", crate::CONFIG], &[]).exits(0).says("set PROVIDER_API_KEY instead");
    run(&["run", "--live"], &[]).says("PROVIDER_API_KEY");
    assert!(model.asked().is_empty());
    run(&["run", "--live", "--accept"], &[("PROVIDER_API_KEY", "abc")]).exits(0);
    let messages = json!([{"role": "user", "content": "a"}]);
    assert_eq!(
        model.asked()[0].body,
        json!({"model": "m", "messages": messages, "max_tokens": 1024})
    );
}

#[test]
fn the_tests_beside_a_redteam_section_run() {
    let more = format!("providers: [{}]\nredteam: {{plugins: [pii]}}", provider(&parrot()));
    let project = project_with(&more);
    project.import().exits(0);
    assert_eq!(outputs(project.run_live().exits(0)), ["a"]);
}

#[test]
#[ignore = "needs Node.js"]
fn a_call_of_a_tool_is_no_valid_function_call() {
    let tools = json!({"tools": [{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}]});
    let project = project_with(&format!(
        "providers: [{}]
tests: [{{description: a, vars: {{q: 'call {{}}'}}, assert: [type: is-valid-openai-function-call]}}]",
        provider_with(&parrot(), "openai:m", &tools)
    ));
    project.import().exits(0).says("has no `functions`");
    let ran = project.run_live();
    assert_eq!(ran.exits(1).says("has no `functions`").case("a")["scores"]["assertions"], 0.0);
}
