//! Whole suites under `repeats: auto`.

mod bars;
mod cruxeval;
mod model;

pub use bars::{implied, must_pass};
pub use cruxeval::{cassette, cruxeval};

use evalgate::simulation::Decision;
use evalgate::simulation::auto::{Run, Suite};
use fastrand::Rng;

use crate::trials::{self, Rate, Report, percent};
use model::{Model, Scoring, Spread, World};

const SIZES: [usize; 4] = [10, 30, 150, 1_000];
const BY_SIZE: [&str; 4] = ["10 cases", "30", "150", "1,000"];

/// What came of one run.
struct Trial {
    fails: bool,
    is_improved: bool,
    misses_a_threshold: bool,
    calls: usize,
}

impl Trial {
    fn of(run: &Run<'_>) -> Self {
        let findings = run.findings();
        Self {
            fails: !findings.iter().all(Decision::passes),
            is_improved: findings.iter().any(Decision::is_improved),
            misses_a_threshold: run.misses_a_threshold(),
            calls: run.calls,
        }
    }

    fn between(suite: &Suite, before: &Model, now: &Model, random: &mut Rng) -> Self {
        Self::of(&suite.run(&suite.record(before.target(random)), now.target(random)))
    }
}

fn failing(trials: &[Trial]) -> Rate {
    Rate::of(trials, |trial| trial.fails)
}

fn calls_a_case(trials: &[Trial], cases: usize) -> f64 {
    trials.iter().map(|trial| trial.calls).sum::<usize>() as f64 / (trials.len() * cases) as f64
}

/// Each trial draws a model, records its baseline, and runs what `change` makes of it.
fn study(
    world: World,
    name: &str,
    count: usize,
    change: impl Fn(&Model, &mut Rng) -> Model + Sync,
) -> Vec<Trial> {
    let suite = world.suite();
    trials::run(&format!("{} {name}", world.name()), count, |random| {
        let before = world.model(random);
        Trial::between(&suite, &before, &change(&before, random), random)
    })
}

/// The usual world: answers flip about as often as GPT-4's with a chain of thought.
fn usual(scoring: Scoring, cases: usize) -> World {
    World { scoring, spread: Spread::Uneven, flips: 0.1, cases }
}

pub fn unchanged(report: &mut Report) {
    use Scoring::*;
    let headings = [&["Scores", "Answers that flip"][..], &BY_SIZE].concat();
    report.table("An unchanged system: runs that fail, and calls a case", &headings);
    let mut kinds = Vec::new();
    for scoring in [Binary, FourMetrics] {
        kinds.push((scoring, Spread::Even, 0.0));
        for spread in [Spread::Uneven, Spread::Even] {
            kinds.extend([0.05, 0.15, 0.3].map(|flips| (scoring, spread, flips)));
        }
    }
    kinds.extend(
        [Clustered, WithErrors, Graded, MicroF1, Bleu].map(|it| (it, Spread::Uneven, 0.15)),
    );
    for scoring in [FiveTags, ThreeAssertions] {
        kinds.extend([(scoring, Spread::Uneven, 0.15), (scoring, Spread::Even, 0.3)]);
    }
    kinds.retain(|&(scoring, spread, flips)| {
        let is_usual = (spread, flips) == (Spread::Uneven, 0.15);
        !report.is_brief
            || (is_usual && matches!(scoring, Binary | FourMetrics | MicroF1 | FiveTags))
    });
    for (scoring, spread, flips) in kinds {
        let noise = if flips == 0.0 {
            "none".into()
        } else {
            format!("{}, {}", percent(flips), spread.name())
        };
        let mut row = vec![scoring.name().to_owned(), noise];
        for cases in SIZES {
            let world = World { scoring, spread, flips, cases };
            let trials = study(world, "unchanged", report.trials, |model, _| model.clone());
            let (fails, calls) = (failing(&trials), calls_a_case(&trials, cases));
            let (most_failing, most_calls) = match scoring {
                _ if flips == 0.0 => (0.0, 1.0),
                FiveTags | ThreeAssertions => (2.5, 2.5),
                _ => (1.5, 1.5),
            };
            report.at_most(most_failing, fails, &format!("{} fails", world.name()));
            report.calls_at_most(most_calls, calls, &world.name());
            let improved = Rate::of(&trials, |trial| trial.is_improved);
            report.at_most(most_failing, improved, &format!("{} improved", world.name()));
            row.push(format!("{fails} at {calls:.2}"));
        }
        report.row(&row);
    }
}

