//! A Rust function that the harness has registered.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Built, CallError, Caller, Kind, Retry, RunSettings, Setup, Started, Target};
use crate::case::{Input, IntoReply, Request};
use crate::cassette::{Address, Cassette};
use crate::document::{Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Located, Schema, Setting, schema, section};
use crate::threads::locked;

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "function",
    about: "A name registered with `.target(name, …)` in the harness, or `{name, params}`. Only `cargo test` can run it.",
    schema: || schema!({"anyOf": [String::schema(), Options::schema()]}),
    build,
}];

section! {
    struct Options {
        /// The name under which the harness has registered the function.
        name: Located<String>,
        /// Settings that the function reads with `request.param(name)`, and that a matrix can vary.
        params: Option<Params>,
    }
}

/// Its fields are read like those of an input.
struct Params(Input);

impl Setting for Params {
    fn read(node: &Node) -> Result<Self, Problems> {
        let mut params = node.clone();
        let Value::Map(entries) = &mut params.value else {
            let help = "write it like `params: {model: mini}`";
            return Err(node.mismatch("a map").help(help).into());
        };
        // A matrix's entry unsets a parameter with null.
        entries.retain(|entry| entry.node.value != Value::Null);
        params.sort_keys();
        Input::read(&params).map(Self)
    }

    fn schema() -> Schema {
        schema!({"type": "object"})
    }
}

struct Function {
    name: Located<String>,
    params: Option<Arc<Input>>,
    /// `None` in the binary, which can check such a suite but not run it.
    caller: Option<Arc<dyn Caller>>,
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let Options { name, params } = match node.value {
        Value::Map(_) => Options::read(node)?,
        _ => Options { name: Located::read(node)?, params: None },
    };
    let params = params.map(|Params(params)| Arc::new(params));
    let caller = setup.functions.map(|functions| {
        functions.get(&name.value).cloned().ok_or_else(|| {
            let message = format!("no function `{}` is registered in the harness", name.value);
            Problem::at(&name.place, message)
                .help(format!("add `.target({:?}, |request| …)` after `harness!()`", name.value))
                .suggest(&name.value, functions.keys().map(String::as_str))
        })
    });
    Ok(Box::new(Function { caller: caller.transpose()?, name, params }))
}

impl Function {
    fn caller(&self) -> Started {
        self.caller.clone().ok_or_else(|| {
            let Located { value: name, place } = &self.name;
            let message = format!("`{name}` is a Rust function, which only `cargo test` can call");
            let help = crate::commands::leave_to_cargo(place.path());
            Problem::at(place, message).help(help).into()
        })
    }
}

impl Target for Function {
    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started {
        let caller = self.caller()?;
        let (params, cassette) = (self.params.clone(), cassette.cloned());
        let cap = settings.max_calls.clone();
        Ok(Arc::new(move |request: &Request| {
            // An attempt that is retried leaves no calls behind.
            let (params, stubbed_calls) = (params.clone(), Arc::default());
            let mut request = Request { params, stubbed_calls, ..request.clone() };
            let reply = match Address::new(cassette.as_ref()) {
                Some(address) => {
                    request.services = address.services();
                    address.serve(&request, || caller.call(&request))
                }
                // Behind a cassette, each request that is sent counts in place of the call.
                None => {
                    cap.take().map_err(CallError::permanent).and_then(|()| caller.call(&request))
                }
            }?;
            let made = std::mem::take(&mut *locked(&request.stubbed_calls));
            Ok(reply.with_stubbed_calls(made))
        }))
    }

    fn takes_stubs(&self) -> bool {
        true
    }

    fn identity(&self) -> String {
        let params = self.params.as_ref().map(|params| format!(" {}", params.text()));
        format!("function {}{}", self.name.value, params.unwrap_or_default())
    }

    fn programs(&self) -> Option<Vec<PathBuf>> {
        Some(std::env::current_exe().into_iter().collect())
    }

    fn reachable(&self) -> Result<(), Problems> {
        self.caller().map(drop)
    }
}

/// A user's closure as a [`Caller`].
pub(crate) fn caller<R: IntoReply>(
    answer: impl Fn(&Request) -> R + Send + Sync + 'static,
) -> Arc<dyn Caller> {
    // Only the user knows whether an error is temporary, so it is retried only under `retries`.
    Arc::new(move |request: &Request| {
        answer(request).into_reply().map_err(|message| CallError::new(message, Retry::IfAsked))
    })
}
