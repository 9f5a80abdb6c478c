//! Which wrong replies a suite lets through, and what would catch them.

use serde_json::{Map, Value, json};

use super::Paint;
use super::figures::{more_of, percent, shown, shown_all};
use super::outputs::{Extent, Field, OutputPair};
use super::tables::Rows;
use crate::case::ToolCall;
use crate::mutant::Kind;
use crate::outcome::{Catches, Fate, MutantOutcome, MutatedCase, Mutation};
use crate::text::{counted, plain, thousands};

/// How many of the mutants that got through are listed without `--cases`.
pub(super) const MOST_LISTED: usize = 20;

pub(super) fn state(mutation: &Mutation) -> String {
    let catches = mutation.catches();
    let fates =
        [(catches.caught, "caught"), (catches.missed, "missed"), (catches.unjudged, "unjudged")];
    let fates = fates
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, it)| format!(", {} {it}", thousands(*count)));
    let (mutants, cases) =
        (counted(catches.total(), "mutant"), counted(mutation.cases.len(), "case"));
    format!("{mutants} of {cases}{}; from {}", String::from_iter(fates), mutation.origin)
}

/// The shares by kind and by metric. A table without rows is left out.
pub(super) fn tables(mutation: &Mutation) -> Vec<Rows> {
    let table = |subject: &str, rows: Vec<(String, Catches)>| {
        let row = |(name, it): (String, Catches)| {
            let counts = [it.caught, it.missed, it.unjudged].map(thousands);
            [name].into_iter().chain(counts).chain([percent(it.share())]).collect()
        };
        let has_unjudged = rows.iter().any(|(_, catches)| catches.unjudged > 0);
        let headings = [subject, "caught", "missed", "unjudged", "share"].map(String::from).into();
        let mut rows: Rows = [headings].into_iter().chain(rows.into_iter().map(row)).collect();
        rows.iter_mut().filter(|_| !has_unjudged).for_each(|row| _ = row.remove(3));
        (rows.len() > 1).then_some(rows)
    };
    let kinds = mutation.by_kind().filter(|(kind, _)| *kind != Kind::Harmless);
    let kinds = kinds.map(|(kind, catches)| (kind.to_string(), catches)).collect();
    let metrics =
        mutation.by_metric.iter().map(|(name, catches)| (plain(name), *catches)).collect();
    [table("kind", kinds), table("metric", metrics)].into_iter().flatten().collect()
}

pub(super) fn remarks(mutation: &Mutation) -> Vec<String> {
    let cases = |ids: Vec<&str>, what: &str| {
        (!ids.is_empty())
            .then(|| format!("{} {what}: {}", counted(ids.len(), "case"), shown_all(&ids, ", ")))
    };
    let lacking = mutation.without_good_reply.iter().map(|(id, _)| id.as_str()).collect();
    let is_tried =
        |(kind, it): &(Kind, Catches)| *kind == Kind::Harmless && it.total() > it.unjudged;
    let harmless = mutation.by_kind().filter(is_tried).map(|(_, it)| {
        let [passed, tried] = [it.missed, it.missed + it.caught].map(thousands);
        format!("a harmless mutant should pass, and {passed} of {tried} did")
    });
    let not_english = mutation.not_english.iter().map(|(kind, count)| {
        format!("`{kind}` needs English, so it skipped {}", counted(*count, "case"))
    });
    let unjudged = mutation.mutants().find(|(_, mutant)| mutant.fate == Fate::Unjudged);
    let unjudged = unjudged.and_then(|(_, mutant)| mutant.error.as_deref());
    let calls = mutation.judge.calls;
    let others = [
        cases(mutation.catching_nothing(), "caught nothing"),
        cases(lacking, "had no good reply to spoil"),
        unjudged.map(|why| {
            format!(
                "an unjudged mutant is not caught, and the judge gave no verdict: {}",
                plain(why)
            )
        }),
        (calls > 0).then(|| format!("spent: the judge {}", counted(calls, "call"))),
    ];
    harmless.chain(not_english).chain(others.into_iter().flatten()).collect()
}

