//! Metrics of a ranking against graded judgments, as NIST's trec_eval defines them.

mod hits;
#[cfg(test)]
mod tests;

pub(super) use hits::{Hit, context_ids, count_relevant, hits};

use super::{
    Admission, Built, Declaration, Kind, Metric, Properties, Role, Score, Unscorable, kinds,
};
use crate::case::{Case, Part, Relevant, Reply};
use crate::error::{Problem, listed};
use crate::setting::{Count, Section, choice, section};

pub(super) const KINDS: &[Kind] = kinds! {
    /// The share of the relevant documents that are among the first k.
    metric "recall", Required => [Options::KEYS], |it| Ranking::build(Measure::Recall, it);
    /// The share of the first k places that hold a relevant document.
    metric "precision", Required => [Options::KEYS], |it| Ranking::build(Measure::Precision, it);
    /// Whether a relevant document is among the first k.
    metric "hit", Required => [Options::KEYS], |it| Ranking::build(Measure::Hit, it);
    /// One over the rank of the first relevant document.
    metric "mrr", Optional => [Options::KEYS], |it| Ranking::build(Measure::ReciprocalRank, it);
    /// The precision at each relevant document's rank, averaged over all of them.
    metric "map", Optional => [Options::KEYS], |it| Ranking::build(Measure::AveragePrecision, it);
    /// The grades, discounted by rank, as a share of what the best order would earn.
    metric "ndcg", Optional => [Options::KEYS], |it| Ranking::build(Measure::Ndcg, it);
};

section! {
    struct Options {
        /// The lowest grade that counts as relevant. `ndcg` uses the grades themselves.
        relevance_level: Count = Count(1),
        /// Score this stage of the reply instead of its contexts.
        stage: Option<String>,
    }
}

choice! {
    enum Measure {
        Recall = "recall",
        Precision = "precision",
        Hit = "hit",
        ReciprocalRank = "mrr",
        AveragePrecision = "map",
        Ndcg = "ndcg",
    }
}

struct Ranking {
    measure: Measure,
    k: Option<usize>,
    level: i32,
    stage: Option<String>,
}

impl Ranking {
    fn build(measure: Measure, declared: &Declaration<'_>) -> Built {
        let Options { relevance_level: Count(level), stage } = declared.options()?;
        let level = if measure == Measure::Ndcg { 1 } else { level as i32 };
        Ok(Box::new(Self { measure, k: declared.k, level, stage }))
    }

    fn depth(&self) -> usize {
        self.k.unwrap_or(usize::MAX)
    }

    /// The hits at the metric's level in the whole ranking, past the cutoff too.
    fn hits(&self, reply: &Reply, relevant: &Relevant) -> Result<Vec<Hit>, String> {
        let mut hits = match &self.stage {
            None => hits(context_ids(&reply.contexts, relevant).ok_or(NO_IDS)?, relevant),
            Some(name) => hits(stage(reply, name)?.iter().map(String::as_str), relevant),
        };
        hits.retain(|hit| hit.grade >= self.level);
        Ok(hits)
    }

    /// The score of the hits within the cutoff.
    fn value(&self, hits: &[Hit], relevant: &Relevant) -> f64 {
        let Some(first) = hits.first() else { return 0.0 };
        let all = || count_relevant(relevant, self.level) as f64;
        match self.measure {
            Measure::Recall => hits.len() as f64 / all(),
            Measure::Precision => hits.len() as f64 / self.depth() as f64,
            Measure::Hit => 1.0,
            Measure::ReciprocalRank => 1.0 / first.rank as f64,
            Measure::AveragePrecision => {
                let precision = |(hit, found): (&Hit, u32)| f64::from(found) / hit.rank as f64;
                hits.iter().zip(1..).map(precision).sum::<f64>() / all()
            }
            Measure::Ndcg => {
                let grades = relevant.grades().iter().map(|&(_, grade)| grade);
                let mut best: Vec<i32> = grades.filter(|&grade| grade > 0).collect();
                best.sort_unstable_by(|a, b| b.cmp(a));
                let ideal = (1..=self.depth()).zip(best).map(|(rank, grade)| Hit { rank, grade });
                discounted_gain(hits.iter().copied()) / discounted_gain(ideal)
            }
        }
    }
}

impl Metric for Ranking {
    fn signature(&self) -> String {
        let cutoff = self.k.map(|k| format!("@{k}")).unwrap_or_default();
        let level = (self.level != 1).then(|| format!(" relevance_level={}", self.level));
        let stage = self.stage.as_ref().map(|stage| format!(" stage={stage}")).unwrap_or_default();
        format!("{}{cutoff} v1{}{stage}", self.measure, level.unwrap_or_default())
    }

    fn properties(&self) -> Properties<'_> {
        let role = Role::Reads(self.stage.as_deref().map_or(Part::ContextIds, Part::Stage));
        let is_binary =
            matches!((self.measure, self.k), (Measure::Hit, _) | (Measure::Precision, Some(1)));
        Properties { role, is_binary, ..Properties::ANSWER }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        judgments(case).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let relevant = judgments(case)?;
        let hits = self.hits(reply, relevant)?;
        let within = hits.partition_point(|hit| hit.rank <= self.depth());
        let score = Score::new(self.value(&hits[..within], relevant));
        Ok(match hits.first() {
            Some(Hit { rank: 1, .. }) => score,
            Some(Hit { rank, .. }) => {
                score.note(format!("the first relevant document is at rank {rank}"))
            }
            None => score.note("no relevant document was retrieved"),
        })
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let mut hopeless = cases.iter().filter(|case| {
            case.relevant.as_ref().is_some_and(|judged| count_relevant(judged, self.level) == 0)
        });
        let Some(first) = hopeless.next() else { return Vec::new() };
        let subject = match hopeless.count() {
            0 => format!("case `{}` has", first.id),
            more => format!("case `{}` and {more} more have", first.id),
        };
        let message = format!(
            "{subject} no document of grade {} or more, so any ranking scores 0 there",
            self.level
        );
        let help = "trec_eval counts such queries too; to leave them out, use the metric's `tags`";
        vec![Problem::at(&first.place, message).help(help)]
    }
}

const NO_IDS: &str = "the reply's contexts have no ids to compare with `relevant`; \
    give each as `{id, text}`, or in Rust as `Context::new(id, text)`";

fn judgments(case: &Case) -> Result<&Relevant, Unscorable> {
    case.relevant.as_ref().ok_or_else(|| Unscorable::lacks("relevant"))
}

fn stage<'a>(reply: &'a Reply, name: &str) -> Result<&'a [String], String> {
    if let Some((_, ranking)) = reply.stages.iter().find(|(stage, _)| stage == name) {
        return Ok(ranking);
    }
    let help = if reply.stages.is_empty() {
        "add it under `stages`, or in Rust with `Reply::with_stage`".into()
    } else {
        format!("use one of {}", listed(reply.stages.iter().map(|(stage, _)| stage)))
    };
    Err(format!(
        "the reply has no stage `{name}`; {help}, or leave `stage` out to score the contexts"
    ))
}

fn discounted_gain(hits: impl Iterator<Item = Hit>) -> f64 {
    // libm gives the same last bit on every machine.
    hits.map(|hit| f64::from(hit.grade) / libm::log2(hit.rank as f64 + 1.0)).sum()
}
