//! Which model answered and when, and a provider that has changed since.

use serde_json::json;

use crate::server::Response;
use crate::support::Ran;
use crate::team::{FOLDER, Team, program};

/// The provider first serves `m-1`, which is right. After that it gives `later`.
fn drifting(later: fn() -> Response) -> Team {
    let keys = "run: {repeats: 1, retries: 0}";
    let team = Team::with(program(true), 2, keys, move |asked| match asked.attempt {
        0 => answer("m-1", "yes"),
        _ => later(),
    });
    team.edit_suite("value: 'yes'", "value: 'yes', min: 1");
    let team = team.recorded();
    for (case, day) in [("c0", "2025-03-01"), ("c1", "2025-04-02")] {
        let file = format!("{FOLDER}/{case}.cassette");
        let text = team.read(&file);
        team.edit(&file, &text.split_once("response 1.1 ").unwrap().1[..10], day);
    }
    team
}

fn answer(model: &str, content: &str) -> Response {
    Response::ok(json!({"model": model, "choices": [{"message": {"content": content}}]}))
}

#[test]
fn every_report_names_the_model_and_the_days() {
    let team = drifting(|| answer("m-2", "yes"));
    let served =
        json!([{"service": "openai", "model": "m-1", "recorded": ["2025-03-01", "2025-04-02"]}]);
    assert_eq!(team.run_in("").suite()["cassette"]["served"], served);
    let terminal = team.evalgate(&["run", "--report-dir", "reports"]).printed();
    for report in [terminal, team.read("reports/report.md"), team.read("reports/report.html")] {
        assert!(
            ["m-1", "2025-03-01", "2025-04-02"].iter().all(|it| report.contains(it)),
            "{report}"
        );
    }
    let off = team.run_in("off");
    let cassette = &off.exits(0).suite()["cassette"];
    assert_eq!(
        cassette["served"],
        json!([{"service": "openai", "model": "m-2", "recorded": null}])
    );
    assert!(cassette["on_cassette"].is_null());
}

#[test]
fn a_failure_under_off_says_whether_the_code_passes_on_the_cassette() {
    let team = drifting(|| answer("m-2", "no"));
    let files = team.cassette();
    let models = "`openai` now answers as `m-2`. The cassette has `m-1`, recorded from 2025-03-01";
    let off = team.run_in("off");
    off.exits(1).says("The same code passes on the cassette").says(models);
    assert_eq!(off.suite()["cassette"]["on_cassette"]["passes"], true);
    assert_eq!((team.provider.count(), team.cassette()), (4, files));

    let unconfigured = Ran::of(team.binary_in("off").env_remove("PROVIDER"));
    unconfigured.says("PROVIDER").never_says("passes on the cassette");

    team.edit_suite("value: 'yes'", "value: 'maybe'");
    team.run_in("off").exits(1).says(models).never_says("passes on the cassette");
}

#[test]
fn a_model_that_is_retired_is_told_from_a_fault_in_a_function() {
    let team = drifting(|| Response::status(404, "no such model"));
    team.edit_suite(&program(true).to_string(), "{function: answer}");
    Ran::of(&mut team.harness_in("off")).exits(101).says("The same code passes on the cassette");
}
