use crate::support::{Project, Ran};
use crate::{CONFIG, SUITE, parrot};

const TESTS: &str = "tests: [{vars: {q: a}, assert: [type: is-json]}]";

#[test]
fn no_key_is_copied_or_printed() {
    let project = Project::with_config(
        r#"env: {OPENAI_API_KEY: hunter2-01, DATABASE: hunter2-02}
prompts: '{{q}}'
providers:
  - {id: 'openai:a', config: {apiKey: hunter2-03, passthrough: {access_token: hunter2-04}, odd: {secret: hunter2-05}}}
  - {id: 'openai:b', config: {apiBaseUrl: 'http://me:hunter2-06@127.0.0.1:9/v1', headers: {X-Api-Key: hunter2-07}}}
  - {id: 'azure:chat:c', config: {apiHost: example.invalid, apiKey: hunter2-08}}
  - {id: 'bedrock:d', config: {secretAccessKey: hunter2-09, sessionToken: hunter2-10}}
  - id: 'http://127.0.0.1:9/ask?key=hunter2-11'
    config:
      headers: {Authorization: Bearer hunter2-12, X-Other: '{{apiKey}}', X-Odd: sk-hunter2-13-0123456789abcdef}
      body: '{"q": "{{prompt}}", "password": "hunter2-14"}'
      auth: {type: basic, password: hunter2-15}
  - {id: http, config: {request: "POST /a?token=hunter2-16 HTTP/1.1\nAuthorization: Bearer hunter2-17\nCookie: s=hunter2-18"}}
  - {id: 'file://bot.py', config: {api_key: hunter2-19}}
  - 'exec: ./bot --api-key hunter2-20'
  - {id: 'openai:e', config: {apiBaseUrl: 'http://127.0.0.1:9/v1', apiKey: hunter2-21}}
  - {id: 'replicate:f', env: {OTHER: hunter2-25}, config: {headers: {X-Custom: hunter2-26}}}
redteam: {provider: {id: 'openai:f', config: {apiKey: hunter2-22}}}
tests:
  - vars: {q: a, apiKey: hunter2-23}
    assert: [type: is-json, {type: javascript, value: "ask('Bearer hunter2-27')"}, {type: python, value: a, config: {api_key: hunter2-28}}, {type: similar, value: a, provider: {id: 'openai:g', config: {apiKey: hunter2-24}}}]
"#,
    );
    project
        .import()
        .exits(1)
        .never_says("hunter2")
        .says("set OPENAI_API_KEY instead")
        .says("set X_API_KEY instead");
    let suite = project.read(SUITE);
    assert!(!suite.contains("hunter2"), "{suite}");
    // OpenAI's key must not go to the server that the typed key was for.
    assert_eq!(project.imported()["matrix"]["e"]["openai"]["api_key_env"], "PROVIDER_API_KEY");
    project.evalgate(&["check"]).exits(0);
}

#[test]
fn a_key_in_any_part_of_a_url_becomes_a_variable_of_its_own() {
    let project = Project::with_config(&format!(
        r#"prompts: '{{{{q}}}}'
providers:
  - {{id: 'http://127.0.0.1:9/a?code=hunter2-01==&lang=de', label: a}}
  - {{id: http, label: b, config: {{url: 'http://127.0.0.1:8/b', queryParams: {{code: hunter2-02}}}}}}
  - {{id: 'http://hunter2-03-token@127.0.0.1:9/hunter2X04aB3dE6gH9jK2mN5/c?code=en', label: c}}
  - {{id: 'http://127.0.0.1:9/d?id=hunter2005aaaabbbbccccdddd', label: d, config: {{headers: {{X-Id: hunter2006aaaabbbbccccdddd}}}}}}
  - {{id: 'file://bot.py', config: {{endpoint: 'http://127.0.0.1:9/?code=hunter2-07'}}}}
  - {{id: 'webhook:http://127.0.0.1:9/e?code=hunter2-08', config: {{queryParams: {{code: hunter2-09}}}}}}
  - 'exec: ./bot http://127.0.0.1:9/f?code=hunter2-10'
{TESTS}"#
    ));
    project.import().exits(1).never_says("hunter2").says("set URL_CODE_2 instead");
    assert!(!project.read(SUITE).contains("hunter2"), "{}", project.read(SUITE));
    let urls = ["a", "b", "c"].map(|it| project.imported()["matrix"][it]["http"]["url"].clone());
    let expected = [
        "http://127.0.0.1:9/a?code=${URL_CODE}&lang=de",
        "http://127.0.0.1:8/b?code=${URL_CODE_2}",
        "http://${URL_USER}@127.0.0.1:9/${URL_PATH}/c?code=en",
    ];
    assert_eq!(urls, expected);
    project.evalgate(&["check"]).exits(0);
}

