//! The outcome of one suite. Every report is drawn from it alone.

mod case;
mod case_result;
mod cassette;
mod details;
mod extras;
mod matrix;
mod metric;
mod mutants;
mod partial;
pub(crate) mod passing;
mod preference;
mod results;
mod suite;
mod trials;
mod withheld;

pub(crate) use case::{CaseOutcome, Half, OnRef};
pub(crate) use case_result::{CaseResult, ReplyCounts};
pub(crate) use cassette::{CassetteOutcome, Drift};
pub(crate) use details::{AssertionOutcome, CaseDetails, KnownFailureOutcome};
pub(crate) use extras::{DistinctReply, Extras, Sources};
pub(crate) use matrix::EntryResults;
pub(crate) use metric::{
    Confusion, GaugeOutcome, LostContext, MetricOutcome, TagValue, TypeScores,
};
pub(crate) use mutants::{Catches, Fate, MutantOutcome, MutatedCase, Mutation};
pub(crate) use partial::{Fault, Partial, Purpose};
pub(crate) use preference::{Loss, Opponent, PreferenceOutcome};
pub(crate) use results::{BaselineOutcome, Diagnosed, NoBaseline, Results, Spending};
pub(crate) use suite::{Approval, Outcome, State, Status, Written};
pub(crate) use trials::{Agreement, Disagreement, FooledBy, PairsOutcome, Unmeasured};
