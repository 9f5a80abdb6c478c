//! What evalgate adds to the calls themselves: `cargo run --example bench_calls`.
//!
//! Each evalgate figure is a whole harness process, from loading the suite to its report.

#[path = "../tests/support/apis.rs"]
mod apis;
#[path = "../tests/support/server.rs"]
mod server;

use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use apis::Api;
use server::{Asked, Response, Server};

const CALLS: usize = 1000;
const CONCURRENCY: usize = 32;
const LATENCY: Duration = Duration::from_millis(50);
const MOST_TIMES_IDEAL: f64 = 1.25;
/// Set when this program is run again, as the harness.
const AS_HARNESS: &str = "BENCH_CALLS_HARNESS";

fn main() -> ExitCode {
    if std::env::var_os(AS_HARNESS).is_some() {
        return evalgate::harness!().target("instant", |_| "yes").run();
    }
    println!("{CALLS} HTTP requests of {LATENCY:?}, {CONCURRENCY} at once");
    let yes = |_: &Asked| Response::ok("yes");
    let run = format!("run: {{concurrency: {CONCURRENCY}, repeats: 1}}");
    keeps_up("bare threads", 1, yes, bare_threads);
    let mut kept_up =
        keeps_up("http", 1, yes, |server| evalgate(&format!("{}\n{run}", server.target()), CALLS));
    for (api, steps) in [1, 10].into_iter().flat_map(|steps| Api::ALL.map(|api| (api, steps))) {
        let answer = move |asked: &Asked| Response::ok(api.looking(&asked.body, steps, "yes"));
        let name =
            if steps == 1 { api.name().into() } else { format!("{}, {steps} steps", api.name()) };
        kept_up &= keeps_up(&name, steps, answer, |server| {
            let target = api.target(&server.url, "tools: [{name: look}]");
            evalgate(
                &format!("{target}\n{run}\nstubs: [{{name: look, result: found}}]"),
                CALLS / steps,
            )
        });
    }

    println!("The time a case takes when the target answers at once");
    let persistent =
        "{argv: [sh, -c, 'while read -r _; do echo yes; done'], persistent: true, reply: text}";
    for (name, target, cases) in [
        ("recorded (no call)", String::new(), 50_000),
        ("function", "target: {function: instant}".into(), 50_000),
        ("persistent command", format!("target: {{command: {persistent}}}"), 50_000),
        ("one-shot command", "target: {command: [echo, 'yes']}".into(), 1000),
    ] {
        println!("  {name:20}{:.0} µs", evalgate(&target, cases) * 1e6 / cases as f64);
    }
    if kept_up { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Times a client whose calls each take `steps` requests, one after another.
fn keeps_up(
    name: &str,
    steps: usize,
    answer: impl Fn(&Asked) -> Response + Send + Sync + 'static,
    client: impl Fn(&Server) -> f64,
) -> bool {
    let server = Server::new(move |asked| {
        std::thread::sleep(LATENCY);
        answer(asked)
    });
    let ideal = LATENCY.as_secs_f64() * ((CALLS / steps).div_ceil(CONCURRENCY) * steps) as f64;
    let seconds = client(&server);
    let (times, most) = (seconds / ideal, server.most_at_once());
    println!(
        "  {name:21}{seconds:.2} s, {times:.2} times the ideal {ideal:.2} s, at most {most} at once"
    );
    times <= MOST_TIMES_IDEAL && most <= CONCURRENCY && server.count() == CALLS
}

/// The least that any client could do: the same requests from plain threads, and nothing else.
fn bare_threads(server: &Server) -> f64 {
    let start = Instant::now();
    std::thread::scope(|scope| {
        for first in 0..CONCURRENCY {
            scope.spawn(move || {
                let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
                for call in (first..CALLS).step_by(CONCURRENCY) {
                    let sent = agent.post(&server.url).send(format!(r#"{{"input":"{call}"}}"#));
                    sent.unwrap().body_mut().read_to_string().unwrap();
                }
            });
        }
    });
    start.elapsed().as_secs_f64()
}

/// The seconds that a suite with these keys takes. Without any, its cases hold their own output.
fn evalgate(keys: &str, cases: usize) -> f64 {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("evals/data");
    std::fs::create_dir_all(&data).unwrap();
    let output = if keys.is_empty() { r#","output":"yes""# } else { "" };
    let row = |n| format!("{{\"id\":\"c{n}\",\"input\":\"{n}\",\"expected\":\"yes\"{output}}}\n");
    std::fs::write(data.join("cases.jsonl"), (0..cases).map(row).collect::<String>()).unwrap();
    let rest = "metrics: {exact_match: 1}\nregression: off\ndataset: data/cases.jsonl";
    std::fs::write(root.path().join("evals/bench.yaml"), format!("{keys}\n{rest}")).unwrap();

    let mut harness = Command::new(std::env::current_exe().unwrap());
    harness.env(AS_HARNESS, "1").env("CARGO_MANIFEST_DIR", root.path());
    harness.env("EVALGATE_CACHE_DIR", root.path().join("cache"));
    let start = Instant::now();
    let ran = harness.output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    start.elapsed().as_secs_f64()
}
