//! A suite's scores at a glance.

use super::figures::{more_of, shown, signed};
use super::{Paint, agreement, aligned, cassette, mutants, preference, replies, tables};
use crate::commands::ACCEPT_EXPORTED;
use crate::gate::Diagnosis;
use crate::outcome::{
    Approval, BaselineOutcome, Diagnosed, MetricOutcome, Outcome, Partial, Purpose, Results, State,
    Written,
};
use crate::stats::Fixed;
use crate::text::{counted, plain, thousands};

/// Shows every table. The text ends in a line break.
pub(crate) fn summary(outcome: &Outcome, paint: Paint) -> String {
    summary_of(outcome, true, paint)
}

/// As [`summary`], but a suite that passes shows only its metrics and what may need action.
pub(crate) fn brief_summary(outcome: &Outcome, paint: Paint) -> String {
    summary_of(outcome, !outcome.passed(), paint)
}

fn summary_of(outcome: &Outcome, is_detailed: bool, paint: Paint) -> String {
    let name = paint.named(&plain(&outcome.name), &outcome.file);
    let title = format!("{name}: {}", state(outcome, paint));
    let mut blocks = vec![vec![title]];
    blocks[0].extend(waivers(outcome).iter().map(|line| format!("  {}", paint.caution(line))));
    if let Some(results) = outcome.results() {
        let tables = if is_detailed { tables::of } else { tables::of_metrics };
        let mut tables = tables(results, paint).into_iter().map(|it| aligned::table(it, paint));
        blocks[0].extend(tables.next().unwrap_or_default());
        blocks.extend(tables);
        blocks.extend(agreement::blocks(results, paint).filter(|_| outcome.is_of_agreement()));
        let remarks = remarks(results, outcome, is_detailed);
        blocks.push(remarks.iter().map(|remark| format!("  {remark}")).collect());
    }
    if let Some(mutation) = outcome.mutation() {
        blocks.extend(mutants::tables(mutation).into_iter().map(|it| aligned::table(it, paint)));
        blocks
            .push(mutants::remarks(mutation).iter().map(|remark| format!("  {remark}")).collect());
        // A failure lists them itself.
        let listed = (!is_detailed).then(|| mutants::list(mutation, mutants::MOST_LISTED, paint));
        blocks.push(listed.unwrap_or_default().lines().map(String::from).collect());
    }
    aligned::paragraphs(&blocks)
}

/// What became of a suite, in a few words.
pub(super) fn state(outcome: &Outcome, paint: Paint) -> String {
    match &outcome.state {
        State::NotLoaded(_) => paint.bad("did not load"),
        State::NotMeasured(_) => paint.bad("not measured"),
        State::Ignored => {
            paint.caution("ignored, as it is live") + "; ask for it with --live or EVALGATE_LIVE=1"
        }
        State::Removed => "removed".into(),
        State::Mutated(mutation) => mutants::state(mutation),
        State::Collected { replies } => {
            format!("collected {} replies, and judged nothing", thousands(*replies))
        }
        State::Measured(results) => {
            if let Some(partial) = &outcome.partial {
                return extent(partial, results);
            }
            let against = results.baseline.as_ref().and_then(|baseline| baseline.against.as_ref());
            size(results)
                + &against.map_or_else(String::new, |name| format!(", against {}", plain(name)))
        }
    }
}

fn extent(partial: &Partial, results: &Results) -> String {
    let size = format!("{} of {}", thousands(partial.count(results)), counted(partial.of, "case"));
    match &partial.purpose {
        Purpose::Look { replayed: Some(age), .. } => {
            format!("{size}, replayed from the last run, {age}; no gate")
        }
        Purpose::Look { .. } => format!("{size}; no gate"),
        Purpose::CaseTests => format!("{size}, as only `case` tests were selected"),
        Purpose::AgreementTests => "its labels alone, as only agreement tests were selected".into(),
    }
}

fn size(results: &Results) -> String {
    if results.cases.is_empty() {
        return "tests the metrics alone".into();
    }
    let mut parts = vec![counted(results.cases.len(), "case")];
    parts.extend(
        (results.repeats > 1 && !results.is_auto).then(|| counted(results.repeats, "repeat")),
    );
    parts.extend((results.errors() > 0).then(|| counted(results.errors(), "error")));
    let known = results.known_failures().count();
    parts.extend((known > 0).then(|| counted(known, "known failure")));
    parts.join(", ")
}

fn waivers(outcome: &Outcome) -> Vec<String> {
    let Some(Approval { against, waived }) = &outcome.approval else { return Vec::new() };
    let approved = format!("approved, so the gate of {against} does not apply");
    let first =
        if waived.is_empty() { format!("{approved}; nothing needed that") } else { approved };
    let ways = waived.iter().map(|way| format!("waived: {way}"));
    [first].into_iter().chain(ways).map(|it| plain(&it)).collect()
}

