//! Finds the page that shares the most words with a question.

use std::collections::BTreeSet;

/// One page to a line.
const PAGES: &str = include_str!("pages.txt");

pub fn best_page(question: &str) -> Option<&'static str> {
    let asked = keywords(question);
    let scored = PAGES.lines().map(|page| (keywords(page).intersection(&asked).count(), page));
    scored.filter(|&(shared, _)| shared > 0).max().map(|(_, page)| page)
}

/// Short words like "the" are on every page, so they are left out.
fn keywords(text: &str) -> BTreeSet<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| word.len() > 3).map(str::to_lowercase).collect()
}
