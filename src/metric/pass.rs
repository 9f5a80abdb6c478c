//! `pass@k` and `pass^k`: the chance that one of k tries passes, and that all do.

use super::kind::{PASS_ALL, with_cutoff};
use super::{Admission, Declaration, Kind, Metric, Properties, Role, Score, Unscorable, kinds};
use crate::case::{Case, CaseField, Reply, Tally};
use crate::error::{Problem, Problems};
use crate::setting::{Located, Section, section};
use crate::stats::Fixed;

pub(super) const KINDS: &[Kind] = kinds! {
    /// The chance that at least one of k tries passes, estimated from the suite's `repeats`.
    metric "pass", Required => [Options::KEYS], |declaration| build(Passing::Any, declaration);
    /// The chance that all of k tries pass, estimated from the suite's `repeats`.
    metric PASS_ALL, Required => [Options::KEYS], |declaration| build(Passing::All, declaration);
};

#[derive(Clone, Copy)]
enum Passing {
    Any,
    All,
}

section! {
    struct Options {
        /// The 0/1 metric that decides a pass; `exact_match` if left out.
        of: Option<Located<String>>,
    }
}

struct Pass {
    name: String,
    passing: Passing,
    k: usize,
    decider: Box<dyn Metric>,
}

fn build(passing: Passing, declaration: &Declaration<'_>) -> Result<Box<dyn Metric>, Problems> {
    let (k, place) = (declaration.depth(), &declaration.node.place);
    let name = with_cutoff(if let Passing::All = passing { PASS_ALL } else { "pass" }, k);
    if k > declaration.repeats {
        let (has, help) = match declaration.repeats {
            most if declaration.is_auto => (
                format!("`repeats: auto` has at most {most}"),
                format!("raise `max_repeats` to {k}; or, if replies are recorded, record as many"),
            ),
            count => {
                (format!("`repeats` is {count}"), format!("set `run: {{repeats: {k}}}` or more"))
            }
        };
        let message = format!("`{name}` needs {k} or more tries of each case, and {has}");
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
    Ok(Box::new(Pass { name, passing, k, decider }))
}

impl Metric for Pass {
    fn signature(&self) -> String {
        format!("{} v1 of=({})", self.name, self.decider.signature())
    }

    fn properties(&self) -> Properties<'_> {
        let Properties { role, scheduling, is_users, .. } = self.decider.properties();
        let role = Role::Reads(role.part());
        Properties { role, scheduling, is_users, fewest_replies: self.k, ..Properties::ANSWER }
    }

    fn wrapped(&self) -> Option<&dyn Metric> {
        Some(&*self.decider)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.decider.admit(case)
    }

    fn reads(&self, case: &Case, field: CaseField) -> bool {
        self.decider.reads(case, field)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.decider.score(case, reply)
    }

    fn score_batch(&self, replies: &[(&Case, &Reply)]) -> Vec<Result<Score, String>> {
        self.decider.score_batch(replies)
    }

    /// The unbiased estimators: 1 − C(failed, k) / C(tries, k) of Chen et al. (2021), and
    /// C(passed, k) / C(tries, k) of Yao et al. (2024).
    fn reduce(&self, repeats: &[Tally]) -> Tally {
        let failed = repeats.iter().filter(|tally| tally.parts()[0] < Fixed::ONE).count();
        let all_among = |count: usize| {
            let another =
                |drawn: usize| count.saturating_sub(drawn) as f64 / (repeats.len() - drawn) as f64;
            (0..self.k).map(another).product::<f64>()
        };
        Tally::score(match self.passing {
            Passing::Any => 1.0 - all_among(failed),
            Passing::All => all_among(repeats.len() - failed),
        })
    }
}

#[cfg(test)]
mod tests;
