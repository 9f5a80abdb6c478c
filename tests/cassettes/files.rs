//! The files of a cassette, as git, editors and later releases find them.

use std::fs;

use serde_json::json;

use crate::server::Response;
use crate::support::Ran;
use crate::team::{FOLDER, Team, assert_fails_with, counts, model, program};

const ONCE: &str = "run: {repeats: 1}";
const C0: &str = "evals/cassettes/s/c0.cassette";

fn long_prompt() -> String {
    (0..100).map(|rule| format!("Rule {rule}: answer \"kindly\" and in 100% truth.\n")).collect()
}

#[test]
#[ignore = "takes seconds"]
fn a_shared_prompt_is_stored_once_even_where_responses_repeat_it() {
    let team = Team::with(program(true), 100, "", |asked| {
        let choices = json!([{"message": {"content": format!("yes {}", "word ".repeat(200))}}]);
        let instructions = &asked.body["messages"][0]["content"];
        Response::ok(json!({"id": asked.attempt, "instructions": instructions, "choices": choices}))
    });
    team.write("evals/prompt.txt", long_prompt());
    let files = team.recorded().cassette();
    let all: String = files.values().cloned().collect();
    assert!(long_prompt().len() > 4_000 && all.len() < 2_000_000, "{}", all.len());
    assert_eq!((files.len(), all.matches("Rule 99").count()), (101, 1));
}

#[test]
fn the_same_content_gives_the_same_bytes_in_any_order() {
    let files = [1, 8].map(|concurrency| {
        let keys = format!("run: {{concurrency: {concurrency}}}");
        let team = Team::with(program(true), 4, &keys, |_| Response::completion("yes"));
        Ran::of(team.binary_in("record").arg("--accept").env("QUIRKS", "embeds asks-twice"))
            .exits(0);
        team.cassette()
    });
    assert_eq!(files[0], files[1]);
}

#[test]
fn windows_line_endings_and_a_byte_order_mark_change_nothing() {
    let team = Team::new(2, ONCE);
    team.write("evals/prompt.txt", long_prompt());
    let team = team.recorded();
    for (name, text) in team.cassette() {
        team.write(&format!("{FOLDER}/{name}"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    let files = team.cassette();
    assert_eq!(counts(team.run_in("").exits(0)), [2, 0, 0]);
    assert_eq!((counts(&team.run_in("record")), team.cassette()), ([2, 0, 0], files));
}

#[test]
fn a_text_that_nothing_uses_is_dropped_and_one_that_is_gone_is_a_miss() {
    let team = Team::new(1, ONCE);
    team.write("evals/prompt.txt", long_prompt());
    let team = team.recorded();
    team.edit("evals/prompt.txt", "Rule 7:", "Rule seven:");
    assert_fails_with(&team.run_in(""), &["[-7-]", "{+seven+}"]);
    team.run_in("record").exits(0);
    assert_eq!(team.cassette().len(), 2);
    fs::remove_dir_all(team.path(&format!("{FOLDER}/texts"))).unwrap();
    assert_eq!(counts(&team.run_in("")), [0, 0, 1]);
    assert_eq!(counts(team.run_in("record").exits(0)), [0, 1, 0]);
}

#[test]
fn branches_that_each_record_a_case_merge() {
    let team = Team::new(4, "run: {repeats: 2}\nregression: off");
    team.edit_suite("value: 'yes'", "value: 'yes', min: 1")
        .write("evals/prompt.txt", long_prompt());
    team.write(".gitignore", "/given\n/received\n/.cache\n");
    team.run_in("record").exits(0);
    team.git(&["init", "-q", "-b", "main"]).commit();
    for (branch, next) in [("a", "c0"), ("b", "c3")] {
        team.git(&["checkout", "-q", "-b", branch, "main"]);
        let next = format!("{{\"id\":\"{next}\"");
        team.edit(
            "evals/cases.jsonl",
            &next,
            &format!("{}\n{next}", json!({"id": branch, "input": branch})),
        );
        assert_eq!(counts(team.run_in("record").exits(0)), [8, 2, 0]);
        team.commit();
    }
    team.git(&["merge", "-q", "--no-edit", "a"]);
    assert_eq!(counts(team.run_in("").exits(0)), [12, 0, 0]);
}

#[test]
fn conflict_markers_are_a_miss_that_record_mends() {
    let team = Team::new(2, ONCE).recorded();
    team.edit(C0, "\nresponse", "\n<<<<<<< HEAD\n=======\n>>>>>>> other\nresponse");
    assert_fails_with(&team.run_in(""), &["1 case: c0", "c0.cassette has conflict markers"]);
    assert_eq!(counts(team.run_in("record").exits(0)), [1, 1, 0]);
    assert_eq!(counts(team.run_in("").exits(0)), [2, 0, 0]);
}

#[test]
fn a_damaged_or_newer_file_is_named_and_nothing_is_sent_or_written() {
    for (old, new, words) in [
        ("cassette 1", "cassette 2", ["c0.cassette:1", "upgrade evalgate"]),
        ("\nend\n", "", ["damaged", "restore it with git"]),
        ("response 1.1", "response one", ["c0.cassette:13", "a response's draw"]),
    ] {
        let team = Team::new(1, ONCE).recorded();
        let files = (team.edit(C0, old, new), team.cassette()).1;
        ["", "record", "refresh"].iter().for_each(|it| assert_fails_with(&team.run_in(it), &words));
        assert_eq!((team.provider.count(), team.cassette()), (1, files));
    }
}

#[test]
fn any_ids_get_files_of_their_own_within_the_folder() {
    let team = Team::with(program(true), 0, ONCE, model);
    let ids = ["Refund", "refund", "../../up", "a/b", "nul", "退款", "x:y?"];
    let case = |(id, number)| json!({"id": id, "input": format!("q{number}")});
    team.write_rows("evals/cases.jsonl", ids.into_iter().zip(0..).map(case));
    let team = team.recorded();
    assert!(team.cassette().keys().all(|name| name.is_ascii() && !name.contains('/')));
    assert_eq!((team.cassette().len(), counts(team.run_in("").exits(0))), (7, [7, 0, 0]));
}

#[test]
fn format_1_replays_and_is_left_as_it_is() {
    let team = Team::new(0, ONCE);
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/cassette-format-1/");
    let paths = glob::glob(&format!("{}**/*.*", glob::Pattern::escape(fixture))).unwrap();
    for path in paths.map(Result::unwrap) {
        let within = path.strip_prefix(fixture).unwrap().to_str().unwrap();
        team.write(&format!("evals/{within}"), fs::read(&path).unwrap());
    }
    let files = team.cassette();
    for mode in ["", "record"] {
        team.write("received", "");
        Ran::of(team.harness_in(mode).env("DB_PASSWORD", "another-Pass-4567")).exits(0);
        let received = team.take("received");
        assert_eq!(received, Vec::from_iter(team.read("evals/received.jsonl").lines()));
    }
    assert_eq!((team.provider.count(), team.cassette()), (0, files));
}
