//! A whole suite for a model that samples, under the settings that `evalgate init` writes.

use evalgate::simulation::{Case, Gate, Judgement};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::system::straying;
use crate::trials::{self, Rate, Report};

const SUITE: &str = include_str!("../../src/cli/init/templates/openai.yaml");
const METRICS: [&str; 4] = ["exact_match", "token_f1", "guarded_f1", "negation_consistency"];
const CASES: usize = 150;
/// The first cases are the halves of this many negation pairs.
const PAIRS: usize = 15;
const LOST: usize = 8;

const HEADINGS: [&str; 5] = [
    "Settings",
    "Answers that flip",
    "Unchanged: fails",
    "8 cases lost: fails",
    "8 cases lost: `regressed`",
];

pub fn hosted(report: &mut Report) {
    report.table("A hosted model", &HEADINGS);
    let [alarms, catches] = study(report, "as `init` writes them", &written(), 0.05);
    report.at_most(3.0, alarms, "an unchanged hosted model fails");
    report.at_least(95.0, catches, "a hosted model that lost 8 cases fails");
}

pub fn settings(report: &mut Report) {
    report.table("A hosted model under other settings", &HEADINGS);
    let mut corrected = written();
    corrected["regression"]["correction"] = "holm".into();
    study(report, "the defaults", &json!({}), 0.05);
    for noise in [0.05, 0.1] {
        study(report, "`init`'s, and `correction: holm`", &corrected, noise);
    }
}

fn written() -> Value {
    let suite: Value = serde_yaml::from_str(SUITE).expect("the template is YAML");
    let named = suite["metrics"].as_object().expect("the template has metrics");
    assert!(named.len() == METRICS.len() && METRICS.iter().all(|name| named.contains_key(*name)));
    suite
}

/// Prints a row, and gives how often the suite fails when unchanged and when it has lost cases.
fn study(report: &Report, label: &str, suite: &Value, noise: f64) -> [Rate; 2] {
    let keys = |owner: &Value| owner.get("regression").map_or("{}".into(), Value::to_string);
    let metrics = METRICS.map(|name| keys(&suite["metrics"][name]));
    let gate = Gate::new(&keys(suite), &metrics.each_ref().map(String::as_str));
    let gate = gate.expect("the settings are valid");
    let model = Model { noise, repeats: suite["run"]["repeats"].as_u64().unwrap_or(1) };
    let [unchanged, worse] = [0, LOST].map(|lost| {
        trials::run(&format!("hosted {noise} {lost}"), report.trials, |random| {
            let [before, now] = model.runs(lost, random);
            gate.judge(&before, &now)
        })
    });
    let fails = |judgements: &Vec<Judgement>| !judgements.iter().all(Judgement::passes);
    let (alarms, catches) = (Rate::of(&unchanged, fails), Rate::of(&worse, fails));
    let named = Rate::of(&worse, |judgements| judgements.iter().any(Judgement::is_regressed));
    let rates = [alarms, catches, named].map(|rate| rate.to_string());
    report.row(&[&[label.into(), format!("{}%", noise * 100.0)][..], &rates].concat());
    [alarms, catches]
}

#[derive(Clone, Copy)]
struct Model {
    noise: f64,
    repeats: u64,
}

/// How a model fares on one question.
#[derive(Clone, Copy)]
struct Question {
    is_usually_right: bool,
    /// The token F1 of its wrong answer.
    overlap: f64,
}

impl Model {
    /// A baseline, and a run in which `lost` questions that were usually right are usually wrong.
    fn runs(self, lost: usize, random: &mut Rng) -> [Vec<Case>; 2] {
        let question = |_| Question {
            is_usually_right: random.f64() < 0.85,
            overlap: [0.0, 0.0, 0.25, 0.5][random.u32(0..4) as usize],
        };
        let mut questions: Vec<Question> = (0..CASES).map(question).collect();
        let before = self.run(&questions, random);
        let mut left = lost;
        while left > 0 {
            let question = &mut questions[random.u32(0..CASES as u32) as usize];
            left -= usize::from(std::mem::take(&mut question.is_usually_right));
        }
        [before, self.run(&questions, random)]
    }

    /// All four metrics score the same answers, as in a real run.
    fn run(self, questions: &[Question], random: &mut Rng) -> Vec<Case> {
        let mut ask = |question: &Question| -> Vec<bool> {
            let is_right = |_| question.is_usually_right != (random.f64() < straying(self.noise));
            (0..self.repeats).map(is_right).collect()
        };
        let answers: Vec<Vec<bool>> = questions.iter().map(&mut ask).collect();
        let share = |count: usize| count as f64 / self.repeats as f64;
        let case = |index: usize| {
            let is_half = index < 2 * PAIRS;
            let exact = share(answers[index].iter().filter(|&&is_right| is_right).count());
            let f1 = exact + (1.0 - exact) * questions[index].overlap;
            // The wrong answer to half of a pair has the wrong negation.
            let guarded = if is_half { exact } else { f1 };
            let pair = (is_half && index.is_multiple_of(2)).then(|| {
                share(
                    answers[index]
                        .iter()
                        .zip(&answers[index + 1])
                        .filter(|(a, b)| **a && **b)
                        .count(),
                )
            });
            let cluster = if is_half { index / 2 } else { index };
            Case { cluster, scores: vec![Some(exact), Some(f1), Some(guarded), pair] }
        };
        (0..CASES).map(case).collect()
    }
}
