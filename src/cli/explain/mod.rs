//! `evalgate explain`.

mod arguments;
mod case;
mod changes;
mod source;

pub(super) use arguments::Arguments;

use self::source::Sourced;
use super::{Console, Exit};
use crate::error::{Problem, Problems, nearest};
use crate::outcome::{CaseOutcome, CaseResult, Results, State};
use crate::report::Paint;
use crate::text::plain;

pub(super) fn explain(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let Sourced { mut outcome, origin } = source::find(arguments)?;
    let results = match &mut outcome.state {
        State::NotLoaded(problems) | State::NotMeasured(problems) => {
            return Err(std::mem::take(problems));
        }
        _ => outcome.results().ok_or_else(|| {
            Problem::new("that run measured nothing").help("name a folder from one that did")
        })?,
    };
    let page = Page { results, paint: console.out };
    let body = match &arguments.id {
        Some(id) => page.case(find_case(results, id, arguments)?),
        None => page.changes(&outcome, arguments),
    };
    let origin: Vec<String> = origin.iter().map(|line| console.out.faint(line)).collect();
    console.print(&format!("{}\n\n{}\n", origin.join("\n"), body.join("\n")))?;
    Ok(Exit::Passed)
}

fn find_case<'a>(
    results: &'a Results,
    id: &str,
    arguments: &Arguments,
) -> Result<&'a CaseOutcome, Problem> {
    results.case(id).ok_or_else(|| {
        let ids = || results.cases.iter().map(|case| case.id.as_str());
        let help = match nearest(id, ids()).or_else(|| ids().find(|known| known.contains(id))) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("see its cases with `{} --cases`", arguments.command()),
        };
        Problem::new(format!("that run has no case `{id}`")).help(help)
    })
}

/// What both views draw on. Each gives its lines.
#[derive(Clone, Copy)]
struct Page<'a> {
    results: &'a Results,
    paint: Paint,
}

impl Page<'_> {
    fn heading(self, case: &CaseOutcome) -> String {
        self.paint.named(&plain(&case.id), &case.place)
    }

    /// The texts of a case, each through `show`.
    fn fields(self, case: &CaseOutcome, show: fn(&str) -> String) -> Vec<String> {
        let all = |texts: &[String], separator| {
            (!texts.is_empty())
                .then(|| texts.iter().map(|text| show(text)).collect::<Vec<_>>().join(separator))
        };
        let before = case.before.as_ref().and_then(|before| before.output());
        let ranking = |result: &CaseResult| all(&result.reply.retrieved(), ", ");
        let given = |result: &CaseResult| {
            result.reply.shown().as_deref().map(show).or_else(|| ranking(result))
        };
        let fields = [
            ("about", case.description().map(show)),
            ("input", Some(show(&case.input))),
            ("expected", all(&case.expected, " | ")),
            ("relevant", all(&case.relevant, ", ")),
            ("before", before.map(show)),
            (
                if before.is_some() { "now" } else { "output" },
                case.now.reply.shown().as_deref().map(show),
            ),
            ("got", ranking(&case.now)),
            ("error", case.now.error.as_deref().map(|error| self.paint.bad(show(error)))),
            ("rival", case.rival.as_deref().and_then(given)),
        ];
        fields.into_iter().filter_map(|(label, text)| Some(self.field(label, &text?))).collect()
    }

    fn field(self, label: &str, text: &str) -> String {
        format!("  {}  {text}", self.paint.faint(format!("{label:8}")))
    }

    /// Like `1.000 → 0.500`. `None` if the metric does not score the case.
    fn score(self, case: &CaseOutcome, metric: usize) -> Option<String> {
        let now = case.now.scores[metric]?;
        let is_lower_better = self.results.metrics[metric].pooling.is_lower_better();
        Some(match case.before.as_ref().and_then(|before| before.scores[metric]) {
            Some(before) if now != before && (now > before) == is_lower_better => {
                format!("{before:.3} → {}", self.paint.bad(format!("{now:.3}")))
            }
            Some(before) if now != before => {
                format!("{before:.3} → {}", self.paint.good(format!("{now:.3}")))
            }
            _ => format!("{now:.3}"),
        })
    }
}
