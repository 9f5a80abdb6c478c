//! `is_json` and `json`: the output parses, or also matches a pattern.

use serde::de::IgnoredAny;

use super::common::{Check, Finding};
use crate::case::{Case, Digest, Reply};
use crate::document::fence::CodeBlock;
use crate::metric::structured::parse::parse;
use crate::pattern::{Leniency, Pattern};
use crate::setting::{choice, section};

section! {
    pub(super) struct IsJson {
        /// Allow one Markdown code fence around the JSON.
        fenced: bool = false,
    }
}

impl Check for IsJson {
    const NAME: &str = "is_json";

    fn settings(&self) -> String {
        if self.fenced { " fenced=true" } else { "" }.into()
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let parses = |text| serde_json::from_str::<IgnoredAny>(text);
        let block = CodeBlock::only_in(output).filter(|block| block.is_alone);
        Ok(match (parses(output), block.map(|block| parses(block.body))) {
            (Ok(_), _) => Finding::yes("the output is JSON"),
            (_, Some(Ok(_))) if self.fenced => Finding::yes("the output is JSON in a code fence"),
            (_, Some(Ok(_))) => {
                Finding::no("the output is JSON in a code fence, which `fenced: true` would allow")
            }
            (_, Some(Err(error))) | (Err(error), None) => {
                Finding::no(format!("the output is not JSON: {error}"))
            }
        })
    }
}

section! {
    pub(super) struct Matches {
        /// The pattern: JSON, in which a map like `{$min: 1}` is a test.
        value: Pattern,
        /// Whether a map may have keys that the pattern does not name; `allow` if left out.
        extra: Extra = Extra::Allow,
        /// Compare strings in any letter case, with runs of white space as one.
        ignore_case: bool = false,
    }
}

choice! {
    pub(super) enum Extra {
        Allow = "allow",
        Fail = "fail",
    }
}

impl Check for Matches {
    const NAME: &str = "json";

    fn settings(&self) -> String {
        let pattern = Digest::default().add(&self.value.to_string()).finish();
        let ignore_case = if self.ignore_case { " ignore_case=true" } else { "" };
        format!(" pattern={pattern:012x} extra={}{ignore_case}", self.extra)
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let leniency = Leniency {
            allows_extra_keys: self.extra == Extra::Allow,
            ignores_case: self.ignore_case,
            ignores_types: false,
        };
        Ok(match parse(output) {
            Err(why) => Finding::no(format!("the output {why}")),
            Ok(value) => match self.value.compare(&value, leniency) {
                Ok(()) => Finding::yes("the output matches the pattern"),
                Err(mismatch) => Finding::no(mismatch.to_string()),
            },
        })
    }
}
