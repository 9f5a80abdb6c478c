//! Replies to tallies, on every core, dropping each reply's contexts as it is done.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use super::calls::Answer;
use super::effort::{score_many, score_one};
use super::outcome::Answered;
use crate::case::{Reply, Tally};
use crate::error::{Problem, Problems};
use crate::metric::{CallCost, Funnel, Scheduling, Score};
use crate::stats::Fixed;
use crate::suite::Suite;
use crate::threads::{cores, join};

/// One try at one case, scored.
pub(super) struct Attempt {
    /// Without its `scores`, which wait for the other repeats.
    pub answered: Answered,
    /// One for each of the suite's metrics.
    pub tallies: Box<[Option<Tally>]>,
}

#[derive(Default)]
pub(super) struct Scored {
    /// One for each case and repeat, in that order.
    pub attempts: Vec<Attempt>,
    pub totals: Totals,
}

/// What is gathered over all replies, in any order.
#[derive(Default)]
pub(super) struct Totals {
    /// With the index of its case, if the suite has a gauge to read it.
    pub spent: Vec<(usize, CallCost)>,
    pub funnel: Funnel,
    /// By metric and type, the sums of the tallies.
    pub by_type: BTreeMap<(usize, String), Vec<Fixed>>,
    pub has_replies: bool,
    pub has_contexts: bool,
}

/// Scores the replies that are recorded with the suite's cases.
pub(super) fn score_recorded(suite: &Suite, wanted: &[bool]) -> Result<Scored, Problems> {
    let Suite { cases, case_rows, run, .. } = suite;
    let answers = |case, reply: Option<Reply>| {
        let replies =
            std::iter::repeat_n(reply.ok_or_else(|| "no recorded reply".into()), run.repeats.0);
        replies.enumerate().map(move |(repeat, reply)| Answer {
            case,
            repeat,
            reply,
            latency: None,
        })
    };
    // A reply is cheapest to score on the thread that parsed it.
    if suite.metrics.iter().all(|declared| declared.metric.scheduling() == Scheduling::Pure) {
        let mut scored = Scored::default();
        scored.attempts.reserve(cases.len() * run.repeats.0);
        let score = |Scored { attempts, totals }: &mut Scored, case, reply| {
            let score = |answer| totals.add(suite, wanted, (answer, Vec::new()));
            attempts.extend(answers(case, reply).map(score));
        };
        let gather = |mut part: Scored| {
            scored.attempts.append(&mut part.attempts);
            scored.totals.merge(part.totals);
        };
        if let Some(replayed) = case_rows.replay_in_blocks(cases, score, gather) {
            return replayed.map(|()| scored);
        }
    }
    score_all(suite, wanted, |deliver| {
        case_rows.replay(cases, &mut |case, reply| answers(case, reply).for_each(&mut *deliver))
    })
}

/// Scores the answers that `feed` delivers on the metrics that `wanted` marks.
pub(super) fn score_all(
    suite: &Suite,
    wanted: &[bool],
    feed: impl FnOnce(&mut dyn FnMut(Answer)) -> Result<(), Problems>,
) -> Result<Scored, Problems> {
    const WAITING_BATCHES: usize = 8;
    let repeats = suite.run.repeats.0;
    let calls = suite.cases.len() * repeats;
    let slots = Mutex::new(std::iter::repeat_with(|| None).take(calls).collect::<Vec<_>>());
    let (sender, receiver) = mpsc::sync_channel::<Vec<Primed>>(WAITING_BATCHES);
    let receiver = Mutex::new(receiver);
    let work = || {
        let mut totals = Totals::default();
        for primed in std::iter::from_fn(|| receiver.lock().ok()?.recv().ok()).flatten() {
            let call = primed.0.case * repeats + primed.0.repeat;
            let attempt = totals.add(suite, wanted, primed);
            slots.lock().unwrap_or_else(PoisonError::into_inner)[call] = Some(attempt);
        }
        totals
    };
    let (mut totals, mut delivered) = (Totals::default(), 0);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores()).map(|_| scope.spawn(work)).collect();
        let mut batches = Batches::new(sender, calls);
        let fed = prime(suite, wanted, feed, |primed| {
            delivered += 1;
            batches.push(primed);
        });
        batches.finish();
        workers.into_iter().for_each(|worker| totals.merge(join(worker)));
        fed
    })?;
    let slots = slots.into_inner().unwrap_or_else(PoisonError::into_inner);
    match slots.into_iter().collect() {
        Some(attempts) if delivered == calls => Ok(Scored { attempts, totals }),
        _ => Err(Problem::new("the replies do not match the cases one for one")
            .help("run the suite again")
            .into()),
    }
}

/// Sends answers several at a time, since waking a thread costs more than scoring most of them.
struct Batches {
    sender: mpsc::SyncSender<Vec<Primed>>,
    size: usize,
    open: Vec<Primed>,
}

impl Batches {
    fn new(sender: mpsc::SyncSender<Vec<Primed>>, answers: usize) -> Self {
        // A small suite with a slow metric must still reach every core.
        Self { sender, size: (answers / (16 * cores())).clamp(1, 32), open: Vec::new() }
    }

