//! How many tokens two texts share.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::tokens;

/// Up to here, a scan is quicker than a hash map.
const FEW: usize = 16;

/// F1 over the token multisets of two texts in normal form. Two texts without tokens score 1.
pub(crate) fn token_f1(one: &str, other: &str) -> f64 {
    if one == other {
        return 1.0;
    }
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let mut unmatched: SmallVec<[&str; FEW]> = tokens(short).collect();
    let (mut total, mut shared) = (unmatched.len(), 0_usize);
    if unmatched.len() <= FEW {
        for token in tokens(long) {
            total += 1;
            if let Some(at) = unmatched.iter().position(|&candidate| candidate == token) {
                unmatched.swap_remove(at);
                shared += 1;
            }
        }
    } else {
        let mut counts = HashMap::<&str, usize>::new();
        unmatched.into_iter().for_each(|token| *counts.entry(token).or_default() += 1);
        for token in tokens(long) {
            total += 1;
            if let Some(count @ 1..) = counts.get_mut(token) {
                *count -= 1;
                shared += 1;
            }
        }
    }
    if total == 0 { 1.0 } else { 2.0 * shared as f64 / total as f64 }
}
