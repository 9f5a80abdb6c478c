//! How a metric is defined, and what it made of a case's texts.

use super::CloseUp;
use crate::outcome::CaseOutcome;
use crate::report::outputs::Field;
use crate::text::{Passage, plain};

impl CloseUp<'_> {
    pub(super) fn method(self, case: &CaseOutcome, index: usize) -> Vec<Field> {
        let metric = &self.results.metrics[index];
        let mut fields = vec![("defined", plain(&metric.signature.text))];
        if !(metric.is_of_retrieval || metric.is_of_pairs || metric.is_of_assertions())
            && let Some(style) = metric.signature.normalisation
            && let Some(output) = case.now.output().filter(|output| !self.is_excerpt(output))
        {
            // The output is shown beside each expected answer, where normalising changes either.
            let normalised = Passage::new(output);
            for answer in &case.expected {
                let wanted = style.wanted(answer);
                let (given, wanted) = (normalised.like(&wanted), &wanted.text);
                if given != output || wanted != answer {
                    fields
                        .push(("compared", format!("`{}` with `{}`", plain(given), plain(wanted))));
                }
            }
        }
        fields
    }
}
