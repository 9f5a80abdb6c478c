//! Decides which replies to ask for next.

use super::bars::Bars;
use super::evidence::Evidence;
use super::wanted::Wanted;
use crate::baseline::Scores;

/// `now` is compared with `baselines` and `rival`, and held to `bars`. No case is asked for more than
/// `limit` replies.
pub(crate) fn next_replies<'a>(
    now: &'a Scores,
    limit: usize,
    baselines: &[Evidence<'_>],
    rival: Option<&Evidence<'_>>,
    bars: &Bars,
) -> Wanted<'a> {
    let mut wanted = Wanted::new(now, limit);
    let compared = || baselines.iter().chain(rival);
    bars.ask_must_pass(&mut wanted);
    bars.ask_after_a_miss(&mut wanted);
    compared().for_each(|evidence| evidence.follow_up(&mut wanted));
    // Whether a metric is open depends on which cases turn out to be broken.
    if wanted.is_met() {
        compared().for_each(|evidence| evidence.ask_more_passes(&mut wanted));
        if !baselines.iter().any(Evidence::is_steady_throughout) {
            bars.ask_more_passes(baselines.first().map(|it| it.pairing), &mut wanted);
        }
    }
    wanted
}
