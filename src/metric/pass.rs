//! `pass@k`: the chance that at least one of k tries passes.

use std::path::Path;

use super::{Admission, Declaration, Kind, Metric, Role, Scheduling, Score, Unscorable, kinds};
use crate::case::{Case, Reply, Tally};
use crate::error::{Problem, Problems};
use crate::setting::{Located, Section, section};
use crate::stats::Fixed;

pub(super) const KINDS: &[Kind] = kinds! {
    /// The chance that at least one of k tries passes, estimated from the suite's `repeats`.
    metric "pass", Required => [Options::KEYS], build;
};

section! {
    struct Options {
        /// The 0/1 metric that decides a pass; `exact_match` if left out.
        of: Option<Located<String>>,
    }
}

struct PassAt {
    k: usize,
    decider: Box<dyn Metric>,
}

fn build(declaration: &Declaration<'_>) -> Result<Box<dyn Metric>, Problems> {
    let (k, place) = (declaration.depth(), &declaration.node.place);
    if k > declaration.repeats {
        let message = format!(
            "`pass@{k}` needs {k} or more tries of each case, and `repeats` is {}",
            declaration.repeats
        );
        let help = format!("set `run: {{repeats: {k}}}` or more");
        return Err(Problem::at(place, message).help(help).into());
    }
    let default = || Located { value: "exact_match".into(), place: place.clone() };
    let of = declaration.options::<Options>()?.of.unwrap_or_else(default);
    let decider = (declaration.build_named)(&of)?;
    if !decider.is_binary() || decider.role() == Role::Pair {
        let message =
            format!("`{}` does not give each try a 0 or a 1, so it cannot decide a pass", of.value);
        let help = "name `exact_match` or a check such as `contains`";
        return Err(Problem::at(&of.place, message).help(help).into());
    }
    Ok(Box::new(PassAt { k, decider }))
}

impl Metric for PassAt {
    fn signature(&self) -> String {
        format!("pass@{} v1 of=({})", self.k, self.decider.signature())
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.decider.admit(case)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.decider.score(case, reply)
    }

    fn role(&self) -> Role<'_> {
        Role::Reads(self.decider.role().part())
    }

    fn start(&self, scratch: &Path) -> Result<(), Problems> {
        self.decider.start(scratch)
    }

    fn scheduling(&self) -> Scheduling {
        self.decider.scheduling()
    }

    fn score_batch(&self, replies: &[(&Case, &Reply)]) -> Vec<Result<Score, String>> {
        self.decider.score_batch(replies)
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        self.decider.warnings(cases)
    }

    /// 1 − C(failed, k) / C(tries, k), the unbiased estimator of Chen et al. (2021).
    fn reduce(&self, repeats: &[Tally]) -> Tally {
        let failed = repeats.iter().filter(|tally| tally.parts()[0] < Fixed::ONE).count();
        let another_failure =
            |drawn: usize| failed.saturating_sub(drawn) as f64 / (repeats.len() - drawn) as f64;
        Tally::score(1.0 - (0..self.k).map(another_failure).product::<f64>())
    }
}

#[cfg(test)]
mod tests;
