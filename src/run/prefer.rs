//! The `prefer` stage has a judge compare a reply to each case with a baseline's.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::decide::rows;
use super::opponents::{OpposingBaseline, is_excerpt};
use super::plan::Plan;
use super::score::{Scored, ScoredReply, score_many};
use crate::baseline::Scores;
use crate::case::{Case, Digest, Reply};
use crate::gate::auto::replies_behind_output;
use crate::gate::{Pairing, Preferences, Preferred};
use crate::metric::Choice;
use crate::order::Order;
use crate::outcome::{Loss, PreferenceOutcome};
use crate::suite::{Suite, SuiteMetric};

/// Returns the outcome of each `preference` that has a baseline, by its index. A judge's error becomes
/// an error of its case.
pub(super) fn prefer(
    suite: &Suite,
    plan: &Plan,
    scored: &mut Scored,
) -> BTreeMap<usize, PreferenceOutcome> {
    if plan.opponents.is_empty() {
        return BTreeMap::new();
    }
    let now = rows::scores(suite, &scored.own);
    let on_ref = rows::on_ref(suite, &plan.ref_cases.edited, &scored.own, &now);
    let run = Run { suite, plan, now: &now, on_ref: on_ref.as_ref().unwrap_or(&now) };
    let outcome = |(index, declared)| {
        let mut each: Vec<_> =
            plan.opponents.iter().map(|it| run.compare(declared, it, scored)).collect();
        let (last, of_ref) = (each.pop()?, each.pop());
        let renews_baseline = last.renews_baseline;
        // Later branches are compared with the outputs that this one commits.
        let is_weakened = (last.found.verdict == Preferred::Better && last.against.entry.is_none())
            && of_ref.as_ref().is_some_and(|it| it.found.value() < last.found.value());
        // The ref's outcome is shown, unless it has too few cases or only the branch's own fails.
        let last = PreferenceOutcome { is_weakened, ..last };
        let of_ref = of_ref
            .filter(|it| it.found.verdict == Preferred::Worse || (it.passes() && last.passes()));
        Some((index, PreferenceOutcome { renews_baseline, ..of_ref.unwrap_or(last) }))
    };
    suite.preferences().filter_map(outcome).collect()
}

struct Run<'a> {
    suite: &'a Suite,
    plan: &'a Plan,
    now: &'a Scores,
    on_ref: &'a Scores,
}

/// Two outputs for the case at `position` of the suite and in `row` of its scores.
struct Pair {
    position: usize,
    row: usize,
    /// It holds the baseline's output.
    case: Case,
    reply: Reply,
}

