//! What `record` keeps, what it never keeps, and what it says.

use std::time::Duration;

use crate::server::{Asked, Response};
use crate::support::Ran;
use crate::team::{Team, assert_fails_with, counts, model, program};

const ONCE: &str = "run: {repeats: 1}";

fn team(cases: usize, answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Team {
    Team::with(program(true), cases, ONCE, answer)
}

#[test]
fn a_failure_that_may_pass_is_handed_on_and_the_next_try_gets_its_draw() {
    const CUT: &str = "HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n{\"choices\"";
    let team =
        team(6, |asked| match (asked.attempt, asked.body["messages"][2]["content"].as_str()) {
            (0, Some("q5")) => Response::Broken(CUT),
            (0, Some(input)) => Response::status(
                [401, 403, 408, 429, 503][input[1..].parse::<usize>().unwrap()],
                "later",
            ),
            _ => model(asked),
        });
    let ran = Ran::of(team.binary_in("record").arg("--accept").env("QUIRKS", "retries"));
    assert_eq!(counts(ran.exits(0)), [0, 12, 0]);
    assert!(team.cassette().values().all(|file| file.matches("\nresponse 1.1 ").count() == 1));
    assert_eq!(counts(team.run_in("").exits(0)), [6, 0, 0]);
}

#[test]
fn a_swallowed_failure_is_named_when_the_recording_is_replayed() {
    let team = team(1, |_| Response::status(429, "slow down"));
    let ran = team.run_with("record", "swallows");
    assert_fails_with(&ran, &["was not kept, as the service answered with status 429"]);
    assert!(team.cassette().is_empty());
}

#[test]
fn a_run_with_an_error_keeps_a_lasting_refusal_and_drops_nothing() {
    let team = team(2, |asked| match asked.body["messages"][2]["content"] == "long" {
        true => Response::status(400, "too long"),
        false => model(asked),
    });
    let team = team.recorded();
    team.edit("evals/cases.jsonl", "q1", "long");
    team.run_in("record").exits(1).has_error("c1", "too long");
    assert!(team.cassette()["c1.cassette"].contains("yes q1"));
    assert_eq!(counts(team.run_in("").has_error("c1", "too long")), [2, 0, 0]);
}

#[test]
fn a_key_that_is_refused_with_status_400_is_tried_again_by_the_next_recording() {
    let team = team(1, |asked| match asked.attempt {
        0 => Response::status(400, "API key not valid. Please pass a valid API key."),
        _ => model(asked),
    });
    team.run_in("record").has_error("c0", "API key not valid");
    assert_eq!(counts(team.recorded().run_in("").exits(0)), [1, 0, 0]);
}

#[test]
fn an_unsteady_part_is_named_and_ignoring_it_needs_no_new_recording() {
    let team = Team::new(2, "run: {repeats: 2}");
    let ran = team.run_with("record", "clock");
    assert_fails_with(
        &ran,
        &["2 cases: c0, c1", "unsteady in messages[0].content", "Now: ", "ignore"],
    );
    team.edit_suite("cassette: {", "cassette: {ignore: ['Now: .*'], ");
    assert_eq!(counts(&team.run_with("", "clock")), [4, 0, 0]);
    assert_eq!(counts(&team.run_with("record", "clock")), [4, 0, 0]);
    assert_eq!(team.cassette()["c0.cassette"].matches("<ignored>\\nBe brief.").count(), 1);
}

#[test]
fn a_system_that_still_needs_the_real_key_fails_the_recording() {
    let ran = team(1, model).run_with("record", "needs-the-key");
    assert_fails_with(&ran, &["fails when what was just recorded", "a second client was refused"]);
}

#[test]
fn a_chunked_request_is_the_same_as_a_whole_one() {
    let team = team(2, model);
    Ran::of(team.binary_in("record").arg("--accept").env("QUIRKS", "chunks")).exits(0);
    assert_eq!(counts(team.run_in("").exits(0)), [2, 0, 0]);
}

#[test]
fn a_compressed_response_is_stored_as_text() {
    // `{"choices":[{"message":{"content":"yes"}}]}`, from Python's `gzip.compress`.
    const PACKED: &[u8] =
        b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xab\x56\x4a\xce\xc8\xcf\x4c\x4e\x2d\x56\
        \xb2\x8a\xae\x56\xca\x4d\x2d\x2e\x4e\x4c\x4f\x55\xb2\xaa\x56\x4a\xce\xcf\x2b\x49\
        \xcd\x2b\x51\xb2\x52\xaa\x04\x4a\xd6\xd6\xc6\xd6\x02\x00\xfe\x71\xbd\x57\x2b\x00\
        \x00\x00";
    let team = team(1, |_| Response::Packed("gzip", PACKED)).recorded();
    assert!(
        team.cassette()["c0.cassette"].contains(r#"| {"choices":[{"message":{"content":"yes"}}]}"#)
    );
}

#[test]
fn what_cannot_be_recorded_fails_the_suite_and_names_the_request() {
    let named = "in case `c0`, the request `POST /chat/completions` to `openai`";
    let plain = team(1, model);
    assert_fails_with(&plain.run_with("record", "websocket swallows"), &[named, "WebSocket"]);
    assert_eq!(plain.provider.count(), 0);
    type Provider = fn(&Asked) -> Response;
    let answers: [(Provider, &str); 3] = [
        (|_| Response::Packed("br", b"?"), "packed with `br`"),
        (|_| Response::Endless, "limit of 32 MiB"),
        (|_| Response::with_header(307, "Location: /v2"), "redirects are not followed"),
    ];
    for (answer, words) in answers {
        let team = team(1, answer);
        assert_fails_with(&team.run_with("record", "swallows"), &[named, words]);
        assert!(team.cassette().is_empty());
    }
}

#[test]
fn what_a_wrong_address_answered_is_asked_again_by_the_next_recording() {
    let page = || Response::Whole(200, "Content-Type: text/html\r\n".into(), "<html>".into());
    let team = team(1, move |asked| match asked.attempt {
        0 => Response::status(404, "no such page"),
        1 => page(),
        _ => model(asked),
    });
    team.run_in("record").has_error("c0", "no such page");
    team.run_in("record").has_error("c0", "expected value");
    assert_eq!(counts(team.recorded().run_in("").exits(0)), [1, 0, 0]);
}

#[test]
#[ignore = "takes seconds"]
fn a_client_that_times_out_and_tries_again_gets_the_draw_that_it_left() {
    let team = team(1, |asked| {
        // The client waits for two seconds.
        std::thread::sleep(Duration::from_millis(if asked.attempt == 0 { 2_200 } else { 0 }));
        model(asked)
    });
    Ran::of(team.binary_in("record").arg("--accept").env("QUIRKS", "impatient retries")).exits(0);
    assert_eq!((team.provider.count(), team.take("received")), (1, vec!["yes q0 #0".into(); 2]));
}
