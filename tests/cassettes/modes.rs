//! The four modes, for each kind of system.

use serde_json::json;

use crate::support::Ran;
use crate::team::{KEY, Team, counts, model, program};

const TWICE: &str = "run: {repeats: 2}";

#[test]
fn a_program_is_recorded_once_and_then_runs_without_a_key_or_a_provider() {
    for is_persistent in [false, true] {
        let team = Team::with(program(is_persistent), 3, TWICE, model).recorded();
        assert_eq!(team.provider.count(), 6);
        let asked = &team.provider.asked()[0];
        assert_eq!(asked.line, "POST /v1/chat/completions");
        assert_eq!(asked.headers["authorization"], format!("Bearer {KEY}"));
        let (mut recorded, files) = (team.take("received"), team.cassette());
        recorded.dedup();
        team.take("given");

        let replayed = Ran::of(team.binary_in("").env("OPENAI_API_KEY", KEY));
        assert_eq!(counts(replayed.exits(0)), [6, 0, 0]);
        assert_eq!(team.take("received"), recorded);
        assert!(team.take("given").iter().all(|it| it.ends_with(" evalgate-placeholder-key")));
        assert_eq!(counts(team.run_in("record").exits(0)), [6, 0, 0]);
        assert_eq!((team.provider.count(), team.cassette()), (6, files));
    }
}

#[test]
fn a_function_gets_an_address_of_its_own_for_each_call() {
    let functions = ["answer"].into_iter().chain(cfg!(feature = "tokio").then_some("answer_async"));
    for function in functions {
        let team = Team::with(json!({"function": function}), 3, TWICE, model);
        Ran::of(&mut team.harness_in("")).exits(101).says("EVALGATE_CASSETTE=record cargo test");
        Ran::of(team.harness_in("record").env("EVALGATE_ACCEPT", "1")).exits(0);
        team.take("given");
        Ran::of(&mut team.harness_in("")).exits(0).says("s::cassette").says("0 ignored");
        assert_eq!(team.provider.count(), 6);
        let mut given = team.take("given");
        given.dedup();
        assert_eq!(given.len(), 6);
        let [_, _, server, secret, _] = Vec::from_iter(given[0].split('/'))[..] else { panic!() };
        assert!(server.starts_with("127.0.0.1:") && secret.len() == 32, "{given:?}");
    }
}

#[test]
fn refresh_replaces_every_draw_and_off_leaves_the_files_alone() {
    let team = Team::new(2, TWICE).recorded();
    let first = team.cassette();
    assert_eq!(counts(team.run_in("off").exits(0)), [0, 4, 0]);
    assert_eq!(team.cassette(), first);
    assert_eq!(counts(team.run_in("refresh").exits(0)), [0, 4, 0]);
    let file = &team.cassette()["c0.cassette"];
    assert!(file.contains("q0 #4") && file.contains("q0 #5") && !file.contains("q0 #0"), "{file}");
}

#[test]
fn refreshing_one_case_drops_nothing_of_the_others() {
    let team = Team::new(2, TWICE).recorded();
    let first = team.cassette();
    Ran::of(team.binary_in("refresh").args(["--only", "c1"])).exits(0);
    let now = team.cassette();
    assert!(now["c0.cassette"] == first["c0.cassette"] && now["c1.cassette"].contains("q1 #3"));
}

#[test]
fn the_flag_comes_before_the_variable_and_an_unknown_mode_is_refused() {
    let team = Team::new(1, TWICE).recorded();
    assert_eq!(counts(&Ran::of(team.binary_in("off").args(["--cassette", "replay"]))), [2, 0, 0]);
    team.run_in("once").exits(2).says("write `replay`, `record`, `refresh` or `off`");
}

#[test]
fn a_known_service_is_reached_where_its_variable_points() {
    let team = Team::new(1, TWICE);
    team.edit_suite("{openai: {url: '${PROVIDER}/v1'}}", "[openai]");
    let mut record = team.binary_in("record");
    Ran::of(
        record.arg("--accept").env("OPENAI_BASE_URL", format!("{}/gateway", team.provider.url)),
    )
    .exits(0);
    assert_eq!(team.provider.asked()[0].line, "POST /gateway/chat/completions");
    assert_eq!(counts(team.run_in("").exits(0)), [2, 0, 0]);
}

#[test]
fn each_entry_of_a_matrix_has_its_own_folder() {
    let matrix = "matrix: {a: {params: {x: 1}}, b: {params: {x: 2}}}\nrun: {repeats: 1}";
    let team = Team::with(json!({"function": {"name": "answer"}}), 2, matrix, model);
    Ran::of(team.harness_in("record").env("EVALGATE_ACCEPT", "1")).exits(0);
    Ran::of(&mut team.harness_in("")).exits(0).says("s@b::cassette");
    assert!(["a", "b"].iter().all(|it| team.has(&format!("evals/cassettes/s@{it}/c1.cassette"))));
    assert_eq!(team.provider.count(), 4);
}

#[test]
fn a_later_turn_is_replayed_on_the_reply_that_its_repeat_got() {
    let team = Team::with(json!({"function": "answer"}), 0, TWICE, model);
    let turns = json!({"id": "talk", "turns": [{"input": "one"}, {"input": "two"}]});
    team.edit_suite("dataset: cases.jsonl", &format!("cases: [{turns}]"));
    Ran::of(team.harness_in("record").env("EVALGATE_ACCEPT", "1")).exits(0);
    team.take("received");
    Ran::of(&mut team.harness_in("")).exits(0);
    let later = |draw| format!("yes one / yes one #{draw} / two #0");
    assert_eq!(team.take("received"), ["yes one #0", "yes one #1", &later(0), &later(1)]);
    assert_eq!(team.provider.count(), 4);
}

#[test]
fn the_processes_of_nextest_share_one_run() {
    let team = Team::with(json!({"function": "answer"}), 2, "run: {repeats: 1}", model);
    Ran::of(team.harness_in("record").env("EVALGATE_ACCEPT", "1")).exits(0);
    team.write("evals/prompt.txt", "Always lie.").write("given", "");
    let run_id = format!("cassettes-{}", team.provider.url.rsplit(':').next().unwrap());
    let test = |name: &str| {
        let mut harness = team.harness_in("");
        harness.env("NEXTEST", "1").env("NEXTEST_RUN_ID", &run_id);
        Ran::of(harness.env("NEXTEST_EXECUTION_MODE", "process-per-test").args(["--exact", name]))
    };
    test("s::run").exits(101);
    test("s::cassette").exits(101).says("Always lie.");
    assert_eq!(team.take("given").len(), 2);
}
