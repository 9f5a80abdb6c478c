use serde_json::json;

use crate::server::{Response, Server};
use crate::support::{Project, Ran};
use crate::{CONFIG, outputs, parrot, provider_with};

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
      transformResponse: json.data[0].text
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
    project.import().exits(0).says("wrote evals/promptfoo_adapter.py");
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
        "prompts: '{{q}}'\nproviders: ['github:openai/gpt-4o']",
    ];
    for config in configs {
        let project = Project::with_config(&format!("{config}\n{TESTS}"));
        project.import().exits(1).says("and no target").says("name your system under `target`");
        project.evalgate(&["check"]).exits(0);
        project.run_live().exits(1).says("name-your-system-here");
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_response_is_read_by_the_configs_own_javascript() {
    let service = Server::new(|asked| Response::ok(json!({"reply": {"said": asked.body["ask"]}})));
    let project = Project::with_config(&format!(
        r#"prompts: 'Q: {{{{q}}}}'
providers:
  - id: {}/ask?q={{{{q}}}}
    config:
      method: POST
      headers: {{X-Team: '{{{{ env.TEAM }}}}'}}
      body: {{ask: '{{{{prompt}}}} {{% raw %}}{{{{q}}}}{{% endraw %}}'}}
      transformResponse: json.text || json.reply
tests: [{{vars: {{q: 'a&"b'}}, assert: [{{type: contains, value: Q, transform: output.said}}]}}]"#,
        service.url
    ));
    project.import().exits(0);
    project.run_live().exits(1).says("TEAM is not set");
    let run = ["run", "--live", "--accept", "--format=json", "--cases"];
    let ran = Ran::of(project.binary().args(run).env("TEAM", "blue"));
    assert_eq!(outputs(ran.exits(0)), [r#"{"said":"Q: a&\"b {{q}}"}"#]);
    let asked = &service.asked()[0];
    assert_eq!([&*asked.line, &*asked.headers["x-team"]], ["POST /ask?q=a%26%22b", "blue"]);
}

#[test]
#[ignore = "needs Python and Node.js"]
fn a_program_gets_its_base_path_and_the_variables_of_dotenv() {
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nevaluateOptions: {{repeat: 1}}
providers: [{{id: 'exec:sh bot.sh', config: {{basePath: app}}}}, file://bot.py]\n{TESTS}"
    ));
    project
        .write(".env", "# Ours\nexport GREETING=\"hi there\" # loud\n")
        .write("bot.sh", "echo wrong")
        .write("app/bot.sh", "echo \"$GREETING\"")
        .write(
            "bot.py",
            "import os\ndef call_api(*_):\n    return {'output': os.environ['GREETING']}",
        );
    project.import().exits(0);
    let ran = project.run_live();
    for suite in ran.exits(0).json()["suites"].as_array().unwrap() {
        assert_eq!(suite["results"][0]["output"], "hi there");
    }
}

#[test]
fn a_dotenv_that_the_adapter_does_not_load_is_listed() {
    let project = Project::new();
    project
        .write("pf/c.yaml", format!("prompts: '{{{{q}}}}'\nproviders: [file://bot.py]\n{TESTS}"));
    let ran = project.write(".env", "A=1").evalgate(&["import", "pf/c.yaml"]);
    ran.exits(1).says(".env: this file, which your code may read");
}

#[test]
fn a_base_url_from_the_shell_or_dotenv_is_read_when_the_suite_runs() {
    let (model, config) =
        (parrot(), format!("prompts: '{{{{q}}}}'\nproviders: [openai:m]\n{TESTS}"));
    let variables = [("OPENAI_BASE_URL", &*model.url), ("OPENAI_API_KEY", "abc")];
    let project = Project::with_config(&config);
    Ran::of(project.binary().args(["import", CONFIG]).envs(variables)).exits(0);
    assert_eq!(project.imported()["target"]["openai"]["base_url"], "${OPENAI_BASE_URL}");
    Ran::of(project.binary().args(["run", "--live", "--accept"]).envs(variables)).exits(0);
    assert_eq!(model.asked()[0].headers["authorization"], "Bearer abc");

    let project = Project::with_config(&config);
    project.write(".env", format!("OPENAI_BASE_URL={}\nOPENAI_TEMPERATURE=1", model.url));
    project.import().exits(1).says("OPENAI_BASE_URL; export it").says("OPENAI_TEMPERATURE");
    assert_eq!(project.imported()["target"]["openai"]["base_url"], "${OPENAI_BASE_URL}");
}

#[test]
fn a_model_is_sent_the_fields_and_asked_by_the_api_that_promptfoo_chooses() {
    let rows: Vec<serde_json::Value> = serde_yaml::from_str(include_str!("requests.yml")).unwrap();
    for row in rows {
        let model = Server::new(|_| Response::status(400, "{}"));
        let provider = provider_with(&model, row["id"].as_str().unwrap(), &row["config"]);
        let project = Project::with_config(&format!(
            "prompts: '{{{{q}}}}'\nproviders: [{provider}]\n{TESTS}"
        ));
        project.import().exits(0);
        Ran::of(project.binary().args(["run", "--live"]).env("ANTHROPIC_API_KEY", "abc"));
        let mut asked = model.asked().remove(0);
        let of_the_client = ["model", "messages", "input", "store", "include"];
        asked.body.as_object_mut().unwrap().retain(|key, _| !of_the_client.contains(&&**key));
        assert_eq!([&json!(asked.line), &asked.body], [&row["line"], &row["fields"]], "{row}");
    }
}

#[test]
fn reasoning_is_scored_unless_the_providers_hide_it() {
    for (config, reasoning) in
        [("{}", "keep"), ("{showThinking: true}", "keep"), ("{showThinking: false}", "drop")]
    {
        let project = Project::with_config(&format!(
            "prompts: '{{{{q}}}}'\nproviders: [{{id: 'groq:m', config: {config}}}]\n{TESTS}"
        ));
        project.import().exits(0);
        assert_eq!(project.imported()["reasoning"], reasoning);
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_whole_response_is_checked_as_promptfoo_writes_it() {
    let service = Server::new(|_| Response::ok("{\n  \"output\": \"yes\"\n}"));
    for (parser, seen) in [("", r#"{"output":"yes"}"#), (", transformResponse: json", "yes")] {
        let project = Project::with_config(&format!(
            "prompts: '{{{{q}}}}'\nevaluateOptions: {{repeat: 1}}
providers: [{{id: '{}', config: {{method: POST, body: {{q: '{{{{prompt}}}}'}}{parser}}}}}]
tests: [{{vars: {{q: a}}, assert: [{{type: equals, value: '{seen}'}}]}}]",
            service.url
        ));
        project.import().exits(0);
        assert_eq!(project.run_live().exits(0).value("assertions"), 1.0);
    }
}
