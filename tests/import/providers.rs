use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{Project, Ran};
use crate::{outputs, parrot};

const TESTS: &str = "tests: [{vars: {q: 'say \"hi\"'}, assert: [{type: contains, value: hi}]}]";

#[test]
fn each_provider_with_each_prompt_is_an_entry_that_sends_what_promptfoo_would() {
    let model = parrot();
    let project = Project::with_config(&format!(
        "env: {{OLLAMA_BASE_URL: '{0}'}}
prompts: ['Q: {{{{q}}}}', file://chat.json]
providers:
  - {{id: 'openai:gpt-4o', env: {{OPENAI_BASE_URL: '{0}/v1'}}, config: {{seed: 7, apiKey: '{{{{env.MY_KEY}}}}'}}}}
  - 'ollama:chat:llama3.2:1b': {{label: Local, config: {{num_predict: 9}}}}
{TESTS}",
        model.url
    ));
    let chat = |question: &str| {
        json!([
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "1+1"},
            {"role": "assistant", "content": "2"},
            {"role": "user", "content": question},
        ])
    };
    project
        .write("chat.json", chat("{{ q }}").to_string())
        .import()
        .exits(0)
        .says("a matrix of 4 entries");
    let sent = |entry: &str| {
        let suite = format!("evals/promptfoo.yaml@{entry}");
        Ran::of(project.binary().args(["run", "--live", "--accept", &suite]).env("MY_KEY", "abc"))
            .exits(0);
        model.asked().pop().unwrap()
    };
    let hosted = sent("gpt-4o-prompt1");
    let messages = json!([{"role": "user", "content": "Q: say \"hi\""}]);
    assert_eq!(
        hosted.body,
        json!({"model": "gpt-4o", "messages": messages, "temperature": 0, "max_tokens": 1024, "seed": 7})
    );
    assert_eq!(hosted.headers["authorization"], "Bearer abc");
    let local = sent("local-chat");
    assert_eq!(
        local.body,
        json!({"model": "llama3.2:1b", "messages": chat("say \"hi\""), "max_tokens": 9})
    );
    assert_eq!(
        (&*local.line, local.headers.get("authorization")),
        ("POST /v1/chat/completions", None)
    );
}

#[test]
fn an_http_provider_keeps_its_request_and_its_way_to_the_output() {
    let service = Server::new(|asked| Response::ok(json!({"data": [{"text": asked.body["ask"]}]})));
    let project = Project::with_config(&format!(
        r#"prompts: 'Q: {{{{q}}}}'
providers:
  - id: {}/ask
    config:
      method: post
      queryParams: {{v: 2}}
      headers: {{X-Team: '{{{{ env.TEAM }}}}'}}
      body: '{{"ask": "{{{{prompt}}}}", "raw": {{{{ q | dump }}}}{{% if image %}}, "image": 1{{% endif %}}}}'
      transformResponse: json.data[0]
defaultTest: {{options: {{transform: output.text}}}}
{TESTS}"#,
        service.url
    ));
    project.import().exits(0);
    let ran = Ran::of(
        project
            .binary()
            .args(["run", "--live", "--accept", "--format=json", "--cases"])
            .env("TEAM", "blue"),
    );
    assert_eq!(outputs(ran.exits(0)), ["Q: say \"hi\""]);
    let asked = &service.asked()[0];
    assert_eq!([&*asked.line, &*asked.headers["x-team"]], ["POST /ask?v=2", "blue"]);
    assert_eq!(asked.body, json!({"ask": "Q: say \"hi\"", "raw": "say \"hi\""}));
}

#[test]
#[ignore = "needs Python and Node.js"]
fn providers_that_are_programs_are_called_as_promptfoo_calls_them() {
    let project = Project::with_config(&format!(
        "prompts: 'Q: {{{{q}}}}'
providers:
  - {{id: 'file://app/bot.py:answer', config: {{mode: py}}}}
  - {{id: 'file://bot.cjs', config: {{mode: js}}}}
  - exec:sh bot.sh
  - echo
{TESTS}"
    ));
    project
        .write("app/bot.py", "async def answer(prompt, options, context):\n    print('noise')\n    return {'output': ' '.join([options['config']['mode'], prompt, context['vars']['q']])}\n")
        .write("bot.cjs", "module.exports = class { constructor(options) { this.mode = options.config.mode; } async callApi(prompt) { console.log('noise'); return {output: `${this.mode} ${prompt}`}; } };")
        .write("bot.sh", "echo \"sh $1\"");
    project.import().exits(0).says("wrote evals/promptfoo_provider.py");
    let ran = project.run_live();
    let suites = ran.exits(0).json()["suites"].as_array().unwrap().iter();
    let said: Vec<_> = suites
        .map(|suite| suite["results"][0]["output"].as_str().unwrap().replace("say \"hi\"", "_"))
        .collect();
    assert_eq!(said, ["py Q: _ _", "js Q: _", "sh Q: _", "Q: _"]);
}

#[test]
fn a_provider_gets_only_the_prompts_that_it_names() {
    let project = Project::with_config(&format!(
        "prompts: [{{label: long, raw: 'Please: {{{{q}}}}'}}, {{label: short, raw: '{{{{q}}}}'}}]
providers: [openai:a, {{id: 'openai:b', prompts: [short, lost]}}]\n{TESTS}"
    ));
    project.import().exits(1).says("no imported prompt has that label");
    let suite = project.imported();
    assert_eq!(
        Vec::from_iter(suite["matrix"].as_object().unwrap().keys()),
        ["a-long", "a-short", "b-short"]
    );
}

#[test]
fn without_a_provider_or_a_prompt_the_suite_loads_and_cannot_pass() {
    let configs = [
        "prompts: '{{q}}'\nproviders: ['bedrock:some-model']",
        "prompts: '{{q}}'\nproviders: ['openai:embedding:small']",
        "prompts: ['file://make.py:prompt']\nproviders: [openai:m]",
        "prompts: '{{q}}'\nproviders: [{id: http, config: {url: 'http://127.0.0.1:9', transformResponse: json.a || text}}]",
    ];
    for config in configs {
        let project = Project::with_config(&format!("{config}\n{TESTS}"));
        project.import().exits(1).says("and no target").says("name your system under `target`");
        project.evalgate(&["check"]).exits(0);
        project.run_live().exits(1).says("name-your-system-here");
    }
}
