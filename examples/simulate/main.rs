//! Measures how often the gate is wrong, by putting made-up systems of known quality through it.
//!
//! ```text
//! cargo run --release --example simulate -- [--brief] [TRIALS] [STUDY…]
//! ```
//!
//! It prints the tables of `docs/how/method.md`, and fails if a rate breaks a promise made there.

mod auto;
mod preference;
mod studies;
mod system;
mod trials;

use std::process::ExitCode;

use trials::Report;

type Study = fn(&mut Report);

const STUDIES: [(&str, Study); 17] = [
    ("cruxeval", auto::cruxeval),
    ("cassette", auto::cassette),
    ("unchanged", auto::unchanged),
    ("shards", auto::shards),
    ("baselines", auto::baselines),
    ("power", auto::power),
    ("better", auto::better),
    ("thresholds", auto::thresholds),
    ("implied", auto::implied),
    ("must_pass", auto::must_pass),
    ("advice", auto::advice),
    ("deterministic", studies::deterministic),
    ("noisy", studies::noisy),
    ("worse", studies::worse),
    ("plan", studies::plan),
    ("estimates", studies::estimates),
    ("preference", preference::preference),
];

fn main() -> ExitCode {
    let mut report = Report { trials: 2_000, is_brief: false, broken: Vec::new() };
    let mut chosen = Vec::new();
    for argument in std::env::args().skip(1) {
        match (argument.parse(), STUDIES.iter().find(|(name, _)| *name == argument)) {
            _ if argument == "--brief" => report.is_brief = true,
            (Ok(trials @ 1..), _) => report.trials = trials,
            (_, Some(&study)) => chosen.push(study),
            _ => {
                let names = STUDIES.map(|(name, _)| name).join(", ");
                eprintln!("`{argument}` is neither a number of trials nor one of {names}");
                return ExitCode::from(2);
            }
        }
    }
    println!("{} trials for each figure", report.trials);
    for (_, study) in if chosen.is_empty() { &STUDIES[..] } else { &chosen } {
        study(&mut report);
    }
    report.broken.iter().for_each(|promise| eprintln!("missed: {promise}"));
    if report.broken.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
