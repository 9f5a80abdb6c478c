//! Real models' recorded samples on CRUXEval (Gu et al., 2024).

use std::path::Path;

use evalgate::simulation::auto::{Figure, Link, Metric, Reply, Suite};
use evalgate::simulation::{Case, Decision, Gate};
use fastrand::Rng;
use serde::Deserialize;

use super::{Trial, calls_a_case, failing};
use crate::trials::{self, Rate, Report};

/// Which of a question's ten samples were right, as `0` and `1`.
#[derive(Deserialize)]
struct Question {
    #[serde(rename = "gpt-4-0613_temp0.2")]
    direct: String,
    #[serde(rename = "gpt-4-0613+cot_temp0.2")]
    reasoned: String,
    #[serde(rename = "gpt-3.5-turbo-0613+cot_temp0.8")]
    noisy: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    OneCaseBreaks,
    LosesReasoning,
    GainsReasoning,
}

/// A change, the cases, and the least and most per cent of runs that may fail.
const STUDIES: [(Change, usize, f64, f64); 6] = [
    (Change::None, 30, 0.0, 1.5),
    (Change::OneCaseBreaks, 10, 95.0, 100.0),
    (Change::OneCaseBreaks, 30, 82.0, 100.0),
    (Change::LosesReasoning, 30, 78.0, 100.0),
    (Change::LosesReasoning, 100, 95.0, 100.0),
    (Change::GainsReasoning, 30, 0.0, 6.0),
];

fn questions() -> Option<Vec<Question>> {
    let Some(folder) = std::env::var_os("EVALGATE_REFERENCE_DIR") else {
        println!("\nCRUXEval is left out, as EVALGATE_REFERENCE_DIR is not set");
        return None;
    };
    let text = std::fs::read_to_string(Path::new(&folder).join("data/repeats/cruxeval.jsonl"));
    let text = text.expect("the reference data has CRUXEval");
    let read = |line| serde_json::from_str(line).expect("each line is a question");
    Some(text.lines().map(read).collect())
}

fn suite(cases: usize) -> Suite {
    let metric = Metric { figure: Figure::Mean, regression: "{}", min: None };
    Suite::new(&[metric], &vec![Link::Alone; cases]).expect("the defaults are valid")
}

/// Some cases are drawn anew. A cassette replays the others, and a run without one asks for them too.
pub fn cassette(report: &mut Report) {
    const CASES: usize = 100;
    const DRAWS: usize = 8;
    let Some(questions) = questions() else { return };
    let headings = ["Change", "With a cassette", "Its requests", "All 800 asked again"];
    report.table("GPT-3.5 on 100 cases of CRUXEval: runs that fail", &headings);
    let (plain, with_cassette) = (suite(CASES), suite(CASES).with_cassette());
    // Each has the cases that change, how often they are then right, and the bounds on failing runs.
    for (name, changed, factor, least, most) in [
        ("None", 0, 1.0, 0.0, 0.0),
        ("10 cases are drawn anew, and are no worse", 10, 1.0, 0.0, 2.45),
        ("Every case is drawn anew, and is no worse", CASES, 1.0, 0.0, 2.45),
        ("10 cases are right 0.6 times as often", 10, 0.6, 80.0, 100.0),
    ] {
        let results = trials::run(name, report.trials, |random| {
            let mut chosen = random.choose_multiple(&questions, CASES);
            random.shuffle(&mut chosen);
            let recorded: Vec<[f64; DRAWS]> =
                chosen.iter().map(|it| [(); DRAWS].map(|()| draw(&it.noisy, random))).collect();
            let baseline = plain.record(|case, repeat| Reply::new(&[&[recorded[case][repeat]]]));
            let mut ask = |case: usize| {
                let is_lost = case < changed && random.f64() >= factor;
                Reply::new(&[&[if is_lost { 0.0 } else { draw(&chosen[case].noisy, random) }]])
            };
            let replayed = with_cassette.run_whole(&baseline, |case, repeat| {
                if case < changed { ask(case) } else { Reply::new(&[&[recorded[case][repeat]]]) }
            });
            (Trial::of(&replayed), Trial::of(&plain.run_whole(&baseline, |case, _| ask(case))))
        });
        let (replayed, asked): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        report.at_least(least, failing(&replayed), name);
        report.at_most(most, failing(&replayed), name);
        let (replayed, asked) = (failing(&replayed).to_string(), failing(&asked).to_string());
        report.row(&[name.into(), replayed, (changed * DRAWS).to_string(), asked]);
    }
}