/// Shards and recorded replies give every pass, so no metric is closed early.
pub fn shards(report: &mut Report) {
    report.table(
        "An unchanged system with every pass asked for: runs that fail",
        &[&["Scores"][..], &BY_SIZE].concat(),
    );
    for scoring in [Scoring::Binary, Scoring::FourMetrics] {
        let mut row = vec![scoring.name().to_owned()];
        for world in SIZES.map(|cases| World { flips: 0.3, ..usual(scoring, cases) }) {
            let suite = world.suite();
            let trials =
                trials::run(&format!("{} shards", world.name()), report.trials, |random| {
                    let model = world.model(random);
                    Trial::of(
                        &suite.run_whole(&suite.record(model.target(random)), model.target(random)),
                    )
                });
            report.at_most(
                2.5,
                failing(&trials),
                &format!("{} fails with every pass", world.name()),
            );
            row.push(failing(&trials).to_string());
        }
        report.row(&row);
    }
}

/// Every run is compared with the same baseline, so a lucky one would fail many of them.
pub fn baselines(report: &mut Report) {
    const RUNS: usize = 50;
    let headings = [&["Scores", "Answers that flip"][..], &BY_SIZE[..3]].concat();
    report.table("Baselines that fail over a tenth of their unchanged runs", &headings);
    for scoring in [Scoring::Binary, Scoring::FourMetrics] {
        for (spread, flips) in [(Spread::Uneven, 0.05), (Spread::Even, 0.3)] {
            let mut row =
                vec![scoring.name().to_owned(), format!("{}, {}", percent(flips), spread.name())];
            for &cases in &SIZES[..3] {
                let world = World { scoring, spread, flips, cases };
                let suite = world.suite();
                let failures =
                    trials::run(&format!("{} baselines", world.name()), report.trials, |random| {
                        let model = world.model(random);
                        let baseline = suite.record(model.target(random));
                        (0..RUNS)
                            .filter(|_| {
                                Trial::of(&suite.run(&baseline, model.target(random))).fails
                            })
                            .count()
                    });
                let unlucky = Rate::of(&failures, |&failures| failures > RUNS / 10);
                report.at_most(
                    5.0,
                    unlucky,
                    &format!("{}: baselines that often fail", world.name()),
                );
                row.push(unlucky.to_string());
            }
            report.row(&row);
        }
    }
}

pub fn power(report: &mut Report) {
    use Scoring::*;
    report.table(
        "A system that is worse: runs that fail",
        &[&["Scores", "Change"][..], &BY_SIZE].concat(),
    );
    let changes = [None, Some(0.02), Some(0.05), Some(0.1), Some(0.2)].map(|drop| (Binary, drop));
    let others =
        [FourMetrics, Clustered, Graded, MicroF1, Bleu].map(|scoring| (scoring, Some(0.1)));
    for (scoring, drop) in changes.into_iter().chain(others) {
        let change = drop.map_or("5% of cases lost".into(), |drop| format!("{drop} fewer right"));
        let cell = |cases| {
            // Their bootstraps take minutes at that size, and 150 cases leave little to learn.
            if cases > 150 && scoring != Binary {
                return String::new();
            }
            let trials = study(usual(scoring, cases), &change, report.trials, |model, random| {
                drop.map_or_else(|| model.with_cases_lost(random), |drop| model.worse_by(drop))
            });
            failing(&trials).to_string()
        };
        report.row(&[&[scoring.name().to_owned(), change.clone()][..], &SIZES.map(cell)].concat());
    }
}

