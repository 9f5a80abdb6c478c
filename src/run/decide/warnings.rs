//! A warning tells a reader something about a run, although no test fails for it.

use super::labels::lost_labels;
use crate::commands::Commands;
use crate::error::{Problem, listed};
use crate::gate::{FEWEST_CLUSTERS, Pairing, Verdict};
use crate::metric::Note;
use crate::outcome::{CaseOutcome, MetricOutcome, Results};
use crate::stats::Fixed;
use crate::suite::SuiteMetric;
use crate::text::counted;

/// `declared` are the metrics of `results`.
pub(super) fn of_run(
    declared: &[SuiteMetric],
    results: &Results,
    has_contexts: bool,
    commands: &Commands,
) -> Vec<Problem> {
    [
        uncalibrated(declared, results, commands),
        results.metrics.iter().filter_map(|it| uncorrelated(it, commands)).collect(),
        of_results(results, commands.plan()),
        if has_contexts { Vec::new() } else { without_contexts(declared, results) },
        at_the_floor(results, commands),
    ]
    .concat()
}

/// These come before all other warnings.
pub(super) fn regressed_tags(results: &Results) -> Vec<Problem> {
    let tags = results.metrics.iter().flat_map(MetricOutcome::excused_tags);
    tags.map(|words| Problem::new(words).help("to fail on this, remove `by_tag: false`")).collect()
}

/// Warns of a drop that may come from a corrected rule, under which a baseline is still compared.
pub(super) fn scored_otherwise(results: &Results, pairing: &Pairing<'_>) -> Option<Problem> {
    results.metrics.iter().filter(|metric| metric.has_dropped()).find_map(|metric| {
        let column = pairing.earlier_column(pairing.now.column(&metric.name)?).ok()?;
        let (before, now) =
            (&pairing.before.columns[column].signature.text, &metric.signature.text);
        (before != now).then(|| {
            let message = format!(
                "the baseline's `{}` was scored as `{before}`, and this run's as `{now}`",
                metric.name
            );
            Problem::new(message)
                .help("if the outputs are the same and their new scores are right, accept this run")
        })
    })
}

/// Returns the warnings that need no suite. `plan` is the command that says how many cases it takes.
pub(super) fn of_results(results: &Results, plan: Option<String>) -> Vec<Problem> {
    let of_metrics = results.metrics.iter().flat_map(|it| [excused(it), follows_position(it)]);
    let of_cases = [
        if results.is_auto { blunt(results, plan) } else { few_clusters(results) },
        tolerated_errors(results),
        weak_rival(results),
        errored_before(results),
        unstable(results).filter(|_| !results.is_auto),
        cut_short(results, "the target", |case| case.now.reply.is_cut_short()),
        cut_short(results, "the rival", |case| case.rival.iter().any(|it| it.reply.is_cut_short())),
        unknown_finish(results),
    ];
    let of_gauges = results.gauges.iter().filter(|gauge| !gauge.limits.are_set()).map(|gauge| {
        let why = gauge.value.as_ref().err()?;
        Some(Problem::new(format!("`{}` was not measured: {why}", gauge.name)))
    });
    let of_labels = results.metrics.iter().flat_map(lost_labels).map(Some);
    of_metrics.chain(of_labels).chain(of_cases).chain(of_gauges).flatten().collect()
}

/// This is only for a run in which no reply had contexts.
fn without_contexts(declared: &[SuiteMetric], results: &Results) -> Vec<Problem> {
    if results.errors() > 0 || results.cases.is_empty() {
        return Vec::new();
    }
    let retrieval =
        results.metrics.iter().find(|metric| metric.is_of_retrieval && metric.estimate.is_some());
    let at_zero = retrieval.filter(|_| results.funnel.is_none()).map(|metric| {
        Problem::new(format!("no reply has any contexts, so `{}` is 0", metric.name))
            .help("have the target return what it retrieved; a `command` also needs `reply: json`")
    });
    let misled = declared
        .iter()
        .find_map(|declared| declared.metric.properties().warning_without_contexts.cloned());
    at_zero.into_iter().chain(misled).collect()
}

