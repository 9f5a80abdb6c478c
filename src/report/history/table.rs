//! A row for each version of a baseline.

use super::versions::{History, Step, Version};
use crate::report::figures::signed;
use crate::report::{Paint, aligned};
use crate::stats::Fixed;
use crate::text::{excerpt, plain, thousands};

pub(super) fn render(history: &History, paint: Paint) -> String {
    let lines = aligned::table(rows(history, paint), paint);
    let title = paint.strong(plain(&history.suite));
    format!("{title}: the accepted values, newest first\n{}\n", lines.join("\n"))
}

/// The first row holds the headings.
pub(super) fn rows(history: &History, paint: Paint) -> Vec<Vec<String>> {
    const LONGEST_SUBJECT: usize = 72;
    let metrics = history.metrics();
    let headings = ["commit", "date", "cases"].into_iter().chain(metrics.iter().copied());
    let row = |(position, version): (usize, &Version)| {
        let (date, subject) =
            version.commit.as_ref().map_or(("", ""), |it| (&it.date, &it.subject));
        let subject = plain(&excerpt(subject, LONGEST_SUBJECT));
        let (cases, subject) = match &version.accepted {
            Ok(accepted) => (thousands(accepted.cases), subject),
            Err(why) => {
                (String::new(), format!("{subject} {}", paint.caution(plain(&format!("({why})")))))
            }
        };
        let values =
            metrics.iter().map(|it| cell(history, position, it, paint).unwrap_or_default());
        [version.name(), plain(date), cases].into_iter().chain(values).chain([subject]).collect()
    };
    let headings = headings.chain(["subject"]).map(plain).collect();
    [headings].into_iter().chain(history.versions.iter().enumerate().map(row)).collect()
}

fn cell(history: &History, position: usize, metric: &str, paint: Paint) -> Option<String> {
    let (now, step) = history.step(position, metric)?;
    let remark = match step {
        Step::First | Step::Changed(Fixed::ZERO) => return Some(format!("{:.3}", now.value)),
        Step::Redefined => paint.caution("redefined"),
        Step::Changed(change) if (change > Fixed::ZERO) == now.metric.pooling.is_lower_better() => {
            paint.bad(signed(change))
        }
        Step::Changed(change) => paint.good(signed(change)),
    };
    Some(format!("{:.3} {remark}", now.value))
}
