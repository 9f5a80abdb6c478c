//! Which metric scores which case.

use super::{Suite, SuiteMetric, is_tagged};
use crate::case::{Case, turns_around};
use crate::error::{Problem, Problems};
use crate::metric::{Admission, Unscorable};
use crate::text::counted;
use crate::threads::map_each;

/// Fills in each metric's `covers`, and reports the cases that lack what a metric needs.
pub(super) fn admit_cases(suite: &mut Suite, problems: &mut Problems) {
    let admitted = map_each(&suite.metrics, |declared| Admitted::by(declared, &suite.cases));
    let mut reported = Vec::new();
    for (declared, Admitted { covers, unfit, refusal, warnings }) in
        suite.metrics.iter_mut().zip(admitted)
    {
        declared.covers = covers;
        refusal.into_iter().for_each(|it| problems.push(it.with_place(&declared.place)));
        if !unfit.is_empty() && !reported.contains(&unfit) {
            report_unfit(declared, &unfit, &suite.cases, problems);
            reported.push(unfit);
        }
        for warning in warnings {
            if !suite.warnings.contains(&warning) {
                suite.warnings.push(warning);
            }
        }
    }
    excuse_unscored(suite);
}

/// What one metric makes of the cases.
struct Admitted {
    covers: Vec<bool>,
    /// Each case that it cannot score, by index, with the reason.
    unfit: Vec<(usize, Unscorable)>,
    refusal: Option<Problem>,
    warnings: Vec<Problem>,
}

impl Admitted {
    fn by(declared: &SuiteMetric, cases: &[Case]) -> Self {
        let (mut covers, mut unfit, mut scored) =
            (vec![false; cases.len()], Vec::new(), Vec::with_capacity(cases.len()));
        for (index, case) in cases.iter().enumerate() {
            match is_tagged(case, &declared.tags).then(|| declared.metric.admit(case)) {
                Some(Ok(Admission::Scored)) => {
                    covers[index] = true;
                    scored.push(case);
                }
                // A case with assertions needs no `expected`.
                Some(Err(why)) if !case.assertions().is_empty() && why.lacks_expected() => {}
                Some(Err(why))
                    if why.lacks_an_expectation() && may_expect_nothing(cases, index) => {}
                Some(Err(why)) => unfit.push((index, why)),
                Some(Ok(Admission::LeftOut)) | None => {}
            }
        }
        let metric = &declared.metric;
        Self { covers, unfit, refusal: metric.refusal(&scored), warnings: metric.warnings(&scored) }
    }
}

fn report_unfit(
    declared: &SuiteMetric,
    unfit: &[(usize, Unscorable)],
    cases: &[Case],
    problems: &mut Problems,
) {
    const MOST_SHOWN_OF_ALL: usize = 5;
    let problem = |(index, why): &(usize, Unscorable), more: String| {
        let message = format!(
            "case `{}` {}, so `{}` cannot score it{more}",
            cases[*index].id, why.fault, declared.name
        );
        Problem::at(&cases[*index].place, message).help(&why.help)
    };
    // A column that is missing is one fault, not one a row.
    if unfit.len() > MOST_SHOWN_OF_ALL
        && unfit.len() == cases.len()
        && unfit.iter().all(|(_, why)| *why == unfit[0].1)
    {
        problems.push(problem(
            &unfit[0],
            format!("; nor any of the other {}", counted(unfit.len() - 1, "case")),
        ));
    } else {
        unfit.iter().for_each(|unfit| problems.push(problem(unfit, String::new())));
    }
}

/// Whether the case is a turn of a conversation in which some turn says what it expects. It may
/// then only lead up to that one.
fn may_expect_nothing(cases: &[Case], position: usize) -> bool {
    let expects = |case: &Case| {
        case.expected.is_some()
            || case.relevant.is_some()
            || case.expected_calls().is_some()
            || !case.assertions().is_empty()
    };
    cases[position].turn().is_some() && cases[turns_around(cases, position)].iter().any(expects)
}

/// Whether a metric scores the case, or another turn of its conversation.
pub(super) fn is_scored(suite: &Suite, position: usize) -> bool {
    let is_covered = |turn: usize| suite.metrics.iter().any(|declared| declared.covers[turn]);
    turns_around(&suite.cases, position).any(is_covered)
}

/// A conversation that must pass does so by the turns that are scored.
fn excuse_unscored(suite: &mut Suite) {
    for position in 0..suite.cases.len() {
        if suite.cases[position].must_pass
            && suite.metrics.iter().all(|declared| !declared.scores(position))
            && turns_around(&suite.cases, position)
                .any(|turn| suite.metrics.iter().any(|it| it.scores(turn)))
        {
            suite.cases[position].must_pass = false;
        }
    }
}
