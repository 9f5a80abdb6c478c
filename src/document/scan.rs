//! Finding a character or a word in long text, which is most of the work of reading a dataset.
//!
//! memchr is much faster than the standard library's search in an optimised build, and much slower
//! in a debug build, where only the standard library comes optimised.

use std::io::BufRead;

/// The offset of the first `wanted`.
#[inline]
pub(crate) fn find(bytes: &[u8], wanted: u8) -> Option<usize> {
    if cfg!(debug_assertions) {
        let last = { bytes }.skip_until(wanted).ok()?.checked_sub(1)?;
        (bytes[last] == wanted).then_some(last)
    } else {
        memchr::memchr(wanted, bytes)
    }
}

/// The offset of the first byte that is in `wanted`. It is fastest if `wanted[0]` occurs early.
#[inline]
pub(crate) fn find_any(bytes: &[u8], wanted: [u8; 3]) -> Option<usize> {
    if cfg!(debug_assertions) {
        let mut end = bytes.len();
        for byte in wanted {
            end = find(&bytes[..end], byte).unwrap_or(end);
        }
        (end < bytes.len()).then_some(end)
    } else {
        memchr::memchr3(wanted[0], wanted[1], wanted[2], bytes)
    }
}

/// The offset of the first `wanted`.
#[inline]
pub(crate) fn find_text(text: &str, wanted: &str) -> Option<usize> {
    if cfg!(debug_assertions) {
        text.find(wanted)
    } else {
        memchr::memmem::find(text.as_bytes(), wanted.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_searches_agree_with_a_plain_loop() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let bytes: Vec<u8> = (0..random.usize(0..70)).map(|_| random.u8(0..40)).collect();
            assert_eq!(find(&bytes, 0), bytes.iter().position(|&byte| byte == 0));
            assert_eq!(find_any(&bytes, [2, 0, 1]), bytes.iter().position(|&byte| byte < 3));
        }
    }
}
