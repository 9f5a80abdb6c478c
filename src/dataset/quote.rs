//! The line that a problem points at.

use std::path::Path;

use super::text::Lines;
use crate::error::{Problem, Quote};
use crate::order::Order;

/// How many characters of a long line are shown, and how many of them come before the fault.
const WIDTH: usize = 120;
const LEAD: usize = 40;

/// Fills in the `quote` of each problem that has a line, reading each file once.
pub(crate) fn quote_lines(problems: &mut [Problem]) {
    let placed = problems.iter_mut().filter_map(|it| Some((it.place.as_ref()?, &mut it.quote)));
    let mut wanted: Vec<_> = placed.filter(|(at, quote)| at.line > 0 && quote.is_none()).collect();
    wanted.order_by_key(|&(place, _)| place);
    for of_file in wanted.chunk_by_mut(|a, b| a.0.path() == b.0.path()) {
        let path: &Path = of_file[0].0.path();
        let Ok(mut lines) = Lines::open(path) else { continue };
        let mut waiting = of_file.iter_mut().peekable();
        while waiting.peek().is_some()
            && let Ok(Some((line, here))) = lines.next()
        {
            while let Some((place, quote)) = waiting.next_if(|(place, _)| place.line == here.line) {
                **quote = Some(Box::new(excerpt(line, place.column as usize)));
            }
        }
    }
}

fn excerpt(line: &str, column: usize) -> Quote {
    let length = line.chars().count();
    let before = column.checked_sub(1).map(|before| before.min(length));
    let skipped = before.unwrap_or(0).saturating_sub(LEAD).min(length.saturating_sub(WIDTH));
    let mark = |is_cut: bool| is_cut.then_some('…');
    let shown = line.chars().skip(skipped).take(WIDTH);
    let (opening, closing) = (mark(skipped > 0), mark(skipped + WIDTH < length));
    let text = opening.into_iter().chain(shown).chain(closing).collect();
    Quote { text, before: before.map(|before| before - skipped + usize::from(skipped > 0)) }
}
