//! From text to the sequences that a network reads, with no token left out.

use std::ops::Range;

use candle_core::{Error, Result};
use rayon::prelude::*;
use tokenizers::{Encoding, Token};

use super::files::{Files, damaged};
use crate::error::Problem;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Sequence {
    pub ids: Vec<u32>,
    /// Which text of a pair each token belongs to. Empty for a language model.
    pub segments: Vec<u32>,
    /// The tokens to score, without the model's own markers and any context.
    pub text: Range<usize>,
    /// How many tokens at the end are hidden from the others.
    pub hidden: usize,
}

/// The markers that a model wants around its texts, as (id, segment). `None` stands for a text.
struct Frame(Vec<(Option<u32>, u32)>);

impl Frame {
    fn markers(&self) -> usize {
        self.0.iter().filter(|(id, _)| id.is_some()).count()
    }

    fn around(&self, texts: &[&[u32]]) -> Sequence {
        let (mut sequence, mut texts) = (Sequence::default(), texts.iter());
        for &(marker, segment) in &self.0 {
            let start = sequence.ids.len();
            match marker {
                Some(id) => sequence.ids.push(id),
                None => {
                    sequence.ids.extend_from_slice(texts.next().copied().unwrap_or_default());
                    sequence.text = start..sequence.ids.len();
                }
            }
            sequence.segments.resize(sequence.ids.len(), segment);
        }
        sequence
    }
}

pub(super) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    single: Frame,
    pair: Frame,
    /// The most tokens in a sequence, markers included.
    limit: usize,
}

impl Tokenizer {
    pub fn load(files: &Files, limit: usize) -> std::result::Result<Self, Problem> {
        const FILE: &str = "tokenizer.json";
        const SHORTEST_LIMIT: usize = 16;
        let bytes = files.bytes(FILE)?;
        let read = || -> tokenizers::Result<Self> {
            let mut inner: tokenizers::Tokenizer = std::str::from_utf8(&bytes)?.parse()?;
            inner.with_padding(None).with_truncation(None)?;
            // A `[SEP]` in a user's text must stay text, and not become a marker.
            inner.set_encode_special_tokens(true);
            let frame = |example: Encoding| {
                let (ids, segments) = (example.get_ids(), example.get_type_ids());
                let is_marker = example.get_special_tokens_mask();
                let part = |at: usize| ((is_marker[at] == 1).then_some(ids[at]), segments[at]);
                Frame((0..ids.len()).map(part).collect())
            };
            let text = || Encoding::from_tokens(vec![Token::new(0, "a".into(), (0, 1))], 0);
            let mut second = text();
            second.set_type_ids(vec![1]);
            let single = frame(inner.post_process(text(), None, true)?);
            let pair = frame(inner.post_process(text(), Some(second), true)?);
            Ok(Self { inner, single, pair, limit })
        };
        let tokenizer = read().map_err(|error| damaged(FILE, &error))?;
        if limit < SHORTEST_LIMIT + tokenizer.pair.markers() {
            return Err(Problem::new(format!("it reads only {limit} tokens at a time")));
        }
        Ok(tokenizer)
    }

    pub fn id_of(&self, token: &str) -> Option<u32> {
        self.inner.token_to_id(token)
    }

    pub fn ids(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.inner.encode_fast(text, false).map_err(Error::msg)?;
        Ok(encoding.get_ids().to_vec())
    }

    /// For each text, one or more sequences that hold each of its tokens once, after `lead`.
    pub fn singles<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a str>,
        lead: &[u32],
    ) -> Result<Vec<Vec<Sequence>>> {
        let room = self.limit - self.single.markers() - lead.len();
        let split = |text: &str| {
            let ids = self.ids(text)?;
            let framed = |window| self.single.around(&[&[lead, &ids[window]].concat()]);
            Ok(windows(ids.len(), room, 0).map(framed).collect())
        };
        Vec::from_iter(texts).into_par_iter().map(split).collect()
    }

    /// For each window of `claim`, a sequence with each window of `evidence`. The evidence's
    /// windows overlap, so that a sentence is whole in at least one.
    pub fn pairs(&self, claim: &str, evidence: &str, order: Order) -> Result<Vec<Vec<Sequence>>> {
        let (claim, evidence) = (self.ids(claim)?, self.ids(evidence)?);
        let room = self.limit - self.pair.markers();
        let with_evidence = |part: Range<usize>| {
            let (part, room) = (&claim[part.clone()], room - part.len());
            let framed = |window| match order {
                Order::ClaimFirst => self.pair.around(&[part, &evidence[window]]),
                Order::EvidenceFirst => self.pair.around(&[&evidence[window], part]),
            };
            windows(evidence.len(), room, room / 4).map(framed).collect()
        };
        let claim_room = room.saturating_sub(evidence.len()).max(room / 2);
        Ok(windows(claim.len(), claim_room, 0).map(with_evidence).collect())
    }
}

#[derive(Clone, Copy)]
pub(super) enum Order {
    ClaimFirst,
    EvidenceFirst,
}

/// The fewest ranges of at most `room` that cover `0..length`, all about as long. At least one.
fn windows(length: usize, room: usize, overlap: usize) -> impl Iterator<Item = Range<usize>> {
    let rest = length.saturating_sub(overlap);
    let count = rest.div_ceil(room - overlap).max(1);
    let start = move |window: usize| rest * window / count;
    (0..count).map(move |window| start(window)..length.min(start(window + 1) + overlap))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_fit_overlap_and_leave_no_token_out() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let (length, room) = (random.usize(0..200), random.usize(1..60));
            let overlap = random.usize(0..=room / 4);
            let all: Vec<_> = windows(length, room, overlap).collect();
            assert_eq!((all[0].start, all[all.len() - 1].end), (0, length));
            assert_eq!(all.len() == 1, length <= room);
            assert!(all.iter().all(|window| window.len() <= room));
            assert!(all.windows(2).all(|two| two[0].end == two[1].start + overlap));
        }
    }
}
