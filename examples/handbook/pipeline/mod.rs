//! A small retrieve-then-answer pipeline over the handbook of Tarnwick, an invented wiki server.
//!
//! Rules stand in for a language model, so it needs no network and always gives the same answer.
//! Like a model it is sometimes wrong, which gives the evaluation something to measure.

mod answer;
mod retrieve;
mod words;

use retrieve::Index;

const CORPUS: &str = include_str!("../../../evals/data/handbook.jsonl");

/// One section of the handbook.
#[derive(Debug, serde::Deserialize)]
pub struct Passage {
    pub id: String,
    pub title: String,
    pub text: String,
}

/// A short answer and the passages that were read to find it.
#[derive(Debug)]
pub struct Answer<'a> {
    /// Empty when the passages do not seem to hold an answer.
    pub text: String,
    /// Best first.
    pub passages: Vec<&'a Passage>,
}

/// The system under test.
pub struct Pipeline {
    index: Index,
    top_k: usize,
    min_coverage: f64,
}

impl Pipeline {
    /// A pipeline that reads the best `top_k` passages, and answers only from a clause that
    /// matches at least `min_coverage` (0 to 1) of the question.
    pub fn new(top_k: usize, min_coverage: f64) -> Self {
        let passages = CORPUS
            .lines()
            .map(|row| serde_json::from_str(row).expect("the built-in corpus is valid"))
            .collect();
        Self { index: Index::new(passages), top_k, min_coverage }
    }

    /// The usual settings or, with `HANDBOOK_DEGRADE=1`, a well-meant change for the worse: it
    /// wants more evidence so as to make up fewer answers, and declines many that it had right.
    pub fn from_env() -> Self {
        let degrade = std::env::var_os("HANDBOOK_DEGRADE").is_some_and(|value| value == "1");
        Self::new(3, if degrade { 0.6 } else { 0.4 })
    }

    /// Up to `k` passages that share a term with the question, best first.
    pub fn retrieve(&self, question: &str, k: usize) -> Vec<&Passage> {
        self.index.search(question, k)
    }

    /// Retrieves passages, then takes the answer out of them.
    pub fn answer(&self, question: &str) -> Answer<'_> {
        let passages = self.retrieve(question, self.top_k);
        let text = answer::best_clause(&self.index, question, &passages)
            .filter(|found| found.coverage >= self.min_coverage)
            .map(|found| found.answer)
            .unwrap_or_default();
        Answer { text, passages }
    }
}
