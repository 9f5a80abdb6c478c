//! Only a good reply is spoiled, since a mutant of a wrong one shows nothing about the suite.

use super::checks::Checks;
use crate::case::{Case, Reply};
use crate::error::Problems;
use crate::order::Order;
use crate::run::ask::CallResult;
use crate::run::score::ScoredReply;

/// A case's different good replies. Its mutants are made from the first.
pub(super) struct Good {
    pub case: usize,
    pub replies: Vec<Reply>,
    /// These are the scores of the first without a judge, and with one if the case has one.
    pub free: ScoredReply,
    pub judged: Option<ScoredReply>,
}

/// The id of a case without a good reply, and why it has none.
type Lack = (String, String);

/// `results` are sorted by their calls.
pub(super) fn good_replies(
    checks: &Checks<'_>,
    results: Vec<CallResult>,
) -> Result<(Vec<Good>, Vec<Lack>), Problems> {
    let cases = &checks.suite.cases;
    let why = |case: &Case| {
        case.known_failure().map_or("the last run has no reply to it", |_| "it is a known failure")
    };
    let mut why_none: Vec<String> = cases.iter().map(|case| why(case).into()).collect();
    let mut results = distinct(results);
    results.retain(|it| cases[it.call.case].known_failure().is_none());
    let mut is_faultless = |case: usize, scored: &ScoredReply| {
        let fault = checks.faults(case, scored).first().map(|it| it.text);
        let fault = fault.map(|it| format!("its reply falls short on `{it}`"));
        let why = scored.error.as_ref().map(|it| format!("it errored: {it}")).or(fault);
        why.map(|why| why_none[case] = why).is_none()
    };
    let mut free = checks.score_freely(&results)?;
    results.retain(|it| is_faultless(it.call.case, &free[&it.call]));
    let mut judged = checks.judge(results.iter(), "unspoiled output")?;
    // Without a verdict a reply counts as good, so that the other checks can still be tried.
    let verdict = |it: &CallResult| judged.get(&it.call).filter(|it| it.error.is_none());
    results.retain(|it| verdict(it).is_none_or(|scored| is_faultless(it.call.case, scored)));
    results.order_by_key(|it| (it.call.case, verdict(it).is_none(), it.call.repeat));

    let mut good: Vec<Good> = Vec::new();
    for (call, reply) in results.into_iter().filter_map(|it| Some((it.call, it.reply.ok()?))) {
        match good.last_mut().filter(|it| it.case == call.case) {
            Some(of_case) => of_case.replies.push(reply),
            None => good.push(Good {
                case: call.case,
                replies: vec![reply],
                free: free.remove(&call).unwrap_or_default(),
                judged: judged.remove(&call),
            }),
        }
    }
    let has_none =
        |&(case, _): &(usize, _)| good.binary_search_by_key(&case, |it| it.case).is_err();
    let lacks = why_none.into_iter().enumerate().filter(has_none);
    let lacks = lacks.map(|(case, why)| (cases[case].id.clone(), why)).collect();
    Ok((good, lacks))
}

/// Leaves out each reply that says and calls the same as an earlier one to its case.
fn distinct(results: Vec<CallResult>) -> Vec<CallResult> {
    let mut kept: Vec<CallResult> = Vec::new();
    for result in results {
        let mut of_case = kept.iter().rev().take_while(|it| it.call.case == result.call.case);
        let shown = result.reply.as_ref().map(Reply::shown);
        if of_case.all(|it| it.reply.as_ref().map(Reply::shown) != shown) {
            kept.push(result);
        }
    }
    kept
}