/// Sentences that a reviewer must see first, since no test fails for them.
pub(super) fn alerts(outcome: &Outcome) -> Vec<String> {
    let metrics = outcome.results().into_iter().flat_map(|results| &results.metrics);
    let tags = metrics.flat_map(|it| it.excused_tags()).map(|words| plain(&words));
    let preferences = outcome.results().into_iter().flat_map(preference::all);
    let positions = preferences.filter_map(|(name, it)| it.position_warning(&plain(name)));
    tags.chain(positions).chain(waivers(outcome)).collect()
}

/// Why the baseline is out of date, in ways that fail no test.
fn why_outdated(baseline: &BaselineOutcome) -> Option<String> {
    let changes = baseline.changes.as_ref().ok()?;
    let better = if baseline.has_gains { &changes.better_cases[..] } else { &[] };
    let worse = Some(changes.worse_cases.len()).filter(|&count| count > 0).map(thousands);
    let gained = format!("got better and {} worse", worse.as_deref().unwrap_or("none"));
    let reasons = [
        (better, gained.as_str()),
        (&changes.recovered_cases, "stopped erroring"),
        (&changes.redrawn_cases, "scored differently on the cassette"),
        (&changes.renamed_cases, "changed id"),
        (&changes.regrouped_cases, "changed `cluster`, which counts once it is accepted"),
    ];
    let reasons = reasons.into_iter().filter(|(ids, _)| !ids.is_empty());
    let reasons = reasons.map(|(ids, what)| format!("{} {what}", counted(ids.len(), "case")));
    reasons
        .chain(changes.has_other_outputs.then(|| "`outputs` changed".into()))
        .reduce(|all, next| format!("{all}; {next}"))
}

/// Sentences that follow the tables.
pub(super) fn remarks(results: &Results, outcome: &Outcome, is_detailed: bool) -> Vec<String> {
    let headroom = results.funnel.iter().flat_map(|funnel| &funnel.headroom);
    let headroom = headroom.filter(|room| is_detailed && room.best > room.now).map(|room| {
        let (stage, gain) = (shown(&room.stage), signed(room.best - room.now));
        format!("headroom: a perfect reranker of `{stage}` would take recall@{} from {:.3} to {:.3} ({gain})", room.k, room.now, room.best)
    });
    let diagnosed =
        results.diagnosis.filter(|it| is_detailed || it.diagnosis != Diagnosis::Healthy);
    let diagnosis = diagnosed.map(|it| diagnosis(results, it));
    let remarks = preference::remarks(results).chain(diagnosis).chain(headroom);
    remarks.chain(known_failures(results)).chain(facts(results, outcome)).collect()
}

fn known_failures(results: &Results) -> Vec<String> {
    const MOST_SHOWN: usize = 10;
    let lines = results.known_failures().take(MOST_SHOWN).map(|(case, known)| {
        let errored = if known.result.error.is_some() { ", and errored" } else { "" };
        format!("`{}` is a known failure{errored}: {}", shown(&case.id), shown(&known.reason))
    });
    lines.chain(more_of(results.known_failures().count(), MOST_SHOWN, "known failure")).collect()
}

/// What the run could have missed, what it spent, and what it stored.
fn facts(results: &Results, outcome: &Outcome) -> Vec<String> {
    let stored = results.baseline.iter().filter_map(|baseline| {
        let file = plain(&baseline.file.to_string());
        let why = why_outdated(baseline);
        match outcome.written {
            Written::Recorded => Some(format!("recorded this run in {file}")),
            Written::Proposed => Some(format!(
                "proposed {file}.new{}: {}",
                why.map(|why| format!(", as {why}")).unwrap_or_default(),
                outcome.commands.accept().join(", or ")
            )),
            Written::Exported => Some(format!(
                "{}; to keep that in the baseline: {ACCEPT_EXPORTED}, with this run's report folder", why?
            )),
            Written::Withheld => Some(format!(
                "{}; to keep that in the baseline, run with --accept or INSTA_UPDATE=always",
                why?
            )),
            _ => None,
        }
    });
    let cassette = outcome.cassette.iter().flat_map(cassette::remarks);
    replies::remarks(results).into_iter().chain(cassette).chain(stored).collect()
}

pub(super) fn diagnosis(
    results: &Results,
    Diagnosed { diagnosis, retrieval, answers }: Diagnosed,
) -> String {
    let figure = |metric: usize| {
        let MetricOutcome { name, estimate, .. } = &results.metrics[metric];
        format!("{} {:.2}", plain(name), estimate.as_ref().map_or(Fixed::ZERO, |it| it.value))
    };
    let meaning = match diagnosis {
        Diagnosis::Healthy => "answers are retrieved and used",
        Diagnosis::Generator => "answers are retrieved but not used, so fix the generator",
        Diagnosis::Retriever => "answers are not retrieved, so fix the retriever first",
        Diagnosis::Leakage => {
            "answers are right without being retrieved, so the model may know these cases"
        }
        Diagnosis::Unclear => {
            "retrieval is neither good nor poor, so look at both the retriever and the generator"
        }
    };
    format!("diagnosis: {diagnosis} ({}, {}): {meaning}", figure(retrieval), figure(answers))
}
