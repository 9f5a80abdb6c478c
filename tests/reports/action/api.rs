//! As much of GitHub's API as the action uses, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub const TOKEN: &str = "token-of-the-job";

/// Pull request 7 of `acme/app`. Number 8 has no labels.
#[derive(Default)]
pub struct PullRequest {
    pub labels: Vec<&'static str>,
    pub comments: Vec<Value>,
    pub is_forbidden: bool,
}

pub struct Api {
    pub url: String,
    state: Arc<Mutex<PullRequest>>,
}

impl Api {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let state = Arc::clone(&api.state);
        std::thread::spawn(move || {
            listener
                .incoming()
                .flatten()
                .for_each(|stream| serve(&stream, &mut state.lock().unwrap()));
        });
        api
    }

    pub fn pull_request(&self) -> MutexGuard<'_, PullRequest> {
        self.state.lock().unwrap()
    }
}

fn serve(mut stream: &TcpStream, state: &mut PullRequest) {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
    let mut body = vec![0; header("Content-Length: ").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let is_allowed = header("Authorization: Bearer ") == Some(TOKEN) && !state.is_forbidden;
    let call = head[0].replace("/repos/acme/app/", "").replace(" HTTP/1.1", "");
    let reply = is_allowed
        .then(|| answer(&call, &serde_json::from_slice(&body).unwrap_or_default(), state))
        .flatten();
    let status = if reply.is_some() { "200 OK" } else { "403 Forbidden" };
    let reply = reply.unwrap_or_default().to_string();
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{reply}", reply.len()).unwrap();
}

fn answer(call: &str, body: &Value, state: &mut PullRequest) -> Option<Value> {
    let number_after = |start: &str| call.strip_prefix(start)?.parse::<usize>().ok();
    if let Some(page) = number_after("GET issues/7/comments?per_page=100&page=") {
        return Some(json!(state.comments.chunks(100).nth(page - 1).unwrap_or_default()));
    }
    if let Some(id) = number_after("PATCH issues/comments/") {
        state.comments[id]["body"] = body["body"].clone();
        return Some(json!({}));
    }
    match call {
        "GET pulls/7" => Some(
            json!({"labels": state.labels.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()}),
        ),
        "GET pulls/8" => Some(json!({"labels": []})),
        "POST issues/7/comments" => {
            let id = state.comments.len();
            state.comments.push(json!({"id": id, "user": {"type": "Bot"}, "body": body["body"]}));
            Some(json!({}))
        }
        _ => None,
    }
}
