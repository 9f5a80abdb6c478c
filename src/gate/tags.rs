//! Tags that regress while their metric passes, because other cases gain.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Comparison, FEWEST_CHANGES, Pairing, Policy, compare};
use crate::stats::{Fixed, holm};
use crate::text::{counted, thousands};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RegressedTag {
    pub tag: String,
    pub comparison: Comparison,
}

impl RegressedTag {
    pub fn describe(&self, metric: &str) -> String {
        let Self { tag, comparison: Comparison { before, now, cases, .. } } = self;
        let (worse, all) = (thousands(cases.worse), counted(cases.total, "case"));
        format!(
            "the tag `{tag}` regressed on `{metric}`, which passes as a whole: {before:.3} → {now:.3}, with {worse} of its {all} worse"
        )
    }
}

/// The tags that would be `regressed` by themselves, after Holm's correction over all of `tags`,
/// which gives the rows of `pairing.now` for each. The largest drop comes first.
pub(crate) fn regressed_tags(
    pairing: &Pairing<'_>,
    column: usize,
    policy: &Policy,
    tags: &BTreeMap<&str, Vec<usize>>,
) -> Vec<RegressedTag> {
    let pooling = pairing.now.columns[column].pooling;
    // Most tags are settled without a bootstrap.
    let dropped = |rows: &Vec<usize>| {
        let changed =
            pairing.tallies(rows.iter().copied(), column).iter().filter(|[a, b]| a != b).count();
        let [before, now] =
            (changed >= FEWEST_CHANGES).then(|| pairing.values(rows.iter().copied(), column))??;
        let comparison = (-pooling.gain(before, now) > policy.min_drop)
            .then(|| compare(&pairing.only(rows), column, policy))?;
        comparison.ok().filter(|comparison| comparison.changed_clusters >= FEWEST_CHANGES)
    };
    let is_compared =
        |rows: &[usize]| rows.iter().any(|&row| pairing.earlier_tally(row, column).is_some());
    let compared: Vec<_> = tags
        .iter()
        .filter(|it| is_compared(it.1))
        .map(|(tag, rows)| (*tag, dropped(rows)))
        .collect();
    let p_value = |(_, it): &(_, Option<Comparison>)| {
        Fixed::ONE - it.as_ref().map_or(Fixed::ZERO, |it| it.p_worse)
    };
    let adjusted = holm(&compared.iter().map(p_value).collect::<Vec<_>>());
    let significant =
        compared.into_iter().zip(adjusted).filter(|(_, p)| Fixed::ONE - *p >= policy.confidence);
    let mut regressed: Vec<_> = significant
        .filter_map(|((tag, it), _)| Some(RegressedTag { tag: tag.into(), comparison: it? }))
        .collect();
    regressed.sort_by_key(|it| it.comparison.delta);
    regressed
}
