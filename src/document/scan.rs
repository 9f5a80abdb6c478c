//! Finding a character in long text, which is most of the work of reading a dataset.

/// The offset of the first `wanted`, which is ASCII.
///
/// memchr's vector code is much the faster when it is optimised, and much the slower when it is not.
/// The standard library's search comes optimised in every build.
#[inline]
pub(crate) fn find(text: &str, wanted: u8) -> Option<usize> {
    if cfg!(debug_assertions) {
        text.find(char::from(wanted))
    } else {
        memchr::memchr(wanted, text.as_bytes())
    }
}
