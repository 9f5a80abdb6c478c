//! What a case expects, and nothing reads.

use super::{Suite, is_tagged};
use crate::case::{Case, CaseField};
use crate::error::{Problem, Problems};
use crate::metric::name_cases;

struct Expectation {
    field: CaseField,
    key: &'static str,
    is_in: fn(&Case) -> bool,
    /// A metric that reads it.
    metric: &'static str,
}

const EXPECTATIONS: [Expectation; 3] = [
    Expectation {
        field: CaseField::Expected,
        key: "expected",
        // An empty one is no answer to compare with. It tells every check that no output is due.
        is_in: |case| case.expected.is_some() && !case.is_unanswerable(),
        metric: "`exact_match` or `contains`",
    },
    Expectation {
        field: CaseField::Relevant,
        key: "relevant",
        // Beside an answer, it serves the reports, which say whether retrieval is to blame for a miss.
        is_in: |case| case.relevant.is_some() && case.expected.is_none(),
        metric: "`recall@5` or `mrr`",
    },
    Expectation {
        field: CaseField::ExpectedCalls,
        key: "expected_calls",
        is_in: |case| case.expected_calls().is_some(),
        metric: "`tool_calls` or `tool_f1`",
    },
];

/// The first `written` cases stand in the suite, and the others in its dataset.
pub(super) fn check_expectations(suite: &Suite, written: usize, problems: &mut Problems) {
    for Expectation { field, key, is_in, metric } in EXPECTATIONS {
        let readers = |case| suite.metrics.iter().filter(move |it| it.metric.reads(case, field));
        let is_declared = |case: &Case| {
            is_in(case) && (field == CaseField::Relevant || !case.expects_its_input())
        };
        let is_unread =
            |case| is_declared(case) && !readers(case).any(|it| is_tagged(case, &it.tags));
        let (written, of_dataset) = suite.cases.split_at(written);
        // A public dataset has answers and judgments, of which a suite may well need only one.
        let of_dataset = if field == CaseField::ExpectedCalls { of_dataset } else { &[] };
        let leave_out = format!("leave the column out with `columns: {{{key}: null}}`");
        for (cases, otherwise) in [(written, format!("remove `{key}`")), (of_dataset, leave_out)] {
            let unread: Vec<&Case> = cases.iter().filter(|case| is_unread(case)).collect();
            let Some(first) = unread.first() else { continue };
            let step = match readers(first).next() {
                Some(declared) => {
                    format!("widen the `tags` of `{}`, at {}", declared.name, declared.place)
                }
                None => format!("list a metric that reads it under `metrics`, such as {metric}"),
            };
            let message = format!("nothing checks the `{key}` of {}", name_cases(&unread));
            problems
                .push(Problem::at(&first.place, message).help(format!("{step}; or {otherwise}")));
        }
    }
}
