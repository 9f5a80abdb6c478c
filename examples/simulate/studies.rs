//! One metric under the default settings, with one reply a case.

use evalgate::simulation::{Decision, Gate};
use fastrand::Rng;

use crate::system::{Shape, System};
use crate::trials::{self, Rate, Report, percent};

const SIZES: [usize; 4] = [20, 50, 200, 1_000];
const BY_SIZE: [&str; 4] = ["20 cases", "50", "200", "1,000"];

fn gate() -> Gate {
    Gate::new("{}", &["{}"]).expect("the defaults are valid")
}

fn trial(gate: &Gate, system: System, cases: usize, random: &mut Rng) -> Decision {
    let [before, now] = system.runs(cases, random);
    gate.decide(&before, &now).remove(0)
}

fn describe(System { shape, noise, drop }: System, cases: usize) -> String {
    format!("{}, {cases} cases, noise {noise}, drop {drop}", shape.name())
}

fn decisions(system: System, cases: usize, count: usize) -> Vec<Decision> {
    let gate = gate();
    trials::run(&describe(system, cases), count, |random| trial(&gate, system, cases, random))
}

pub fn deterministic(report: &mut Report) {
    report.table("An unchanged deterministic system: fails", &[&["Scores"][..], &BY_SIZE].concat());
    for shape in Shape::USUAL {
        let system = System { shape, noise: 0.0, drop: 0.0 };
        let mut row = vec![shape.name().to_owned()];
        for cases in SIZES {
            let fails =
                Rate::of(&decisions(system, cases, report.trials), |decision| !decision.passes());
            report.at_most(0.0, fails, &format!("{} fails", describe(system, cases)));
            row.push(fails.to_string());
        }
        report.row(&row);
    }
}

pub fn noisy(report: &mut Report) {
    report.table(
        "A noisy system that is no worse: `regressed` / `improved` / `inconclusive`",
        &[&["Scores", "Answers that flip"][..], &BY_SIZE].concat(),
    );
    let systems = Shape::USUAL.into_iter().flat_map(|shape| [(shape, 0.05), (shape, 0.25)]);
    for (shape, noise) in systems.chain([(Shape::Undeclared, 0.05)]) {
        if report.is_brief && (noise != 0.05 || shape == Shape::Undeclared) {
            continue;
        }
        let system = System { shape, noise, drop: 0.0 };
        let mut row = vec![shape.name().to_owned(), percent(noise)];
        for cases in SIZES {
            let decisions = decisions(system, cases, report.trials);
            let [regressed, improved, open] =
                [Decision::is_regressed, Decision::is_improved, Decision::is_inconclusive]
                    .map(|verdict| Rate::of(&decisions, verdict));
            if shape != Shape::Undeclared && shape.clusters(cases).len() >= 50 {
                report.at_most(7.0, regressed, &format!("{} regressed", describe(system, cases)));
            }
            row.push(format!("{:.1} / {:.1} / {:.1}", regressed.0, improved.0, open.0));
        }
        report.row(&row);
    }
}

pub fn worse(report: &mut Report) {
    report.table(
        "A system that is worse: passes / `regressed`",
        &[&["Drop", "Answers that flip"][..], &BY_SIZE].concat(),
    );
    for drop in [0.02, 0.05, 0.1] {
        for noise in [0.0, 0.05] {
            let cell = |cases| {
                let decisions =
                    decisions(System { shape: Shape::Binary, noise, drop }, cases, report.trials);
                let [passes, regressed] =
                    [Decision::passes, Decision::is_regressed].map(|is| Rate::of(&decisions, is));
                format!("{:.1} / {:.1}", passes.0, regressed.0)
            };
            report.row(&[&[drop.to_string(), percent(noise)][..], &SIZES.map(cell)].concat());
        }
    }
}

pub fn plan(report: &mut Report) {
    const BASELINE_CASES: usize = 200;
    report.table(
        "The cases that `plan` advises, and how often the drop is then `regressed`",
        &["Scores", "Answers that flip", "Drop of 0.02", "0.05", "0.1"],
    );
    for shape in Shape::USUAL {
        for &noise in if report.is_brief { &[0.05][..] } else { &[0.0, 0.05] } {
            let mut row = vec![shape.name().to_owned(), percent(noise)];
            for drop in [0.02, 0.05, 0.1] {
                let system = System { shape, noise, drop };
                let [baseline, _] = system.runs(BASELINE_CASES, &mut trials::seeded("baseline"));
                let cases = gate().plan(&baseline, drop, noise).expect("the drop can be caught");
                let caught =
                    Rate::of(&decisions(system, cases, report.trials), Decision::is_regressed);
                report.at_least(80.0, caught, &format!("{} regressed", describe(system, cases)));
                row.push(format!("{cases} ({caught})"));
            }
            report.row(&row);
        }
    }
}

/// Each trial takes an estimate from one comparison, and puts it to the test in a second.
pub fn estimates(report: &mut Report) {
    report.table(
        "The estimates in a report",
        &[
            "Scores",
            "Cases",
            "Answers that flip",
            "True drop",
            "`detects` is caught",
            "The cases needed settle it",
        ],
    );
    let gate = gate();
    for (shape, cases, noise, drop) in [
        (Shape::Binary, 50, 0.0, 0.0),
        (Shape::Binary, 50, 0.05, 0.0),
        (Shape::Binary, 50, 0.05, 0.05),
        (Shape::Binary, 200, 0.25, 0.0),
        (Shape::Graded, 50, 0.25, 0.0),
        (Shape::Clustered, 200, 0.05, 0.0),
    ] {
        let system = System { shape, noise, drop };
        let name = describe(system, cases);
        let results = trials::run(&name, report.trials, |random| {
            let mut same_start = random.clone();
            let first = trial(&gate, system, cases, random);
            let worse = System { drop: first.detectable_drop(), ..system };
            let grown =
                first.cases_needed().map(|cases| trial(&gate, system, cases, &mut same_start));
            (trial(&gate, worse, cases, random), grown)
        });
        let caught = Rate::of(&results, |(worse, _)| worse.is_regressed());
        report.at_least(70.0, caught, &format!("{name}: the detectable drop regressed"));
        let grown: Vec<Decision> = results.into_iter().filter_map(|(_, grown)| grown).collect();
        let settled =
            (noise > 0.0).then(|| Rate::of(&grown, |decision| !decision.is_inconclusive()));
        settled
            .into_iter()
            .for_each(|rate| report.at_least(70.0, rate, &format!("{name}: settled")));
        let settled = settled.map_or("none is open".into(), |rate| rate.to_string());
        report.row(&[
            shape.name().into(),
            cases.to_string(),
            percent(noise),
            drop.to_string(),
            caught.to_string(),
            settled,
        ]);
    }
}
