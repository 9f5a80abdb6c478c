//! One case at a time, for `explain` and for a look.

mod scores;
mod texts;

use super::Paint;
use super::outputs::{Extent, Field};
use crate::outcome::{CaseOutcome, Results};
use crate::text::plain;

#[derive(Clone, Copy)]
pub(crate) struct CloseUp<'a> {
    pub results: &'a Results,
    pub paint: Paint,
    retrieves: bool,
}

impl<'a> CloseUp<'a> {
    pub fn new(results: &'a Results, paint: Paint) -> Self {
        Self { results, paint, retrieves: results.retrieves() }
    }

    pub fn heading(self, case: &CaseOutcome) -> String {
        self.paint.named(&plain(&case.id), &case.place)
    }

    /// Shows the case's whole texts, and each score with its reasons.
    pub fn in_full(self, case: &CaseOutcome) -> Vec<String> {
        let case = &*case.as_scored();
        let metrics = (0..self.results.metrics.len()).filter_map(|it| self.metric(case, it));
        self.lines(self.texts(case, Extent::Whole)).into_iter().chain(metrics.flatten()).collect()
    }

    /// As [`Self::in_full`], and also shows how each metric is defined and what it compared.
    #[cfg(feature = "cli")]
    pub fn explained(self, case: &CaseOutcome) -> Vec<String> {
        let case = &*case.as_scored();
        let mut lines = self.lines(self.texts(case, Extent::Whole));
        for (index, metric) in self.results.metrics.iter().enumerate() {
            lines.push(String::new());
            let (name, words) =
                (self.paint.strong(plain(&metric.name)), "does not score this case");
            lines.extend(match self.metric(case, index) {
                Some(scored) => [scored, self.lines(self.method(case, index))].concat(),
                None => vec![format!("{name}  {}", self.paint.faint(words))],
            });
        }
        lines
    }

    /// How a metric is defined, and what it made of the case's texts.
    #[cfg(feature = "cli")]
    fn method(self, case: &CaseOutcome, index: usize) -> Vec<Field> {
        let metric = &self.results.metrics[index];
        let mut fields = vec![("defined", plain(&metric.signature.text))];
        if !(metric.is_of_retrieval || metric.is_of_pairs || metric.is_of_assertions())
            && let Some(style) = metric.signature.normalisation
            && let Some(output) = case.now.output().filter(|output| !self.is_excerpt(output))
        {
            // The output is shown beside each expected answer, where normalising changes either.
            let normalised = crate::text::Passage::new(output);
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

    /// Shows excerpts of the case's texts, the assertions that it misses, and its scores on one line.
    #[cfg(feature = "cli")]
    pub fn in_brief(self, case: &CaseOutcome) -> Vec<String> {
        let case = &*case.as_scored();
        let scores = self.results.metrics.iter().enumerate().filter_map(|(index, metric)| {
            Some(format!("{} {}", plain(&metric.name), self.score(case, index)?))
        });
        let scores = vec![("scores", scores.collect::<Vec<_>>().join(", "))];
        let missed = super::assertions::Assertions::of(case).missed();
        self.lines([self.texts(case, Extent::Brief), missed, scores].concat())
    }

    fn lines(self, fields: Vec<Field>) -> Vec<String> {
        let line = |(label, text): Field| {
            format!("  {}  {text}", self.paint.faint(format!("{label:8}"))).trim_end().to_owned()
        };
        fields.into_iter().map(line).collect()
    }
}
