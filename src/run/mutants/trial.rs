//! Each mutant is made, scored, and found to be caught, missed or unjudged.

use std::collections::BTreeMap;

use super::checks::{Checks, Objection};
use super::good::Good;
use super::make::make;
use super::suggest::Suggester;
use crate::case::{CompactReply, Reply};
use crate::error::{Place, Problem, Problems};
use crate::mutant::Kind;
use crate::outcome::{Catches, Fate, MutantOutcome, MutatedCase, Mutation};
use crate::run::ask::{Call, CallResult};
use crate::run::score::ScoredReply;
use crate::suite::Suite;
use crate::text::{counted, excerpt};
use crate::threads::{cores, locked, map_in_order};

/// For each check that catches harmless mutants, its text and the ids of their cases.
type Brittle<'a> = BTreeMap<(&'a Place, &'a str), Vec<&'a str>>;

/// Also returns a warning for each brittle check.
pub(super) fn try_mutants(
    checks: &Checks<'_>,
    good: &[Good],
) -> Result<(Mutation, Vec<Problem>), Problems> {
    let suite = checks.suite;
    let (mutants, not_english) = make(suite, good);
    let position = |call: Call| good.partition_point(|it| it.case < call.case);
    let free = checks.score_freely(&mutants)?;
    let is_left = |CallResult { call, .. }: &&CallResult| {
        let (good, mutant) = (&good[position(*call)], &free[call]);
        mutant.error.is_none() && checks.catches(call.case, [&good.free, mutant]).is_empty()
    };
    let judged = checks.judge(mutants.iter().filter(is_left), "new mutant")?;

    let (mut by_metric, mut brittle) =
        (vec![Catches::default(); suite.metrics.len()], Brittle::new());
    let mut of_cases = vec![Vec::new(); good.len()];
    for (call, reply) in mutants.into_iter().filter_map(|it| Some((it.call, it.reply.ok()?))) {
        let (good, kind) = (&good[position(call)], Kind::ALL[call.repeat]);
        let tried = Tried::of(checks, good, &free[&call], judged.get(&call));
        for it in tried.objections.iter().filter(|_| kind == Kind::Harmless) {
            brittle.entry((it.place, it.text)).or_default().push(&suite.cases[call.case].id);
        }
        let mut caught_by = Vec::new();
        for (metric, declared) in suite.metrics.iter().enumerate() {
            let Some(fate) = tried.fate_on(metric) else { continue };
            caught_by.extend((fate == Fate::Caught).then(|| declared.name.clone()));
            if kind != Kind::Harmless {
                by_metric[metric].add(fate);
            }
        }
        let outcome = MutantOutcome {
            kind,
            reply: kept(suite, &reply),
            fate: tried.fate,
            caught_by,
            error: tried.error.map(Into::into),
            suggestion: None,
            rubric: None,
        };
        of_cases[position(call)].push((outcome, reply));
    }
    let suggester = Suggester::new(suite);
    let complete = |(good, mut mutants): (&Good, Vec<_>)| {
        let case = &suite.cases[good.case];
        suggester.suggest(case, &good.replies, &mut mutants);
        let mutants = mutants.into_iter().map(|(outcome, _)| outcome).collect();
        let reply = kept(suite, &good.replies[0]);
        MutatedCase { id: case.id.clone(), place: case.place.clone(), reply, mutants }
    };
    let mut cases = Vec::new();
    map_in_order(cores(), good.iter().zip(of_cases), complete, |case| cases.push(case));
    let by_metric = suite.metrics.iter().map(|it| it.name.clone()).zip(by_metric);
    let mutation = Mutation {
        min: suite.mutants.min,
        cases,
        by_metric: by_metric.filter(|(_, catches)| catches.total() > 0).collect(),
        not_english,
        judge: *locked(&checks.resources.judges_spent),
        ..Mutation::default()
    };
    let warnings = warnings(brittle, &mutation);
    Ok((mutation, warnings))
}

/// What the checks made of one mutant.
struct Tried<'a> {
    fate: Fate,
    objections: Vec<Objection<'a>>,
    error: Option<&'a str>,
    /// Its scores without a judge, and those with one if it came to that.
    scores: [Option<&'a ScoredReply>; 2],
}

impl<'a> Tried<'a> {
    fn of(
        checks: &Checks<'a>,
        good: &'a Good,
        free: &'a ScoredReply,
        judged: Option<&'a ScoredReply>,
    ) -> Self {
        let mut objections = checks.catches(good.case, [&good.free, free]);
        let verdicts = good.judged.as_ref().zip(judged).filter(|(_, now)| now.error.is_none());
        if let Some((before, now)) = verdicts {
            objections.extend(checks.catches(good.case, [before, now]));
        }
        let lack =
            judged.and_then(|now| now.error.as_deref().or(good.judged.as_ref()?.error.as_deref()));
        // A reply that makes its case an error fails a run too.
        let is_caught = !objections.is_empty() || free.error.is_some();
        let (fate, error) = match lack {
            _ if is_caught => (Fate::Caught, free.error.as_deref()),
            Some(_) => (Fate::Unjudged, lack),
            None => (Fate::Missed, None),
        };
        Self { fate, objections, error, scores: [Some(free), judged] }
    }

    /// Returns `None` if the metric did not score the mutant.
    fn fate_on(&self, metric: usize) -> Option<Fate> {
        let [free, judged] =
            self.scores.map(|it| it.is_some_and(|it| it.tallies[metric].is_some()));
        (free || judged).then(|| match self.objections.iter().any(|it| it.metric == metric) {
            true => Fate::Caught,
            false if judged && self.fate == Fate::Unjudged => Fate::Unjudged,
            false => Fate::Missed,
        })
    }
}

/// A reply as reports may show it.
fn kept(suite: &Suite, reply: &Reply) -> CompactReply {
    let (output, tool_calls) = (reply.output.clone(), reply.tool_calls.clone());
    let mut reply = Reply { output, tool_calls, ..Reply::default() };
    suite.secrets.hide_in(&mut reply);
    reply.into()
}

fn warnings(brittle: Brittle<'_>, mutation: &Mutation) -> Vec<Problem> {
    const MOST: usize = 10;
    const LONGEST_REPLY: usize = 120;
    let warning = |((place, text), mut ids): ((&Place, &str), Vec<&str>)| {
        ids.dedup();
        let (_, mutant) = mutation.mutants().find(|it| it.0.id == ids[0] && !it.1.is_wrong())?;
        let (count, reply) = (counted(ids.len(), "case"), mutant.reply.shown()?);
        let message = format!(
            "`{text}` is brittle: in {count} it rejects a reply that means the same, like {:?} for `{}`",
            excerpt(&reply, LONGEST_REPLY),
            ids[0]
        );
        let help =
            "check a fact and not the form; if the form matters, add `mutants: {skip: [harmless]}`";
        Some(Problem::at(place, message).help(help))
    };
    let more = brittle.len().checked_sub(MOST).filter(|&more| more > 0).map(|more| {
        Problem::new(format!("{} rejected a harmless mutant", counted(more, "more check")))
            .help("the JSON report lists every mutant")
    });
    brittle.into_iter().take(MOST).filter_map(warning).chain(more).collect()
}
