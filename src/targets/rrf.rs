//! Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009): a document scores
//! `1 / (constant + rank)` in each ranking that holds it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{
    Built, CallError, CallKind, Caller, DeclaredTarget, Kind, RunSettings, Setup, Started, Target,
};
use crate::case::{Case, Context, Part, Reply, Request, Usage};
use crate::cassette::Cassette;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::order::Order;
use crate::setting::{Count, Located, Setting, section};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "rrf",
    about: "The rankings of several targets, fused by reciprocal rank.",
    schema: Settings::schema,
    build,
}];

section! {
    struct Settings {
        /// The targets to fuse, two or more. Each ranking becomes a stage, named by its kind.
        of: Located<Vec<DeclaredTarget>>,
        /// Added to each rank. A larger value favours documents that several rankings share over one that a single ranking puts first.
        constant: u32 = 60,
        /// How many passages to keep.
        k: Count = Count(20),
    }
}

/// `M` is a member: a [`Target`] before it is started, and a [`Caller`] after.
struct Fusion<M> {
    /// Each with the name of its stage.
    members: Vec<(String, M)>,
    constant: u32,
    k: usize,
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let Settings { of, constant, k: Count(k) } = Settings::read(node)?;
    let mut problems = Problems::default();
    if of.value.len() < 2 {
        let alone = Problem::at(&of.place, "`rrf` needs two or more targets to fuse");
        problems.push(alone.help("list them like `of: [{bm25: …}, {function: dense}]`"));
    }
    let mut members = Vec::new();
    for (declared, name) in of.value.iter().zip(stage_names(&of.value)) {
        let Some(member) = problems.keep(declared.build(setup)) else { continue };
        if !member.gives(Part::ContextIds) {
            let unranked = Problem::at(declared.place(), format!("`{name}` ranks no documents"));
            problems.push(unranked.help("`rrf` fuses targets whose contexts have ids"));
        }
        members.push((name, member));
    }
    problems.or(Box::new(Fusion { members, constant, k }))
}

/// Each member's kind, numbered where several share one: `bm25`, `http_1`, `http_2`.
fn stage_names(members: &[DeclaredTarget]) -> Vec<String> {
    let kinds: Vec<&str> = members.iter().map(DeclaredTarget::kind).collect();
    let count = |kind: &str, among: &[&str]| among.iter().filter(|other| **other == kind).count();
    let name = |(at, &kind): (usize, &&str)| match count(kind, &kinds) {
        1 => kind.to_owned(),
        _ => format!("{kind}_{}", count(kind, &kinds[..=at])),
    };
    kinds.iter().enumerate().map(name).collect()
}

impl Fusion<Box<dyn Target>> {
    /// Asks every member, so that the faults of all are reported at once.
    fn each<T>(
        &self,
        ask: impl Fn(&dyn Target) -> Result<T, Problems>,
    ) -> Result<Vec<T>, Problems> {
        let mut problems = Problems::default();
        let answers = self.targets().filter_map(|member| problems.keep(ask(member))).collect();
        problems.or(answers)
    }

    fn targets(&self) -> impl Iterator<Item = &dyn Target> {
        self.members.iter().map(|(_, member)| &**member)
    }
}

impl Target for Fusion<Box<dyn Target>> {
    fn load_models(&self, scratch: &Path) -> Result<(), Problems> {
        self.each(|member| member.load_models(scratch)).map(drop)
    }

    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started {
        let names = self.members.iter().map(|(name, _)| name.clone());
        let members = names.zip(self.each(|member| member.start(settings, cassette))?).collect();
        Ok(Arc::new(Fusion { members, constant: self.constant, k: self.k }))
    }

    fn identity(&self) -> String {
        let members: Vec<String> = self.targets().map(Target::identity).collect();
        format!("rrf k={} constant={} of={members:?}", self.k, self.constant)
    }

    fn call_kind(&self) -> CallKind {
        self.targets().map(Target::call_kind).max().unwrap_or(CallKind::BuiltIn)
    }

    fn gives(&self, part: Part<'_>) -> bool {
        match part {
            Part::Output | Part::ToolCalls => false,
            Part::ContextIds => true,
            Part::ContextTexts => self.targets().any(|member| member.gives(part)),
            Part::Stage(stage) => self.members.iter().any(|(name, _)| name == stage),
        }
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        self.each(|member| member.admit(cases)).map(without_repeats)
    }

    fn reachable(&self) -> Result<(), Problems> {
        self.each(|member| member.reachable()).map(drop)
    }

    fn check_data(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        self.each(|member| member.check_data(cases)).map(without_repeats)
    }
}

/// Members that share a corpus give the same warnings.
fn without_repeats(mut warnings: Vec<Vec<Problem>>) -> Vec<Problem> {
    warnings.dedup();
    warnings.concat()
}