/// Warns of metrics that nothing can fail. A checker that crashes on every case looks like this.
fn at_the_floor(results: &Results, commands: &Commands) -> Vec<Problem> {
    let is_at_floor = |(_, metric): &(usize, &MetricOutcome)| {
        metric.estimate.as_ref().is_some_and(|estimate| estimate.value == Fixed::ZERO)
            && !metric.limits.are_set()
            && !metric.pooling.is_lower_better()
    };
    let warn = |(index, metric): (usize, &MetricOutcome)| {
        let note =
            results.cases.iter().find_map(|case| case.now.note_of(index)).map(Note::to_string);
        let why = note.and_then(|note| Some(format!("; one says: {}", note.lines().next()?)));
        let message = format!("`{}` is 0 on every case{}", metric.name, why.unwrap_or_default());
        Problem::new(message).help(format!(
            "as a baseline this catches no drop; see why with `{}`",
            commands.explain()
        ))
    };
    let is_gated = results.baseline.is_some() && results.errors() == 0;
    results.metrics.iter().enumerate().filter(|it| is_gated && is_at_floor(it)).map(warn).collect()
}

fn excused(metric: &MetricOutcome) -> Option<Problem> {
    let decision = metric
        .decision()
        .filter(|decision| decision.verdict == Verdict::Inconclusive && decision.passes())?;
    let message = format!(
        "`{}` is inconclusive ({:+.3}), and passes under `inconclusive: warn`",
        metric.name, decision.comparison.delta
    );
    let help = decision
        .cases_needed()
        .map(|cases| format!("about {} would settle it", counted(cases, "case")));
    Some(Problem { help, ..Problem::new(message) })
}

/// A metric that waits for its labels fails a test instead.
fn uncorrelated(metric: &MetricOutcome, commands: &Commands) -> Option<Problem> {
    let agreement = metric.agreement.as_ref().filter(|it| it.min.is_none() && it.rows > 0)?;
    Some(agreement.spearman.err()?.explain(&metric.name, commands))
}

fn uncalibrated(declared: &[SuiteMetric], results: &Results, commands: &Commands) -> Vec<Problem> {
    let is_trusted_blindly = |(declared, metric): &(&SuiteMetric, &MetricOutcome)| {
        declared.metric.properties().judge_url.is_some()
            && declared.metric.role().takes_labels()
            && (metric.estimate.is_some() || metric.preference.is_some())
            && metric.agreement.is_none()
    };
    let warn = |(SuiteMetric { name, .. }, _): (&SuiteMetric, _)| {
        Problem::new(format!(
            "`{name}` is uncalibrated: nothing shows that its judge agrees with people"
        ))
        .help(format!("label some replies with `{}`", commands.label()))
    };
    declared.iter().zip(&results.metrics).filter(is_trusted_blindly).map(warn).collect()
}

fn follows_position(metric: &MetricOutcome) -> Option<Problem> {
    let words = metric.preference.as_ref()?.position_warning(&metric.name)?;
    Some(
        Problem::new(words)
            .help("say in the rubric what decides, or give the metric a stronger `judge`"),
    )
}

fn few_clusters(results: &Results) -> Option<Problem> {
    let is_compared =
        |metric: &&MetricOutcome| metric.regression.is_some() || metric.beat.is_some();
    let clusters = |metric: &MetricOutcome| match metric.decision() {
        Some(decision) => Some(decision.comparison.clusters.total),
        None => metric.estimate.as_ref().map(|estimate| estimate.clusters),
    };
    let candidates =
        results.metrics.iter().filter(|metric| results.baseline.is_some() || is_compared(metric));
    let few: Vec<&str> = candidates
        .filter(|metric| clusters(metric).is_some_and(|count| count < FEWEST_CLUSTERS))
        .map(|metric| metric.name.as_str())
        .collect();
    (!few.is_empty()).then(|| {
        Problem::new(format!("fewer than {FEWEST_CLUSTERS} independent cases or clusters for {}, so verdicts are rough", listed(few)))
            .help("add cases")
    })
}

