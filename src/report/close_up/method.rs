//! How a metric is defined, and what it made of a case's texts.

use super::CloseUp;
use crate::outcome::CaseOutcome;
use crate::report::outputs::Field;
use crate::text::{Normalisation, Normalised, plain};

impl CloseUp<'_> {
    pub(super) fn method(self, case: &CaseOutcome, index: usize) -> Vec<Field> {
        let metric = &self.results.metrics[index];
        let mut fields = vec![("defined", plain(&metric.signature.text))];
        if !(metric.is_of_retrieval || metric.is_of_pairs || metric.is_of_assertions())
            && let Some(style) = metric.signature.normalisation
            && let Some(output) = case.now.output().filter(|output| !self.is_excerpt(output))
        {
            fields.extend(normal_forms(style, output, &case.expected).map(|it| ("compared", it)));
        }
        fields
    }
}

/// The output beside each expected answer, where normalising changes either.
fn normal_forms<'a>(
    style: Normalisation,
    output: &'a str,
    expected: &'a [String],
) -> impl Iterator<Item = String> + 'a {
    let normalised = Normalised::new(output);
    expected.iter().filter_map(move |answer| {
        let wanted = style.wanted(answer);
        let given = normalised.like(&wanted);
        (given != output || wanted.text != *answer)
            .then(|| format!("`{}` with `{}`", plain(given), plain(&wanted.text)))
    })
}
