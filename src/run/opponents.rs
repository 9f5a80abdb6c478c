//! The baselines whose outputs a `preference` compares a run's with.

use crate::baseline::{KeptOutput, Outputs, Scores};
use crate::gate::Pairing;
use crate::outcome::Opponent;
use crate::suite::Suite;

pub(super) struct OpposingBaseline {
    pub name: Opponent,
    scores: Scores,
}

/// The ref's comes first. The branch's own is there too if it differs, since the first run after the
/// merge is compared with it. `is_replaced` says that this run is to be the suite's baseline.
pub(super) fn opponents(
    suite: &Suite,
    of_ref: Option<(Opponent, Scores)>,
    is_replaced: bool,
) -> Vec<OpposingBaseline> {
    // A branch that brings the first `preference` may also bring `outputs: full`.
    let of_ref = of_ref.filter(|(_, scores)| !scores.rows.iter().any(|it| is_excerpt(&it.output)));
    let first = suite.found.first_entry().filter(|_| !suite.found.is_first_entry());
    let own = suite.opposing_baseline();
    let is_needless = |own: &Scores| {
        of_ref.as_ref().is_some_and(|it| it.1 == *own || (is_replaced && first.is_none()))
    };
    let own = own.filter(|own| !is_needless(own));
    let name = Opponent { of_ref: None, entry: first.and_then(|it| Some(it.entry?.name)) };
    let all = of_ref.into_iter().chain(own.map(|scores| (name, scores)));
    all.map(|(name, scores)| OpposingBaseline { name, scores }).collect()
}

/// Whether `outputs: full` would have kept more.
pub(super) fn is_excerpt(output: &KeptOutput) -> bool {
    output.style != Outputs::Full && output.whole().is_none()
}

impl OpposingBaseline {
    /// `on_ref` is `now` with its edited cases as the ref has them.
    pub fn pair_with<'a>(&'a self, now: &'a Scores, on_ref: &'a Scores) -> Pairing<'a> {
        let now = if self.name.of_ref.is_some() { on_ref } else { now };
        Pairing::new(&self.scores, now).with_earlier_clusters()
    }
}
