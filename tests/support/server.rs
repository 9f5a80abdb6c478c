//! An HTTP/1.1 server on the loopback that answers with a closure, and keeps what it was asked.
#![allow(dead_code)] // Each test binary, and a benchmark, uses a part of this.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Asked {
    /// The method and the path.
    pub line: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
    /// How often the same line and body came before.
    pub attempt: usize,
    pub at: Instant,
}

impl Asked {
    /// The input of a numbered case, from the body that is sent by default.
    pub fn number(&self) -> usize {
        self.body["input"].as_str().unwrap().parse().unwrap()
    }
}

pub enum Response {
    /// A status, header lines, and a body.
    Whole(u16, String, String),
    /// These bytes, and then the connection is closed.
    Broken(&'static str),
    /// Status 200, a `Content-Encoding`, and a body in it.
    Packed(&'static str, &'static [u8]),
    /// A body without end.
    Endless,
}

impl Response {
    pub fn ok(body: impl ToString) -> Self {
        Self::status(200, body)
    }

    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Whole(status, String::new(), body.to_string())
    }

    pub fn with_header(status: u16, header: &str) -> Self {
        Self::Whole(status, format!("{header}\r\n"), String::new())
    }

    pub fn completion(content: impl Into<Value>) -> Self {
        Self::ok(json!({
            "choices": [{"index": 0, "message": {"role": "assistant", "content": content.into()}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200},
        }))
    }
}

#[derive(Default)]
struct State {
    asked: Mutex<Vec<Asked>>,
    attempts: Mutex<HashMap<(String, Vec<u8>), usize>>,
    at_once: AtomicUsize,
    most_at_once: AtomicUsize,
}

pub struct Server {
    pub url: String,
    state: Arc<State>,
}

impl Server {
    pub fn new(answer: impl Fn(&Asked) -> Response + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (state, answer) = (Arc::<State>::default(), Arc::new(answer));
        let server = Self { url, state: Arc::clone(&state) };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (state, answer) = (Arc::clone(&state), Arc::clone(&answer));
                std::thread::spawn(move || serve(&stream, &state, &*answer));
            }
        });
        server
    }

    /// Answers a numbered case wrongly if its number is a multiple of 4.
    pub fn three_in_four(asked: &Asked) -> Response {
        Response::ok(if asked.number().is_multiple_of(4) { usize::MAX } else { asked.number() })
    }

    /// The `target` key of a suite that posts each case here, and takes the response as the output.
    pub fn target(&self) -> String {
        format!("target: {{http: {{url: '{}/ask'}}}}", self.url)
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.state.asked.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.state.asked.lock().unwrap().len()
    }

    pub fn most_at_once(&self) -> usize {
        self.state.most_at_once.load(SeqCst)
    }
}

fn serve(
    mut stream: &TcpStream,
    state: &State,
    answer: &dyn Fn(&Asked) -> Response,
) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut head =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let Some(line) = head.next() else { return Ok(()) };
        let line = line.trim_end_matches(" HTTP/1.1").to_owned();
        let header =
            |line: String| line.split_once(": ").map(|(k, v)| (k.to_lowercase(), v.to_owned()));
        let headers: HashMap<_, _> = head.filter_map(header).collect();
        let mut bytes = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
        reader.read_exact(&mut bytes)?;
        let body = serde_json::from_slice(&bytes).unwrap_or_default();
        let attempt = {
            let mut attempts = state.attempts.lock().unwrap();
            *attempts.entry((line.clone(), bytes)).and_modify(|n| *n += 1).or_default()
        };
        let asked = Asked { line, headers, body, attempt, at: Instant::now() };
        state.asked.lock().unwrap().push(asked.clone());

        state.most_at_once.fetch_max(state.at_once.fetch_add(1, SeqCst) + 1, SeqCst);
        let response = answer(&asked);
        state.at_once.fetch_sub(1, SeqCst);
        match response {
            Response::Whole(status, headers, body) => {
                let length = body.len();
                let text = format!(
                    "HTTP/1.1 {status} X\r\n{headers}Content-Length: {length}\r\n\r\n{body}"
                );
                stream.write_all(text.as_bytes())?;
            }
            Response::Broken(start) => return stream.write_all(start.as_bytes()),
            Response::Packed(encoding, body) => {
                let length = body.len();
                let head = format!(
                    "HTTP/1.1 200 X\r\nContent-Encoding: {encoding}\r\nContent-Length: {length}\r\n\r\n"
                );
                stream.write_all(&[head.as_bytes(), body].concat())?;
            }
            Response::Endless => {
                stream.write_all(b"HTTP/1.1 200 X\r\nConnection: close\r\n\r\n")?;
                return io::copy(&mut io::repeat(b'a'), &mut stream).map(drop);
            }
        }
    }
}
