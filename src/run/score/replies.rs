//! A round's replies are scored as they come. Each loses its contexts once it is scored.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::scheduling::score_many;
use super::scored::{CaseReplies, Scored, ScoredReply, Totals};
use crate::against::EditedCases;
use crate::case::{Case, Digest};
use crate::error::{Problem, Problems};
use crate::metric::{CallCost, Labels, Note, Role, Scheduling, Score};
use crate::outcome::Sources;
use crate::progress::StageProgress;
use crate::run::ask::{Batching, Call, CallResult, Replies, Side};
use crate::suite::{Suite, SuiteMetric};
use crate::threads::{cores, locked};

/// Adds the replies of one more round to `scored`.
pub(crate) fn score(
    suite: &Suite,
    edited: &EditedCases,
    mut scored: Scored,
    replies: Replies<'_, '_>,
    progress: &StageProgress,
) -> Result<Scored, Problems> {
    let (side, due) = (replies.round.side, replies.round.calls.len());
    let metrics: Vec<_> = match side {
        Side::Own => suite.metrics.iter().enumerate().filter(|it| !it.1.is_preference()).collect(),
        Side::Rival => suite.contested().collect(),
    };
    let edited = Some(edited).filter(|_| side == Side::Own);
    let keeps_sources = scored.keeps_extras && side == Side::Own;
    let (cases, mut totals, mut delivered) = (scored.side(suite, side), Totals::default(), 0);
    progress.begin("scoring", due);
    let gather = Mutex::new(|(batch, of_batch): (Vec<(Call, ScoredReply)>, Totals)| {
        delivered += batch.len();
        progress.reach(delivered);
        totals.merge(of_batch);
        for (Call { case, repeat }, reply) in batch {
            let count = cases[case].len().max(repeat + 1);
            cases[case].resize_with(count, ScoredReply::default);
            cases[case][repeat] = reply;
        }
    });
    replies.in_batches(batching(&metrics, due), &|batch| {
        let batch = score_both_ways(suite, edited, &metrics, batch, keeps_sources);
        locked(&gather)(batch);
    })?;
    if delivered != due {
        let problem = Problem::new("the replies do not match the cases one for one");
        return Err(problem.help("run the suite again").into());
    }
    join_pairs(suite, cases, |reply| Some(reply));
    join_pairs(suite, cases, |reply| reply.on_ref.as_deref_mut());
    join_pairs(suite, cases, |reply| reply.as_scored.as_deref_mut());
    scored.spend(side, totals.spent);
    if side == Side::Own {
        scored.totals.merge(totals);
    }
    Ok(scored)
}

pub(super) fn batching(metrics: &[(usize, &SuiteMetric)], replies: usize) -> Batching {
    if metrics.iter().all(|(_, declared)| declared.metric.scheduling() == Scheduling::Pure) {
        // Waking a thread costs more than scoring most replies, yet a small suite with a slow metric
        // must still reach every core.
        Batching {
            size: (replies / (16 * cores())).clamp(1, 32),
            threads: cores(),
            takes_blocks: true,
        }
    } else {
        // Such metrics limit their calls or use the cores themselves, so they get one batch at a time.
        Batching { size: 256, threads: 1, takes_blocks: false }
    }
}

