//! What a person is asked about a suite's replies, and in which order.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::verdicts::{self, Verdict};
use crate::case::{Case, Context, Digest, Expected, Reply, ToolCall};
use crate::document::json::{parse, quoted};
use crate::error::Problems;
use crate::metric::{ASSERTIONS, JudgedPart};
use crate::order::Order;
use crate::outcome::Results;
use crate::run::LastReply;
use crate::suite::{Labelled, LabelledRow, Subject, Suite, SuiteMetric};

/// Does one reply pass one metric, or one sentence?
pub(super) struct Question {
    pub id: String,
    pub metric: String,
    pub wording: String,
    /// The keys of its row in JSON, without the label and without braces.
    pub texts: String,
    /// The row as the suite will read it, so that the person is shown what the judge will be.
    pub row: Labelled,
    pub digest: u64,
    /// The suite has its label already, or it was skipped.
    pub is_answered: bool,
    pub verdict: Option<Verdict>,
}

impl Question {
    /// The line that keeps `answer` in a JSONL file.
    pub fn line(&self, answer: &str) -> String {
        let label = match self.row.subject {
            Subject::Rubric(_) => json!(answer),
            _ => json!({&self.metric: answer}),
        };
        format!("{{\"label\":{label},{}}}\n", self.texts)
    }

    /// Two judges with one rubric need only one answer.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.wording == other.wording && self.texts == other.texts
    }
}

/// The order is a shuffle that no verdict affects, so any number of first answers is a fair sample.
/// Every case comes once before any comes again, since the replies to one case tend to be alike.
pub(super) fn about(
    suite: &Suite,
    mut replies: Vec<LastReply>,
    results: Option<&Results>,
) -> Result<Vec<Question>, Problems> {
    replies
        .order_by_key(|it| (it.repeat, Digest::default().add(&suite.cases[it.case].id).finish()));
    let mut metrics: Vec<_> =
        suite.metrics.iter().filter(|it| suite.calibration.asks_about(it)).collect();
    metrics.order_by_key(|it| (it.kind.as_str(), it.metric.properties().rubric));
    let answered: HashSet<u64> = metrics.iter().flat_map(|it| labelled(suite, it)).collect();
    let (mut questions, mut seen) = (Vec::new(), HashSet::new());
    for LastReply { case: position, reply, .. } in &replies {
        let case = &suite.cases[*position];
        for declared in metrics.iter().filter(|declared| declared.covers[*position]) {
            let scored = results.and_then(|it| verdicts::Scored::find(it, declared, case, reply));
            let mut ask = |sentence: Option<&str>, expected: Option<&Expected>, verdict| {
                let texts = suite.secrets.hidden(&texts(case, expected, reply, sentence));
                let (metric, place) = (declared.name.clone(), &case.place);
                let line = format!("{{\"label\":{},{texts}}}", json!({&metric: "skip"}));
                let row = LabelledRow::of_file(&parse(&line, place)?)?.0.swap_remove(0);
                let digest = row.digest(&metric);
                questions.extend(seen.insert(digest).then(|| Question {
                    id: case.id.clone(),
                    wording: wording(declared, sentence),
                    texts,
                    is_answered: answered.contains(&digest),
                    metric,
                    row,
                    digest,
                    verdict,
                }));
                Ok::<_, Problems>(())
            };
            if declared.kind != ASSERTIONS {
                ask(None, case.expected.as_ref(), scored.and_then(|it| it.of_metric()))?;
                continue;
            }
            for (position, assertion) in case.assertions().iter().enumerate() {
                for judged in JudgedPart::all_of(assertion.condition.as_ref()) {
                    let verdict =
                        scored.and_then(|it| it.of_assertion(position, assertion, &judged));
                    ask(
                        Some(judged.sentence),
                        judged.expected.or(case.expected.as_ref()),
                        verdict,
                    )?;
                }
            }
        }
    }
    Ok(questions)
}

/// The digests of the rows that have a label for the metric, or were skipped for it.
fn labelled<'a>(suite: &'a Suite, declared: &'a SuiteMetric) -> impl Iterator<Item = u64> {
    let rows = suite.calibration.labels.iter();
    let rows =
        rows.filter(|row| !matches!(&row.subject, Subject::Metric(it) if *it != declared.name));
    rows.map(|row| row.digest(&declared.name))
}

fn wording(declared: &SuiteMetric, sentence: Option<&str>) -> String {
    if let Some(rubric) = sentence.or(declared.metric.properties().rubric) {
        return format!("Does the output pass this rubric?\n{rubric}");
    }
    match declared.kind.as_str() {
        "faithfulness" => "Do the passages or the tools' results support what the output claims?",
        "answer_relevance" => "Does the output address the input, whether or not it is true?",
        "nugget_recall" => "Does the output cover the expected facts?",
        _ => "Is the output right?",
    }
    .into()
}

fn texts(
    case: &Case,
    expected: Option<&Expected>,
    reply: &Reply,
    sentence: Option<&str>,
) -> String {
    let list = |items: Vec<Value>| (!items.is_empty()).then(|| Value::from(items).to_string());
    let context = |it: &Context| json!({"id": it.id(), "text": it.text()});
    // Arguments stay a text, as parsing them would reorder their keys.
    let call = |call: &ToolCall| match &call.result {
        Some(it) => json!({"name": call.name, "arguments": call.arguments, it.key(): it.text()}),
        None => json!({"name": call.name, "arguments": call.arguments}),
    };
    let answers = |it: &Expected| match it.is_structured {
        true => it.answers().concat(),
        false => json!(it.answers()).to_string(),
    };
    let fields = [
        ("rubric", sentence.map(quoted)),
        ("id", Some(quoted(&case.id))),
        ("input", Some(case.input.json())),
        ("output", Some(quoted(reply.output.as_deref().unwrap_or_default()))),
        ("expected", expected.map(answers)),
        ("earlier_turns", reply.history.as_ref().map(|it| quoted(&it.text()))),
        ("contexts", list(reply.contexts.iter().map(context).collect())),
        ("tool_calls", list(reply.tool_calls.iter().map(call).collect())),
    ];
    let given = fields.into_iter().filter_map(|(key, json)| Some(format!("\"{key}\":{}", json?)));
    given.collect::<Vec<_>>().join(",")
}
