//! What a person is asked about a suite's replies, and in which order.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::verdicts::{Scored, Verdict};
use crate::baseline::{KeptOutput, Scores};
use crate::case::{Case, Context, Digest, Expected, Reply, ToolCall};
use crate::document::json::{parse, quoted};
use crate::error::Problems;
use crate::metric::{ASSERTIONS, JudgedPart};
use crate::order::Order;
use crate::outcome::Results;
use crate::run::ask::Call;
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
}

/// The order is a shuffle that no verdict affects, so any number of first answers is a fair sample.
/// Every case comes once before any comes again, since the replies to one case tend to be alike.
pub(super) fn about(
    suite: &Suite,
    mut replies: Vec<(Call, Reply)>,
    results: Option<&Results>,
) -> Result<Vec<Question>, Problems> {
    let lot = |call: &Call| Digest::default().add(&suite.cases[call.case].id).finish();
    replies.order_by_key(|(call, _)| (call.repeat, lot(call)));
    let mut metrics = Vec::from_iter(suite.metrics.iter().enumerate());
    metrics.retain(|(_, declared)| suite.calibration.asks_about(declared));
    metrics.order_by_key(|(_, it)| (it.kind.as_str(), it.metric.properties().rubric));
    let answered: HashSet<u64> = metrics.iter().flat_map(|(_, it)| labelled(suite, it)).collect();
    let opponent = suite.opposing_baseline();
    let (mut questions, mut seen) = (Vec::new(), HashSet::new());
    for (Call { case: position, .. }, reply) in &replies {
        let case = &suite.cases[*position];
        for &(index, declared) in &metrics {
            // A known failure counts in no value, but its replies test a judge as well as any.
            let is_covered = declared.covers[*position];
            if !is_covered && !case.known_failure().is_some_and(|it| it.metrics[index]) {
                continue;
            }
            let results = results.filter(|_| is_covered);
            let scored = results.and_then(|it| Scored::find(it, declared, case, reply));
            let shown = match declared.is_preference() {
                true => Vec::from_iter(
                    opponent.as_ref().and_then(|it| pair(suite, *position, reply, it)),
                ),
                false => alone(declared, case, reply, scored),
            };
            for Shown { texts, verdict } in shown {
                let (texts, metric) = (suite.secrets.hidden(&texts), declared.name.clone());
                let line = format!("{{\"label\":{},{texts}}}", json!({&metric: "skip"}));
                let row = LabelledRow::of_file(&parse(&line, &case.place)?)?.0.swap_remove(0);
                let digest = row.digest(&metric);
                questions.extend(seen.insert(digest).then(|| Question {
                    id: case.id.clone(),
                    wording: wording(declared, &row.subject),
                    is_answered: answered.contains(&digest),
                    texts,
                    metric,
                    row,
                    digest,
                    verdict,
                }));
            }
        }
    }
    Ok(questions)
}

struct Shown {
    texts: String,
    verdict: Option<Verdict>,
}

/// A reply is shown once for a metric, and under `assertions` once for each sentence.
fn alone(
    declared: &SuiteMetric,
    case: &Case,
    reply: &Reply,
    scored: Option<Scored<'_>>,
) -> Vec<Shown> {
    if declared.kind != ASSERTIONS {
        let texts = texts(case, case.expected.as_ref(), reply);
        return vec![Shown { texts, verdict: scored.and_then(Scored::of_metric) }];
    }
    let mut shown = Vec::new();
    for (position, assertion) in case.assertions().iter().enumerate() {
        for part in JudgedPart::all_of(assertion.condition.as_ref()) {
            let texts = texts(case, part.expected.or(case.expected.as_ref()), reply);
            shown.push(Shown {
                texts: format!("\"rubric\":{},{texts}", quoted(part.sentence)),
                verdict: scored.and_then(|it| it.of_assertion(position, assertion, &part)),
            });
        }
    }
    shown
}

/// A reply beside the baseline's, if they differ. The person cannot tell which of the two is new.
/// A run keeps only the judge's losses, which would be an unfair sample of its verdicts.
fn pair(suite: &Suite, position: usize, reply: &Reply, opponent: &Scores) -> Option<Shown> {
    let case = &suite.cases[position];
    let before = &opponent.rows[opponent.position(&case.id)?];
    let now = KeptOutput::new(&reply.shown()?, suite.outputs);
    if before.errored
        || before.fingerprint != case.fingerprint()
        || before.output.style != now.style
        || before.output.text == now.text
    {
        return None;
    }
    let mut outputs = [&*now.text, &*before.output.text];
    outputs.order_by_key(|output| Digest::default().add(&case.id).add(output).finish());
    let reply = Reply { history: suite.users_turns_before(position), ..Reply::new(outputs[0]) };
    let texts = texts(case, case.expected.as_ref(), &reply);
    Some(Shown { texts: format!("{texts},\"other\":{}", quoted(outputs[1])), verdict: None })
}

/// The digests of the rows that have a label for the metric, or were skipped for it.
fn labelled<'a>(suite: &'a Suite, declared: &'a SuiteMetric) -> impl Iterator<Item = u64> {
    let rows = suite.calibration.labels.iter();
    let rows =
        rows.filter(|row| !matches!(&row.subject, Subject::Metric(it) if *it != declared.name));
    rows.map(|row| row.digest(&declared.name))
}

fn wording(declared: &SuiteMetric, subject: &Subject) -> String {
    let rubric = match subject {
        Subject::Rubric(sentence) => Some(sentence.as_str()),
        _ => declared.metric.properties().rubric,
    };
    let question = match declared.kind.as_str() {
        _ if declared.is_preference() => "Is the output better than the other, by this rubric?",
        _ if rubric.is_some() => "Does the output pass this rubric?",
        "faithfulness" => "Do the passages or the tools' results support what the output claims?",
        "answer_relevance" => "Does the output address the input, whether or not it is true?",
        "nugget_recall" => "Does the output cover the expected facts?",
        _ => "Is the output right?",
    };
    rubric.map_or(question.into(), |rubric| format!("{question}\n{rubric}"))
}

fn texts(case: &Case, expected: Option<&Expected>, reply: &Reply) -> String {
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