/// Under `--against`, the reply to an edited case is also scored by the ref's version of it.
fn score_both_ways(
    suite: &Suite,
    edited: Option<&EditedCases>,
    metrics: &[(usize, &SuiteMetric)],
    mut batch: Vec<CallResult>,
    keeps_sources: bool,
) -> (Vec<(Call, ScoredReply)>, Totals) {
    for CallResult { call, reply, .. } in &mut batch {
        reply.iter_mut().for_each(|reply| reply.keep_last_turn(&suite.cases[call.case]));
    }
    let earlier = |call: Call| edited?.get(&call.case);
    let again: Vec<_> =
        batch.iter().filter(|result| earlier(result.call).is_some()).cloned().collect();
    let covers = |case: usize, metric: usize| suite.metrics[metric].covers[case];
    let digest = |result: &CallResult| {
        let reply = result.reply.as_ref().ok().filter(|_| suite.cassette.is_some())?;
        Some(Digest::default().add(reply.output.as_deref().unwrap_or_default()).finish())
    };
    let replies = batch.iter().filter_map(digest).collect();
    let is_known =
        |result: &mut CallResult| suite.cases[result.call.case].known_failure().is_some();
    let known = batch.extract_if(.., is_known).collect();
    let (mut scored, mut totals) =
        score_batch(suite, |call| &suite.cases[call.case], covers, metrics, batch, keeps_sources);
    if let Some(edited) = edited.filter(|_| !again.is_empty()) {
        let covers = |case: usize, metric: usize| edited[&case].covers[metric];
        // A cassette keeps the verdicts that these ask for as long as their reply is in use.
        let version = |result: &CallResult| {
            let mut case = edited[&result.call.case].case.clone();
            Arc::make_mut(case.details.get_or_insert_default()).ref_reply = digest(result);
            (result.call, case)
        };
        let versions: BTreeMap<Call, Case> = again.iter().map(version).collect();
        let (on_ref, _) =
            score_batch(suite, |call| &versions[&call], covers, metrics, again, false);
        let replies = scored.iter_mut().filter(|(call, _)| earlier(*call).is_some());
        for ((_, reply), (_, on_ref)) in replies.zip(on_ref) {
            reply.error = reply.error.take().or(on_ref.error.clone());
            reply.on_ref = Some(Box::new(on_ref));
        }
    }
    let (known, of_known) = score_aside(suite, metrics, known, keeps_sources);
    scored.extend(known);
    totals.merge(of_known);
    totals.replies = replies;
    (scored, totals)
}

/// The replies to known failures are scored to be shown, and add to no sum but the cost of the run.
fn score_aside(
    suite: &Suite,
    metrics: &[(usize, &SuiteMetric)],
    batch: Vec<CallResult>,
    keeps_sources: bool,
) -> (Vec<(Call, ScoredReply)>, Totals) {
    if batch.is_empty() {
        return Default::default();
    }
    let covers = |case: usize, metric: usize| {
        suite.cases[case].known_failure().is_some_and(|mark| mark.metrics[metric])
    };
    let (mut scored, all) =
        score_batch(suite, |call| &suite.cases[call.case], covers, metrics, batch, keeps_sources);
    for (_, reply) in &mut scored {
        let tallies = vec![None; suite.metrics.len()].into();
        let unscored =
            ScoredReply { reply: reply.reply.clone(), tallies, ..ScoredReply::default() };
        reply.as_scored = Some(Box::new(std::mem::replace(reply, unscored)));
    }
    let mut totals = Totals::default();
    (totals.spent, totals.sources) = (all.spent, all.sources);
    (scored, totals)
}

