use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{Project, Ran};
use crate::{outputs, parrot, provider};

fn project_with(provider: &str, function: &str) -> Project {
    let project = Project::with_config(&format!(
        "prompts: ['file://make.mjs:ask']\nproviders: [{provider}]\nevaluateOptions: {{repeat: 1}}
tests: [{{description: a, vars: {{q: 'say \"hi\"', n: 2}}}}]"
    ));
    project.write("make.mjs", format!("export const ask = {function};"));
    project
}

#[test]
#[ignore = "needs Node.js"]
fn a_model_is_sent_the_messages_that_the_function_makes() {
    let model = Server::new(|_| Response::completion("seen"));
    let project = project_with(
        &format!("{{id: 'openai:m', config: {{apiBaseUrl: '{}/v1', seed: 3}}}}", model.url),
        "async ({vars}) => [{role: 'system', content: `[${vars.n + 1}]`}, {role: 'user', content: [{type: 'text', text: '{{ q }}'}]}]",
    );
    project.import().exits(0).says("no tokens are counted");
    project.run_live().exits(1).says("OPENAI_API_KEY is not set");
    let run = ["run", "--live", "--accept", "--format=json", "--cases"];
    let ran = Ran::of(project.binary().args(run).env("OPENAI_API_KEY", "abc"));
    assert_eq!(outputs(ran.exits(0)), ["seen"]);
    let asked = &model.asked()[0];
    let head = [&*asked.line, &*asked.headers["authorization"]];
    assert_eq!(head, ["POST /v1/chat/completions", "Bearer abc"]);
    let messages = json!([
        {"role": "system", "content": "[3]"},
        {"role": "user", "content": [{"type": "text", "text": "say \"hi\""}]},
    ]);
    let body = json!({"model": "m", "temperature": 0, "max_tokens": 1024, "seed": 3, "messages": messages});
    assert_eq!(asked.body, body);
}

#[test]
#[ignore = "needs Node.js"]
fn a_text_goes_to_a_model_or_a_program_and_other_nunjucks_in_it_is_a_case_error() {
    for provider in ["echo".into(), provider(&parrot()).to_string()] {
        let project = project_with(&provider, "({vars}) => ({prompt: `${vars.q} {{n}}`})");
        project.import().exits(0);
        assert_eq!(outputs(project.run_live().exits(0)), ["say \"hi\" 2"]);
        project.write("make.mjs", "export const ask = () => '{{ q | upper }}';");
        project.run_live().exits(1).has_error("a", "Nunjucks");
    }
}

#[test]
fn a_function_that_the_adapter_cannot_follow_is_listed() {
    let rows = [
        ("openai:m", "({provider}) => provider.id", "has `provider`"),
        ("openai:m", "() => ({prompt: 'a', config: {seed: 1}})", "has `config`"),
        ("openai:m", "() => '{{ q | upper }}'", "has `{{ q |`"),
        ("anthropic:m", "() => 'a'", "can go only to"),
        ("file://bot.py", "() => 'a'", "can go only to"),
        ("http://127.0.0.1:9", "() => 'a'", "can go only to"),
    ];
    for (provider, function, words) in rows {
        project_with(provider, function).import().exits(1).says(words);
    }
}
