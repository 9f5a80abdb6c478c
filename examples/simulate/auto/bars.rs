//! Thresholds and `must_pass`, for systems whose cases are all right equally often.

use evalgate::simulation::auto::{Figure, Link, Metric, Reply, Run, Suite};
use fastrand::Rng;

use super::{BY_SIZE, SIZES};
use crate::trials::{self, Rate, Report, percent};

fn suite(cases: usize, min: Option<f64>) -> Suite {
    let metric = Metric { figure: Figure::Mean, regression: "{}", min };
    Suite::new(&[metric], &vec![Link::Alone; cases]).expect("the defaults are valid")
}

/// How often `fails` is true of a run, and its mean calls. `chances` say how often each case is right,
/// in the baseline and in the run.
fn study(
    report: &Report,
    name: &str,
    suite: &Suite,
    chances: [&(dyn Fn(usize) -> f64 + Sync); 2],
    fails: fn(&Run<'_>) -> bool,
) -> (Rate, f64) {
    let results = trials::run(name, report.trials, |random: &mut Rng| {
        let mut reply =
            |side: usize, case| Reply::new(&[&[f64::from(random.f64() < chances[side](case))]]);
        let baseline = suite.record(|case, _| reply(0, case));
        let run = suite.run(&baseline, |case, _| reply(1, case));
        (fails(&run), run.calls)
    });
    let calls = results.iter().map(|it| it.1).sum::<usize>() as f64 / results.len() as f64;
    (Rate::of(&results, |it| it.0), calls)
}

/// The last row of the table of thresholds. Here every answer is a matter of chance.
pub(super) fn even_threshold(report: &mut Report) {
    let mut row = vec!["0.75 on every case, under a `min` of 0.8".to_owned()];
    for cases in SIZES {
        let (suite, name) = (suite(cases, Some(0.8)), format!("0.75 of 0.8, {cases} cases"));
        let (misses, calls) =
            study(report, &name, &suite, [&|_| 0.75; 2], |it| it.misses_a_threshold());
        if cases >= 30 {
            report.at_least(90.0, misses, &name);
        }
        row.push(format!("{misses} at {:.2}", calls / cases as f64));
    }
    report.row(&row);
}

pub fn implied(report: &mut Report) {
    let headings = [&["Every case is right"][..], &BY_SIZE].concat();
    report.table(
        "An unchanged system that misses the implied threshold, and calls a case",
        &headings,
    );
    for chance in [0.99, 0.95] {
        let mut row = vec![percent(chance)];
        for cases in SIZES {
            let suite = suite(cases, None).with_implied_threshold();
            let name = format!("implied, {chance}, {cases} cases");
            let (misses, calls) =
                study(report, &name, &suite, [&|_| chance; 2], |it| it.misses_a_threshold());
            if chance == 0.99 {
                report.at_most(1.5, misses, &name);
            }
            row.push(format!("{misses} at {:.2}", calls / cases as f64));
        }
        report.row(&row);
    }
}

pub fn must_pass(report: &mut Report) {
    report.table("One `must_pass` case", &["It is right", "Runs in which it fails", "Its calls"]);
    let suite = suite(1, None).with_must_pass(0);
    for chance in [1.0, 0.99, 0.95, 0.75, 0.5, 0.25] {
        let name = format!("must_pass, {chance}");
        let (fails, calls) =
            study(report, &name, &suite, [&|_| 1.0, &|_| chance], |it| it.fails_a_must_pass_case());
        if chance == 0.5 {
            report.at_least(89.0, fails, &name);
        }
        report.row(&[percent(chance), fails.to_string(), format!("{calls:.2}")]);
    }
}
