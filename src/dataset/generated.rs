//! Cases that a Rust function makes.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

use serde::Serialize;

use super::Rows;
use super::columns::Columns;
use super::sink::Sink;
use crate::document::{Value, json};
use crate::error::{Problem, Problems, panic_message};
use crate::order::Order;
use crate::setting::{Located, section};

pub(crate) type Generators = BTreeMap<String, Generator>;

/// Each row as JSON, or what the function did in place of giving them.
type Made = Result<Arc<[String]>, String>;

/// A user's function, which is called when a suite first needs its rows.
pub(crate) struct Generator(LazyLock<Made, Box<dyn FnOnce() -> Made + Send>>);

impl Generator {
    pub fn new<I: IntoIterator<Item: Serialize>>(
        rows: impl FnOnce() -> I + Send + 'static,
    ) -> Self {
        let write = |(at, row): (usize, I::Item)| {
            serde_json::to_string(&row).map_err(|error| {
                format!("gave a row (number {}) that cannot be written as JSON: {error}", at + 1)
            })
        };
        let make = move || rows().into_iter().enumerate().map(write).collect();
        let caught = || {
            catch_unwind(AssertUnwindSafe(make))
                .unwrap_or_else(|payload| Err(format!("panicked: {}", panic_message(&*payload))))
        };
        Self(LazyLock::new(Box::new(caught)))
    }
}

section! {
    pub(super) struct FunctionKeys {
        /// A name registered with `.cases(name, …)` in the harness. Only `cargo test` can read it.
        function: Located<String>,
        /// For each field of a case, the field of a row that fills it. A list of them makes a map.
        columns: Columns = Columns::default(),
    }
}

#[derive(Debug, Clone)]
pub(super) struct Generated {
    pub name: Located<String>,
    rows: Arc<[String]>,
}

impl Generated {
    pub fn new(keys: &FunctionKeys, generators: &Generators) -> Result<Self, Problems> {
        keys.columns.check(Rows::Cases)?;
        let Located { value: name, place } = &keys.function;
        let Generator(made) = generators.get(name).ok_or_else(|| {
            Problem::at(place, format!("no cases `{name}` are registered in the harness"))
                .help(format!("add `.cases({name:?}, || …)` after `harness!()`"))
                .suggest(name, generators.keys().map(String::as_str))
        })?;
        let fault = |what: &str| Problem::at(place, format!("the function of `{name}` {what}"));
        let rows = Made::clone(made)
            .map_err(|what| fault(&what).help(format!("mend `.cases({name:?}, …)`")))?;
        // An `Option` and a `Result` are iterators too, of no row or of one that holds them all.
        let help =
            "return structs or maps, one for each case, and not a `Result` or an `Option` of them";
        match rows.iter().position(|row| !row.starts_with('{')) {
            _ if rows.is_empty() => Err(fault("gave no row").help(help).into()),
            Some(at) => Err(fault(&format!("gave a row without fields, number {}", at + 1))
                .help(help)
                .into()),
            None => Ok(Self { name: keys.function.clone(), rows }),
        }
    }

    pub fn read(&self, sink: &mut Sink) {
        let place = &self.name.place;
        for row in self.rows.iter() {
            if sink.found.is_full() {
                return;
            }
            let row = json::parse(row, place).map_err(|it| Problem::at(place, it.first_message()));
            let Some(mut row) = sink.found.problems.keep(row) else { continue };
            row.move_to(place);
            // A `HashMap` has another order in each process, and a derived id must not.
            if let Value::Map(entries) = &mut row.value {
                entries.order_by(|a, b| a.key.cmp(&b.key));
                entries
                    .iter_mut()
                    .filter(|it| it.key != "stages")
                    .for_each(|it| it.node.sort_keys());
            }
            sink.row(row);
        }
    }
}
