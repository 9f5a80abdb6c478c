//! The order in which the rule asks.

use super::evidence::Evidence;
use super::wanted::Wanted;
use crate::baseline::Scores;

/// `now` is compared with `baselines` and `rival`, and `missed` has its columns that miss their
/// threshold so far. No case is asked for more than `limit` replies.
pub(crate) fn next_replies<'a>(
    now: &'a Scores,
    limit: usize,
    baselines: &[Evidence<'_>],
    rival: Option<&Evidence<'_>>,
    missed: &[usize],
) -> Wanted<'a> {
    let mut wanted = Wanted::new(now, limit);
    let compared = || baselines.iter().chain(rival);
    compared().for_each(|evidence| evidence.follow_up(&mut wanted));
    // Whether a metric is open depends on which cases turn out to be broken.
    if wanted.is_met() {
        compared().for_each(|evidence| evidence.prolong(&mut wanted));
        if !baselines.iter().any(Evidence::is_steady) {
            missed.iter().for_each(|&column| wanted.another_pass(column));
        }
    }
    wanted
}
