//! Metrics that ask a language model for its verdict.

mod claims;
mod connection;
mod criterion;
mod judge;
mod method;
mod overlay;
mod preference;
mod question;
mod rubric;
mod settings;
mod verdict;

pub(crate) use settings::JudgeSettings;

use self::method::{Method, judged};
use self::overlay::{Overlay, OwnJudge};
use super::{local, nli};
use crate::error::Problem;
use crate::metric::{Built, Declaration, Kind, PREFERENCE, ReadingOptions, kinds};
use crate::models::Entailer;
use crate::setting::{Section, choice, section};

pub(super) const KINDS: &[Kind] = kinds! {
    /// The suite's `judge` grades the output against a rubric.
    metric rubric::Rubric::NAME => [rubric::Options::KEYS, rubric::Showing::KEYS, OwnJudge::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| judged(rubric::Rubric::declare(it), it);
    /// Whether the output meets one sentence, in the view of the suite's `judge`.
    metric criterion::Criterion::NAME => [criterion::Options::KEYS, rubric::Showing::KEYS, OwnJudge::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| judged(criterion::Criterion::declare(it), it);
    /// The share of the output's claims that the contexts support.
    metric claims::Faithfulness::NAME => [JudgeOrNli::KEYS, nli::Options::KEYS, OwnJudge::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| judge_or_nli(claims::Faithfulness, nli::Faithfulness, it);
    /// How well the output addresses the input, in the view of the suite's `judge`.
    metric rubric::Relevance::NAME => [JudgeOnly::KEYS, OwnJudge::KEYS, ReadingOptions::EXTRACT_KEYS], relevance;
    /// The share of the facts under `expected` that the output covers.
    metric claims::NuggetRecall::NAME => [JudgeOrNli::KEYS, nli::Options::KEYS, OwnJudge::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| judge_or_nli(claims::NuggetRecall, nli::NuggetRecall, it);
    /// Whether a judge prefers each output to the baseline's. It needs `outputs: full`.
    metric PREFERENCE => [preference::Options::KEYS, OwnJudge::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| judged(preference::Preference::declare(it), it);
};

section! {
    struct JudgeOrNli {
        /// Who decides: the suite's `judge` (the default), or a local `nli` model.
        by: By = By::Judge,
    }
}

choice! {
    enum By {
        Judge = "judge",
        Nli = "nli",
    }
}

section! {
    struct JudgeOnly {
        /// Who decides. Only the suite's `judge` can.
        by: OnlyBy = OnlyBy::Judge,
    }
}

choice! {
    enum OnlyBy {
        Judge = "judge",
    }
}

fn relevance(declaration: &Declaration<'_>) -> Built {
    let method = |JudgeOnly { by: OnlyBy::Judge }| rubric::Relevance;
    judged(declaration.options().map(method), declaration)
}

fn judge_or_nli(
    method: impl Method,
    by_nli: impl local::Method<Task = Entailer>,
    declaration: &Declaration<'_>,
) -> Built {
    if declaration.options::<JudgeOrNli>()?.by == By::Nli {
        if let Some(Overlay(own)) = declaration.options::<OwnJudge>()?.judge {
            let problem = Problem::at(&own.place, "under `by: nli` no judge is asked");
            return Err(problem.help("remove one of the two").into());
        }
        return nli::build(by_nli, declaration);
    }
    let nli::Options { model, revision } = declaration.options()?;
    if let Some(given) = model.or(revision) {
        let message = "this names a local model, which a judge does not use";
        let help = "add `by: nli`, or name the judge's model under the suite's `judge`";
        return Err(Problem::at(&given.place, message).help(help).into());
    }
    judged(Ok(method), declaration)
}
