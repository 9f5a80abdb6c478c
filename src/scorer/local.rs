//! What the metrics on a local model share.

use crate::case::{Case, Reply, Resources};
use crate::error::{Problems, require_feature};
use crate::metric::{
    self, Admission, Built, Declaration, Metric, Properties, Reading, Role, Scheduling, Score,
    Unscorable,
};
use crate::models::{Model, Pinned, Task, Windowed};
use crate::text::is_blank;

/// One text against another.
pub(super) type Pair = (String, String);

/// What a model makes of each of some pairs.
pub(super) type Answers = Result<Vec<Windowed<f32>>, String>;

/// A metric that runs a model on some pairs of texts, and makes a score from the results.
pub(super) trait Method: Send + Sync + 'static {
    type Task: Task;

    /// The start of the signature.
    fn definition(&self) -> String;

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        metric::text_answers(case.expected.as_ref()).map(|_| Admission::Scored)
    }

    fn role(&self) -> Role<'static> {
        Role::Answer
    }

    /// By default, the extracted `output` with each expected answer.
    fn pairs(&self, case: &Case, _: &Reply, output: &str) -> Result<Vec<Pair>, String> {
        Ok(comparable(case, output).map(|answer| (output.into(), answer.into())).collect())
    }

    fn ask(&self, model: &Self::Task, pairs: &[(&str, &str)]) -> Answers;

    /// By default, the best pair's result. An empty output is right only if nothing is expected.
    fn score(&self, case: &Case, output: &str, _pairs: &[Pair], results: &[f32]) -> Score {
        let is_rightly_empty = is_blank(output) && case.answers().iter().any(|it| is_blank(it));
        Score::new(results.iter().copied().fold(f32::from(is_rightly_empty), f32::max).min(1.0))
    }
}

pub(super) fn build<M: Method>(
    method: M,
    declaration: &Declaration<'_>,
    default: Pinned,
    settings: <M::Task as Task>::Settings,
) -> Built {
    let (keys, reading) = Reading::with_options(declaration)?;
    require_feature!("models", &declaration.node.place);
    let model =
        Model::declare(keys, default, settings, &declaration.node.place, declaration.folder.path)?;
    Ok(Box::new(Local { method, model, reading }))
}

struct Local<M: Method> {
    method: M,
    model: Model<M::Task>,
    reading: Reading,
}

impl<M: Method> Metric for Local<M> {
    fn signature(&self) -> String {
        let (model, extract) = (self.model.signature(), self.reading.extract_signature());
        format!("{} {model}{extract}", self.method.definition())
    }

    fn properties(&self) -> Properties<'_> {
        let role = self.method.role();
        Properties { role, scheduling: Scheduling::Batches, ..Properties::ANSWER }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.method.admit(case)
    }

    fn start(&self, resources: &Resources) -> Result<(), Problems> {
        self.model.load(&resources.scratch)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.score_batch(&[(case, reply)]).remove(0)
    }

    fn score_batch(&self, replies: &[(&Case, &Reply)]) -> Vec<Result<Score, String>> {
        let plan = |&(case, reply): &(&Case, &'_ Reply)| {
            let answer = self.reading.answer(reply)?;
            self.method.pairs(case, reply, &answer.text)
        };
        let plans: Vec<Result<Vec<Pair>, String>> = replies.iter().map(plan).collect();
        let pairs = plans.iter().flatten().flatten().map(|(one, other)| (&**one, &**other));
        let pairs: Vec<_> = pairs.collect();
        let mut results = match self.model.get().and_then(|model| self.method.ask(model, &pairs)) {
            Ok(results) => results.into_iter(),
            Err(why) => return vec![Err(why); replies.len()],
        };
        let score = |(plan, &(case, reply)): (Result<Vec<Pair>, String>, &(&Case, &Reply))| {
            let (pairs, answer) = (plan?, self.reading.answer(reply)?);
            let (values, windows): (Vec<_>, Vec<_>) =
                results.by_ref().take(pairs.len()).map(|it| (it.value, it.windows)).unzip();
            let score = self.method.score(case, &answer.text, &pairs, &values);
            Ok(answer.explain(in_windows(score, windows.into_iter().max().unwrap_or(1))))
        };
        plans.into_iter().zip(replies).map(score).collect()
    }
}

/// Adds a note if the text was too long for the model to read at once.
pub(super) fn in_windows(score: Score, windows: usize) -> Score {
    if windows <= 1 {
        return score;
    }
    let earlier = score.note.as_ref().map_or(String::new(), |note| format!("{note}; "));
    score.note(format!("{earlier}too long for the model, so read in {windows} windows"))
}

/// The expected answers to compare `output` with. A model cannot compare blank texts.
pub(super) fn comparable<'a>(case: &'a Case, output: &'a str) -> impl Iterator<Item = &'a str> {
    let answers = case.answers().iter().map(String::as_str);
    answers.filter(|answer| !is_blank(answer) && !is_blank(output))
}