impl Run<'_> {
    fn compare(
        &self,
        declared: &SuiteMetric,
        opponent: &OpposingBaseline,
        scored: &mut Scored,
    ) -> PreferenceOutcome {
        let pairing = opponent.pair_with(self.now, self.on_ref);
        let covered = (0..self.suite.cases.len()).filter(|&position| declared.covers[position]);
        let mut pairs: Vec<Pair> = covered
            .filter_map(|position| self.pair(position, opponent, &pairing, scored))
            .collect();
        pairs.order_by_key(|pair| pair.row);
        let outputs = || {
            let earlier =
                |row| Some((&pairing.earlier_row(row)?.output, &self.now.rows[row].output));
            pairs.iter().filter_map(move |pair| earlier(pair.row))
        };
        let excerpts = outputs().filter(|(before, _)| is_excerpt(before)).count();
        let has_new_outputs = outputs().any(|(before, now)| before.text != now.text);
        pairs.retain(|_| excerpts == 0);

        let (mut choices, mut losses) = (Vec::new(), Vec::new());
        for (pair, (choice, reason)) in pairs.iter().zip(self.judge(declared, &pairs, scored)) {
            choices.push((pairing.cluster(pair.row), choice));
            losses.extend((choice == Choice::Loss).then(|| Loss {
                id: self.suite.cases[pair.position].id.clone(),
                output: pair.reply.output.clone().unwrap_or_default(),
                other: pair.case.other_output().unwrap_or_default().into(),
                reason,
            }));
        }
        let found = Preferences::decide(&choices, &declared.policy);
        // On a cassette, outputs that differ from the baseline's would be judged in every later run.
        let is_outdated = excerpts > 0
            || matches!(found.verdict, Preferred::Worse | Preferred::Better)
            || (has_new_outputs && self.plan.uses_cassette());
        let (against, is_gated) = (opponent.name.clone(), declared.is_gated);
        let renews_baseline = is_outdated && against.entry.is_none();
        let is_weakened = false;
        PreferenceOutcome {
            against,
            found,
            losses,
            excerpts,
            renews_baseline,
            is_gated,
            is_weakened,
        }
    }

    /// The reply is picked as the baseline's was: from as many, and by the same metrics.
    fn pair(
        &self,
        position: usize,
        opponent: &OpposingBaseline,
        pairing: &Pairing<'_>,
        scored: &Scored,
    ) -> Option<Pair> {
        let Self { suite, plan, now, .. } = *self;
        let row = now.position(&suite.cases[position].id)?;
        let before = pairing.earlier_row(row)?;
        let edited =
            plan.ref_cases.edited.get(&position).filter(|_| opponent.name.of_ref.is_some());
        let replies = scored.own[position].iter().take(replies_behind_output(before));
        let replies: Vec<&ScoredReply> = replies
            .map(|reply| reply.on_ref.as_deref().filter(|_| edited.is_some()).unwrap_or(reply))
            .collect();
        let is_shared = |column| pairing.earlier_tally(row, column).is_some();
        let picked = rows::to_keep(suite, &now.columns, &replies, &is_shared);

        let mut case = edited.map_or(&suite.cases[position], |earlier| &earlier.case).clone();
        let details = Arc::make_mut(case.details.get_or_insert_default());
        details.other_output = Some(before.output.text.clone());
        // Once this run is accepted, only a run under `--against` asks for the verdicts again.
        details.ref_reply = Some(Digest::default().add(picked.output().unwrap_or("")).finish());
        let history = suite.users_turns_before(position);
        let reply = Reply { history, ..Reply::new(&*rows::kept_output(suite, picked).text) };
        Some(Pair { position, row, case, reply })
    }

    /// Gives each pair's choice with its reason. An error is a loss.
    fn judge(
        &self,
        declared: &SuiteMetric,
        pairs: &[Pair],
        scored: &mut Scored,
    ) -> Vec<(Choice, String)> {
        let error = |pair: &Pair| scored.own[pair.position].iter().find_map(|it| it.error.clone());
        let errors: Vec<_> = pairs.iter().map(error).collect();
        let sound = pairs.iter().zip(&errors).filter(|(_, error)| error.is_none());
        let sound: Vec<_> = sound.map(|(pair, _)| (&pair.case, &pair.reply)).collect();
        let mut scores = score_many(declared.metric.as_ref(), &sound).into_iter();
        let choice = |(pair, error): (&Pair, Option<Box<str>>)| {
            let lost = |error: &str| (Choice::Loss, format!("an error counts as a loss: {error}"));
            let (choice, mut reason) = match error.is_none().then(|| scores.next()).flatten() {
                None => lost(&error.unwrap_or_default()),
                Some(Ok(score)) => {
                    let reason = score.note.as_ref().map(ToString::to_string);
                    (Choice::of_score(&score), reason.unwrap_or_default())
                }
                Some(Err(mut why)) => {
                    self.suite.secrets.hide_in(&mut why);
                    let error = format!("{}: {why}", declared.name);
                    scored.own[pair.position][0].error = Some(error.into());
                    lost(&why)
                }
            };
            self.suite.secrets.hide_in(&mut reason);
            (choice, reason)
        };
        pairs.iter().zip(errors).map(choice).collect()
    }
}
