//! Sharing sequences out among the cores.

use std::sync::Mutex;

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use super::network::Network;
use super::tokens::Sequence;
use crate::progress::Progress;

/// Enough rows for a matrix product to run at full speed, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 512;

/// Runs the sequences of each text, and applies `read` to each sequence and its last layer.
pub(super) fn run<T: Send>(
    network: &Network,
    texts: &[Vec<Sequence>],
    read: impl Fn(&Sequence, Tensor) -> Result<T> + Sync,
) -> Result<Vec<Vec<T>>> {
    let sequences: Vec<&Sequence> = texts.iter().flatten().collect();
    let progress = Mutex::new((0, Progress::new(network.name.clone(), sequences.len(), "texts")));
    let run_batch = |batch: &&[&Sequence]| -> Result<Vec<T>> {
        let states = batch.iter().zip(network.forward(batch)?);
        let results = states.map(|(sequence, states)| read(sequence, states)).collect();
        let (done, progress) = &mut *crate::threads::locked(&progress);
        *done += batch.len();
        progress.reach(*done);
        progress.show();
        results
    };
    let batches: Vec<Vec<T>> =
        in_batches(&sequences).par_iter().map(run_batch).collect::<Result<_>>()?;
    let mut results = batches.into_iter().flatten();
    Ok(texts.iter().map(|text| results.by_ref().take(text.len()).collect()).collect())
}

/// Splits into batches of about equal token count. Nothing is padded, so no sorting is needed.
fn in_batches<'a, 'b>(mut sequences: &'a [&'b Sequence]) -> Vec<&'a [&'b Sequence]> {
    let mut batches = Vec::new();
    while !sequences.is_empty() {
        let mut tokens = 0;
        let is_full = |sequence: &&Sequence| {
            tokens += sequence.ids.len();
            tokens >= BATCH_TOKENS
        };
        let size = sequences.iter().position(is_full).map_or(sequences.len(), |last| last + 1);
        let (batch, rest) = sequences.split_at(size);
        batches.push(batch);
        sequences = rest;
    }
    batches
}
