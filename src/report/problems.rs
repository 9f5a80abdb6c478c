//! Errors and warnings, laid out like rustc's.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Paint;
use super::figures::more_of;
use crate::error::{Problem, Problems, Quote};
use crate::text::{excerpt, plain};

pub(crate) fn errors(problems: &Problems, paint: Paint) -> String {
    let mut blocks: Vec<String> =
        problems.kept.iter().map(|problem| block(Level::ERROR, problem, paint)).collect();
    blocks.extend(more_of(problems.dropped, 0, "error"));
    blocks.extend(problems.hints.iter().map(|hint| block(Level::WARNING, hint, paint)));
    blocks.join("\n\n")
}

/// Each warning ends in a line break. One without a place is prefixed with `suite`.
pub(crate) fn warnings(suite: &str, warnings: &[Problem], paint: Paint) -> String {
    let of_suite = |warning: &Problem| match warning.place {
        Some(_) => warning.clone(),
        None => Problem { message: format!("{suite}: {}", warning.message), ..warning.clone() },
    };
    warnings.iter().map(|warning| block(Level::WARNING, &of_suite(warning), paint) + "\n").collect()
}

fn block(level: Level<'_>, problem: &Problem, paint: Paint) -> String {
    const LONGEST_MESSAGE: usize = 2_000;
    let title = level.clone().primary_title(plain(&excerpt(&problem.message, LONGEST_MESSAGE)));
    // A quote may be part of a line, so the library cannot work out the column from it.
    let origin = problem.place.iter().map(|place| Origin::path(plain(&format!("{place:#}"))));
    let quoted = problem.place.iter().zip(&problem.quote);
    let head = Group::with_title(title).elements(origin);
    let body = Group::with_level(level.clone())
        .elements(quoted.map(|(place, quote)| snippet(quote, place.line)))
        .elements(problem.help.iter().map(|help| Level::HELP.message(plain(help))));
    let renderer = if paint == Paint::NONE { Renderer::plain() } else { Renderer::styled() };
    // The library draws an extra bar after the first group, unless that is empty.
    let groups = [Group::with_level(level), head, body];
    // Quotes are already cut to length, and must not be cut again.
    renderer.term_width(usize::from(u16::MAX)).render(&groups).trim().into()
}

fn snippet(quote: &Quote, line: u32) -> Snippet<'_, Annotation<'_>> {
    let text = plain(&quote.text);
    let caret = quote.before.map(|before| {
        let before = plain(&quote.text.chars().take(before).collect::<String>()).chars().count();
        let start = text.chars().take(before).map(char::len_utf8).sum();
        AnnotationKind::Primary.span(start..start)
    });
    Snippet::source(text).line_start(line as usize).fold(false).annotations(caret)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Place;

    fn shown(text: &str, before: Option<usize>) -> String {
        let place = Place::file("a.csv").at(12, before.map_or(0, |_| 900));
        let quote = Some(Box::new(Quote { text: text.into(), before }));
        errors(&Problem { quote, ..Problem::at(&place, "bad").help("mend") }.into(), Paint::NONE)
    }

    #[test]
    fn the_caret_is_under_the_fault_after_wide_and_escaped_characters() {
        let shown = shown("北京\tx", Some(3));
        let lines = [
            "error: bad",
            "  --> a.csv:12:900",
            "   |",
            "12 | 北京\\tx",
            "   |       ^",
            "   = help: mend",
        ];
        assert_eq!(shown, lines.join("\n"));
    }

    #[test]
    fn any_line_is_shown_with_any_column() {
        for text in ["", " ", "\u{3000}::x", "e\u{301}\u{202e}", &"\u{1b}😀".repeat(60)] {
            for before in (0..=text.chars().count()).map(Some).chain([None]) {
                let shown = shown(text, before);
                assert!(shown.contains(plain(text).trim()) && shown.ends_with("mend"), "{shown}");
                assert_eq!(shown.contains('^'), before.is_some(), "{shown}");
            }
        }
    }
}