#[test]
fn each_server_is_sent_the_key_that_its_provider_had() {
    for (keys, expected) in [(["one", "two"], ["1", "2"]), (["one", "one"], ["1", "1"])] {
        let servers = [parrot(), parrot()];
        let providers = [0, 1].map(|it| {
            let (url, key) = (&servers[it].url, keys[it]);
            format!("{{id: 'openai:m{it}', config: {{apiBaseUrl: '{url}', apiKey: {key}}}}}")
        });
        let config =
            format!("prompts: '{{{{q}}}}'\nproviders: [{}]\n{TESTS}", providers.join(", "));
        let project = Project::with_config(&config);
        project.import().says("set PROVIDER_API_KEY instead");
        let variables = [("PROVIDER_API_KEY", "1"), ("PROVIDER_API_KEY_2", "2")];
        Ran::of(project.binary().args(["run", "--live"]).envs(variables));
        let sent = servers.map(|server| server.asked()[0].headers["authorization"].clone());
        assert_eq!(sent, expected.map(|key| format!("Bearer {key}")));
    }
}

#[test]
fn nothing_is_overwritten() {
    let project =
        Project::with_config(&format!("prompts: '{{{{q}}}}'\nproviders: [echo]\n{TESTS}"));
    project.write(SUITE, "mine").write("evals/promptfoo_adapter.mjs", "mine too");
    project.import().exits(2).says("--out");
    project.evalgate(&["import", CONFIG, "--out", "evals/other.yaml"]).exits(0);
    assert_eq!(
        [project.read(SUITE), project.read("evals/promptfoo_adapter.mjs")],
        ["mine", "mine too"]
    );
}

#[test]
fn a_config_that_gives_no_suite_says_why_and_writes_nothing() {
    let faults = [
        ("prompts: [", "promptfooconfig.yaml:"),
        ("metrics: [exact_match]", "not a promptfoo config"),
        ("prompts: '{{q}}'\ntests: file://gone.csv", "there is no file `gone.csv`"),
        ("prompts: '{{q}}'\ntests: file://make.py:tests", "`import` runs none"),
        ("prompts: '{{q}}'\nredteam: {plugins: [pii]}", "promptfoo redteam generate"),
        ("a: {b: [{$ref: '#/a'}, {$ref: '#/a'}]}\ntests: []", "never ends"),
    ];
    for (config, words) in faults {
        let project = Project::with_config(config);
        project.import().exits(2).says(words);
        assert!(!project.has("evals"));
    }
    let project = Project::new();
    project
        .write("config.js", "module.exports = {}")
        .evalgate(&["import", "config.js"])
        .exits(2)
        .says("JSON file");
    project.import().exits(2).says("cannot read");
}

#[test]
fn no_template_or_pattern_makes_it_panic() {
    const PARTS: [&str; 24] = [
        "{{",
        "}}",
        "{%",
        "%}",
        "{#",
        "#}",
        "-",
        " ",
        "q",
        "é",
        ".",
        "[",
        "]",
        "|",
        "\\",
        "{",
        "if q",
        "else",
        "endif",
        "for a in q",
        "endfor",
        "raw",
        "endraw",
        "^",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut text =
        || (0..random.usize(..9)).map(|_| PARTS[random.usize(..PARTS.len())]).collect::<String>();
    let kinds = ["regex", "contains", "equals", "javascript", "contains-any"].into_iter().cycle();
    let test = |kind| serde_json::json!({"vars": {"q": text()}, "assert": [{"type": kind, "value": text()}]});
    let tests: Vec<_> = kinds.take(1_000).map(test).collect();
    let project = Project::with_config(&format!(
        "prompts: '{{{{q}}}}'\nproviders: [openai:m]\ntests: {:#}",
        serde_json::json!(tests)
    ));
    project.import().exits(1).says("1,000 cases").never_says("does not load");
}
