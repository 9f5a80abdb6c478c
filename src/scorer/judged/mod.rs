//! Metrics that ask a language model for its verdict.

mod claims;
mod judge;
mod link;
mod question;
mod rubric;
mod settings;
mod verdict;

pub(crate) use settings::JudgeSettings;

use std::path::Path;

use self::judge::Judge;
use super::nli;
use crate::case::{Case, Reply};
use crate::error::{Problem, Problems};
use crate::metric::{
    Admission, Built, Cutoff, Declaration, Kind, Metric, Reading, ReadingOptions, Role, Scheduling,
    Score, Unscorable,
};
use crate::setting::{Section, choice, section};

pub(super) const KINDS: &[Kind] = &[
    Kind {
        name: rubric::Rubric::NAME,
        about: "The suite's `judge` grades the output against a rubric.",
        cutoff: Cutoff::Never,
        options: &[rubric::Rubric::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: |declaration| judged(declaration.options::<rubric::Rubric>(), declaration),
    },
    Kind {
        name: claims::Faithfulness::NAME,
        about: "The share of the output's claims that the contexts support.",
        cutoff: Cutoff::Never,
        options: &[EitherWay::KEYS, nli::Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: |declaration| either_way(claims::Faithfulness, nli::faithfulness, declaration),
    },
    Kind {
        name: rubric::Relevance::NAME,
        about: "How well the output addresses the input, in the view of the suite's `judge`.",
        cutoff: Cutoff::Never,
        options: &[OneWay::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: |declaration| {
            let method = |OneWay { by: OnlyBy::Judge }| rubric::Relevance;
            judged(declaration.options().map(method), declaration)
        },
    },
    Kind {
        name: claims::NuggetRecall::NAME,
        about: "The share of the facts under `expected` that the output covers.",
        cutoff: Cutoff::Never,
        options: &[EitherWay::KEYS, nli::Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: |declaration| either_way(claims::NuggetRecall, nli::nugget_recall, declaration),
    },
];

section! {
    struct EitherWay {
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
    struct OneWay {
        /// Who decides. Only the suite's `judge` can.
        by: OnlyBy = OnlyBy::Judge,
    }
}

choice! {
    enum OnlyBy {
        Judge = "judge",
    }
}

fn either_way(
    method: impl Method,
    by_nli: fn(&Declaration<'_>) -> Built,
    declaration: &Declaration<'_>,
) -> Built {
    if declaration.options::<EitherWay>()?.by == By::Nli {
        return by_nli(declaration);
    }
    let nli::Options { model, revision } = declaration.options()?;
    if let Some(given) = model.or(revision) {
        return Err(Problem::at(
            &given.place,
            "this names a local model, which a judge does not use",
        )
        .help("add `by: nli`, or name the judge's model under the suite's `judge`")
        .into());
    }
    judged(Ok(method), declaration)
}

fn judged(method: Result<impl Method, Problems>, declaration: &Declaration<'_>) -> Built {
    let mut problems = Problems::default();
    let method = problems.keep(method);
    let reading = problems.keep(Reading::of(declaration));
    match (method, reading, problems.keep(Judge::declare(declaration))) {
        (Some(method), Some(reading), Some(judge)) => {
            Ok(Box::new(Judged { method, reading, judge }))
        }
        _ => Err(problems),
    }
}

/// What one metric asks the judge, and what it makes of the answers.
trait Method: Send + Sync + 'static {
    const NAME: &str;

    /// Its options for the signature, each after a space.
    fn options(&self) -> String {
        String::new()
    }

    /// Every instruction that it gives.
    fn instructions(&self) -> String;

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable>;

    fn role(&self) -> Role<'static>;

    fn is_binary(&self) -> bool {
        false
    }

    /// `output` has been through `extract`.
    fn score(
        &self,
        judge: &Judge,
        case: &Case,
        reply: &Reply,
        output: &str,
    ) -> Result<Score, String>;
}

struct Judged<M> {
    method: M,
    reading: Reading,
    judge: Judge,
}

impl<M: Method> Metric for Judged<M> {
    fn signature(&self) -> String {
        let judge = self.judge.signature(&self.method.instructions());
        let (options, extract) = (self.method.options(), self.reading.extract_signature());
        format!("{} v1 by=judge {judge}{options}{extract}", M::NAME)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.method.admit(case)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let score = self.method.score(&self.judge, case, reply, &answer.text)?;
        Ok(answer.explain(score))
    }

    fn role(&self) -> Role<'_> {
        self.method.role()
    }

    fn start(&self, scratch: &Path) -> Result<(), Problems> {
        self.judge.start(scratch)
    }

    fn scheduling(&self) -> Scheduling {
        Scheduling::Calls { at_once: self.judge.at_once() }
    }

    fn is_binary(&self) -> bool {
        self.method.is_binary()
    }

    fn is_by_judge(&self) -> bool {
        true
    }
}
