//! `record` is killed, runs out of room, and meets another of its kind.

use std::collections::BTreeSet;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::server::{Asked, Response, Server};
use crate::support::Ran;
use crate::team::{FOLDER, Team, assert_fails_with, counts, model};

/// A function, as a program would outlive a run that is killed. No two responses have the same words.
fn team(cases: usize, run: &str, answer: fn(&Asked) -> Response) -> Team {
    let keys = format!("run: {{{run}}}\nregression: off");
    let team = Team::with(json!({"function": "answer"}), cases, &keys, answer);
    team.edit_suite("value: 'yes'", "value: 'yes', min: 1").write("received", "");
    team.write("evals/prompt.txt", "A prompt that is stored apart. ".repeat(40));
    team
}

fn start(mut command: Command) -> Child {
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn received(team: &Team) -> BTreeSet<String> {
    team.take("received").into_iter().collect()
}

/// What a replay gives the system. A torn file would fail it before any call.
#[track_caller]
fn replayed(team: &Team) -> BTreeSet<String> {
    team.write("given", "");
    let ran = Ran::of(&mut team.harness_in(""));
    assert!(!team.take("given").is_empty(), "{}", ran.printed());
    received(team)
}

#[test]
#[ignore = "takes seconds"]
fn a_run_that_is_killed_at_any_point_has_lost_nothing_that_its_system_received() {
    const AT_ONCE: usize = 4;
    const ALL: usize = 240;
    let team = team(30, &format!("repeats: 8, concurrency: {AT_ONCE}"), model);
    let mut random = fastrand::Rng::with_seed(24);
    let mut kept = BTreeSet::new();
    for _ in 0..10 {
        let (before, more) = (team.provider.count(), random.usize(1..12));
        let mut run = start(team.harness_in("record"));
        while team.provider.count() < before + more && run.try_wait().unwrap().is_none() {
            sleep(Duration::from_micros(100));
        }
        sleep(Duration::from_micros(random.u64(..2_000)));
        run.kill().and_then(|()| run.wait()).unwrap();
        // The kill may have cut the system's own log.
        let log = team.read("received");
        team.write("received", &log[..log.rfind('\n').map_or(0, |at| at + 1)]);
        kept.extend(received(&team));
        let now = replayed(&team);
        assert_eq!(Vec::from_iter(kept.difference(&now)), [""; 0]);
        kept = now;
    }
    assert!(!kept.is_empty());
    Ran::of(&mut team.harness_in("record")).exits(0).says(&format!("{} request", ALL - kept.len()));
    // Only what was under way at a kill is paid for twice.
    assert!(team.provider.count() <= ALL + 10 * AT_ONCE, "{}", team.provider.count());
    let all = replayed(&team);
    assert!(all.len() == ALL && all.is_superset(&kept));
    assert!(team.cassette().keys().all(|name| !name.contains(".tmp")));
}

#[test]
#[cfg(unix)]
#[ignore = "takes seconds"]
fn a_run_that_has_no_more_room_stops_sending_and_says_so() {
    // A file of 128 blocks, or 64 KiB, has room for three of these.
    let large = |asked: &Asked| {
        let Response::Whole(_, _, body) = model(asked) else { panic!() };
        Response::ok(body.replacen('{', &format!("{{\"padding\":\"{}\",", "x".repeat(20_000)), 1))
    };
    for at_once in [1, 4] {
        let team = team(6, &format!("repeats: 8, concurrency: {at_once}"), large);
        let mut limited = team.in_mode(team.command("sh"), "record");
        // With its signal ignored, the limit fails a write halfway, as a full disk does.
        limited.args(["-c", "trap '' XFSZ; ulimit -f 128; exec \"$0\""]).arg(&*crate::team::APP);
        Ran::of(limited.env("CARGO_MANIFEST_DIR", team.path("")))
            .exits(101)
            .says("cannot write this cassette, so nothing more was sent")
            .says(".cassette")
            .says("make room");
        let (received, sent) = (received(&team), team.provider.count());
        assert!(received.len() >= 3 && (1..=at_once).contains(&(sent - received.len())), "{sent}");
        assert!(at_once > 1 || sent == 4);
        assert_eq!(replayed(&team), received);
        assert!(team.cassette().keys().all(|name| !name.contains(".tmp")));

        Ran::of(&mut team.harness_in("record")).exits(0);
        assert_eq!(team.provider.count() - sent, 48 - received.len());
    }
}

#[test]
fn nothing_is_sent_once_something_is_in_the_way_of_a_file() {
    let team = Team::new(4, "run: {repeats: 1, concurrency: 1}");
    let in_the_way = team.path(&format!("{FOLDER}/c1.cassette/file"));
    let provider = Server::new(move |asked| {
        std::fs::create_dir_all(&in_the_way).unwrap();
        model(asked)
    });
    let ran = Ran::of(team.binary_in("record").env("PROVIDER", &provider.url));
    assert_fails_with(&ran, &["cannot write this cassette", "c1.cassette"]);
    assert_eq!(counts(&ran), [0, 2, 0]);
    assert_eq!((provider.count(), team.take("received")), (2, vec!["yes q0 #0".into()]));
}

#[test]
fn a_second_run_waits_for_the_first_and_both_get_the_same_draws() {
    use std::io::{BufRead, BufReader};
    use std::sync::RwLock;

    /// The provider answers nothing while this is held.
    static HOLD: RwLock<()> = RwLock::new(());
    let team = team(6, "repeats: 4", |asked| {
        drop(HOLD.read());
        model(asked)
    });
    let hold = HOLD.write();
    let mut first = start(team.harness_in("record"));
    while team.provider.count() == 0 && first.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
    let second = team.harness_in("record").stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut second = second.unwrap();
    let mut said = BufReader::new(second.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("waiting for another run")));
    drop(hold);
    assert!(said.any(|line| line.contains("24 requests replayed, 0 requests sent")));
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
    let received = received(&team);
    assert_eq!((team.provider.count(), received.len()), (24, 24));
    assert_eq!(replayed(&team), received);
}