    fn push(&mut self, primed: Primed) {
        self.open.push(primed);
        if self.open.len() == self.size {
            let full = std::mem::replace(&mut self.open, Vec::with_capacity(self.size));
            drop(self.sender.send(full));
        }
    }

    fn finish(self) {
        drop(self.sender.send(self.open));
    }
}

/// An answer, with its scores on the metrics that are not [`Scheduling::Pure`], by their index.
type Primed = (Answer, Vec<(usize, Result<Score, String>)>);

/// Passes on what `feed` delivers. For the costly metrics, it is gathered and scored first.
fn prime(
    suite: &Suite,
    wanted: &[bool],
    feed: impl FnOnce(&mut dyn FnMut(Answer)) -> Result<(), Problems>,
    mut pass_on: impl FnMut(Primed),
) -> Result<(), Problems> {
    const GATHERED: usize = 256;
    let is_costly = |&index: &usize| {
        wanted[index] && suite.metrics[index].metric.scheduling() != Scheduling::Pure
    };
    let costly: Vec<usize> = (0..wanted.len()).filter(is_costly).collect();
    if costly.is_empty() {
        return feed(&mut |answer| pass_on((answer, Vec::new())));
    }
    let mut flush = |answers: &mut Vec<Answer>| {
        let mut scores = vec![Vec::new(); answers.len()];
        for &index in &costly {
            let declared = &suite.metrics[index];
            let (due, replies): (Vec<_>, Vec<_>) = (scores.iter_mut().zip(&*answers))
                .filter(|(_, answer)| declared.covers[answer.case])
                .filter_map(|(scores, answer)| {
                    Some((scores, (&suite.cases[answer.case], answer.reply.as_ref().ok()?)))
                })
                .unzip();
            let scored = due.into_iter().zip(score_many(declared.metric.as_ref(), &replies));
            scored.for_each(|(scores, score)| scores.push((index, score)));
        }
        answers.drain(..).zip(scores).for_each(&mut pass_on);
    };
    let mut answers = Vec::new();
    feed(&mut |answer| {
        answers.push(answer);
        if answers.len() == GATHERED {
            flush(&mut answers);
        }
    })?;
    flush(&mut answers);
    Ok(())
}

impl Totals {
    /// Scores one answer, and counts it.
    fn add(&mut self, suite: &Suite, wanted: &[bool], (answer, costly): Primed) -> Attempt {
        const RETRIEVED_SHOWN: usize = 5;
        let case = &suite.cases[answer.case];
        let (reply, mut error) = match answer.reply {
            Ok(reply) => (Some(reply), None),
            Err(error) => (None, Some(error)),
        };
        let (mut tallies, mut notes) = (Vec::with_capacity(wanted.len()), Vec::new());
        let mut costly = costly.into_iter().peekable();
        for (index, declared) in suite.metrics.iter().enumerate() {
            if !wanted[index] || !declared.covers[answer.case] {
                tallies.push(None);
                continue;
            }
            let score = reply.as_ref().and_then(|reply| {
                let score = match costly.next_if(|(metric, _)| *metric == index) {
                    Some((_, score)) => score,
                    None => score_one(declared.metric.as_ref(), case, reply),
                };
                score
                    .map_err(|why| {
                        _ = error.get_or_insert_with(|| format!("{}: {why}", declared.name))
                    })
                    .ok()
            });
            let Score { tally, note, by_type } =
                score.unwrap_or_else(|| declared.metric.worst(case).into());
            tallies.push(Some(tally));
            notes.extend(note.map(|note| (index, note)));
            by_type
                .into_iter()
                .for_each(|(name, tally)| self.add_to_type((index, name), tally.parts()));
        }
        self.has_replies |= reply.is_some();
        self.funnel.add(case, reply.as_ref());
        if !suite.gauges.is_empty() {
            let usage = reply.as_ref().and_then(|reply| reply.usage);
            let spent = CallCost { latency: answer.latency, usage, replied: reply.is_some() };
            self.spent.push((answer.case, spent));
        }
        let Reply { output, contexts, is_cut_short, .. } = reply.unwrap_or_default();
        self.has_contexts |= !contexts.is_empty();
        let shown = if case.relevant.is_some() { RETRIEVED_SHOWN } else { 0 };
        let retrieved =
            contexts.iter().take(shown).filter_map(|context| context.id.clone()).collect();
        let notes = notes.into();
        let answered =
            Answered { output, retrieved, error, notes, is_cut_short, ..Answered::default() };
        Attempt { answered, tallies: tallies.into() }
    }

    fn add_to_type(&mut self, key: (usize, String), parts: &[Fixed]) {
        let sums = self.by_type.entry(key).or_insert_with(|| vec![Fixed::ZERO; parts.len()]);
        sums.iter_mut().zip(parts).for_each(|(sum, part)| sum.0 += part.0);
    }

    fn merge(&mut self, mut other: Self) {
        self.spent.append(&mut other.spent);
        self.funnel.merge(other.funnel);
        self.has_replies |= other.has_replies;
        self.has_contexts |= other.has_contexts;
        other.by_type.into_iter().for_each(|(key, sums)| self.add_to_type(key, &sums));
    }
}
