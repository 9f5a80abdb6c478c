//! `preference`, with a judge that prefers the output with more `+` and fewer `-`.

mod gating;
mod labels;
mod reference;
mod team;
mod trials;

use serde_json::{Value, json};

use crate::mock::texts;
use crate::server::{Asked, Response, Server};
use crate::support::{Project, Ran};

const METRIC: &str = "metrics: {preference: {rubric: Which helps more}}";
const TEST: &str = "s::preference::preference";
const SNAPSHOT: &str = "evals/snapshots/s.snap";

fn winner(word: &str) -> Response {
    Response::completion(json!({"reason": "one has more to it", "winner": word}).to_string())
}

fn fair(asked: &Asked) -> Response {
    let worth = |name| {
        let text = texts(asked, name).concat();
        text.matches('+').count() as i64 - text.matches('-').count() as i64
    };
    winner(["second", "tie", "first"][((worth("first") - worth("second")).signum() + 1) as usize])
}

/// A suite with these keys, whose cases are in `evals/data/s.jsonl`.
fn suite(judge: &Server, keys: &str) -> Project {
    Project::with_suite(&format!(
        "judge: {{base_url: '{}/v1', model: m}}\noutputs: full\n{keys}\ndataset: data/s.jsonl\n",
        judge.url
    ))
}

/// A case for each character of `marks`. Its output ends in that character, or for `=` in none.
fn rows(marks: &str) -> impl Iterator<Item = Value> {
    marks.chars().enumerate().map(|(n, mark)| {
        let output = format!("Answer {n}{mark}").replace('=', "");
        json!({"id": format!("c{n:02}"), "input": format!("Question {n}"), "output": output})
    })
}

fn answer<'a>(project: &'a Project, marks: &str) -> &'a Project {
    project.write_rows("evals/data/s.jsonl", rows(marks))
}

/// A suite whose baseline has ten unmarked outputs.
fn accepted(judge: &Server, keys: &str) -> Project {
    let project = suite(judge, keys);
    answer(&project, "==========").run_and_accept().exits(0);
    project
}

/// The wins, the losses, the ties and the splits.
fn counts(metric: &Value) -> [u64; 4] {
    ["wins", "losses", "ties", "splits"].map(|key| metric[key].as_u64().expect(key))
}

fn counted(ran: &Ran) -> [u64; 4] {
    counts(ran.metric("preference"))
}
