//! Escaping users' text for HTML, XML and JSON.

use crate::text::{is_disruptive, plain};

/// Escapes the content or a quoted attribute of XML or HTML. Neither can hold most control characters,
/// even as references, so those are spelt out.
pub(super) fn markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\n' => escaped.push('\n'),
            _ if is_disruptive(character) => escaped.extend(character.escape_unicode()),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Escapes a user's text for XML or HTML, on one line.
pub(super) fn text(text: &str) -> String {
    markup(&plain(text))
}

/// Escapes what a terminal or a CI runner would take for a command. The JSON's value is unchanged.
pub(super) fn json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        let must_escape = match character {
            '[' => escaped.ends_with("##") || escaped.ends_with("##vso"),
            '\n' | ' '..='~' => false,
            _ => is_disruptive(character),
        };
        if must_escape {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
