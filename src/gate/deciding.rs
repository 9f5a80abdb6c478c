//! The verdicts on all of a suite's metrics, with fixed repeats or under `repeats: auto`.

use std::collections::BTreeMap;

use super::auto::Evidence;
use super::slicing::Slices;
use super::{
    Decision, FEWEST_CHANGES, Pairing, Policy, Slice, Slicing, Unpaired, Verdict, compare, decide,
};
use crate::case::Case;
use crate::threads::map_each;

/// Maps the column of each metric that was compared to its verdict.
pub(crate) type Verdicts = BTreeMap<usize, Result<Decision, Unpaired>>;

/// Which metrics are compared, and by what rules.
pub(crate) struct Gate<'a> {
    /// The columns that get a verdict.
    pub metrics: Vec<(usize, Policy)>,
    /// Under `repeats: auto`, the most replies that a case gets.
    pub auto_repeats: Option<usize>,
    /// `None` if metrics are compared only as a whole.
    pub slicing: Option<&'a Slicing<'a>>,
}

impl Gate<'_> {
    /// Under `repeats: auto`, what the replies so far show.
    pub fn evidence<'a>(&self, pairing: &'a Pairing<'a>) -> Option<Evidence<'a>> {
        Some(Evidence::new(pairing, self.metrics.clone(), self.auto_repeats?, self.slicing))
    }

    pub fn decide(&self, pairing: &Pairing<'_>) -> Verdicts {
        let evidence = self.evidence(pairing);
        let mut verdicts = match &evidence {
            Some(evidence) => evidence.decide().into_iter().collect(),
            None => self.by_bootstrap(pairing),
        };
        for (&column, decided) in &mut verdicts {
            let Some(decision) = decided.as_mut().ok().filter(|it| it.passes()) else { continue };
            let policy = decision.policy;
            decision.regressed_slices = match (&evidence, self.slicing) {
                (Some(evidence), _) => evidence.regressed_slices(column),
                (None, Some(slicing)) => Slices::of(pairing, column, slicing, FEWEST_CHANGES)
                    .regressed(&policy, |_| true),
                (None, None) => Vec::new(),
            };
            if decision.fails_by_a_slice() {
                decision.verdict = Verdict::Regressed;
            }
        }
        verdicts
    }

    fn by_bootstrap(&self, pairing: &Pairing<'_>) -> Verdicts {
        let (mut unpaired, mut paired, mut compared) = (Vec::new(), Vec::new(), Vec::new());
        let comparisons =
            map_each(&self.metrics, |(column, policy)| compare(pairing, *column, policy));
        for (&(column, policy), comparison) in self.metrics.iter().zip(comparisons) {
            match comparison {
                Ok(comparison) => {
                    paired.push(column);
                    compared.push((comparison, policy));
                }
                Err(why) => unpaired.push((column, Err(why))),
            }
        }
        paired.into_iter().zip(decide(compared).into_iter().map(Ok)).chain(unpaired).collect()
    }
}

/// Puts the text of each shared assertion that regressed in place of its name.
pub(crate) fn name_regressed_assertions(cases: &[Case], verdicts: &mut Verdicts) {
    let regressed = verdicts.values_mut().flatten().flat_map(|it| &mut it.regressed_slices);
    for slice in regressed.map(|it| &mut it.slice) {
        let mut conditions = cases.iter().flat_map(Case::assertions).map(|it| &it.condition);
        if let Slice::Assertion(name) = slice
            && let Some(condition) = conditions.find(|it| it.name() == name)
        {
            *name = condition.text().to_string();
        }
    }
}
