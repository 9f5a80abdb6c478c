//! How one case got its scores.

use super::Page;
use crate::metric::StoredSignature;
use crate::outcome::{CaseOutcome, MetricOutcome};
use crate::report::assertions::Assertions;
use crate::report::{notes, shown};
use crate::text::{Normalisation, Normalised, plain};

impl Page<'_> {
    pub(super) fn case(self, case: &CaseOutcome) -> Vec<String> {
        let mut lines = vec![self.heading(case)];
        lines.extend(self.fields(case, whole));
        lines.extend(
            (!case.tags.is_empty()).then(|| self.field("tags", &plain(&case.tags.join(", ")))),
        );
        if let Some(replies) = &case.now.replies {
            let agreement = if case.now.is_unstable { ", which disagree" } else { "" };
            let is_stored = self.results.is_auto && self.results.is_from_snapshots;
            let which = if is_stored { "a middling one" } else { "the worst" };
            let note = format!("the scores are of all, and the output is {which}");
            let words = format!("{}{agreement}: {note}", replies.count);
            lines.push(self.field("repeats", &words));
        }
        for (index, metric) in self.results.metrics.iter().enumerate() {
            lines.push(String::new());
            lines.extend(self.metric(case, index, metric));
        }
        lines
    }

    fn metric(self, case: &CaseOutcome, index: usize, metric: &MetricOutcome) -> Vec<String> {
        let name = self.paint.strong(plain(&metric.name));
        let scored = self.results.scored_as(case, index);
        let Some(score) = self.score(scored, index) else {
            return vec![format!("{name}  {}", self.paint.faint("does not score this case"))];
        };
        let mut lines =
            vec![format!("{name}  {score}"), self.field("defined", &plain(&metric.signature))];
        let rival = scored.rival.as_ref().and_then(|rival| rival.scores[index]);
        lines.extend(rival.map(|score| self.field("rival", &format!("{score:.3}"))));
        if metric.is_of_assertions() && case.now.error.is_none() {
            let fields = Assertions::of(case).every_one();
            lines.extend(fields.into_iter().map(|(label, text)| self.field(label, &text)));
            return lines;
        }
        let notes =
            case.now.notes_of(index).flat_map(|it| notes::fields(metric, it, whole, self.paint));
        lines.extend(notes.map(|(label, text)| self.field(label, &text)));
        if let Some(other) = self.results.other_half(case).filter(|_| metric.is_of_pairs) {
            lines.push(self.field("pair", &format!("scored together with {}", plain(&other.id))));
        } else if !metric.is_of_retrieval
            && let Some(style) = StoredSignature::parse(&metric.signature).normalisation
            && let Some(output) = case.now.output()
        {
            let forms = normal_forms(style, output, &case.expected);
            lines.extend(forms.map(|forms| self.field("compared", &forms)));
        }
        lines
    }
}

fn whole(text: &str) -> String {
    let line = plain(text);
    if text.is_empty() || text.trim() != text { format!("\"{line}\"") } else { line }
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
            .then(|| format!("`{}` with `{}`", shown(given), shown(&wanted.text)))
    })
}
