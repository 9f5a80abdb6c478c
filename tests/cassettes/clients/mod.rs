//! The vendors' own SDKs, unchanged, as `.ci/clients` installs them into `EVALGATE_CLIENTS_DIR`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::{Project, RUN, Ran};
use crate::team::{KEY, assert_fails_with, counts};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cassettes/clients");
const OPENAI: [&str; 4] = ["chat", "chat-stream", "responses", "responses-stream"];

#[test]
#[ignore = "needs python3 and EVALGATE_CLIENTS_DIR"]
fn openais_python_sdk_is_recorded_and_replayed() {
    records_and_replays("openai", "python3", "with_openai.py", &OPENAI);
}

#[test]
#[ignore = "needs python3 and EVALGATE_CLIENTS_DIR"]
fn anthropics_python_sdk_is_recorded_and_replayed() {
    let ways = ["messages", "messages-stream"];
    records_and_replays("anthropic", "python3", "with_anthropic.py", &ways);
}

#[test]
#[ignore = "needs python3, node and EVALGATE_CLIENTS_DIR"]
fn openais_javascript_sdk_is_recorded_and_replayed() {
    records_and_replays("openai", "node", "with_openai.cjs", &OPENAI);
}

/// `provider.py`, which is stopped when this is dropped.
struct Provider(Child);

impl Provider {
    /// Also returns its address.
    fn start() -> (Self, String) {
        let mut python = Command::new("python3");
        python.args([&format!("{HERE}/provider.py"), KEY]);
        let mut provider =
            Self(python.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let url = BufReader::new(provider.0.stdout.take().unwrap()).lines().next();
        (provider, url.expect("provider.py did not start").unwrap())
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn records_and_replays(service: &str, interpreter: &str, script: &str, ways: &[&str]) {
    let installed = std::env::var_os("EVALGATE_CLIENTS_DIR").expect("run .ci/clients DIR first");
    let installed = Path::new(&installed).canonicalize().unwrap();
    let argv = [interpreter, &format!("{HERE}/{script}")];
    let case =
        |way| json!({"id": way, "input": way, "assert": [{"regex": r"^Grüße, answer \d+$"}]});
    let suite = json!({
        "target": {"command": {"argv": argv, "reply": "json", "persistent": true}},
        "cassette": {"services": [service]},
        "run": {"repeats": 2, "concurrency": 1},
        "cases": Vec::from_iter(ways.iter().map(case)),
    });
    let project = Project::with_suite(&suite.to_string());
    let (provider, url) = Provider::start();
    let evalgate = || {
        let mut binary = project.binary();
        binary.args(RUN).env_remove("OPENAI_API_KEY").env_remove("ANTHROPIC_API_KEY");
        binary.env("OPENAI_BASE_URL", format!("{url}/v1")).env("ANTHROPIC_BASE_URL", &url);
        binary.env("PYTHONPATH", installed.join("python"));
        binary.env("NODE_PATH", installed.join("node_modules"));
        binary
    };
    let outputs =
        |ran: &Ran| Vec::from_iter(ways.iter().map(|way| ran.case(way)["output"].to_string()));
    let calls = 2 * ways.len() as u64;

    let key = (format!("{}_API_KEY", service.to_uppercase()), KEY);
    let recorded = Ran::of(evalgate().args(["--cassette", "record", "--accept"]).envs([key]));
    assert_eq!(counts(recorded.exits(0)), [0, calls, 0]);
    assert_eq!(BTreeSet::from_iter(outputs(&recorded)).len(), ways.len());
    assert!(project.files().values().all(|text| !text.contains(KEY)));
    drop(provider);

    let replayed = Ran::of(&mut evalgate());
    assert_eq!(counts(replayed.exits(0)), [calls, 0, 0]);
    assert_eq!(outputs(&replayed), outputs(&recorded));

    project.edit_suite(r#""repeats":2"#, r#""repeats":3"#);
    assert_fails_with(&Ran::of(&mut evalgate()), &["--cassette record"]);
}
