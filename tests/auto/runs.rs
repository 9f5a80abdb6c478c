//! Errors, resuming, shards and the judge's bill.

use crate::server::{Response, Server};
use crate::service::{PROPOSAL, Service, noisy};

fn one_broken(case: usize) -> &'static str {
    if case == 0 { "0" } else { noisy(case) }
}

#[test]
fn an_error_stops_the_run_and_a_resumed_one_makes_only_the_other_calls() {
    let service = Service::new(noisy);
    let project =
        service.accepted(12, |case| if case == 2 { "11e111111" } else { one_broken(case) });
    let stopped = project.run();
    assert_eq!(stopped.failed(), ["s::run", "s::regression::exact_match"]);
    stopped.says("exact_match is inconclusive");
    assert_eq!((service.calls(), project.has(PROPOSAL)), (8 + 3 * 11, false));
    let resumed = project.evalgate(&["run", "--resume", "--format", "json"]);
    assert_eq!((resumed.failed(), service.calls()), (vec!["s::regression::exact_match"], 96 + 1));
    service.follow(one_broken);
    assert_eq!(resumed.metric("exact_match"), project.run().metric("exact_match"));
}

#[test]
fn a_tolerated_error_is_no_drop_unless_it_lasts() {
    let service = Service::new(|_| "1");
    let project = service.accepted(12, |case| if case == 0 { "e1" } else { "1" });
    project.edit_suite("auto}", "auto, max_errors: 1}").run().exits(0);
    service.follow(|case| if case == 0 { "e" } else { "1" });
    project.run().exits(1).says("fix the errors first");
}

#[test]
fn the_outcome_does_not_depend_on_how_many_calls_run_at_once() {
    let service = Service::new(noisy);
    let project = service.accepted(12, one_broken);
    let parallel = project.run();
    service.follow(one_broken);
    let serial = project.edit_suite("auto}", "auto, concurrency: 1}").run();
    assert_eq!(parallel.exits(1).stdout, serial.stdout);
}

#[test]
fn shards_collect_every_pass() {
    let service = Service::new(noisy);
    let project = service.accepted(12, |case| if case % 2 == 0 { "0" } else { "1" });
    for shard in ["1/2", "2/2"] {
        project.evalgate(&["run", "--shard", shard, "--out", "shards"]).exits(0);
    }
    let ran = project.evalgate(&["run", "--from", "shards", "--format", "json"]);
    assert_eq!(
        (&ran.exits(1).metric("exact_match")["regression"]["broken"], service.calls()),
        (&6.into(), 96)
    );
}

#[test]
fn a_judged_metric_is_gated_and_its_calls_are_counted() {
    let judge = Server::new(|asked| {
        let is_right = !asked.body["messages"][1]["content"].as_str().unwrap().contains("\nno\n");
        Response::completion(format!(r#"{{"reason": "r", "score": {}}}"#, u8::from(is_right)))
    });
    let service = Service::new(|_| "1");
    let project = service.suite(3);
    let keys = format!(
        "{{judge: {{rubric: r, scale: [0, 1]}}}}\njudge: {{model: m, base_url: '{}'}}",
        judge.url
    );
    project.edit_suite("{exact_match: {}}", &keys);
    // Equal replies share one verdict.
    project
        .evalgate(&["run", "--accept"])
        .exits(0)
        .says("the judge 3 calls, 3,000 tokens in and 600 out");
    service.follow(|case| if case == 0 { "0" } else { "1" });
    let ran = project.run();
    assert_eq!((ran.failed(), judge.count()), (vec!["s::regression::judge"], 4));
    assert_eq!(ran.suite()["spent"]["judge"]["calls"], 1);
}
