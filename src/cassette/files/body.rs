//! Any bytes as lines of text that survive git's and editors' changes to line endings and spaces.
//!
//! A line that starts with `|` is as it came. In one that starts with `%`, `%0D` is a byte and `%{name}` a long text.

use std::fmt::Write;

use super::texts::Text;

pub(super) fn write(body: &[u8], texts: &[Text<'_>], file: &mut String) {
    for line in body.split(|&byte| byte == b'\n').filter(|_| !body.is_empty()) {
        let is_plain = |line: &&str| {
            !line.contains(char::is_control)
                && !line.ends_with(char::is_whitespace)
                && !texts.iter().any(|text| line.contains(text.content))
        };
        match str::from_utf8(line).ok().filter(is_plain) {
            Some("") => file.push('|'),
            Some(line) => file.extend(["| ", line]),
            None => {
                file.push_str("% ");
                for chunk in line.utf8_chunks() {
                    write_with_texts(chunk.valid(), texts, file);
                    escape(chunk.invalid(), file);
                }
            }
        }
        file.push('\n');
    }
}

fn write_with_texts(mut rest: &str, texts: &[Text<'_>], file: &mut String) {
    loop {
        let found = texts.iter().filter_map(|text| Some((rest.find(text.content)?, text)));
        let first = found.min_by_key(|&(at, text)| (at, std::cmp::Reverse(text.content.len())));
        let before = first.map_or(rest, |(at, _)| &rest[..at]);
        let spaces_from = if first.is_some() { before.len() } else { before.trim_end().len() };
        for (at, character) in before.char_indices() {
            if character == '%' || character.is_control() || at >= spaces_from {
                escape(character.encode_utf8(&mut [0; 4]).as_bytes(), file);
            } else {
                file.push(character);
            }
        }
        let Some((at, text)) = first else { return };
        file.extend(["%{", &text.name, "}"]);
        rest = &rest[at + text.content.len()..];
    }
}

fn escape(bytes: &[u8], file: &mut String) {
    bytes.iter().for_each(|byte| _ = write!(file, "%{byte:02X}"));
}

pub(super) fn is_line(line: &str) -> bool {
    line == "|" || line.starts_with("| ") || line.starts_with("% ")
}

pub(super) enum Unreadable {
    Escape,
    MissingText,
}

/// Adds the bytes of one line, for which [`is_line`] holds.
pub(super) fn read_line<'t>(
    line: &str,
    text: impl Fn(&str) -> Option<&'t str>,
    body: &mut Vec<u8>,
) -> Result<(), Unreadable> {
    let content = line.get(2..).unwrap_or_default();
    if line.starts_with('|') {
        body.extend_from_slice(content.as_bytes());
        return Ok(());
    }
    let mut pieces = content.split('%');
    body.extend_from_slice(pieces.next().unwrap_or_default().as_bytes());
    for piece in pieces {
        let rest = match piece.strip_prefix('{').and_then(|piece| piece.split_once('}')) {
            Some((name, rest)) => {
                body.extend_from_slice(text(name).ok_or(Unreadable::MissingText)?.as_bytes());
                rest
            }
            None => {
                let (digits, rest) = piece.split_at_checked(2).ok_or(Unreadable::Escape)?;
                body.push(u8::from_str_radix(digits, 16).map_err(|_| Unreadable::Escape)?);
                rest
            }
        };
        body.extend_from_slice(rest.as_bytes());
    }
    Ok(())
}
