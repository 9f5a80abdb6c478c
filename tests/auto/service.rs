//! A suite and the service that it asks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::server::{Response, Server};
use crate::support::Project;

pub const SNAPSHOT: &str = "evals/snapshots/s.snap";
pub const PROPOSAL: &str = "evals/snapshots/s.snap.new";

/// For a case's number, its replies in turn and over again: `1` is right, `0` wrong, `e` an error.
/// `S` and `s` are right and wrong, and also say `SSN`.
type Script = fn(usize) -> &'static str;

pub struct Service {
    pub server: Server,
    state: Arc<Mutex<(Script, HashMap<usize, usize>)>>,
}

/// Half of the cases are always right, and the others every second time.
pub fn noisy(case: usize) -> &'static str {
    ["1", "10", "1", "01"][case % 4]
}

impl Service {
    pub fn new(script: Script) -> Self {
        let state = Arc::new(Mutex::new((script, HashMap::new())));
        let shared = Arc::clone(&state);
        let server = Server::new(move |asked| {
            let (script, calls) = &mut *shared.lock().unwrap();
            let (case, count) = (asked.number(), calls.entry(asked.number()).or_insert(0));
            *count += 1;
            let usage = json!({"input_tokens": 100, "output_tokens": 2});
            match script(case).chars().cycle().nth(*count - 1) {
                Some('1') => Response::ok(json!({"answer": "yes", "usage": usage})),
                Some('0') => Response::ok(json!({"answer": "no", "usage": usage})),
                Some('S') => Response::ok(json!({"answer": "yes SSN", "usage": usage})),
                Some('s') => Response::ok(json!({"answer": "no SSN", "usage": usage})),
                _ => Response::status(400, "refused"),
            }
        });
        Self { server, state }
    }

    /// From its start, and with no call counted.
    pub fn follow(&self, script: Script) {
        *self.state.lock().unwrap() = (script, HashMap::new());
    }

    pub fn calls(&self) -> usize {
        self.state.lock().unwrap().1.values().sum()
    }

    pub fn target(&self) -> String {
        format!("{{http: {{url: '{}', output: /answer, usage: /usage}}}}", self.server.url)
    }

    /// A suite of the cases `c0`, `c1`, …, which all expect `yes`.
    pub fn suite(&self, cases: usize) -> Project {
        let cases: String = (0..cases).map(case).collect();
        let keys = "run: {repeats: auto}\nmetrics: {exact_match: {}}";
        Project::with_suite(&format!("target: {}\n{keys}\ncases:\n{cases}", self.target()))
    }

    /// A suite that names no `repeats`, with these `keys`. `fields` gives those of a case by its number.
    pub fn suite_with(
        &self,
        keys: &str,
        cases: usize,
        fields: fn(usize) -> &'static str,
    ) -> Project {
        let case = |it| format!("  - {{id: c{it}, input: '{it}', {}}}\n", fields(it));
        let cases: String = (0..cases).map(case).collect();
        Project::with_suite(&format!("target: {}\n{keys}\ncases:\n{cases}", self.target()))
    }

    /// The first suite with a baseline, after which the service follows `then`.
    pub fn accepted(&self, cases: usize, then: Script) -> Project {
        let project = self.suite(cases);
        project.run_and_accept().exits(0);
        assert_eq!(self.calls(), 8 * cases);
        self.follow(then);
        project
    }
}

pub fn case(number: usize) -> String {
    format!("  - {{id: c{number}, input: '{number}', expected: 'yes'}}\n")
}

pub fn expects_yes(_: usize) -> &'static str {
    "expected: 'yes'"
}

pub fn asserts_yes(_: usize) -> &'static str {
    "assert: [contains: 'yes']"
}
