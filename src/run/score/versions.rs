//! Scores existing replies, one by one, against other versions of their cases.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::replies::{batching, score_batch};
use super::scored::ScoredReply;
use crate::case::Case;
use crate::error::Problems;
use crate::run::ask::{Call, CallResult, Round, Side, Sources};
use crate::suite::Suite;
use crate::threads::locked;

/// `replies` are sorted by their calls. `covers` says for each metric which of `versions` it scores.
pub(crate) fn score_by_versions(
    suite: &Suite,
    versions: &[Case],
    covers: &[Vec<bool>],
    replies: &[CallResult],
) -> Result<BTreeMap<Call, ScoredReply>, Problems> {
    let metrics = suite.metrics.iter().enumerate();
    let metrics: Vec<_> = metrics.filter(|&(index, _)| covers[index].contains(&true)).collect();
    let round = Round { side: Side::Own, calls: replies.iter().map(|it| it.call).collect() };
    let scored = Mutex::new(BTreeMap::new());
    let mut sources = Sources::new(suite, |_| Ok(Box::new(replies)));
    sources.ask(round, None).in_batches(batching(&metrics, replies.len()), &|batch| {
        let covers = |case: usize, metric: usize| covers[metric][case];
        let (batch, _) =
            score_batch(suite, |it| &versions[it.case], covers, &metrics, batch, false);
        locked(&scored).extend(batch);
    })?;
    Ok(std::mem::take(&mut locked(&scored)))
}
