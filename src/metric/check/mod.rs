//! Functional checks: an output passes or it does not.

mod citations;
mod common;
#[cfg(feature = "json-schema")]
mod keywords;
mod max_words;
mod pattern;
mod refusal;
#[cfg(feature = "json-schema")]
mod schema;
#[cfg(test)]
mod tests;

use self::common::{Options, SchemaOptions, build};
use self::pattern::Pattern;
use super::{Cutoff, Kind, ReadingOptions};
use crate::setting::Section;

pub(super) const KINDS: &[Kind] = &[
    Kind {
        name: "regex",
        about: "Whether a regular expression matches somewhere in the output.",
        cutoff: Cutoff::Never,
        options: &[pattern::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<Pattern>,
    },
    Kind {
        name: "max_words",
        about: "Whether the output has at most so many words.",
        cutoff: Cutoff::Never,
        options: &[max_words::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<max_words::MaxWords>,
    },
    Kind {
        name: "json_schema",
        about: "Whether the output is JSON that a JSON Schema accepts.",
        cutoff: Cutoff::Never,
        options: &[SchemaOptions::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        #[cfg(feature = "json-schema")]
        build: build::<schema::JsonSchema>,
        #[cfg(not(feature = "json-schema"))]
        build: |declaration| {
            let SchemaOptions { value } = declaration.options()?;
            let missing = crate::error::Problem::missing_feature("json-schema");
            Err(missing.with_place(&value.place).into())
        },
    },
    Kind {
        name: "citations",
        about: "Whether the output has a citation, and each names a context or a known page.",
        cutoff: Cutoff::Never,
        options: &[citations::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<citations::Citations>,
    },
    Kind {
        name: "refusal",
        about: "Whether the output declines exactly when nothing was retrieved or the case is unanswerable.",
        cutoff: Cutoff::Never,
        options: &[refusal::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<refusal::Refusal>,
    },
];
