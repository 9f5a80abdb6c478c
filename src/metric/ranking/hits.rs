//! Where in a ranking the relevant documents stand.

use crate::case::{Context, Relevant};

/// The first appearance of a document whose grade is above 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::metric) struct Hit {
    /// Ranks count from 1.
    pub rank: usize,
    pub grade: i32,
}

/// The hits of a ranking, best first. Later copies of a document keep their place and earn nothing.
pub(in crate::metric) fn hits<'a>(
    ranking: impl Iterator<Item = &'a str>,
    relevant: &Relevant,
) -> Vec<Hit> {
    let grades = relevant.grades();
    let mut seen = vec![false; grades.len()];
    let mut hits = Vec::new();
    for (id, rank) in ranking.zip(1..) {
        if let Some(at) = position(relevant, id)
            && grades[at].1 > 0
            && !std::mem::replace(&mut seen[at], true)
        {
            hits.push(Hit { rank, grade: grades[at].1 });
        }
    }
    hits
}

/// How many documents have at least the grade `level`.
pub(in crate::metric) fn count_relevant(relevant: &Relevant, level: i32) -> usize {
    relevant.grades().iter().filter(|(_, grade)| *grade >= level).count()
}

/// The contexts as a ranking, or `None` if they are passages whose documents are not named.
///
/// People write `contexts: [doc-1, doc-2]` for a ranking, so bare strings are read as ids if
/// anything in the list suggests that they are.
pub(in crate::metric) fn context_ids<'a>(
    contexts: &'a [Context],
    relevant: &Relevant,
) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let ids = || contexts.iter().map(|context| context.id().or(context.text()).unwrap_or_default());
    let is_ranking = contexts.iter().any(|context| context.id.is_some())
        || ids().any(|id| position(relevant, id).is_some())
        || ids().all(|id| could_be_id(id, relevant));
    is_ranking.then(ids)
}

/// An id is a single word or, if the case's own ids are titles, a text as short as a title.
fn could_be_id(text: &str, relevant: &Relevant) -> bool {
    const LONGEST_TITLE: usize = 100;
    // Passages in some scripts have no spaces, so only ASCII text counts as one word.
    let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_graphic());
    let is_name = |text: &str| {
        text.len() <= LONGEST_TITLE && !text.ends_with(['.', '。']) && !text.contains('\n')
    };
    is_word(text)
        || is_name(text)
            && (!text.contains(char::is_whitespace)
                || relevant.grades().iter().any(|(id, _)| id.contains(' ')))
}

fn position(relevant: &Relevant, id: &str) -> Option<usize> {
    relevant.grades().binary_search_by(|(judged, _)| judged.as_str().cmp(id)).ok()
}
