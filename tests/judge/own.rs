//! A metric with a judge of its own.

use crate::mock::*;
use crate::server::{Response, Server};
use crate::support::{Project, RUN, Ran};

const KEYS: [(&str, &str); 2] = [("FIRST", "first-7c1e9b44d0"), ("SECOND", "second-52aa08f3e6")];

/// `usual` asks the suite's judge, and `other` the one that `own` makes of it.
fn two_judges(server: &Server, own: &str) -> Project {
    let keys = format!(
        "metrics:\n  usual: {{use: judge, rubric: r, min: 0}}\n  other: {{use: judge, rubric: r, judge: {own}}}"
    );
    let project = suite(server, &keys, numbered(1));
    let settings = "model: m, api_key_env: FIRST, headers: {x-team: a}, params: {seed: 1}";
    project.edit_suite("model: m}\n", &format!("{settings}}}\n"));
    project
}

fn run(project: &Project, flags: &[&str]) -> Ran {
    Ran::of(project.binary().args(RUN).args(flags).envs(KEYS))
}

#[test]
fn it_keeps_what_it_does_not_change() {
    let server = Server::new(|asked| grade(if asked.body["model"] == "m" { 5 } else { 2 }));
    let project = two_judges(&server, "{model: n, params: {top_p: 1}, prompt: '{{input}} Go.'}");
    let ran = run(&project, &[]);
    assert_eq!([ran.exits(0).value("usual"), ran.value("other")], [1.0, 0.25]);
    assert!(ran.metric("other")["signature"].as_str().unwrap().contains("model=n"));
    let asked = server.asked().into_iter().find(|it| it.body["model"] == "n").unwrap();
    assert_eq!([&asked.body["seed"], &asked.body["top_p"]], [1, 1]);
    assert_eq!(asked.headers["authorization"], format!("Bearer {}", KEYS[0].1));
    assert!(user(&asked).ends_with(" Go.") && texts(&asked, "output") == ["0"]);
}

#[test]
fn no_key_or_header_goes_to_another_server_and_no_key_to_a_report() {
    let (first, second) = (Server::new(|_| grade(5)), Server::new(|_| grade(1)));
    run(&two_judges(&first, &format!("{{base_url: '{}'}}", second.url)), &[]).exits(0);
    let headers = &second.asked()[0].headers;
    assert!(!headers.contains_key("authorization") && !headers.contains_key("x-team"));

    let project =
        two_judges(&first, &format!("{{base_url: '{}', api_key_env: SECOND}}", second.url));
    project.edit("evals/data/s.jsonl", "\"0\"", &format!("\"{}\"", KEYS[1].1));
    run(&project, &[]).exits(0).never_says(KEYS[1].1);
    assert_eq!(second.asked()[1].headers["authorization"], format!("Bearer {}", KEYS[1].1));
    assert!(!first.asked()[1].body.to_string().contains(KEYS[1].1));
}

#[test]
fn another_vendors_api_takes_neither_the_suites_address_nor_its_key() {
    let (first, second) = (Server::new(|_| grade(5)), Server::new(|_| Response::status(401, "")));
    run(&two_judges(&first, &format!("{{api: anthropic, base_url: '{}'}}", second.url)), &[]);
    let asked = &second.asked()[0];
    assert!(asked.line.ends_with("/messages"), "{}", asked.line);
    assert!(asked.headers.iter().all(|(name, it)| name != "x-team" && !it.contains(KEYS[0].1)));
    // Beside the suite's `base_url` this key would be a load error.
    two_judges(&first, "{api: anthropic, api_key_env: SECOND}").evalgate(&["check"]).exits(0);
}

#[test]
fn a_cassette_tells_apart_two_servers_with_one_name_for_their_models() {
    let (first, second) = (Server::new(|_| grade(5)), Server::new(|_| grade(1)));
    let project = two_judges(&first, &format!("{{base_url: '{}/v1'}}", second.url));
    project.edit_suite("metrics:", "cassette: true\nmetrics:");
    for ran in [run(&project, &["--cassette", "record"]), project.run()] {
        assert_eq!([ran.exits(0).value("usual"), ran.value("other")], [1.0, 0.0]);
    }
    assert_eq!([first.count(), second.count()], [1, 1]);
}

#[test]
fn another_model_needs_approval() {
    let server = Server::new(|_| grade(5));
    let project = two_judges(&server, "{model: n}");
    project.git(&["init", "-q", "-b", "main"]).commit().edit_suite("model: n", "model: kind");
    run(&project, &["--against", "main"]).exits(1).says("other: its definition went from");
}

#[test]
fn what_cannot_work_is_a_load_error() {
    let server = Server::new(|_| grade(5));
    for (own, words) in [
        ("{api_key_env: SECOND}", "name the `base_url` that it is for"),
        ("{headers: {x-api-key: '${SECOND}'}}", "name the `base_url` that it is for"),
        ("{modle: n}", "did you mean `model`"),
        ("n", "`judge: {model: NAME}`"),
        ("{model: null}", "`model` is missing"),
    ] {
        two_judges(&server, own).evalgate(&["check"]).exits(2).says(words).says("s.yaml:4");
    }
    let keys = "assert: [rubric: {value: r, judge: {model: n}}]";
    suite(&server, keys, numbered(1)).evalgate(&["check"]).exits(2).says("list it under `metrics`");
}