pub fn cruxeval(report: &mut Report) {
    let Some(questions) = questions() else { return };
    let headings = ["Change", "Cases", "`auto`", "Its calls a case", "1 repeat", "3 repeats"];
    report.table("GPT-4 on CRUXEval: runs that fail", &headings);
    for (change, cases, least, most) in STUDIES {
        let suite = suite(cases);
        let name = format!("{}, {cases} cases", change.name());
        let results = trials::run(&name, report.trials, |random| {
            let [before, now] = change.samples(&questions, cases, random);
            let fixed = [1, 3].map(|repeats| fails_with(repeats, [&before, &now], random));
            let baseline = suite.record(|case, _| Reply::new(&[&[draw(before[case], random)]]));
            let run = suite.run(&baseline, |case, _| Reply::new(&[&[draw(now[case], random)]]));
            (Trial::of(&run), fixed)
        });
        let (auto, fixed): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        report.at_least(least, failing(&auto), &name);
        report.at_most(most, failing(&auto), &name);
        report.row(&[
            change.name().into(),
            cases.to_string(),
            failing(&auto).to_string(),
            format!("{:.2}", calls_a_case(&auto, cases)),
            Rate::of(&fixed, |fails| fails[0]).to_string(),
            Rate::of(&fixed, |fails| fails[1]).to_string(),
        ]);
    }
}

impl Change {
    fn name(self) -> &'static str {
        match self {
            Self::None => "None, with a chain of thought",
            Self::OneCaseBreaks => "One case that was always right is always wrong",
            Self::LosesReasoning => "It loses its chain of thought",
            Self::GainsReasoning => "It gains it, and is better",
        }
    }

    /// The samples of randomly chosen questions, before and now.
    fn samples<'a>(self, all: &'a [Question], cases: usize, random: &mut Rng) -> [Vec<&'a str>; 2] {
        let chosen = random.choose_multiple(all, cases);
        let direct = chosen.iter().map(|question| &*question.direct).collect();
        let reasoned: Vec<&str> = chosen.iter().map(|question| &*question.reasoned).collect();
        match self {
            Self::None => [reasoned.clone(), reasoned],
            Self::LosesReasoning => [reasoned, direct],
            Self::GainsReasoning => [direct, reasoned],
            Self::OneCaseBreaks => {
                let Some(sure) = reasoned.iter().position(|samples| !samples.contains('0')) else {
                    return self.samples(all, cases, random);
                };
                let mut now = reasoned.clone();
                now[sure] = "0";
                [reasoned, now]
            }
        }
    }
}

fn draw(samples: &str, random: &mut Rng) -> f64 {
    f64::from(samples.as_bytes()[random.usize(..samples.len())] == b'1')
}

fn fails_with(repeats: usize, sides: [&[&str]; 2], random: &mut Rng) -> bool {
    let [before, now] = sides.map(|side| -> Vec<Case> {
        let case = |(cluster, samples): (usize, &&str)| {
            let right: f64 = (0..repeats).map(|_| draw(samples, random)).sum();
            Case { cluster, scores: vec![Some(right / repeats as f64)] }
        };
        side.iter().enumerate().map(case).collect()
    });
    let gate = Gate::new("{}", &["{}"]).expect("the defaults are valid");
    !gate.decide(&before, &now).iter().all(Decision::passes)
}
