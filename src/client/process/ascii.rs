//! JSON that reads the same in any encoding.

use std::fmt::Write;

/// Escapes what is not ASCII, since Python on Windows reads its input as cp1252.
pub(super) fn in_ascii(json: String) -> String {
    if json.is_ascii() {
        return json;
    }
    let mut ascii = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => ascii.push(byte.into()),
            None => _ = write!(ascii, "\\u{unit:04x}"),
        }
    }
    ascii
}
