//! Step one: rank passages by BM25 over stemmed terms, with extra weight on titles.

use super::Passage;
use super::words::terms;

const K1: f64 = 1.2;
const B: f64 = 0.75;
/// A title names the topic, so each of its terms counts this many times.
const TITLE_WEIGHT: usize = 2;

/// Passages with their terms. A scan of all of them is fast enough at this size.
pub struct Index {
    entries: Vec<(Passage, Vec<String>)>,
    mean_length: f64,
}

impl Index {
    pub fn new(passages: Vec<Passage>) -> Self {
        let entries: Vec<_> = passages
            .into_iter()
            .map(|passage| {
                let title = format!("{} ", passage.title).repeat(TITLE_WEIGHT);
                let terms = terms(&(title + &passage.text));
                (passage, terms)
            })
            .collect();
        let total: usize = entries.iter().map(|(_, terms)| terms.len()).sum();
        Self { mean_length: total as f64 / entries.len() as f64, entries }
    }

    /// Each distinct term of a question with its inverse document frequency: rare terms say more.
    pub fn weigh(&self, question: &str) -> Vec<(String, f64)> {
        let mut query = terms(question);
        query.sort();
        query.dedup();
        let all = self.entries.len() as f64;
        let weigh = |term: String| {
            let holders = self.entries.iter().filter(|(_, has)| has.contains(&term));
            let idf = ((all + 1.0) / (holders.count() as f64 + 0.5)).ln();
            (term, idf)
        };
        query.into_iter().map(weigh).collect()
    }

    pub fn search(&self, question: &str, k: usize) -> Vec<&Passage> {
        let query = self.weigh(question);
        let mut ranked: Vec<_> = self
            .entries
            .iter()
            .map(|(passage, terms)| (passage, self.score(&query, terms)))
            .filter(|(_, score)| *score > 0.0)
            .collect();
        // The sort is stable, so ties keep corpus order and every run ranks alike.
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.iter().take(k).map(|(passage, _)| *passage).collect()
    }

    fn score(&self, query: &[(String, f64)], terms: &[String]) -> f64 {
        let damping = K1 * (1.0 - B + B * terms.len() as f64 / self.mean_length);
        let score = |(term, idf): &(String, f64)| {
            let count = terms.iter().filter(|other| *other == term).count() as f64;
            idf * count / (count + damping)
        };
        query.iter().map(score).sum()
    }
}
