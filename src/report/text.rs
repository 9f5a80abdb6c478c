//! The report for a terminal or a log.

use super::figures::{more_of, shown};
use super::matrix::{SideBySide, side_by_side};
use super::outputs::Extent;
use super::overview::{Standing, counts, headline};
use super::{Paint, agreement, aligned, brief_summary, messages, mutants, preference, summary};
use crate::outcome::{CaseOutcome, Outcome, Results};
use crate::suite::Test;
use crate::text::{plain, thousands};

pub(super) fn render(outcomes: &[Outcome], cases: bool, paint: Paint) -> String {
    let mut blocks = Vec::new();
    for outcome in outcomes {
        blocks.push(if cases { summary(outcome, paint) } else { brief_summary(outcome, paint) });
        let listed = outcome.results().filter(|results| cases && !results.cases.is_empty());
        blocks.extend(listed.map(|results| every_case(results, paint)));
        let mutation = outcome.mutation().filter(|_| cases && outcome.passed());
        blocks.extend(mutation.map(|it| mutants::list(it, usize::MAX, paint)));
        let disputed = outcome.results().filter(|_| cases && !outcome.is_of_agreement());
        let disputed = disputed.into_iter().flat_map(|results| agreement::blocks(results, paint));
        blocks.extend(disputed.map(|lines| lines.join("\n") + "\n"));
    }
    blocks.extend(matrices(outcomes, cases, paint));
    for outcome in outcomes {
        let failed: Vec<&Test> = outcome.failures().collect();
        let failure = |(test, message): (&&Test, String)| {
            format!("---- {} ----\n{message}\n", paint.strong(test.name(&outcome.name)))
        };
        let messages = match outcome.mutation().filter(|_| cases) {
            Some(mutation) => vec![mutants::failure(mutation, usize::MAX, paint)],
            None => messages(outcome, &failed, paint),
        };
        blocks.extend(failed.iter().zip(messages).map(failure));
    }
    blocks.push(conclusion(outcomes, paint) + "\n");
    blocks.join("\n")
}

/// A block for each matrix. With `all_cases`, it lists every case on which the entries differ;
/// otherwise some if a test failed, and none if all passed.
pub(crate) fn matrices(outcomes: &[Outcome], all_cases: bool, paint: Paint) -> Vec<String> {
    let most_cases = |matrix: &SideBySide<'_>| match (all_cases, matrix.passed) {
        (true, _) => usize::MAX,
        (false, false) => 10,
        (false, true) => 0,
    };
    side_by_side(outcomes).iter().map(|it| matrix(it, most_cases(it), paint)).collect()
}

fn matrix(matrix: &SideBySide<'_>, most_cases: usize, paint: Paint) -> String {
    let table = |rows| aligned::table(rows, paint);
    let name = paint.named(&plain(matrix.name), matrix.file);
    let mut scores = vec![format!("{name}: {}", matrix.subtitle())];
    scores.extend(
        Some(matrix.score_rows(paint)).filter(|it| it.len() > 1).into_iter().flat_map(table),
    );
    let more = more_of(matrix.differing.len(), most_cases, "case");
    let (mut cases, mut remarks) = (Vec::new(), matrix.remarks());
    if most_cases > 0 {
        cases.push(format!("  {}", matrix.disagreement()));
        cases.extend(matrix.case_rows(most_cases).into_iter().flat_map(table));
        cases.extend(more.map(|more| paint.with_how_to_list(&format!("  {more}"))));
    } else if more.is_some() {
        remarks.insert(0, paint.with_how_to_list(&matrix.disagreement()));
    }
    let calls = matrix.call_rows().map(table).unwrap_or_default();
    let remarks = remarks.iter().map(|remark| format!("  {remark}")).collect();
    aligned::paragraphs(&[scores, calls, cases, remarks])
}

fn every_case(results: &Results, paint: Paint) -> String {
    let names = results.metrics.iter().map(|metric| plain(&metric.name));
    let headings = ["case".into()].into_iter().chain(names).chain(["output".into()]);
    let mut rows = vec![headings.collect()];
    for case in results.cases.iter().map(CaseOutcome::as_scored) {
        let scores = case.now.scores.iter();
        let scores = scores.map(|score| score.map_or(String::new(), |score| format!("{score:.3}")));
        let given = match &case.now.error {
            Some(error) => paint.bad(format!("error: {}", shown(error))),
            None => case.now.reply.shown().as_deref().map(shown).unwrap_or_default(),
        };
        rows.push([shown(&case.id)].into_iter().chain(scores).chain([given]).collect());
    }
    let losses = preference::with_losses(results).map(|(title, it)| {
        let lines = preference::losses(results, &it.losses, (usize::MAX, Extent::Whole), paint);
        [vec![paint.strong(title)], lines].concat()
    });
    aligned::paragraphs(&Vec::from_iter([aligned::table(rows, paint)].into_iter().chain(losses)))
}

fn conclusion(outcomes: &[Outcome], paint: Paint) -> String {
    let [passed, failed, ignored] = counts(outcomes);
    let (standing, _, caveats) = headline(outcomes);
    let word = match standing {
        Standing::Failed => paint.bad("FAILED") + &caveats,
        Standing::Passed => paint.good("ok") + &caveats,
        _ if passed == 0 => paint.caution(format!("nothing ran{caveats}")),
        Standing::Doubtful | Standing::Untested => paint.caution(format!("ok{caveats}")),
    };
    let [passed, failed, ignored] = [passed, failed, ignored].map(thousands);
    format!("evalgate: {word}. {passed} passed; {failed} failed; {ignored} ignored")
}
