//! Downloads, from a hub on this machine.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::support::{Project, Ran};
use crate::tiny;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// Has `tiny/model` at `main` and at [`COMMIT`]. Returns its address and the requests it gets.
fn serve() -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, address) = listen();
    let requests = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&requests);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let words: Vec<&str> = head[0].split(' ').collect();
            log.lock().unwrap().push(format!("{} {}", words[0], words[1]));
            let asked =
                words[1].strip_prefix("/tiny/model/resolve/").and_then(|it| it.split_once('/'));
            let commit = format!("X-Repo-Commit: {COMMIT}\r\n");
            let (status, headers, body) = match asked {
                None => (401, String::new(), Vec::new()),
                Some(("main" | COMMIT, file)) => {
                    match tiny::encoder().into_iter().find(|it| it.0 == file) {
                        Some((_, bytes)) => (200, format!("{commit}ETag: \"{file}\"\r\n"), bytes),
                        None => (404, commit, Vec::new()),
                    }
                }
                Some(_) => (404, String::new(), Vec::new()),
            };
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status} -\r\n{headers}Content-Length: {length}\r\nConnection: close\r\n\r\n"
            );
            let _ = stream.write_all(
                &[head.as_bytes(), if words[0] == "GET" { &body } else { &[] }].concat(),
            );
        }
    });
    (address, requests)
}

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    (listener, address)
}

fn project(options: &str) -> Project {
    let case = "{input: q, expected: tea, output: tea}";
    Project::with_suite(&format!(
        "metrics: {{embedding_similarity: {{{options}}}}}\ncases: [{case}]"
    ))
}

fn evalgate(project: &Project, hub: &str, arguments: &str, variables: &[(&str, &str)]) -> Ran {
    let mut command = project.binary();
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if ["HF_", "HUGGINGFACE_"].iter().any(|it| upper.starts_with(it))
            || upper.ends_with("_PROXY")
        {
            command.env_remove(name);
        }
    }
    command.env("HF_ENDPOINT", hub).env("HF_HOME", project.path(".hub"));
    Ran::of(command.envs(variables.iter().copied()).args(arguments.split(' ')))
}

#[test]
fn a_model_is_downloaded_once_when_first_needed_and_signs_with_its_commit() {
    let ((hub, requests), project) = (serve(), project("model: tiny/model"));
    let taken = || std::mem::take(&mut *requests.lock().unwrap());
    evalgate(&project, &hub, "check", &[]).exits(0);
    assert_eq!(taken(), [""; 0]);

    project.write("evals/twin.yaml", project.read("evals/s.yaml"));
    let ran = evalgate(&project, &hub, "run --accept --format json", &[]);
    let signature = format!("embedding_similarity v1 model=tiny/model revision={COMMIT}");
    assert_eq!(ran.exits(0).metric("embedding_similarity")["signature"], signature);
    let first = taken();
    assert_eq!(first.iter().filter(|request| request.starts_with("GET")).count(), 3);
    assert_eq!(first.iter().filter(|request| request.starts_with("HEAD")).count(), 4, "{first:?}");

    // Pinning it to that commit keeps the baseline, and needs no network.
    evalgate(&project, &hub, "run", &[("HF_HUB_OFFLINE", "1")]).exits(0);
    let pinned = format!("model: tiny/model, revision: {COMMIT}");
    project
        .write("evals/s.yaml", project.read("evals/s.yaml").replace("model: tiny/model", &pinned));
    evalgate(&project, &hub, "run evals/s.yaml", &[]).exits(0);
    assert_eq!(taken(), [""; 0]);
}

#[test]
fn an_unknown_model_or_revision_is_one_clear_error() {
    let (hub, _) = serve();
    evalgate(&project("model: tiny/modle"), &hub, "run", &[])
        .exits(1)
        .says("cannot load the model `tiny/modle`: the hub has no such model")
        .says("evals/s.yaml:1");
    evalgate(&project("model: tiny/model, revision: v9"), &hub, "run", &[])
        .exits(1)
        .says("the hub has no `config.json` for it at `v9`");
}

#[test]
fn without_a_network_the_error_says_how_to_get_the_model() {
    let (project, (listener, hub)) = (project("model: tiny/model"), listen());
    evalgate(&project, &hub, "run", &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")])
        .exits(1)
        .says("the hub sent nothing for 1 s");
    evalgate(&project, &hub, "run", &[("HF_HUB_OFFLINE", "1")])
        .exits(1)
        .says("HF_HUB_OFFLINE is set");
    drop(listener);
    evalgate(&project, &hub, "run", &[])
        .exits(1)
        .says("the hub cannot be reached")
        .says("run once with a network to download it, or give `model` a folder");
}
