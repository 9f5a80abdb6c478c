//! Percent-encoding (RFC 3986, section 2).

use percent_encoding::{
    AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode,
};

/// `text` as a value in any part of a URL.
pub(super) fn encoded(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    // `.` and `..` are syntax in a path.
    let set = if matches!(text, "." | "..") { NON_ALPHANUMERIC } else { RESERVED };
    utf8_percent_encode(text, set).to_string()
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

/// Encodes only the characters that no URL may hold.
pub(super) fn legal_in_url(text: &str) -> String {
    const DELIMITERS: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');
    const ILLEGAL: &AsciiSet = &DELIMITERS.add(b'\\').add(b'^').add(b'{').add(b'|').add(b'}');
    utf8_percent_encode(text, ILLEGAL).to_string()
}
