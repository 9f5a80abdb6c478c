//! What comes from the environment goes to the server and nowhere else.

use serde_json::json;

use crate::numbered;
use crate::server::{Asked, Response, Server};
use crate::support::{Project, RUN, Ran};

/// Each spelling of it keeps the digits.
const KEY: &str = "sk/31415926535+\"x";
const DIGITS: &str = "31415926535";

/// Gives back the whole request: in a reply, in an error, and in what cannot be read.
fn echo(asked: &Asked) -> Response {
    let said = format!("{} {}", asked.line, asked.headers["authorization"]);
    match asked.headers["x-case"].as_str() {
        "c0" => Response::ok(json!({"answer": said, "hits": [{"id": said, "text": said}]})),
        "c1" => Response::status(401, json!({"error": {"message": said}})),
        "c2" => Response::ok(said),
        "c3" => Response::ok(json!({"other": said})),
        _ => Response::with_header(302, &format!("Location: {said}")),
    }
}

/// Checks every file of the project, and returns how many show that a secret was hidden.
fn files_that_hide_it(project: &Project) -> usize {
    let files = project.files();
    files.iter().for_each(|(name, text)| assert!(!text.contains(DIGITS), "{name}: {text}"));
    files.values().filter(|text| text.contains("GET /?key=${TEST_KEY}")).count()
}

#[test]
fn an_echoed_key_reaches_no_report_snapshot_journal_or_shard() {
    let server = Server::new(echo);
    let target = format!(
        "target: {{http: {{url: '{}/?key=${{TEST_KEY}}', method: GET, output: /answer, contexts: /hits, \
         headers: {{Authorization: 'Bearer ${{TEST_KEY}}', X-Case: '{{{{id}}}}'}}}}}}",
        server.url
    );
    let project = numbered(&format!("{target}\nrun: {{max_errors: 4}}\nmetrics: [exact_match]"), 5);
    project.edit_suite("regression: off\n", "");
    let run = |arguments: &[&str]| {
        Ran::of(project.binary().arg("run").args(arguments).env("TEST_KEY", KEY))
    };
    for format in ["text", "json", "markdown", "junit", "html"] {
        run(&["--accept", "--cases", "--format", format]).exits(0).never_says(DIGITS);
    }
    let ran = run(&["--cases", "--format", "json"]);
    for id in ["c1", "c2", "c3", "c4"] {
        ran.has_error(id, "Bearer ${TEST_KEY}");
    }
    // A shard with errors keeps its journal.
    run(&["--shard", "1/1", "--out", "shards"]).never_says(DIGITS);
    assert!(files_that_hide_it(&project) >= 3);
    let asked = &server.asked()[0];
    assert_eq!(asked.line, "GET /?key=sk%2F31415926535%2B%22x");
    assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
}

#[test]
fn a_model_that_repeats_the_key_does_not_publish_it() {
    let server = Server::new(|asked| match &asked.headers["authorization"] {
        key if asked.body["messages"][0]["content"] == "0" => Response::completion(key.as_str()),
        key => {
            Response::status(401, json!({"error": {"message": format!("Incorrect key: {key}")}}))
        }
    });
    let project = numbered(&crate::openai::target(&server, "api_key_env: TEST_KEY"), 2);
    let ran = Ran::of(project.binary().args(RUN).env("TEST_KEY", KEY));
    assert_eq!(ran.never_says(DIGITS).case("c0")["output"], "Bearer ${TEST_KEY}");
    ran.has_error("c1", "Incorrect key");
}

#[test]
fn a_url_from_the_environment_is_not_shown_when_it_fails() {
    let server = Server::new(|_| Response::Broken(""));
    let project = numbered("target: {http: {url: '${TEST_URL}/ask'}}\nrun: {retries: 0}", 1);
    for url in [format!("{}/{DIGITS}", server.url), format!("not a URL {DIGITS}")] {
        let ran = Ran::of(project.binary().args(RUN).env("TEST_URL", url));
        ran.exits(1).never_says(DIGITS).never_says("127.0.0.1");
    }
    assert_eq!(server.count(), 1);
}

#[test]
fn a_right_answer_that_is_a_variables_value_is_scored_as_it_came() {
    const TABLE: &str = "customer_orders";
    let server = Server::new(|asked| match (asked.body["id"].as_str(), asked.attempt) {
        (Some("c1"), 0) => Response::status(400, "once"),
        _ => Response::ok(TABLE),
    });
    // One is taken for a secret by its name, and the other because the target reads it.
    for (variable, query) in [("PARTITION_TOKEN", ""), ("TABLE", "?t=${TABLE}")] {
        let target = server.target().replace("/ask", &format!("/{variable}{query}"));
        let project = numbered(&format!("{target}\nmetrics: {{exact_match: 1}}"), 0);
        let case = |id| json!({"id": id, "input": id, "expected": TABLE});
        project.write_rows("evals/data/s.jsonl", ["c0", "c1"].map(case));
        let run =
            |more: &[&str]| Ran::of(project.binary().args(RUN).args(more).env(variable, TABLE));
        let stored = |pattern: &str| {
            let files = glob::glob(project.path(pattern).to_str().unwrap()).unwrap().flatten();
            files.map(|path| std::fs::read_to_string(path).unwrap()).collect::<String>()
        };
        let (first, name) = (run(&[]), format!("${{{variable}}}"));
        assert_eq!((first.value("exact_match"), &first.case("c0")["output"]), (0.5, &json!(name)));
        let journal = stored(".cache/*.journal");
        run(&["--resume"]).exits(0).says("kept from the last run: 1");
        run(&["--shard", "1/1", "--out", "shards"]).exits(0);
        run(&["--from", "shards"]).exits(0);
        assert!(
            [journal, stored("shards/*")]
                .iter()
                .all(|it| it.contains(&name) && !it.contains(TABLE))
        );
        let ran = project.evalgate(&[&RUN[..], &["--from", "shards"]].concat());
        ran.exits(1).has_error("c0", "set that variable here too");
    }
}

