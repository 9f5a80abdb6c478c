use serde_json::json;

use crate::support::Project;
use crate::{outputs, parrot, provider};

const ANY: &str = "defaultTest: {assert: [{type: not-icontains, value: never}]}";

#[test]
fn tests_come_from_files_scenarios_and_lists_of_values() {
    let model = parrot();
    let project = Project::new();
    let config = format!(
        "prompts: '{{{{a}}}} {{{{b}}}}'
providers: [{}]
defaultTest: file://default.yaml
shared: {{has: {{type: contains, value: '{{{{a}}}}'}}}}
tests:
  - {{vars: {{a: [x, y], b: [p, 'q {{{{a}}}}']}}, assert: [$ref: '#/shared/has']}}
  - {{vars: {{a: 'file://texts/*.txt'}}}}
  - file://more/*
scenarios: [{{config: [vars: {{a: s1}}, vars: {{a: s2}}], tests: [vars: {{b: t}}]}}]",
        provider(&model)
    );
    project
        .write("pf/config.yaml", config)
        .write("pf/default.yaml", "{vars: {b: usual}, assert: [{type: not-icontains, value: never}]}")
        .write("pf/texts/one.txt", "filed")
        .write("pf/more/a.yaml", "- vars: {a: 1.50}")
        .write("pf/more/b.jsonl", "{\"vars\": {\"a\": \"line\"}}\n\n")
        .write("pf/more/c.csv", "\u{feff}a,__expected,__expected2,__description\r\n\"c, d\",\"c, d usual\",\"icontains-any: \"\"C, D\"\", e\",From CSV\r\n");
    project
        .evalgate(&["import", "pf/config.yaml", "--out", "evals/deep/s.yaml"])
        .exits(0)
        .says("10 cases, 4 of 4 assertions");
    assert!(project.read("evals/deep/s.yaml").contains("{$file: '../../pf/texts/one.txt'}"));
    let ran = project.run_live();
    let expected = [
        "1.5 usual",
        "c, d usual",
        "filed usual",
        "line usual",
        "s1 t",
        "s2 t",
        "x p",
        "x q x",
        "y p",
        "y q y",
    ];
    assert_eq!(outputs(ran.exits(0)), expected);
    assert_eq!(ran.case("from-csv")["output"], "c, d usual");
}

#[test]
fn filters_and_blocks_are_worked_out_for_each_case() {
    let model = parrot();
    let project = Project::with_config(&format!(
        "prompts: [file://prompt.txt]
providers: [{}]
{ANY}
tests:
  - vars: {{who: {{name: Ada}}, turns: [{{say: hi}}, {{say: bye}}], vip: true, note: unsent}}
  - vars: {{who: {{name: Bo}}, vip: false}}",
        provider(&model)
    ));
    project.write(
        "prompt.txt",
        "{# greeting #}Dear {{ who.name | upper }}{% if vip %}!{% else %}.{% endif %} {{ turns[0].say | dump }}\n\
         {%- for turn in turns %} {{loop.index}}={{turn.say}}{% if not loop.last %},{% endif %}{% endfor %}\n",
    );
    project.import().exits(0);
    assert_eq!(outputs(project.run_live().exits(0)), ["Dear ADA! \"hi\" 1=hi, 2=bye", "Dear BO. "]);
    assert_eq!(project.imported()["cases"][0]["metadata"]["note"], "unsent");
}

#[test]
fn prompts_without_variables_are_the_cases() {
    let model = parrot();
    let project = Project::with_config(&format!(
        "prompts: file://all.txt\nproviders: [{}]\n{ANY}",
        provider(&model)
    ));
    project.write("all.txt", "First?\n---\nSecond,\non two lines?\n").import().exits(0);
    assert_eq!(outputs(project.run_live().exits(0)), ["First?", "Second,\non two lines?"]);
}

#[test]
fn a_test_may_do_without_the_default_assertions() {
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nproviders: [openai:m]\n{ANY}
evaluateOptions: {{repeat: 3, timeoutMs: 2500}}
tests: [vars: {{q: a}}, {{vars: {{q: a}}, options: {{disableDefaultAsserts: true}}, assert: [type: is-json]}}]"
    ));
    project.import().exits(0);
    let suite = project.imported();
    let cases = json!([
        {"id": "a", "input": {"q": "a"}, "assert": [{"not_contains": {"value": "never", "normalise": "squad", "match": "substring"}}]},
        {"id": "a-2", "input": {"q": "a"}, "assert": ["is_json"]},
    ]);
    assert_eq!([&suite["assert"], &suite["cases"]], [&json!(null), &cases]);
    assert_eq!(suite["run"], json!({"repeats": 3, "timeout": 2.5}));
}

#[test]
fn a_default_and_a_raw_block_are_read() {
    let model = parrot();
    let project = Project::with_config(&format!(
        r#"prompts: '{{{{q | default("hi") | upper}}}} {{% raw %}}{{{{name}}}}{{% endraw %}}'
providers: [{}]
tests: [vars: {{q: a}}, vars: {{other: b}}]"#,
        provider(&model)
    ));
    project.import().exits(0);
    assert_eq!(outputs(project.run_live().exits(0)), ["A {{name}}", "HI {{name}}"]);
}

#[test]
fn a_prompt_that_is_a_chat_once_it_is_filled_is_sent_as_one() {
    let chat = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": "say \"hi\""}]);
    let prompts = [
        ("chat.txt", "{{text}}"),
        ("chat.txt", "{{list | dump}}"),
        (
            "chat.json",
            r#"[{"role": "system", "content": "Be brief."}, {"role": "user", "content": {{ o | dump }}}]"#,
        ),
    ];
    for (file, prompt) in prompts {
        let model = parrot();
        let mut config = json!({
            "prompts": [format!("file://{file}")],
            "providers": [provider(&model)],
            "tests": [{"vars": {"text": chat.to_string(), "list": chat, "o": "say \"hi\""}}],
        });
        let project = Project::with_config(&config.to_string());
        project.write(file, prompt).import().exits(0);
        project.run_live().exits(0);
        assert_eq!(model.asked()[0].body["messages"], chat, "{prompt}");

        config["prompts"].as_array_mut().unwrap().push("{{o}}".into());
        let beside_another = Project::with_config(&config.to_string());
        beside_another.write(file, prompt).import().exits(1).says("a chat that differs by case");
    }
}