/// `beat` decides as `require: better` does, with the rival for a baseline.
pub fn better(report: &mut Report) {
    let title = "Runs that are `improved`: by default / under `require: better`";
    report.table(title, &[&["True gain"][..], &BY_SIZE].concat());
    for gain in [0.0, 0.05, 0.1, 0.2] {
        let mut row = vec![gain.to_string()];
        for cases in SIZES {
            let world = usual(Scoring::Binary, cases);
            let [unasked, required] = ["{}", "{require: better}"].map(|regression| {
                let suite = world.suite_with(regression, None);
                let trials = trials::run(
                    &format!("{} {gain} {regression}", world.name()),
                    report.trials,
                    |random| {
                        let now = world.model(random);
                        Trial::between(&suite, &now.worse_by(gain), &now, random)
                    },
                );
                Rate::of(&trials, |trial| trial.is_improved)
            });
            if gain == 0.0 {
                report.at_most(2.5, required, &format!("{} improved", world.name()));
            }
            row.push(format!("{:.1} / {:.1}", unasked.0, required.0));
        }
        report.row(&row);
    }
}

pub fn thresholds(report: &mut Report) {
    let headings = [&["The true value is"][..], &BY_SIZE].concat();
    report.table("Runs that miss a `min`, and calls a case", &headings);
    for room in [0.05_f64, 0.02, -0.02, -0.05] {
        let cell = |cases| {
            let world = usual(Scoring::Binary, cases);
            let trials =
                trials::run(&format!("{} {room}", world.name()), report.trials, |random| {
                    let model = world.model(random);
                    Trial::between(
                        &world.suite_with("{}", Some(model.value() - room)),
                        &model,
                        &model,
                        random,
                    )
                });
            let misses = Rate::of(&trials, |trial| trial.misses_a_threshold);
            format!("{misses} at {:.2}", calls_a_case(&trials, cases))
        };
        let label = format!("{} {} it", room.abs(), if room > 0.0 { "above" } else { "below" });
        report.row(&[&[label][..], &SIZES.map(cell)].concat());
    }
    bars::even_threshold(report);
}

/// Takes the drop that a passing run says it would have caught, or the size that `plan` advises
/// for a drop, and puts it to the test.
pub fn advice(report: &mut Report) {
    const PLANNED_DROP: f64 = 0.05;
    let headings =
        ["Answers that flip", "`detects`, 30 cases", "150 cases", "Cases for a drop of 0.05"];
    report.table("The estimates under `auto`, and how often that drop then fails", &headings);
    for (spread, flips) in [(Spread::Uneven, 0.05), (Spread::Uneven, 0.15), (Spread::Even, 0.3)] {
        let world = |cases| World { scoring: Scoring::Binary, spread, flips, cases };
        let mut row = vec![format!("{}, {}", percent(flips), spread.name())];
        for world in [30, 150].map(world) {
            let suite = world.suite();
            let results =
                trials::run(&format!("{} detects", world.name()), report.trials, |random| {
                    let model = world.model(random);
                    let baseline = suite.record(model.target(random));
                    let drop =
                        suite.run(&baseline, model.target(random)).decisions()[0].detectable_drop();
                    (drop, Trial::of(&suite.run(&baseline, model.worse_by(drop).target(random))))
                });
            let (drops, trials): (Vec<f64>, Vec<Trial>) = results.into_iter().unzip();
            report.at_least(75.0, failing(&trials), &format!("{}: `detects` fails", world.name()));
            row.push(format!(
                "{:.2} ({})",
                drops.iter().sum::<f64>() / drops.len() as f64,
                failing(&trials)
            ));
        }
        let (pilot, random) = (world(200), &mut trials::seeded("baseline"));
        let baseline = pilot.suite().record(pilot.model(random).target(random));
        let cases = pilot.suite().plan(&baseline, PLANNED_DROP).expect("the drop can be caught");
        let trials =
            study(world(cases), "planned", report.trials, |model, _| model.worse_by(PLANNED_DROP));
        report.at_least(
            75.0,
            failing(&trials),
            &format!("{}: the planned drop fails", world(cases).name()),
        );
        row.push(format!("{cases} ({})", failing(&trials)));
        report.row(&row);
    }
}