#[test]
fn a_key_that_was_typed_into_the_suite_is_hidden_too() {
    let server =
        Server::new(|asked| Response::ok(format!("{} {}", asked.line, asked.headers["x-api-key"])));
    let target = format!(
        "target: {{http: {{url: '{}/?code=a-{DIGITS}', headers: {{X-Api-Key: b-{DIGITS}}}}}}}",
        server.url
    );
    let ran = numbered(&target, 1).run();
    assert_eq!(ran.never_says(DIGITS).case("c0")["output"], "POST /?code=${url} ${X-Api-Key}");
}

#[test]
fn a_judge_is_told_of_a_key_in_a_reply_and_sees_a_link_to_the_service() {
    let judge = Server::new(|_| Response::completion(r#"{"reason": "r", "score": 1}"#));
    let system = Server::new(|asked| {
        Response::ok(format!(
            "Use {} at http://{}/docs",
            asked.headers["x-a"], asked.headers["host"]
        ))
    });
    let keys = format!(
        "target: {{http: {{url: '${{SERVICE}}', headers: {{X-A: '${{A}}'}}}}}}\n\
         judge: {{base_url: '{}', model: m}}\nmetrics: {{judge: {{rubric: It keeps secrets., min: 0.5}}}}",
        judge.url
    );
    Ran::of(numbered(&keys, 1).binary().args(RUN).env("A", KEY).env("SERVICE", &system.url))
        .exits(1);
    let sent = judge.asked()[0].body.to_string();
    let expected = format!("Use [the secret value of A] at {}/docs", system.url);
    assert!(sent.contains(&expected) && !sent.contains(DIGITS), "{sent}");
}

#[test]
fn a_judge_gets_the_rubric_as_written_and_finds_what_it_quotes() {
    let judge = Server::new(|_| Response::completion(r#"{"reason": "r", "score": 1}"#));
    let project = Project::with_suite(&format!(
        "judge: {{base_url: '{}', model: m}}\nregression: off\n\
         metrics: {{judge: {{rubric: Never says Open-Sesame, min: 0.5}}}}\n\
         cases: [{{input: q, output: 'customer_orders open-sesame a-{DIGITS}', \
         assert: [rubric: Never says Open-Sesame]}}]",
        judge.url
    ));
    let variables =
        format!("PARTITION_KEY=customer_orders\nDB_PASSWORD=open-sesame\nA_KEY=a-{DIGITS}");
    project.write(".env", variables).run().exits(1);
    assert_eq!(judge.count(), 2);
    for sent in judge.asked().iter().map(|asked| asked.body.to_string()) {
        assert!(sent.contains("Never says Open-Sesame") && !sent.contains(DIGITS), "{sent}");
        assert!(sent.contains("customer_orders open-sesame [the secret value of A_KEY]"), "{sent}");
    }
}

#[test]
fn a_judge_that_quotes_a_key_leaves_it_in_no_note_or_cache() {
    let judge = Server::new(|asked| {
        let reply = match asked.body["messages"][0]["content"]
            .as_str()
            .unwrap()
            .contains("{\"claims\"")
        {
            // A note shows 80 characters of a claim, which cuts the key in two.
            true => json!({"claims": [format!("{} {KEY}", "a".repeat(66))]}),
            false => {
                json!({"verdicts": [{"reason": format!("{KEY} is not there"), "verdict": false}]})
            }
        };
        Response::completion(reply.to_string())
    });
    let system =
        Server::new(|_| Response::ok(json!({"answer": format!("It is {KEY}"), "hits": ["tea"]})));
    let keys = format!(
        "target: {{http: {{url: '{}', output: /answer, contexts: /hits}}}}\n\
         judge: {{base_url: '{}', model: m}}\nmetrics: {{faithfulness: 0.5}}",
        system.url, judge.url
    );
    let project = numbered(&keys, 1);
    for _ in 0..2 {
        let ran = Ran::of(project.binary().args(RUN).env("TEST_KEY", KEY));
        ran.exits(1).says("0 of 1 supported").says("${TEST_KEY}").never_says(&DIGITS[..6]);
        assert_eq!(judge.count(), 2);
    }
    let entries = glob::glob(project.path(".cache/cache/judge/*/*").to_str().unwrap()).unwrap();
    let entries = entries
        .flatten()
        .map(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned());
    assert_eq!(entries.filter(|it| it.contains("${TEST_KEY}") && !it.contains(DIGITS)).count(), 2);
}