/// `version` gives the case of a call, and `covers` whether a metric scores the case at a position.
pub(super) fn score_batch<'a>(
    suite: &Suite,
    version: impl Fn(Call) -> &'a Case,
    covers: impl Fn(usize, usize) -> bool,
    metrics: &[(usize, &SuiteMetric)],
    batch: Vec<CallResult>,
    keeps_sources: bool,
) -> (Vec<(Call, ScoredReply)>, Totals) {
    const RANKS_SHOWN: usize = 5;
    let scores_on = |&(index, declared): &(usize, &SuiteMetric)| {
        let covered = batch.iter().filter(|result| covers(result.call.case, index));
        let replies: Vec<_> = covered
            .filter_map(|result| Some((version(result.call), result.reply.as_ref().ok()?)))
            .collect();
        (index, score_many(declared.metric.as_ref(), &replies).into_iter())
    };
    let mut scores: Vec<_> = metrics.iter().map(scores_on).collect();
    let mut totals = Totals::default();
    totals.spent = batch.iter().map(CallResult::spend).sum();
    let scored = |CallResult { call, reply, latency, usage, .. }| {
        let (mut error, mut reply) = (reply.as_ref().err().cloned(), reply.ok());
        totals.has_contexts |= reply.as_ref().is_some_and(|it| !it.contexts.is_empty());
        let (case, sums) = (version(call), totals.of_pass(call.repeat));
        // The funnel shows the stages by their names.
        for (name, _) in reply.iter_mut().flat_map(|reply| &mut reply.stages) {
            suite.secrets.hide_in(name);
        }
        sums.funnel.add(case, reply.as_ref());
        let ranks = if case.relevant.is_some() { RANKS_SHOWN } else { 0 };
        if !keeps_sources {
            reply = reply.map(|reply| reply.abridged(ranks));
        }
        // The metrics have seen the reply as it came. All that is kept of it may be shown.
        let held = suite.secrets.hide_in(&mut reply);
        let shown = |mut words: String| {
            suite.secrets.hide_pieces(&mut words, &held);
            words
        };
        error = error.map(shown);
        let (mut tallies, mut notes) = (vec![None; suite.metrics.len()], Vec::new());
        for (index, scores) in scores.iter_mut().filter(|it| covers(call.case, it.0)) {
            let SuiteMetric { name, metric, .. } = &suite.metrics[*index];
            let score = reply.as_ref().and_then(|_| scores.next()).and_then(|score| {
                score
                    .map_err(|why| error.get_or_insert_with(|| format!("{name}: {}", shown(why))))
                    .ok()
            });
            let Score { tally, mut note, by_type } =
                score.unwrap_or_else(|| metric.worst(case).into());
            let is_secret = |label: &str| shown(label.into()) != label;
            let hides_labels = !held.is_empty() && metric.pooling().has_labels();
            tallies[*index] =
                Some(if hides_labels { Labels::hide(tally, is_secret) } else { tally });
            for text in note.iter_mut().flat_map(Note::texts) {
                suite.secrets.hide_pieces(text, &held);
            }
            notes.extend(note.map(|note| (*index, note)));
            by_type
                .into_iter()
                .for_each(|(name, tally)| sums.add_to_type((*index, shown(name)), tally.parts()));
        }
        if !suite.gauges.is_empty() || suite.found.entry.is_some() {
            sums.costs.push((call.case, CallCost { latency, usage, replied: reply.is_some() }));
        }
        totals.has_replies |= reply.is_some();
        let mut reply = reply.unwrap_or_default();
        if keeps_sources {
            totals.sources.insert(call, Sources::of(&reply, case.answers()));
            reply = reply.abridged(ranks);
        }
        if !keeps_sources {
            reply.shorten_results();
        }
        reply.are_calls_unchecked = !suite.reads_tool_calls && !reply.tool_calls.is_empty();
        let error = error.map(Into::into);
        (
            call,
            ScoredReply {
                reply: reply.into(),
                error,
                tallies: tallies.into(),
                notes: notes.into(),
                on_ref: None,
                as_scored: None,
            },
        )
    };
    (batch.into_iter().map(scored).collect(), totals)
}

/// A negation pair is as good as its worse half, repeat by repeat. Its tally moves to the first half.
fn join_pairs(
    suite: &Suite,
    cases: &mut [CaseReplies],
    version: fn(&mut ScoredReply) -> Option<&mut ScoredReply>,
) {
    let is_of_pairs = |&metric: &usize| suite.metrics[metric].metric.role() == Role::Pair;
    for metric in (0..suite.metrics.len()).filter(is_of_pairs) {
        for second in (1..cases.len()).filter(|&case| suite.cases[case].is_negated_half()) {
            let [first, negated] = &mut cases[second - 1..=second] else { continue };
            for (first, negated) in first.iter_mut().zip(negated) {
                let Some((first, negated)) = version(first).zip(version(negated)) else { continue };
                // The replies of earlier rounds are joined already.
                let Some(other) = negated.tallies[metric].take() else { continue };
                let own = first.tallies[metric].take();
                first.tallies[metric] =
                    own.map(|own| if own.parts() <= other.parts() { own } else { other });
            }
        }
    }
}
