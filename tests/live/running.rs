//! Concurrency, retries, time-outs, the rate limit and outages.

use std::sync::Barrier;
use std::time::Duration;

use crate::numbered;
use crate::server::{Response, Server};

fn with_run(server: &Server, run: &str) -> String {
    format!("{}\nrun: {{{run}}}", server.target())
}

#[test]
#[ignore = "takes seconds"]
fn a_flaky_server_gives_the_scores_of_a_sound_one() {
    let sound = Server::new(Server::three_in_four);
    let flaky = Server::new(|asked| {
        let mut random = fastrand::Rng::with_seed((asked.number() * 100 + asked.attempt) as u64);
        match random.u8(..100) {
            // A longer run of bad luck would only add seconds of back-off.
            _ if asked.attempt == 4 => Server::three_in_four(asked),
            0..5 => Response::with_header(429, "Retry-After: 0"),
            5..10 => Response::status(429, "slow down"),
            10..20 => Response::status(500, "oops"),
            20..25 => Response::Broken(""),
            25..30 => Response::Broken("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n1"),
            _ => Server::three_in_four(asked),
        }
    });
    let [clean, retried] = [&sound, &flaky]
        .map(|server| numbered(&with_run(server, "retries: 10, concurrency: 64"), 1000).run());
    assert_eq!(clean.exits(0).value("exact_match"), 0.75);
    assert_eq!(retried.exits(0).suite()["results"], clean.suite()["results"]);
    assert_eq!(retried.suite()["metrics"], clean.suite()["metrics"]);
    // 1000 / 0.7 is 1429.
    assert!((1350..1500).contains(&flaky.count()), "{}", flaky.count());
}

#[test]
fn the_server_sees_as_many_calls_at_once_as_the_suite_allows_and_no_more() {
    let together = Barrier::new(32);
    let server = Server::new(move |asked| {
        if asked.number() >= 32 && asked.number() < 64 {
            together.wait();
        }
        std::thread::sleep(Duration::from_millis(10));
        Response::ok(asked.number())
    });
    numbered(&with_run(&server, "concurrency: 32, timeout: 30, retries: 0"), 320).run().exits(0);
    assert_eq!((server.most_at_once(), server.count()), (32, 320));
}

#[test]
fn retry_after_is_waited_for() {
    let server = Server::new(|asked| match asked.attempt {
        0 => Response::with_header(429, "Retry-After: 1"),
        _ => Response::ok(0),
    });
    assert_eq!(numbered(&server.target(), 1).run().exits(0).suite()["errors"], 0);
    let [first, second] = &server.asked()[..] else { panic!("not two requests") };
    assert!(second.at - first.at >= Duration::from_secs(1));
}

#[test]
fn a_refusal_is_retried_only_if_it_may_pass_and_retries_allow() {
    for (status, retries, requests) in
        [(429, 0, 1), (400, 5, 1), (401, 5, 1), (404, 5, 1), (503, 2, 3)]
    {
        let server =
            Server::new(move |_| Response::status(status, r#"{"error": {"message": "not now"}}"#));
        let ran = numbered(&with_run(&server, &format!("retries: {retries}")), 1).run();
        ran.exits(1).has_error("c0", &format!("HTTP {status}"));
        ran.has_error("c0", ": not now");
        assert_eq!(server.count(), requests);
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_silent_server_times_out_and_is_asked_again() {
    let server = Server::new(|asked| {
        if asked.number() == 0 || asked.attempt == 0 {
            std::thread::sleep(Duration::from_secs(300));
        }
        Response::ok(asked.number())
    });
    let ran = numbered(&with_run(&server, "timeout: 1, retries: 1"), 2).run();
    ran.has_error("c0", "timed out after 1 s");
    assert_eq!(ran.value("exact_match"), 0.5);
}

#[test]
fn the_rate_limit_holds_across_threads() {
    let server = Server::new(|asked| Response::ok(asked.number()));
    let project = numbered(&with_run(&server, "rate: 20, concurrency: 8"), 21);
    let start = std::time::Instant::now();
    project.run().exits(0);
    for (before, asked) in server.asked().iter().enumerate() {
        assert!(asked.at - start >= Duration::from_millis(50) * before as u32);
    }
}

#[test]
fn extreme_settings_cause_no_panic() {
    let server = Server::new(|asked| Response::ok(asked.number()));
    let run = "timeout: 1e300, rate: 1e-300, retries: 18446744073709551615, concurrency: 1024";
    numbered(&with_run(&server, run), 1).run().exits(0);
    for run in ["timeout: 0", "rate: -1", "concurrency: 0", "retries: -1", "timeout: 30s"] {
        numbered(&with_run(&server, run), 1).run().exits(2).says("s.yaml:2");
    }
}

#[test]
fn an_outage_stops_the_suite_early_and_is_no_result() {
    let server = Server::new(|_| Response::status(401, "bad key"));
    let project = numbered(&server.target(), 1000);
    project.edit_suite("regression: off\n", "");
    let ran = project.evalgate(&["run", "--accept"]);
    ran.exits(1).says("failed every call").never_says("0.000");
    assert_eq!(ran.printed().matches("bad key").count(), 1, "{}", ran.printed());
    assert!(server.count() < 30);
    assert!(!project.has("evals/snapshots/s.snap") && !project.has("evals/snapshots/s.snap.new"));
}

#[test]
fn a_block_of_bad_cases_at_the_start_is_no_outage() {
    let server = Server::new(|asked| {
        Response::status(if asked.number() < 150 { 400 } else { 200 }, asked.number())
    });
    let ran = numbered(&server.target(), 200).run();
    assert_eq!((ran.value("exact_match"), server.count()), (0.25, 200));
}

#[test]
fn a_quick_run_shows_no_progress() {
    let server = Server::new(|asked| Response::ok(asked.number()));
    numbered(&server.target(), 30).run().exits(0).never_says("/30 calls");
}
