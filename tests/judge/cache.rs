//! What is asked again, what stays comparable, and what is never written down.

use std::fs;

use serde_json::json;

use crate::mock::*;
use crate::server::{Response, Server};
use crate::support::{Project, RUN, Ran};

const ALL: &str =
    "metrics: [judge: {rubric: Is it right}, faithfulness, answer_relevance, nugget_recall]";

#[test]
fn a_second_run_makes_no_call_and_gives_the_same_report() {
    let server = Server::new(literal);
    let project = suite(&server, ALL, numbered(3));
    let first = project.run();
    assert_eq!(server.count(), 3 * 5);
    assert_eq!(project.run().exits(0).suite()["results"], first.suite()["results"]);
    assert_eq!(server.count(), 3 * 5);
}

#[test]
fn equal_questions_in_one_run_get_one_verdict() {
    let server = Server::new(|asked| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        grade(if asked.attempt == 0 { 5 } else { 1 })
    });
    let rows = vec![json!({"input": "q", "output": "a"}); 6];
    assert_eq!(suite(&server, JUDGE, rows).run().value("judge"), 1.0);
    assert_eq!(server.count(), 1);
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let server = Server::new(|_| grade(2));
    let project = suite(&server, JUDGE, numbered(1));
    project.run();
    let [entry] = &files(&project, ".cache/cache/judge/**/*")[..] else { panic!("not one entry") };
    let whole = fs::read(entry).unwrap();
    let mut regraded = whole.clone();
    regraded[whole.iter().rposition(|&byte| byte == b'2').unwrap()] = b'5';
    for (before, damaged) in (1..).zip([regraded, whole[..whole.len() - 3].to_vec(), Vec::new()]) {
        fs::write(entry, damaged).unwrap();
        assert_eq!(project.run().exits(0).value("judge"), 0.25);
        assert_eq!(server.count(), before + 1);
    }
}

#[test]
fn another_model_rubric_or_setting_misses_the_cache_and_the_baseline() {
    for (old, new) in [
        ("model: m", "model: n"),
        ("Is it right", "Is it kind"),
        ("model: m", "model: m, params: {temperature: 0.5}"),
        ("model: m", "model: m, system: Be strict."),
        ("model: m", "model: m, prompt: '{{input}} /no_think'"),
        ("min: 0.1", "min: 0.1, scale: 10"),
        ("min: 0.1", "min: 0.1, show: input"),
    ] {
        let server = Server::new(|_| grade(4));
        let project = suite(&server, JUDGE, numbered(1));
        project.edit_suite("regression: off", "");
        project.run_and_accept().exits(0);
        project.edit_suite(old, new);
        assert!(project.run().failed().contains(&"s::regression::judge"), "{new}");
        assert_eq!(server.count(), 2, "{new}");
    }
}

#[test]
fn another_server_misses_the_cache_and_keeps_the_baseline() {
    let [one, two, three] = [(); 3].map(|()| Server::new(|_| grade(4)));
    let project = suite(&one, JUDGE, numbered(1));
    project.edit_suite("regression: off", "");
    project.run_and_accept().exits(0);
    project.edit_suite(&one.url, "${JUDGE_URL}");
    for server in [&two, &three] {
        let ran = Ran::of(project.binary().args(RUN).env("JUDGE_URL", &server.url));
        assert_eq!((ran.exits(0).verdict("judge"), server.count()), ("held", 1));
    }
}

#[test]
fn the_key_is_sent_and_appears_nowhere_else() {
    const KEY: &str = "sk-0123456789abcdef";
    let server = Server::new(|asked| {
        let key = &asked.headers["authorization"];
        match texts(asked, "output")[0] {
            "0" => Response::completion(json!({"reason": key, "score": 5}).to_string()),
            "1" => Response::completion(format!("no grade for {key}")),
            _ => Response::status(401, format!("bad key {key}")),
        }
    });
    let project = suite(&server, &format!("{JUDGE}\nrun: {{max_errors: 2}}"), numbered(3));
    project.edit_suite("model: m", "model: m, api_key_env: JUDGE_KEY");
    project.edit_suite("regression: off", "");
    let run = |key: &str| {
        let mut command = project.binary();
        command.args(RUN).arg("--accept").env("EVALGATE_REPORT_DIR", "report");
        Ran::of(command.env("JUDGE_KEY", key))
    };
    run(KEY).exits(0).says("${JUDGE_KEY}").never_says(KEY);
    assert_eq!(server.asked()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert!(project.has("evals/snapshots/s.snap") && project.has(".cache/cache/judge"));
    for file in files(&project, "**/*") {
        assert!(!String::from_utf8_lossy(&fs::read(&file).unwrap()).contains(KEY), "{file:?}");
    }
    // A new key keeps the one verdict that there is.
    run("sk-another-0123456789");
    assert_eq!(server.count(), 3 + 2);
}

/// Any change to the instructions makes every user's baseline incomparable.
#[test]
fn signatures_stay_as_they_were_released() {
    let ran = suite(&Server::new(literal), ALL, numbered(1)).run();
    let signatures = ["judge", "faithfulness", "answer_relevance", "nugget_recall"]
        .map(|name| ran.metric(name)["signature"].as_str().unwrap());
    assert_eq!(
        signatures,
        [
            "judge v1 by=judge model=m prompt=b8b38ac115fa scale=1..5",
            "faithfulness v1 by=judge model=m prompt=6bf2157bcf9e",
            "answer_relevance v1 by=judge model=m prompt=d792444e6bbc",
            "nugget_recall v1 by=judge model=m prompt=380564649f18"
        ]
    );
}

#[test]
fn a_cache_that_cannot_be_written_is_warned_of_once() {
    let server = Server::new(literal);
    let project = suite(&server, "metrics: [faithfulness, answer_relevance]", numbered(3));
    let ran = project.write(".cache/cache", "a file where the folder belongs").run();
    ran.exits(0).says("`EVALGATE_CACHE_DIR`");
    assert_eq!(ran.stderr.matches("warning: cannot write to the cache").count(), 1);
}

#[test]
fn a_failure_says_when_only_the_judge_has_changed_its_mind() {
    const HINT: &str = "the judge answered otherwise";
    let (rubric, judge) =
        ("assert: [rubric: Is right]", "metrics: {judge: {rubric: Right, scale: [0, 1]}}");
    for (keys, first) in [(rubric, 1), (judge, 1), (judge, 0)] {
        let server =
            Server::new(move |asked| grade(if asked.attempt == 0 { first } else { 1 - first }));
        let project = Project::with_suite(&format!(
            "judge: {{base_url: '{}', model: m}}\n{keys}\ndataset: d.jsonl\nsnapshot: ratchet",
            server.url
        ));
        let rows = |output: &str| {
            Vec::from_iter((0..8).map(|n| json!({"input": format!("q{n}"), "output": output})))
        };
        project.write_rows("evals/d.jsonl", rows("Oslo")).run_and_accept();
        fs::remove_dir_all(project.path(".cache")).unwrap();
        assert_eq!(project.evalgate(&["run"]).exits(1).printed().matches(HINT).count(), 1);
        if first == 0 {
            project.run_and_accept();
            project
                .write_rows("evals/d.jsonl", rows("Bergen"))
                .evalgate(&["run"])
                .exits(1)
                .never_says(HINT);
        }
    }
}
