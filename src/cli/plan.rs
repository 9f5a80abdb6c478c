//! `evalgate plan`.

use std::path::PathBuf;

use super::cost::cost;
use super::forecast::Forecast;
use super::{Console, Exit, one_suite};
use crate::commands::cargo_test;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::metric::{Pooling, Role};
use crate::report::{Paint, aligned};
use crate::setting::{Setting, Share};
use crate::stats::Fixed;
use crate::suite::Suite;
use crate::text::{counted, plain, thousands};

const EXAMPLES: &str = "\
It works from the suite's baseline, clusters, `repeats` and `regression` settings, and calls nothing.

Examples:
  evalgate plan evals/faq.yaml --drop 0.03
  evalgate plan evals/faq.yaml --drop 0.03 --noise 0    For a change that moves nothing else";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The suite's file or name
    suite: PathBuf,
    /// The drop to catch: 0.03 is from 0.90 to 0.87
    #[arg(long, value_name = "D", default_value = "0.05", value_parser = some_share, allow_negative_numbers = true)]
    drop: Fixed,
    /// The share of the answers that flip between two runs, either way, besides the drop [default: 0.05; under `repeats: auto`, as in the baseline]
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true)]
    noise: Option<Fixed>,
}

fn share(text: &str) -> Result<Fixed, String> {
    let read = Share::read(&Node::text(text, Place::file("")));
    read.map(|Share(share)| share.into()).map_err(|problems| {
        let help = problems.kept.into_iter().find_map(|problem| problem.help);
        format!("it must be from 0 to 1; {}", help.unwrap_or_default())
    })
}

fn some_share(text: &str) -> Result<Fixed, String> {
    Some(share(text)?)
        .filter(|&share| share > Fixed::ZERO)
        .ok_or_else(|| "it must be above 0".into())
}

pub(super) fn plan(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let mut suite = one_suite::load(&arguments.suite)?;
    suite.follow_baseline(false);
    if let Some(problem) = suite.needs_a_harness() {
        let command = cargo_test(&suite.found.path);
        let help =
            format!("run `{command}`, whose column `detects` gives the drop that they catch");
        return Err(problem.help(help).into());
    }
    let baseline = suite.has_baseline().then(|| one_suite::snapshot(&suite.found.store().snapshot));
    let baseline = baseline.transpose()?.flatten().unwrap_or_default();
    let forecasts = Forecast::all(&suite, &baseline, arguments.noise);
    if forecasts.is_empty() {
        let message = "no metric of this suite is compared with a baseline's scores";
        let help = match suite.has_only_preferences() {
            true => "a `preference` counts wins and losses, and has no drop to plan for",
            false => "give it `cases` and `metrics`, and remove `regression: off`",
        };
        return Err(Problem::at(&Place::file(&suite.found.path), message).help(help).into());
    }
    let aim = match arguments.drop {
        drop if suite.run.is_auto() => format!("catch a drop of {drop}"),
        drop => format!("call a drop of {drop} `regressed`"),
    };
    let name = console.out.strong(plain(&suite.found.name));
    let table = table(&forecasts, arguments.drop, console.out).join("\n");
    let cost = cost(&suite, &forecasts).map(|cost| format!("As it is, it costs {cost}.\n\n"));
    let (cost, assumed) =
        (cost.unwrap_or_default(), assumptions(&suite, &forecasts).join("\n  - "));
    console.print(&format!("{name}: to {aim} at least four times in five\n\n{table}\n\n"))?;
    console.print(&format!("{cost}This assumes that\n  - {assumed}\n"))?;
    Ok(Exit::Passed)
}

fn table(forecasts: &[Forecast<'_>], drop: Fixed, paint: Paint) -> Vec<String> {
    let row = |forecast @ Forecast { declared, is_measured, .. }: &Forecast<'_>| {
        let unit = if declared.metric.role() == Role::Pair { "pair" } else { "case" };
        let size = |cases, clusters| match forecast.cases == forecast.clusters {
            true => counted(cases, unit),
            false => format!("{} in {}", counted(cases, unit), counted(clusters, "cluster")),
        };
        if declared.metric.pooling().is_lower_better() {
            let (has, why) = (size(forecast.cases, forecast.clusters), "its scores are not shares");
            let advice = paint.faint(format!("no estimate: {why}"));
            return vec![plain(&declared.name), "-".into(), has, "-".into(), "-".into(), advice];
        }
        let (needs, advice) = match forecast.size_for(drop) {
            Some((cases, clusters)) => {
                let more = || paint.caution(format!("add {}", thousands(cases - forecast.cases)));
                let is_enough = clusters <= forecast.clusters;
                (size(cases, clusters), if is_enough { paint.good("enough") } else { more() })
            }
            None if drop <= forecast.min_drop() => {
                ("-".into(), paint.bad(format!("never: `min_drop` is {}", forecast.min_drop())))
            }
            None if drop.get() > forecast.value => {
                ("-".into(), paint.bad("never: its value is below the drop"))
            }
            None => ("-".into(), paint.bad("over a billion")),
        };
        vec![
            plain(&declared.name),
            if *is_measured { format!("{:.3}", forecast.value) } else { "none".into() },
            size(forecast.cases, forecast.clusters),
            forecast.smallest_drop().map_or("nothing".into(), |drop| format!("{drop:.3}")),
            needs,
            advice,
        ]
    };
    let headings = ["metric", "baseline", "has", "which catch", "needs", ""].map(String::from);
    aligned::table([headings.into()].into_iter().chain(forecasts.iter().map(row)).collect(), paint)
}

fn assumptions(suite: &Suite, forecasts: &[Forecast<'_>]) -> Vec<String> {
    let drop = if !suite.run.is_auto() {
        "the drop comes from answers that fall to 0; one spread thinly over many takes fewer cases"
    } else if forecasts.iter().all(Forecast::is_steady) {
        "the drop comes from whole cases that fall to 0"
    } else {
        "the drop comes from replies that fall to 0 at random; one that breaks whole cases takes fewer"
    };
    let repeats = counted(suite.repeats(), "repeat");
    let noise = match forecasts.iter().find_map(|forecast| forecast.assumed_noise) {
        None if forecasts.iter().all(Forecast::is_steady) => "replies do not vary (--noise)".into(),
        None => "replies vary as much as the baseline's do (--noise)".into(),
        Some(Fixed::ZERO) => "no other answer changes (--noise)".into(),
        Some(noise) => format!(
            "{}% of the answers also flip between two runs (--noise), with {}{repeats}",
            noise.0 as f64 / 1e4,
            if suite.run.is_auto() { "up to " } else { "" }
        ),
    };
    let mut all = vec!["new cases are like the present ones".into(), drop.into(), noise];
    let mut note = |applies: fn(&Forecast<'_>) -> bool, words: &str| {
        all.extend(forecasts.iter().any(applies).then(|| words.to_owned()));
    };
    note(
        |it| it.clusters < it.cases,
        "the cases of a cluster fail together, so it is clusters that count: add new ones",
    );
    note(
        |it| !it.is_measured,
        "without a baseline, answers are right or wrong, which takes the most cases",
    );
    note(
        |it| it.declared.metric.pooling() != Pooling::Mean,
        "a metric of the whole suite, such as `bleu`, moves like the mean of its cases' scores, which is only roughly true",
    );
    all
}
