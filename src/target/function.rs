//! A Rust function that the harness has registered.

use std::sync::Arc;

use super::{Built, CallError, CallKind, Caller, Kind, Retry, RunSettings, Setup, Target};
use crate::case::{IntoReply, Reply, Request};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Located, Setting};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "function",
    about: "A name registered with `.target(name, …)` in the harness. Only `cargo test` can run it.",
    schema: String::schema,
    build,
}];

struct Function {
    name: Located<String>,
    /// `None` in the binary, which can check such a suite but not run it.
    caller: Option<Arc<dyn Caller>>,
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let name = Located::<String>::read(node)?;
    let caller = setup.functions.map(|functions| {
        functions.get(&name.value).cloned().ok_or_else(|| {
            let message = format!("no function `{}` is registered in the harness", name.value);
            Problem::at(&name.place, message)
                .help(format!("add `.target({:?}, |request| …)` before `.run()`", name.value))
                .suggest(&name.value, functions.keys().map(String::as_str))
        })
    });
    Ok(Box::new(Function { caller: caller.transpose()?, name }))
}

impl Function {
    fn caller(&self) -> Result<Arc<dyn Caller>, Problems> {
        self.caller.clone().ok_or_else(|| {
            let Located { value: name, place } = &self.name;
            let message = format!("`{name}` is a Rust function, which only `cargo test` can call");
            let help =
                "run this suite with `cargo test`, or name the other suites on the command line";
            Problem::at(place, message).help(help).into()
        })
    }
}

impl Target for Function {
    fn start(&self, _settings: &RunSettings) -> Result<Arc<dyn Caller>, Problems> {
        self.caller()
    }

    fn identity(&self) -> String {
        format!("function {}", self.name.value)
    }

    fn call_kind(&self) -> CallKind {
        CallKind::External
    }

    fn reachable(&self) -> Result<(), Problems> {
        self.caller().map(drop)
    }
}

/// A user's closure as a [`Caller`].
pub(crate) fn caller<R: IntoReply>(
    answer: impl Fn(&Request) -> R + Send + Sync + 'static,
) -> Arc<dyn Caller> {
    struct Closure<F>(F);

    impl<F: Fn(&Request) -> R + Send + Sync, R: IntoReply> Caller for Closure<F> {
        fn call(&self, request: &Request) -> Result<Reply, CallError> {
            // Only the user knows whether an error is temporary, so it is retried only under `retries`.
            (self.0)(request)
                .into_reply()
                .map_err(|message| CallError::new(message, Retry::IfAsked))
        }
    }

    Arc::new(Closure(answer))
}
