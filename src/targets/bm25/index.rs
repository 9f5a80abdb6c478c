//! An inverted index, scored as Lucene does: the sum over the query's tokens of
//! `ln(1 + (N - df + 0.5) / (df + 0.5)) * tf / (tf + k1 * (1 - b + b * dl / avgdl))`.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::tokens::each_token;

#[derive(Debug, Clone, Copy)]
pub(super) struct Weights {
    pub k1: f64,
    pub b: f64,
}

pub(super) struct Index {
    /// For each token, the passages that hold it, in corpus order.
    postings: HashMap<Box<str>, Vec<Posting>>,
    /// For each passage, `k1 * (1 - b + b * dl / avgdl)`.
    damping: Vec<f64>,
}

/// Kept to eight bytes, since postings are most of the index.
struct Posting {
    passage: u32,
    count: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Found {
    pub passage: usize,
    pub score: f64,
}

impl Index {
    pub fn new<'a>(passages: impl Iterator<Item = &'a str>, Weights { k1, b }: Weights) -> Self {
        let mut postings: HashMap<Box<str>, Vec<Posting>> = HashMap::new();
        let mut lengths = Vec::new();
        for (text, passage) in passages.zip(0..) {
            let words = each_token(text, |token| {
                let first = Posting { passage, count: 1 };
                match postings.get_mut(token) {
                    Some(holders) => match holders.last_mut() {
                        Some(last) if last.passage == passage => last.count += 1,
                        _ => holders.push(first),
                    },
                    None => drop(postings.insert(token.into(), vec![first])),
                }
            });
            lengths.push(words as f64);
        }
        let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
        let damping = lengths.iter().map(|length| k1 * (1.0 - b + b * length / mean)).collect();
        Self { postings, damping }
    }

    /// The best `k` passages that share a token with the query. Ties keep corpus order.
    pub fn search(&self, query: &str, k: usize) -> Vec<Found> {
        let all = self.damping.len();
        let mut scores = vec![0.0; all];
        // Indexing a slice, unlike a `Vec`, needs no function call in a debug build.
        let (sums, damping) = (scores.as_mut_slice(), self.damping.as_slice());
        each_token(query, |token| {
            let Some(holders) = self.postings.get(token) else { return };
            let holding = holders.len() as f64;
            // libm gives the same last bit on every machine, and so the same order.
            let idf = libm::log(1.0 + (all as f64 - holding + 0.5) / (holding + 0.5));
            for posting in holders {
                let (passage, count) = (posting.passage as usize, posting.count as f64);
                sums[passage] += idf * (count / (count + damping[passage]));
            }
        });
        best(&scores, k)
    }
}

/// The best `k`, in one pass. At `2k` candidates it keeps `k`, and later ones must beat the last.
fn best(scores: &[f64], k: usize) -> Vec<Found> {
    let mut found = Vec::new();
    let mut bar = 0.0;
    for (passage, &score) in scores.iter().enumerate() {
        if score > bar {
            found.push(Found { passage, score });
            if found.len() == 2 * k {
                bar = found.select_nth_unstable_by(k - 1, Found::order).1.score;
                found.truncate(k);
            }
        }
    }
    found.sort_unstable_by(Found::order);
    found.truncate(k);
    found
}

impl Found {
    fn order(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.passage.cmp(&other.passage))
    }
}