impl Caller for Fusion<Arc<dyn Caller>> {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let mut fused = Reply::default();
        let mut rankings = Vec::new();
        for (name, member) in &self.members {
            let blame = |error: CallError| error.of(format_args!("`{name}` in `rrf`"));
            let reply = member.call(request).map_err(blame)?;
            let ranking: Vec<Document> = (reply.contexts.into_iter().map(Document::new))
                .collect::<Result<_, _>>()
                .map_err(blame)?;
            fused = fused.with_stage(name, ranking.iter().map(|document| &document.id));
            fused.usage = Usage::sum([fused.usage, reply.usage]);
            rankings.push(ranking);
        }
        let best = fuse(rankings, self.constant).into_iter().take(self.k);
        Ok(fused.with_contexts(best.map(|Document { id, text }| Context { id: Some(id), text })))
    }
}

struct Document {
    id: String,
    text: Option<String>,
}

impl Document {
    /// A bare word is an id, as it is to the ranking metrics.
    fn new(context: Context) -> Result<Self, CallError> {
        match (context.id, context.text) {
            (Some(id), text) => Ok(Self { id, text }),
            (None, Some(id)) if id.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Ok(Self { id, text: None })
            }
            (None, _) => Err(CallError::permanent(
                "a context has no id to fuse it by; \
                 give each as `{id, text}`, or in Rust as `Context::new(id, text)`",
            )),
        }
    }
}

/// Best first. Ties keep the order of the first ranking, then of the next.
fn fuse(rankings: Vec<Vec<Document>>, constant: u32) -> Vec<Document> {
    struct Entry {
        document: Document,
        ranks: Vec<u32>,
        last_ranking: Option<usize>,
    }
    let mut entries: Vec<Entry> = Vec::new();
    let mut positions = HashMap::new();
    for (number, ranking) in rankings.into_iter().enumerate() {
        for (Document { id, text }, rank) in ranking.into_iter().zip(1..) {
            let position = *positions.entry(id).or_insert_with_key(|id| {
                let document = Document { id: id.clone(), text: None };
                entries.push(Entry { document, ranks: Vec::new(), last_ranking: None });
                entries.len() - 1
            });
            let entry = &mut entries[position];
            entry.document.text = entry.document.text.take().or(text);
            if entry.last_ranking.replace(number) != Some(number) {
                entry.ranks.push(rank);
            }
        }
    }
    let score = |Entry { document, mut ranks, .. }| {
        // The ranks are sorted first, so that documents with the same ranks get exactly the same sum.
        ranks.sort_unstable();
        let shares = ranks.into_iter().map(|rank| 1.0 / (f64::from(constant) + f64::from(rank)));
        (shares.sum::<f64>(), document)
    };
    let mut scored: Vec<_> = entries.into_iter().map(score).collect();
    scored.order_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, document)| document).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metric::testing::expecting;
    use crate::targets::Retry;

    impl Caller for Result<Reply, CallError> {
        fn call(&self, _: &Request) -> Result<Reply, CallError> {
            self.clone()
        }
    }

    fn call(replies: Vec<Result<Reply, CallError>>, constant: u32) -> Result<Reply, CallError> {
        let member = |(reply, name): (_, char)| (name.into(), Arc::new(reply) as Arc<dyn Caller>);
        let members = replies.into_iter().zip('p'..).map(member).collect();
        Fusion { members, constant, k: 20 }.call(&Request::new(&expecting(&[]), 0))
    }

    fn ranked(ids: &str) -> Result<Reply, CallError> {
        Ok(Reply::default().with_contexts(ids.split(' ')))
    }

    fn fused(rankings: &[&str], constant: u32) -> String {
        let reply = call(rankings.iter().map(|ids| ranked(ids)).collect(), constant).unwrap();
        reply.contexts.iter().filter_map(Context::id).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_constant_weighs_agreement_against_a_top_place() {
        // c has 2/63 against a's 1/61, or 2/3 against 1/1.
        assert_eq!(fused(&["a b c", "x y c"], 60), "c a x b y");
        assert_eq!(fused(&["a b c", "x y c"], 0), "a x c b y");
    }

    #[test]
    fn a_repeated_document_counts_at_its_first_rank_only() {
        assert_eq!(fused(&["a b b c", "x y z"], 60), "a x b y z c");
    }

    #[test]
    fn the_same_ranks_from_other_members_tie_exactly() {
        for constant in 0..100 {
            assert_eq!(fused(&["a b c", "b c a", "c a b"], constant), "a b c");
        }
    }

    #[test]
    fn text_comes_from_any_member_and_usage_from_all() {
        let with_text = Reply::default().with_contexts([Context::new("a", "tea")]).with_usage(5, 1);
        let reply = call(vec![ranked("a").map(|bare| bare.with_usage(2, 0)), Ok(with_text)], 60);
        let expected = Reply::default().with_contexts([Context::new("a", "tea")]).with_usage(7, 1);
        assert_eq!(reply, Ok(expected.with_stage("p", ["a"]).with_stage("q", ["a"])));
    }

    #[test]
    fn a_members_error_is_the_calls_and_may_still_be_retried() {
        let busy = |message: &str| Err(CallError::new(message, Retry::IfAsked));
        assert_eq!(call(vec![ranked("a"), busy("503")], 60), busy("`q` in `rrf`: 503"));
        let passages = Ok(Reply::default().with_contexts(["Tea is hot."]));
        assert!(call(vec![passages, ranked("a")], 60).unwrap_err().message.contains("no id"));
    }
}
