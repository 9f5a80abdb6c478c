//! What the cassette must know of a pass that got to its end.

use std::collections::HashSet;

use crate::error::Problem;
use crate::run::score::{Scored, Trials};
use crate::suite::Suite;

#[derive(Default)]
pub(crate) struct Findings {
    pub(super) errors: usize,
    pub(super) first_error: Option<Problem>,
    /// The digests of the replies that were scored.
    pub(super) replies: HashSet<u64>,
}

impl Findings {
    pub fn of_scores(suite: &Suite, scored: &Scored, trials: &Trials) -> Self {
        let of_pairs = trials.minimal_pairs.values().map(|it| it.errors.len());
        let of_labels = trials.agreements.values().map(|it| it.errors.len());
        let first_error = suite.cases.iter().zip(&scored.own).find_map(|(case, replies)| {
            let error = replies.iter().find_map(|reply| reply.error.as_ref())?;
            Some(Problem::at(&case.place, format!("case `{}`: {error}", case.id)))
        });
        let errors = scored.errors() + of_pairs.chain(of_labels).sum::<usize>();
        Self { errors, first_error, replies: scored.totals.replies.clone() }
    }

    /// `errors` has one for each case that had any.
    pub fn of_shard(errors: Vec<Problem>) -> Self {
        Self { errors: errors.len(), first_error: errors.into_iter().next(), ..Self::default() }
    }
}
