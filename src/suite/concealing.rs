//! Text in a stored baseline that its suite would not write today. It is taken out as the file is read,
//! so that no report shows it and no proposal keeps it.

use std::collections::HashSet;

use super::Suite;
use crate::baseline::{Outputs, Scores};
use crate::case::Texts;
use crate::metric::Labels;
use crate::order::Order;

impl Suite {
    pub(super) fn conceal(&self, scores: &mut Scores) {
        let keeps_no_text = self.outputs == Outputs::None;
        if keeps_no_text {
            self.drop_words_of_derived_ids(scores);
        } else if self.secrets.is_empty() {
            return;
        }
        let is_private =
            |label: &str| keeps_no_text || !self.secrets.hide_in(&mut label.to_owned()).is_empty();
        let Scores { columns, rows } = scores;
        let labelled: Vec<_> =
            (0..columns.len()).filter(|&column| columns[column].pooling.has_labels()).collect();
        for row in rows {
            row.output.text.each_text(&mut |text| self.secrets.hide_in_excerpt(text));
            for tallies in row.replies.iter_mut().chain([&mut row.tallies]) {
                for &column in &labelled {
                    tallies[column] = tallies[column].take().map(|it| Labels::hide(it, is_private));
                }
            }
        }
    }

    /// A name that the suite still has was given, however it looks.
    fn drop_words_of_derived_ids(&self, scores: &mut Scores) {
        let names = self.cases.iter().flat_map(|case| case.cluster.iter().chain([&case.id]));
        let given: HashSet<&String> = names.collect();
        for row in &mut scores.rows {
            for name in row.cluster.iter_mut().chain([&mut row.id]) {
                if !given.contains(name) {
                    name.drain(..start_of_digest(name).unwrap_or(0));
                }
            }
        }
        scores.rows.order_by(|a, b| a.id.cmp(&b.id));
    }
}

/// Finds the digest in a derived id, like `how-long-1a87d58c3f4b-2/negated`.
fn start_of_digest(id: &str) -> Option<usize> {
    let name = id.split('/').next()?;
    let is_digest = |word: &str| word.len() == 12 && word.bytes().all(|it| it.is_ascii_hexdigit());
    name.rfind(name.rsplit('-').take(2).find(|word| is_digest(word))?)
}
