//! The mutants that got through, with the changed words marked. They need no script.

use super::blocks::{fields, figures, item, remark};
use crate::outcome::{Fate, MutantOutcome, MutatedCase, Mutation};
use crate::report::diff::{Piece, compare};
use crate::report::escape::{markup, text};
use crate::report::figures::more_of;
use crate::report::mutants::{advice, remarks, tables};
use crate::text::excerpt;

const MOST_CASES: usize = 200;
const LONGEST_REPLY: usize = 4_000;

pub(super) fn shares(mutation: &Mutation) -> String {
    let tables: String = tables(mutation).iter().map(figures).collect();
    let card = (!tables.is_empty()).then(|| format!("<div class=\"card shares\">{tables}</div>\n"));
    card.into_iter().chain(remarks(mutation).iter().map(|words| remark(words))).collect()
}

pub(super) fn list(mutation: &Mutation) -> String {
    let cases =
        mutation.cases.iter().filter(|it| it.mutants.iter().any(MutantOutcome::got_through));
    let cases: Vec<&MutatedCase> = cases.collect();
    if cases.is_empty() {
        return String::new();
    }
    let items: String = cases.iter().copied().take(MOST_CASES).map(case).collect();
    let more =
        more_of(cases.len(), MOST_CASES, "case").map(|it| remark(&(it + ": see the JSON report")));
    format!(
        "<h3>Mutants that got through</h3>\n<ol class=\"card mutants\">{items}</ol>\n{}",
        more.unwrap_or_default()
    )
}

fn case(case: &MutatedCase) -> String {
    let reply = excerpt(&case.reply.shown().unwrap_or_default(), LONGEST_REPLY);
    let mutant = |mutant: &MutantOutcome| {
        let tone = if mutant.fate == Fate::Missed { "failed" } else { "doubtful" };
        let spoiled = excerpt(&mutant.reply.shown().unwrap_or_default(), LONGEST_REPLY);
        let change = compare([&reply, &spoiled], true).iter().map(marked).collect();
        let code = |(label, yaml): (_, String)| (label, format!("<code>{}</code>", markup(&yaml)));
        format!(
            r#"<div class="mutant"><p><span class="badge {tone}">{}</span> <b>{}</b></p>{}</div>"#,
            mutant.fate,
            mutant.kind,
            fields([("change", change)].into_iter().chain(advice(mutant).map(code)))
        )
    };
    let mutants: String = case.mutants.iter().filter(|it| it.got_through()).map(mutant).collect();
    item(&format!("<h4>{}</h4>", text(&case.id)), Some(&case.place), &mutants)
}

fn marked(Piece { texts, is_change }: &Piece<'_>) -> String {
    const LONGEST_CHANGE: usize = 300;
    if !is_change {
        return markup(texts[0]);
    }
    let sides = ["del", "ins"].into_iter().zip(texts).filter(|(_, words)| !words.is_empty());
    sides
        .map(|(tag, words)| format!("<{tag}>{}</{tag}>", markup(&excerpt(words, LONGEST_CHANGE))))
        .collect()
}
