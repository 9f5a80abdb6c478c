//! Errors and warnings, laid out like rustc's.

use super::Paint;
use crate::error::{Problem, Problems};
use crate::text::{counted, excerpt, plain};

pub(crate) fn errors(problems: &Problems, paint: Paint) -> String {
    let mut blocks: Vec<String> =
        problems.kept.iter().map(|problem| block(&paint.bad("error"), problem, paint)).collect();
    blocks.extend(
        (problems.dropped > 0)
            .then(|| format!("… and {}", counted(problems.dropped, "more error"))),
    );
    blocks.extend(problems.hints.iter().map(|hint| block(&paint.caution("warning"), hint, paint)));
    blocks.join("\n\n")
}

/// Each ends in a line break.
pub(crate) fn warnings(suite: &str, warnings: &[Problem], paint: Paint) -> String {
    let of_suite = |warning: &Problem| match warning.place {
        Some(_) => warning.clone(),
        None => Problem { message: format!("{suite}: {}", warning.message), ..warning.clone() },
    };
    warnings
        .iter()
        .map(|warning| block(&paint.caution("warning"), &of_suite(warning), paint) + "\n")
        .collect()
}

fn block(severity: &str, problem: &Problem, paint: Paint) -> String {
    const LONGEST_MESSAGE: usize = 2_000;
    let number = problem
        .place
        .as_ref()
        .filter(|_| problem.quote.is_some())
        .map_or(" ".into(), |place| place.line.to_string());
    let gutter = " ".repeat(number.len());
    let mut lines = vec![format!(
        "{severity}: {}",
        paint.strong(plain(&excerpt(&problem.message, LONGEST_MESSAGE)))
    )];
    lines.extend(
        problem.place.iter().map(|place| {
            format!("{gutter}{} {}", paint.action("-->"), plain(&format!("{place:#}")))
        }),
    );
    if let Some(quote) = &problem.quote {
        lines.push(paint.action(format!("{gutter} |")));
        lines.push(format!("{} {}", paint.action(format!("{number} |")), plain(&quote.text)));
        let indent = quote.before.map(|before| {
            plain(&quote.text.chars().take(before).collect::<String>()).chars().count()
        });
        let caret = indent
            .map_or(String::new(), |indent| format!(" {}{}", " ".repeat(indent), paint.bad("^")));
        lines.push(format!("{}{caret}", paint.action(format!("{gutter} |"))));
    }
    lines.extend(
        problem
            .help
            .iter()
            .map(|help| format!("{gutter} {} {}", paint.action("= help:"), plain(help))),
    );
    lines.join("\n")
}
