//! `repeats: auto`: which replies to ask for next, and whether chance explains a change.
//! `docs/how/method.md` states the rule. Each step looks only at the replies so far, so neither their
//! timing nor an interrupted run can move a verdict.

mod bars;
mod evidence;
mod metric;
mod next;
mod replies;
mod sensitivity;
mod series;
#[cfg(test)]
mod tests;
mod wanted;

#[cfg(feature = "cli")]
pub(crate) use bars::MUST_PASS_REPLIES;
pub(crate) use bars::{Bars, MetricBar};
pub(crate) use evidence::Evidence;
pub(crate) use next::next_replies;
pub(crate) use replies::{
    completed, lacking_replies, reduce_whole_passes, replies_behind_output, steady_replies,
};
#[cfg(feature = "cli")]
pub(crate) use sensitivity::Sensitivity;
pub(crate) use wanted::Wanted;
