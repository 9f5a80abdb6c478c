//! `evalgate plan`.

use std::path::PathBuf;

use super::{Console, Exit, one_suite};
use crate::baseline::{Cluster, Scores};
use crate::case::Case;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::gate::Outlook;
use crate::metric::{Pooling, Role};
use crate::report::{Paint, table_lines};
use crate::setting::{Setting, Share};
use crate::stats::Fixed;
use crate::suite::{Suite, SuiteMetric};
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
    /// The share of the answers that flip between two runs, either way, besides the drop
    #[arg(long, value_name = "SHARE", default_value = "0.05", value_parser = share, allow_negative_numbers = true)]
    noise: Fixed,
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

/// One metric of the plan.
struct Line<'a> {
    declared: &'a SuiteMetric,
    outlook: Outlook,
    is_measured: bool,
}

pub(super) fn plan(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let suite = one_suite::load(&arguments.suite)?;
    let mut gated: Vec<&SuiteMetric> = suite.metrics.iter().collect();
    gated.retain(|declared| declared.is_gated && declared.covers.contains(&true));
    if gated.is_empty() {
        let message = "no metric of this suite is compared with a baseline";
        let help = "give it `cases` and `metrics`, and remove `regression: off`";
        return Err(Problem::at(&Place::file(&suite.found.path), message).help(help).into());
    }
    let baseline = one_suite::snapshot(&suite.found.store().snapshot)?.unwrap_or_default();
    let line = |&declared| {
        let (outlook, is_measured) = outlook(&suite, declared, &baseline);
        let outlook =
            outlook.with_noise(arguments.noise.get(), suite.repeats()).among(gated.len());
        Line { declared, outlook, is_measured }
    };
    let lines: Vec<Line<'_>> = gated.iter().map(line).collect();
    console.print(&format!(
        "{}: to call a drop of {} `regressed` at least four times in five\n\n{}\n\nThis assumes that\n{}",
        console.out.strong(plain(&suite.found.name)),
        arguments.drop,
        table(&lines, arguments.drop, console.out).join("\n"),
        assumptions(&suite, &lines, arguments).iter().map(|words| format!("  - {words}\n")).collect::<String>(),
    ))?;
    Ok(Exit::Passed)
}

/// For the cases that the suite has now, and whether the baseline scores any of them. The others
/// count as right, which takes the most cases to judge.
fn outlook(suite: &Suite, declared: &SuiteMetric, baseline: &Scores) -> (Outlook, bool) {
    let column = (baseline.column(&declared.name))
        .filter(|&column| declared.metric.may_have_signature(&baseline.columns[column].signature));
    let stored = |case: &Case| {
        let tally = baseline.row(&case.id).filter(|row| !row.errored)?.tallies[column?].as_ref()?;
        let pooling = baseline.columns[column?].pooling;
        Some(pooling.merit(pooling.case_score(tally)))
    };
    let is_counted = |case: &Case| declared.metric.role() != Role::Pair || !case.is_negated_half();
    let cases = || {
        let covered =
            suite.cases.iter().zip(&declared.covers).filter(|(_, is_covered)| **is_covered);
        covered.map(|(case, _)| case).filter(|case| is_counted(case))
    };
    let scores = cases().map(|case| (cluster(case), stored(case).unwrap_or(Fixed::ONE))).collect();
    (Outlook::of(scores, declared.policy), cases().any(|case| stored(case).is_some()))
}

fn cluster(case: &Case) -> Cluster<'_> {
    Cluster::of(&case.id, case.cluster.as_deref())
}

fn table(lines: &[Line<'_>], drop: Fixed, paint: Paint) -> Vec<String> {
    let row = |Line { declared, outlook, is_measured }: &Line<'_>| {
        let unit = if declared.metric.role() == Role::Pair { "pair" } else { "case" };
        let size = |cases, clusters| match outlook.cases == outlook.clusters {
            true => counted(cases, unit),
            false => format!("{} in {}", counted(cases, unit), counted(clusters, "cluster")),
        };
        if declared.metric.pooling().is_lower_better() {
            let (has, why) = (size(outlook.cases, outlook.clusters), "its scores are not shares");
            let advice = paint.faint(format!("no estimate: {why}"));
            return vec![plain(&declared.name), "-".into(), has, "-".into(), "-".into(), advice];
        }
        let (needs, advice) = match outlook.clusters_for(drop) {
            Some(clusters) => {
                let cases = outlook.cases_in(clusters);
                let more = || paint.caution(format!("add {}", thousands(cases - outlook.cases)));
                (
                    size(cases, clusters),
                    if clusters <= outlook.clusters { paint.good("enough") } else { more() },
                )
            }
            None if drop <= declared.policy.min_drop => (
                "-".into(),
                paint.bad(format!("never: `min_drop` is {}", declared.policy.min_drop)),
            ),
            None if drop.get() > outlook.value => {
                ("-".into(), paint.bad("never: it has less to lose"))
            }
            None => ("-".into(), paint.bad("over a billion")),
        };
        vec![
            plain(&declared.name),
            if *is_measured { format!("{:.3}", outlook.value) } else { "none".into() },
            size(outlook.cases, outlook.clusters),
            outlook
                .smallest_drop(Outlook::ADVISED_POWER)
                .map_or("nothing".into(), |drop| format!("{drop:.3}")),
            needs,
            advice,
        ]
    };
    let headings =
        ["metric", "baseline", "has", "which catch", "needs", ""].map(|name| paint.faint(name));
    table_lines(&[headings.into()].into_iter().chain(lines.iter().map(row)).collect::<Vec<_>>())
}

fn assumptions(suite: &Suite, lines: &[Line<'_>], arguments: &Arguments) -> Vec<String> {
    let mut all = vec![
        "new cases are like the present ones".to_owned(),
        "the drop comes from answers that fall to 0; one spread thinly over many takes fewer cases"
            .to_owned(),
        match (arguments.noise, suite.repeats()) {
            (Fixed::ZERO, _) => "no other answer changes (--noise)".into(),
            (noise, repeats) => format!(
                "{}% of the answers also flip between two runs (--noise), with {}",
                noise.0 as f64 / 1e4,
                counted(repeats, "repeat")
            ),
        },
    ];
    let mut note = |applies: fn(&Line<'_>) -> bool, words: &str| {
        all.extend(lines.iter().any(applies).then(|| words.to_owned()));
    };
    note(
        |line| line.outlook.clusters < line.outlook.cases,
        "the cases of a cluster fail together, so it is clusters that count: add new ones",
    );
    note(
        |line| !line.is_measured,
        "without a baseline, answers are right or wrong, which takes the most cases",
    );
    note(
        |line| line.declared.metric.pooling() != Pooling::Mean,
        "a corpus figure moves like the mean of its cases' scores, which is only roughly so",
    );
    all
}
