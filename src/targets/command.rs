//! A program in any language.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::exchange::{read_reply, read_text, request_json};
use super::{Built, CallError, Caller, Kind, Retry, RunSettings, Setup, Started, Target};
use crate::case::{CallCap, Part, Reply, Request};
use crate::cassette::{Address, Cassette};
use crate::client::process::{Argv, Process, Program};
use crate::client::{Secrets, reply_json};
use crate::document::{Node, Scalar, Value, json};
use crate::setting::{Setting, choice, schema, section};
use crate::threads::locked;

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "command",
    about: "A program that reads a request as one line of JSON and writes its reply.",
    schema: || schema!({"anyOf": [Argv::schema(), Settings::schema()]}),
    build,
}];

choice! {
    enum Format {
        Text = "text",
        Json = "json",
    }
}

section! {
    struct Settings {
        /// The program and its arguments. It runs in the suite's folder, without a shell.
        argv: Argv,
        /// What it writes: the output as `text`, or a reply object as `json`. If left out, `text`; `json` if it is persistent.
        reply: Option<Format>,
        /// Keep the program running between calls. It reads one line and writes one line for each call.
        persistent: bool = false,
    }
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let Settings { argv, reply, persistent } = match node.value {
        Value::Map(_) => Settings::read(node)?,
        _ => Settings { argv: Argv::read(node)?, reply: None, persistent: false },
    };
    let format = reply.unwrap_or(if persistent { Format::Json } else { Format::Text });
    Ok(Box::new(Command { program: Program::new(argv, setup.folder), format, persistent }))
}

#[derive(Clone)]
struct Command {
    program: Program,
    format: Format,
    persistent: bool,
}

impl Target for Command {
    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started {
        self.program.find()?;
        Ok(Arc::new(Running {
            command: self.clone(),
            timeout: settings.timeout(),
            cap: settings.max_calls.clone(),
            secrets: Arc::new(Secrets::around(&self.program.folder)),
            idle: Mutex::default(),
            cassette: cassette.cloned(),
        }))
    }

    fn identity(&self) -> String {
        let Self { program, format, persistent, .. } = self;
        format!("command {} reply={format} persistent={persistent}", program.identity())
    }

    fn programs(&self) -> Option<Vec<PathBuf>> {
        Some(self.program.and_script())
    }

    fn gives(&self, part: Part<'_>) -> bool {
        self.format == Format::Json || part == Part::Output
    }
}

struct Running {
    command: Command,
    timeout: Duration,
    cap: CallCap,
    secrets: Arc<Secrets>,
    /// Persistent processes that wait for a call. There are at most as many as concurrent calls.
    idle: Mutex<Vec<(Process, Option<Address>)>>,
    cassette: Option<Arc<Cassette>>,
}

impl Caller for Running {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let kept = locked(&self.idle).pop();
        let kept = kept.and_then(|mut kept| (!kept.0.has_ended()).then_some(kept));
        let (mut process, address) = match kept {
            Some((process, address)) => (Some(process), address),
            None => (None, Address::new(self.cassette.as_ref())),
        };
        let variables = address.iter().flat_map(Address::variables).collect();
        let program = self.command.program.with_variables(variables);
        let mut call = || {
            let reply = match self.command.persistent {
                true => self.ask(&program, &mut process, request),
                false => self.run(&program, request),
            };
            reply.map_err(|message| CallError::new(message, Retry::IfAsked))
        };
        let reply = match &address {
            Some(address) => address.serve(request, call),
            // Behind a cassette, each request that is sent counts in place of the call.
            None => self.cap.take().map_err(CallError::permanent).and_then(|()| call()),
        };
        locked(&self.idle).extend(process.map(|process| (process, address)));
        reply
    }
}

impl Running {
    fn run(&self, program: &Program, request: &Request) -> Result<Reply, String> {
        let ended = program.run(request_json(request), self.timeout, &self.secrets)?;
        if !ended.status.success() {
            return Err(ended.failure(program.name()));
        }
        self.read(&ended.stdout, request)?
    }

    /// Starts a process unless one is `kept`, and leaves it there if it can take another call.
    fn ask(
        &self,
        program: &Program,
        kept: &mut Option<Process>,
        request: &Request,
    ) -> Result<Reply, String> {
        let mut process = kept.take().map_or_else(|| program.start(&self.secrets), Ok)?;
        let line = process.ask(request_json(request), self.timeout)?;
        // If the line is not a reply, the process is dropped. Its next line might be the reply to
        // this request, and would be taken for the next case's.
        let outcome = self.read(&line, request)?;
        *kept = Some(process);
        outcome
    }

    /// The outer `Err` is for text that is not a reply; the inner for a reported error.
    fn read(&self, text: &str, request: &Request) -> Result<Result<Reply, String>, String> {
        let (name, secrets) = (self.command.program.name(), &*self.secrets);
        if self.command.format == Format::Text {
            let output = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
            return Ok(read_text(output, secrets).map_err(|error| error.message));
        }
        let object = reply_json(text, secrets).map_err(|error| error.message)?;
        if let Value::Scalar(output, Scalar::Text) = object.value {
            return Ok(read_text(&output, secrets).map_err(|error| error.message));
        }
        if let Some(id) = object.text_at("id")
            && self.command.persistent
            && id != request.id
        {
            return Err(format!("`{name}` answered for another case, `{}`", secrets.quote(id)));
        }
        let error =
            object.get("error").map(|e| e.as_str().map_or_else(|| json::write(e), From::from));
        match error.as_deref() {
            None | Some("null" | "false" | "") => {
                read_reply(&object, secrets).map(Ok).map_err(|error| error.message)
            }
            Some(error) => Ok(Err(format!("`{name}` reported an error: {}", secrets.quote(error)))),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        Process::stop_all(locked(&self.idle).drain(..).map(|(process, _)| process).collect());
    }
}
