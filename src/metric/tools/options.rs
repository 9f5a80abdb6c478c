//! The options of the tool metrics.

use crate::case::{Digest, ExpectedCalls};
use crate::pattern::Leniency;
use crate::setting::{OneOrMany, choice, section};

section! {
    pub(super) struct Rules {
        /// The calls to expect, in place of the case's `expected_calls`.
        value: Option<ExpectedCalls>,
        /// `any` (the default), or `listed` if the calls must come in the expected order.
        order: Order = Order::Any,
        /// `exact` (the default) allows no key beyond the pattern's, `subset` does, and `ignore` compares only names.
        arguments: Arguments = Arguments::Exact,
        /// Tools whose calls do not count, such as look-ups.
        ignore: OneOrMany<String> = OneOrMany(Vec::new()),
        /// Compare strings in any letter case, with runs of white space as one.
        ignore_case: bool = false,
    }
}

section! {
    #[derive(Clone, Copy)]
    pub(super) struct Leftovers {
        /// Whether a call that was not expected may be made; `fail` if left out.
        extra: Leftover = Leftover::Fail,
        /// Whether an expected call may be left out; `fail` if left out.
        missing: Leftover = Leftover::Fail,
    }
}

choice! {
    pub(super) enum Order {
        Any = "any",
        Listed = "listed",
    }
}

choice! {
    pub(super) enum Arguments {
        Exact = "exact",
        Subset = "subset",
        Ignore = "ignore",
    }
}

choice! {
    pub(super) enum Leftover {
        Fail = "fail",
        Allow = "allow",
    }
}

impl Leftovers {
    pub const NONE: Self = Self { extra: Leftover::Fail, missing: Leftover::Fail };
}

impl Rules {
    pub fn counts(&self, tool: &str) -> bool {
        self.ignore.0.iter().all(|ignored| ignored != tool)
    }

    pub fn leniency(&self) -> Leniency {
        Leniency {
            allows_extra_keys: self.arguments == Arguments::Subset,
            ignores_case: self.ignore_case,
            ignores_types: false,
        }
    }

    pub fn signature(&self) -> String {
        let mut words = format!("order={} arguments={}", self.order, self.arguments);
        let mut ignored: Vec<_> =
            self.ignore.0.iter().map(|it| it.escape_default().to_string()).collect();
        ignored.sort();
        ignored.dedup();
        if !ignored.is_empty() {
            words += &format!(" ignore={}", ignored.join(","));
        }
        if self.ignore_case {
            words += " ignore_case=true";
        }
        if let Some(calls) = &self.value {
            let mut digest = Digest::default();
            calls.feed(&mut digest);
            words += &format!(" value={:012x}", digest.finish());
        }
        words
    }
}
