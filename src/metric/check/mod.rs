//! Functional checks: an output passes or it does not.

mod citations;
mod common;
mod json;
mod pattern;
mod refusal;
#[cfg(feature = "json-schema")]
mod schema;
#[cfg(test)]
mod tests;
mod words;

use self::common::{Options, SchemaOptions, build};
use super::{Built, Declaration, Kind, ReadingOptions, kinds};
use crate::setting::Section;

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether a regular expression matches somewhere in the output.
    metric "regex" => [pattern::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(it.options::<pattern::Options>(), it);
    /// Whether the output has at most `value` words.
    metric "max_words" => [words::MaxWords::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(it.options::<words::MaxWords>(), it);
    /// Whether the output has at least `value` words.
    metric "min_words" => [words::MinWords::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(it.options::<words::MinWords>(), it);
    /// Whether the output is JSON.
    metric "is_json" => [json::IsJson::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(it.options::<json::IsJson>(), it);
    /// Whether the output is JSON, bare or fenced, that matches a pattern.
    metric "json" => [json::Matches::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(it.options::<json::Matches>(), it);
    /// Whether the output is JSON that a JSON Schema accepts.
    metric "json_schema" => [SchemaOptions::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        json_schema;
    /// Whether the output has a citation, and each names a context or a known page.
    metric "citations" => [citations::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(citations::Citations::new(it), it);
    /// Whether the output declines exactly when nothing was retrieved or the case is unanswerable.
    metric "refusal" => [refusal::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| build(refusal::Refusal::new(it), it);
};

fn json_schema(declaration: &Declaration<'_>) -> Built {
    #[cfg(feature = "json-schema")]
    return build(schema::JsonSchema::new(declaration), declaration);
    #[cfg(not(feature = "json-schema"))]
    {
        let SchemaOptions { value } = declaration.options()?;
        Err(crate::error::Problem::missing_feature("json-schema").with_place(&value.place).into())
    }
}
