//! No planted key is in any file, and a replay reaches no other machine.

use serde_json::json;

use crate::server::{Asked, Response};
use crate::support::Ran;
use crate::team::{KEY, Team, counts, model, program};

/// With a character that some JSON encoders escape.
const PASSWORD: &str = "planted&Pass-0123";

fn team(cases: usize, answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Team {
    Team::with(program(true), cases, "run: {repeats: 1}\noutputs: full", answer)
}

fn run(team: &Team, mode: &str, flags: &[&str]) -> Ran {
    let mut binary = team.binary_in(mode);
    binary.args(flags).env("QUIRKS", "key-everywhere").env("DB_PASSWORD", PASSWORD);
    Ran::of(binary.env("EVALGATE_REPORT_DIR", "report"))
}

/// Searches all but what the test and its system wrote, with each stream's pieces joined.
#[track_caller]
fn assert_no_file_has_a_key(team: &Team) {
    let mut files = team.files();
    files
        .retain(|path, _| !["given", "received", "key.txt", "evals/prompt.txt"].contains(&&**path));
    for folder in ["evals/cassettes/", "evals/snapshots/", ".cache/", "report/"] {
        assert!(files.keys().any(|path| path.starts_with(folder)), "nothing in {folder}");
    }
    for (path, text) in files {
        let pieces = text.split("\"content\":\"").filter_map(|rest| rest.split('"').next());
        let joined: String = pieces.collect();
        assert!(!text.contains("planted") && !joined.contains("planted"), "{path}: {text}");
    }
}

#[test]
fn no_key_or_cookie_is_in_any_file_even_if_the_provider_repeats_it() {
    let team = team(1, |asked| {
        let echo = format!("yes {} {:?} {}", asked.line, asked.headers, asked.body);
        let Response::Whole(_, _, body) = Response::completion(echo) else { panic!() };
        let cookie = "Set-Cookie: id=planted-by-the-provider\r\n";
        Response::Whole(200, cookie.into(), body.replace('&', "\\u0026"))
    });
    team.write("evals/prompt.txt", format!("The password is {PASSWORD}."));
    run(&team, "record", &["--accept"]).exits(0).never_says("planted");
    assert_eq!(team.provider.asked()[0].line, format!("POST /v1/chat/completions?key={KEY}"));
    assert_no_file_has_a_key(&team);
    team.take("received");
    assert_eq!(counts(run(&team, "", &[]).exits(0)), [1, 0, 0]);
    // A check must still see that the model gave the password away.
    assert!(team.take("received")[0].contains(PASSWORD));
    assert_no_file_has_a_key(&team);

    team.edit("evals/prompt.txt", "The password", "Our password");
    run(&team, "", &[]).exits(1).says("Our password is ${DB_PASSWORD}").never_says("planted");
    assert_no_file_has_a_key(&team);
}

#[test]
fn a_key_that_a_stream_gives_in_pieces_is_in_no_file() {
    let team = team(1, |_| {
        let text = format!("yes {KEY} and {PASSWORD}.");
        let event = |piece: &[u8]| {
            let delta = json!({"content": str::from_utf8(piece).unwrap()});
            format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}))
        };
        let stream = text.as_bytes().chunks(3).map(event).collect::<String>() + "data: [DONE]\n\n";
        Response::Whole(200, "Content-Type: text/event-stream\r\n".into(), stream)
    });
    run(&team, "record", &["--accept"]).exits(0);
    assert_eq!(team.take("received"), vec![format!("yes <key> and {PASSWORD}."); 2]);
    assert_no_file_has_a_key(&team);
}

#[test]
fn a_key_that_the_system_reads_from_its_own_file_is_in_no_other() {
    let team = team(1, model);
    team.write("key.txt", "plantedInAFile0123456789");
    Ran::of(team.binary_in("record").env("QUIRKS", "key-in-body")).exits(1);
    assert_eq!(team.provider.asked()[0].body["api_key"], "plantedInAFile0123456789");
    assert!(team.cassette()["c0.cassette"].contains(r#""api_key": "<key>""#));
    std::fs::remove_file(team.path("key.txt")).unwrap();
    assert_eq!(counts(&team.run_with("", "key-in-body")), [1, 0, 0]);
}

#[test]
fn a_key_that_is_an_ordinary_word_stays_in_the_prompt() {
    let team = team(1, model);
    team.write("evals/prompt.txt", "Answer anything.");
    Ran::of(team.binary_in("record").arg("--accept").env("OPENAI_API_KEY", "anything")).exits(0);
    team.run_in("").exits(0);
}

#[test]
#[ignore = "needs Linux and strace"]
fn a_replay_connects_to_nothing_but_its_own_server() {
    let team = team(3, model);
    team.edit_suite(
        "metrics: {",
        "judge: {model: j, base_url: '${PROVIDER}/v1'}\nmetrics: {judge: {rubric: Is it kind}, ",
    );
    let provider = crate::server::Server::new(|asked| match asked.body["model"] == "j" {
        true => Response::completion(r#"{"reason": "It is.", "score": 5}"#),
        false => model(asked),
    });
    let port = format!("htons({})", provider.url.rsplit(':').next().unwrap());
    // Each run has the key and the address, so only its mode keeps it from sending.
    let traced = |mode: &str| {
        let mut strace = team.in_mode(team.command("strace"), mode);
        strace.args([
            "-f",
            "-s0",
            "-o",
            "trace",
            "-e",
            "trace=connect,bind,sendto,sendmsg,sendmmsg",
        ]);
        strace.arg(env!("CARGO_BIN_EXE_evalgate")).args(crate::support::RUN).arg("--accept");
        let ran = Ran::of(strace.env("PROVIDER", &provider.url).env("OPENAI_API_KEY", KEY));
        let trace = team.read("trace");
        let addressed = trace.lines().filter(|line| line.contains("sa_family=AF_INET"));
        (ran, Vec::from_iter(addressed.map(String::from)))
    };
    let (recorded, calls) = traced("record");
    assert_eq!(counts(recorded.exits(0)), [0, 6, 0]);
    assert!(calls.iter().any(|call| call.contains(&port)), "{calls:#?}");
    for (prompt, expected) in
        [(team.read("evals/prompt.txt"), [6, 0, 0]), ("New.".into(), [0, 0, 3])]
    {
        team.write("evals/prompt.txt", prompt).write("given", "");
        let (replayed, calls) = traced("replay");
        assert_eq!(counts(&replayed), expected);
        let given = team.take("given").remove(0);
        let own = format!("htons({})", given.split([':', '/']).nth(4).unwrap());
        let is_own = |call: &String| {
            call.contains("inet_addr(\"127.0.0.1\")")
                && (call.contains(&own) || call.contains(" bind("))
        };
        assert!(calls.len() > 1 && calls.iter().all(is_own), "{calls:#?}");
    }
    assert_eq!(provider.count(), 6);
}