/// Warns of passes under `repeats: auto` that would also have passed a drop of twice the margin.
fn blunt(results: &Results, plan: Option<String>) -> Option<Problem> {
    let is_blunt = |metric: &&MetricOutcome| {
        metric.decision().is_some_and(|decision| {
            decision.verdict == Verdict::Held
                && decision.comparison.before > Fixed::ZERO
                && decision.detectable_drop().0 > 2 * decision.policy.margin.0
        })
    };
    let names: Vec<&str> = results.metrics.iter().filter(is_blunt).map(|it| &*it.name).collect();
    (!names.is_empty()).then(|| {
        let message = format!(
            "too few cases to be sure of catching a drop of twice the margin in {}",
            listed(names)
        );
        let how_many = plan.map(|command| format!("; `{command}` says how many"));
        Problem::new(message).help(format!("add cases{}", how_many.unwrap_or_default()))
    })
}

fn tolerated_errors(results: &Results) -> Option<Problem> {
    let (case, error) =
        results.cases.iter().find_map(|case| Some((case, case.now.error.as_ref()?)))?;
    let count = counted(results.errors(), "case");
    let message = format!(
        "{count} errored, within `max_errors`, and took the worst score; `{}`: {error}",
        case.id
    );
    results.is_within_max_errors().then(|| Problem::new(message))
}

/// A rival is easy to beat where it gave nothing.
fn weak_rival(results: &Results) -> Option<Problem> {
    let errors = results.rival_errors();
    let at_zero = |metric: &&MetricOutcome| matches!(&metric.beat, Some(Ok(decision)) if decision.comparison.before == Fixed::ZERO);
    let zeroes: Vec<&str> =
        results.metrics.iter().filter(at_zero).map(|metric| metric.name.as_str()).collect();
    if errors > 0 && results.is_within_max_errors() {
        let message = format!(
            "the rival errored on {}, within `max_errors`; `beats` leaves them out",
            counted(errors, "case")
        );
        Some(Problem::new(message))
    } else {
        let message =
            format!("the rival scores 0 on {}, so beating it there shows little", listed(&zeroes));
        (!zeroes.is_empty())
            .then(|| Problem::new(message).help("check that it returns what these metrics read"))
    }
}

fn errored_before(results: &Results) -> Option<Problem> {
    let ids = &results.baseline.as_ref()?.changes.as_ref().ok()?.errored_before;
    let message = format!(
        "{} errored in the baseline and cannot be compared: {}",
        counted(ids.len(), "case"),
        listed(ids)
    );
    (!ids.is_empty()).then(|| Problem::new(message).help("accept a run in which they do not error"))
}

/// Returns how many cases meet `test`, and their ids, both in words. Returns `None` if none does.
fn cases_that(results: &Results, test: fn(&CaseOutcome) -> bool) -> Option<(String, String)> {
    let ids = Vec::from_iter(results.cases.iter().filter(|it| test(it)).map(|it| it.id.as_str()));
    (!ids.is_empty()).then(|| (counted(ids.len(), "case"), listed(&ids)))
}

fn unstable(results: &Results) -> Option<Problem> {
    let (count, ids) = cases_that(results, |case| case.now.is_unstable)?;
    Some(Problem::new(format!("the repeats of {count} disagree: {ids}")))
}

fn cut_short(results: &Results, who: &str, is_cut: fn(&CaseOutcome) -> bool) -> Option<Problem> {
    let (count, ids) = cases_that(results, is_cut)?;
    let message = format!(
        "{who} stopped at the token limit in {count}, so only a part of the answer was scored: {ids}"
    );
    Some(Problem::new(message).help(
        "raise `max_tokens`, `max_completion_tokens` or `max_output_tokens` in its `params`, or ask for shorter answers",
    ))
}

fn unknown_finish(results: &Results) -> Option<Problem> {
    fn reason(case: &CaseOutcome) -> Option<&String> {
        case.now.reply.unknown_finish().or_else(|| case.rival.as_ref()?.reply.unknown_finish())
    }
    let (count, ids) = cases_that(results, |case| reason(case).is_some())?;
    let message = format!(
        "the model stopped with the unknown `finish_reason` `{}` in {count}, so the output may not be whole: {ids}",
        results.cases.iter().find_map(reason)?
    );
    let help = "look that reason up in the provider's manual, and read those outputs";
    Some(Problem::new(message).help(help))
}