/// Says why the test fails.
pub(super) fn failure(mutation: &Mutation, most: usize, paint: Paint) -> String {
    let catches = mutation.catches();
    if catches.total() == 0 {
        let why = |(id, why): &(String, String)| format!("  {}: {}", shown(id), shown(why));
        let help = match mutation.cases.is_empty() {
            true => {
                "A mutant is made from a reply that passes its checks, so mend the cases first."
            }
            false => {
                "No kind outside `skip` applies to these replies. If they have no text and no tool call, set `mutants: off`."
            }
        };
        let whys = mutation.without_good_reply.iter().take(3).map(why);
        let first = "there is no mutant, so nothing was measured".to_owned();
        return Vec::from_iter([first].into_iter().chain(whys).chain([help.into()])).join("\n");
    }
    format!(
        "{} of {} got through: {} are caught, and `min` is {}\n\n{}\n{}",
        thousands(catches.total() - catches.caught),
        counted(catches.total(), "mutant"),
        percent(catches.share()),
        percent(mutation.min),
        list(mutation, most, paint),
        "Paste what is suggested under the case's `assert`. To allow the rest, set `min` or `skip` under `mutants`."
    )
}

/// The first `most` of the mutants that got through, as paragraphs that end in a line break.
pub(super) fn list(mutation: &Mutation, most: usize, paint: Paint) -> String {
    let paragraph = |(case, mutant): (&MutatedCase, &MutantOutcome)| {
        let fate = paint.bad(mutant.fate.word().to_uppercase());
        let heading =
            format!("{fate}  {}  {}\n", paint.named(&shown(&case.id), &case.place), mutant.kind);
        let [reply, spoiled] =
            [&case.reply, &mutant.reply].map(|it| it.shown().unwrap_or_default());
        let pair = OutputPair::new(["reply", "mutant"], [&reply, &spoiled]);
        let advice = advice(mutant).map(|(label, item)| (label, paint.action(item)));
        let line =
            |(label, text): Field| format!("    {}  {text}\n", paint.faint(format!("{label:6}")));
        heading
            + &String::from_iter(
                pair.fields(Extent::Brief, paint).into_iter().chain(advice).map(line),
            )
    };
    let through = || mutation.mutants().filter(|(_, mutant)| mutant.got_through());
    let more =
        more_of(through().count(), most, "mutant").map(|more| paint.with_how_to_list(&more) + "\n");
    Vec::from_iter(through().take(most).map(paragraph).chain(more)).join("\n")
}

/// The items to paste, the best first. A remark on one is a YAML comment.
pub(super) fn advice(mutant: &MutantOutcome) -> impl Iterator<Item = Field> {
    let rubric = mutant.rubric.as_ref().map(|it| format!("- {it} # needs a judge; not tried"));
    let items = rubric.into_iter().chain(mutant.suggestion.as_ref().map(|it| format!("- {it}")));
    ["add", "or"].into_iter().zip(items)
}

/// The fields that a suite gains in JSON.
#[derive(serde::Serialize)]
pub(super) struct Json<'a> {
    mutants: Vec<JsonMutant<'a>>,
    mutant_summary: Value,
}

#[derive(serde::Serialize)]
struct JsonMutant<'a> {
    id: &'a str,
    place: String,
    kind: Kind,
    output: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    result: Fate,
    caught_by: &'a [String],
    error: Option<&'a str>,
    suggestion: Option<&'a str>,
    rubric: Option<&'a str>,
}

pub(super) fn json<'a>(mutation: &'a Mutation) -> Json<'a> {
    let mutant = |(case, it): (&'a MutatedCase, &'a MutantOutcome)| JsonMutant {
        id: &case.id,
        place: case.place.to_string(),
        kind: it.kind,
        output: it.reply.output(),
        tool_calls: it.reply.tool_calls().iter().map(ToolCall::json).collect(),
        result: it.fate,
        caught_by: &it.caught_by,
        error: it.error.as_deref(),
        suggestion: it.suggestion.as_deref(),
        rubric: it.rubric.as_deref(),
    };
    let mutant_summary = json!({
        "min": mutation.min,
        "share": mutation.catches().share(),
        "by_kind": object(mutation.by_kind()),
        "by_metric": object(mutation.by_metric.iter().cloned()),
        "catching_nothing": mutation.catching_nothing(),
        "without_good_reply": object(mutation.without_good_reply.iter().cloned()),
        "not_english": object(mutation.not_english.iter().copied()),
    });
    Json { mutants: mutation.mutants().map(mutant).collect(), mutant_summary }
}

fn object(
    members: impl Iterator<Item = (impl ToString, impl serde::Serialize)>,
) -> Map<String, Value> {
    members.map(|(key, value)| (key.to_string(), json!(value))).collect()
}
