//! How surprising a local language model finds the outputs.

use super::local::in_windows;
use crate::case::{Case, Reply, Resources, Tally};
use crate::error::{Problems, require_feature};
use crate::metric::{
    self, Admission, Built, Declaration, Kind, Metric, Pooling, Properties, Scheduling, Score,
    Unscorable, kinds,
};
use crate::models::{LanguageModel, Model, ModelKeys, Surprisal, Windowed, defaults};
use crate::setting::Section;
use crate::text::is_blank;

pub(super) const NAME: &str = "perplexity";

pub(super) const KINDS: &[Kind] = kinds! {
    /// The perplexity of the outputs under a local language model. Lower is better.
    metric NAME => [ModelKeys::KEYS], build;
};

fn build(declaration: &Declaration<'_>) -> Built {
    let (keys, place) = (declaration.options()?, &declaration.node.place);
    require_feature!("models", place);
    let model = Model::declare(keys, defaults::LANGUAGE, (), place, declaration.folder.path)?;
    Ok(Box::new(Perplexity(model)))
}

struct Perplexity(Model<LanguageModel>);

impl Metric for Perplexity {
    fn signature(&self) -> String {
        format!("perplexity v1 {}", self.0.signature())
    }

    fn properties(&self) -> Properties<'_> {
        let (pooling, scheduling) = (Pooling::Perplexity, Scheduling::Batches);
        Properties { pooling, scheduling, is_binary: false, ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        // The right output for an unanswerable case is empty, and has no perplexity.
        Ok(if case.is_unanswerable() { Admission::LeftOut } else { Admission::Scored })
    }

    fn worst(&self, _: &Case) -> Tally {
        Tally::counts([0.0, 0.0])
    }

    fn reduce(&self, repeats: &[Tally]) -> Tally {
        let errored = repeats.iter().find(|tally| !Pooling::Perplexity.has_score(tally));
        errored.cloned().unwrap_or_else(|| Tally::mean(repeats))
    }

    fn start(&self, resources: &Resources) -> Result<(), Problems> {
        self.0.load(&resources.scratch)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.score_batch(&[(case, reply)]).remove(0)
    }

    fn score_batch(&self, replies: &[(&Case, &Reply)]) -> Vec<Result<Score, String>> {
        let texts: Vec<&str> =
            replies.iter().map(|(_, reply)| reply.output.as_deref().unwrap_or_default()).collect();
        let score = |(surprisal, (_, reply)): (Windowed<Surprisal>, &(&Case, &Reply))| {
            let Surprisal { nats, tokens } = surprisal.value;
            if is_blank(metric::output(reply)?) || tokens == 0 {
                return Err("an empty output has no perplexity".into());
            }
            Ok(in_windows(Tally::counts([nats, tokens as f64]).into(), surprisal.windows))
        };
        match self.0.get().and_then(|model| model.surprisals(&texts)) {
            Ok(surprisals) => surprisals.into_iter().zip(replies).map(score).collect(),
            Err(why) => vec![Err(why); replies.len()],
        }
    }
}
