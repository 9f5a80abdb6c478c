//! A case's input, its expected answers and its outputs.

use super::CloseUp;
use crate::outcome::{CaseOutcome, CaseResult, DistinctReply, Extras, NoBaseline};
use crate::report::calls;
use crate::report::figures::{and_more, shown};
use crate::report::outputs::{Extent, Field, OutputPair, alone, kept_length};
use crate::text::{plain, thousands};

impl CloseUp<'_> {
    pub(super) fn texts(self, case: &CaseOutcome, extent: Extent) -> Vec<Field> {
        let extras = case.extras().filter(|_| extent == Extent::Whole);
        let text = |label, text: Option<&str>| {
            text.map(|text| alone(label, text, extent)).unwrap_or_default()
        };
        let list = |label, items: &[String], separator| {
            text(label, (!items.is_empty()).then(|| items.join(separator)).as_deref())
        };
        let to_call = extras.and_then(|extras| extras.expected_calls.as_deref());
        let to_call = to_call.map(|it| if it.is_empty() { "none".into() } else { it.join("\n") });
        let ranking = |result: &CaseResult| result.reply.retrieved().join(", ");
        let rival = case.rival.as_deref();
        let rival = rival.map(|it| it.reply.shown().map_or_else(|| ranking(it), Into::into));
        let history = extras.and_then(|extras| extras.sources.history.as_ref());
        let error = text("error", case.now.error.as_deref());
        let known =
            case.known_failure().map(|it| format!("failure, so no score counts: {}", it.reason));
        let mut fields = [
            text("about", case.description()),
            text("known", known.as_deref()),
            text("earlier", history.map(|it| it.text()).as_deref()),
            text("input", Some(&case.input.text())),
            list("expected", &case.expected, " | "),
            text("to call", to_call.as_deref()),
            list("relevant", &case.relevant, ", "),
            self.outputs(case, extent),
            match extras.map(contexts).filter(|contexts| !contexts.is_empty()) {
                Some(contexts) => contexts,
                None => list("got", &case.now.reply.retrieved(), ", "),
            },
            text("passages", extras.and_then(|it| self.passages(case, it)).as_deref()),
            error.into_iter().map(|(label, line)| (label, self.paint.bad(line))).collect(),
            text("rival", rival.as_deref().filter(|rival| !rival.is_empty())),
        ]
        .concat();
        if extent == Extent::Whole {
            fields.extend(list("tags", &case.tags, ", "));
            fields.extend(self.repeats(case));
            fields.extend(self.lack_of_baseline(case).map(|why| ("baseline", why.into())));
        }
        fields
    }

    fn passages(self, case: &CaseOutcome, Extras { sources, .. }: &Extras) -> Option<String> {
        let is_answered = case.now.error.is_none();
        let lacks_all = sources.context_count == 0 && is_answered && self.retrieves;
        let found = sources.whereabouts(&case.expected).map(|found| found.to_string());
        found.or(lacks_all.then(|| "none were retrieved".into()))
    }

    /// Whether this is only the start of the output that was scored.
    pub(super) fn is_excerpt(self, output: &str) -> bool {
        self.results.is_from_snapshots && kept_length(output).is_some()
    }

    fn outputs(self, case: &CaseOutcome, extent: Extent) -> Vec<Field> {
        let (before, now) = (case.before().and_then(|it| it.output()), case.now.reply.shown());
        let mut fields = calls::fields(&case.now, extent, self.paint);
        let are_listed = !fields.is_empty();
        fields.extend(match (before, now.as_deref()) {
            (Some(before), Some(now)) => {
                let (labels, has_unseen_change) = (["before", "now"], case.has_unseen_change);
                OutputPair { labels, outputs: [before, now], has_unseen_change }
                    .fields(extent, self.paint)
            }
            (Some(before), None) => alone("before", before, extent),
            (None, Some(now)) => {
                alone("output", case.now.output().filter(|_| are_listed).unwrap_or(now), extent)
            }
            (None, None) => Vec::new(),
        });
        let kept = |output: &str| kept_length(output).map(thousands);
        let note = match now.as_deref().filter(|now| self.is_excerpt(now)).and_then(kept) {
            Some(kept) => Some(format!(
                "the whole output was scored; a snapshot keeps only these {kept} characters"
            )),
            None if extent == Extent::Brief || case.has_unseen_change => None,
            None if case.has_same_digest => {
                Some("the whole output is the same as the baseline's".into())
            }
            None => (before.filter(|_| case.is_before_cut).and_then(kept)).map(|kept| {
                format!("the baseline keeps only the first {kept} characters of its output")
            }),
        };
        let cut_short =
            case.now.reply.is_cut_short().then(|| "it stopped at the token limit".into());
        fields.extend(note.into_iter().chain(cut_short).map(|note| ("note", note)));
        fields
    }

    fn repeats(self, case: &CaseOutcome) -> Vec<Field> {
        let Some(replies) = &case.now.replies else { return Vec::new() };
        let agreement = if case.now.is_unstable { ", which disagree" } else { "" };
        let is_stored = self.results.is_auto && self.results.is_from_snapshots;
        let which = if is_stored { "a middling one" } else { "the worst" };
        let words = format!(
            "{}{agreement}: the scores cover them all, and the output shown is {which}",
            replies.count
        );
        let distinct = case.extras().map(|it| &*it.replies).filter(|all| all.len() > 1);
        let each = distinct.into_iter().flatten().flat_map(|DistinctReply { count, result }| {
            let given = match &result.error {
                Some(error) => format!("error: {error}"),
                None if result.reply.shown() == case.now.reply.shown() => "(as above)".into(),
                None => result.reply.shown().unwrap_or_default().into(),
            };
            alone("reply", &format!("{count}× {given}"), Extent::Whole)
        });
        [("repeats", words)].into_iter().chain(each).collect()
    }

    fn lack_of_baseline(self, case: &CaseOutcome) -> Option<&'static str> {
        let baseline = self
            .results
            .baseline
            .as_ref()
            .filter(|_| case.before().is_none() && case.known_failure().is_none())?;
        Some(match &baseline.changes {
            Ok(changes) if changes.edited_cases.contains(&case.id) => {
                "not compared, as the case or its assertions were edited since"
            }
            Ok(changes) if changes.errored_before.contains(&case.id) => {
                "not compared, as the case errored there"
            }
            Ok(_) => "none, as the case is new",
            Err(NoBaseline::Missing) => "none has been accepted yet",
            Err(_) => "it cannot be used; a whole run says why",
        })
    }
}

/// The start of each passage, best first.
fn contexts(Extras { sources, .. }: &Extras) -> Vec<Field> {
    let passages = sources.contexts.iter().map(|context| match (&context.id, &context.text) {
        (Some(id), Some(text)) => format!("{}: {}", plain(id), shown(text)),
        (id, text) => shown(id.as_ref().or(text.as_ref()).map_or("", String::as_str)),
    });
    let numbered = passages.zip(1..).map(|(passage, rank)| format!("{rank}. {passage}"));
    let more = and_more(sources.context_count, sources.contexts.len());
    std::iter::once("got").chain(std::iter::repeat("")).zip(numbered.chain(more)).collect()
}
