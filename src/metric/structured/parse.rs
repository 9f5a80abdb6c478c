//! Reading an output or an expected answer as JSON.

use serde::de::IgnoredAny;

use crate::document::Node;
use crate::document::fence::json_in;
use crate::document::json::{self, Error};
use crate::error::Place;
use crate::metric::excerpt::excerpt;

/// A model that loops can write half a million values in a megabyte, which take seconds to score.
const MOST_PARTS: usize = 200_000;

/// Parses all of `text`, or else its one code block. The `Err` completes "the output …".
pub(in crate::metric) fn parse(text: &str) -> Result<Node, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Err("is empty, not JSON".into());
    }
    if text.len() > MOST_PARTS
        && text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > MOST_PARTS
    {
        return Err(format!(
            "has more than {MOST_PARTS} commas and brackets, too many to read as JSON"
        ));
    }
    let text = json_in(text);
    let node = json::try_parse(text, &Place::file("")).map_err(|error| match error {
        Error::Syntax(why) | Error::TooLarge(why) => format!("is not JSON: {}", why.message),
        Error::RepeatedKeys(key, _) => {
            format!("is ambiguous JSON: {}", excerpt(&format!("`{key}` is given twice")))
        }
    })?;
    // Our parser allows `NaN` and raw tabs, which a program that reads this output would refuse.
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| format!("is not JSON: {error}"))?;
    Ok(node)
}
