//! How many tokens two texts share.

use std::collections::BTreeMap;

use super::tokens;

/// F1 over the token multisets of two texts in normal form. Two texts without tokens score 1.
pub(crate) fn token_f1(one: &str, other: &str) -> f64 {
    if one == other {
        return 1.0;
    }
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let (mut unmatched, mut total, mut shared) = (BTreeMap::<&str, usize>::new(), 0_usize, 0_usize);
    for token in tokens(short) {
        total += 1;
        *unmatched.entry(token).or_default() += 1;
    }
    for token in tokens(long) {
        total += 1;
        if let Some(count @ 1..) = unmatched.get_mut(token) {
            *count -= 1;
            shared += 1;
        }
    }
    if total == 0 { 1.0 } else { 2.0 * shared as f64 / total as f64 }
}
