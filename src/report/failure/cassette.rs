//! Requests that the cassette lacks: whose they are, how they differ, and how to record them.

use crate::cassette::{MissedCases, Misses, Reason};
use crate::commands::Commands;
use crate::report::Paint;
use crate::report::figures::{shown, shown_all};
use crate::report::outputs::{Extent, OutputPair};
use crate::text::{counted, plain};

/// How many causes are shown in full.
const MOST_SHOWN: usize = 3;

pub(super) fn missed(misses: &Misses, commands: &Commands, paint: Paint) -> Vec<String> {
    let (first, others) = misses.groups.split_at(misses.groups.len().min(MOST_SHOWN));
    let block = |group: &MissedCases| {
        let heading = heading(&group.cases, shown_all(&group.cases, ", "), paint);
        [vec![heading], cause(group, misses, Extent::Brief, paint)].concat()
    };
    let others: Vec<_> = others.iter().flat_map(|group| &group.cases).collect();
    let others = (!others.is_empty()).then(|| {
        let (count, ids) = (counted(others.len(), "other"), shown_all(&others, ", "));
        let explain = paint.action(commands.explain());
        vec![format!("  and {count}: {ids}"), format!("    To see why: {explain}")]
    });
    framed(first.iter().map(block).chain(others).collect(), misses, commands, paint)
}

/// Every case that missed. If `id` is among them, only its group, with the whole of what changed.
#[cfg(feature = "cli")]
pub(crate) fn every_miss(
    misses: &Misses,
    id: Option<&str>,
    commands: &Commands,
    paint: Paint,
) -> Vec<String> {
    let block = |group: &MissedCases, extent| {
        let ids = Vec::from_iter(group.cases.iter().map(|id| shown(id))).join(", ");
        [vec![heading(&group.cases, ids, paint)], cause(group, misses, extent, paint)].concat()
    };
    let is_asked = |case: &String| Some(case.as_str()) == id;
    let blocks = match misses.groups.iter().find(|group| group.cases.iter().any(is_asked)) {
        Some(group) => vec![block(group, Extent::Whole)],
        None => misses.groups.iter().map(|group| block(group, Extent::Brief)).collect(),
    };
    framed(blocks, misses, commands, paint)
}

fn heading(cases: &[String], ids: String, paint: Paint) -> String {
    format!("  {}: {}", counted(cases.len(), "case"), paint.strong(ids))
}

/// Puts `blocks` between what happened and what to do, which is the last line.
fn framed(
    blocks: Vec<Vec<String>>,
    misses: &Misses,
    commands: &Commands,
    paint: Paint,
) -> Vec<String> {
    let mut lines = vec![format!("{}, so nothing was judged.", misses.summary()), String::new()];
    for block in blocks {
        lines.extend(block);
        lines.push(String::new());
    }
    let record = paint.action(commands.record());
    let is_unsteady = |group: &MissedCases| !matches!(group.reason, Reason::NotKept(_));
    lines.push(match misses.is_after_recording {
        true if misses.groups.iter().any(is_unsteady) => format!(
            "Make the requests the same on each run, or match the text that changes with {} under `cassette`. What was recorded is kept.",
            paint.action("`ignore: [REGEX]`")
        ),
        true => format!("To send only what is missing: {record}"),
        false => {
            let calls = counted(misses.calls, "call");
            format!("If that is intended, record it, which makes about {calls}: {record}")
        }
    });
    lines
}

fn cause(group: &MissedCases, misses: &Misses, extent: Extent, paint: Paint) -> Vec<String> {
    let MissedCases { request, file, reason, .. } = group;
    let mut lines = Vec::new();
    let request = shown(request);
    let mut say = |words: String| lines.push(format!("    {words}"));
    match reason {
        Reason::New => say(format!("`{request}` is a new request")),
        Reason::FewerDraws => {
            say(format!("`{request}` is recorded, but fewer times than it is sent"))
        }
        Reason::Conflict => say(format!("{} has conflict markers", plain(&file.to_string()))),
        Reason::NotKept(why) => {
            say(format!("`{request}` was not kept, as the service {}", shown(why)))
        }
        Reason::Changed(changes) => {
            let verb = if misses.is_after_recording { "is unsteady" } else { "changed" };
            for change in changes {
                say(format!("`{request}` {verb} in {}", paint.strong(shown(&change.part))));
                let comparison =
                    OutputPair::new(["recorded", "now"], [&change.recorded, &change.sent]);
                for (label, text) in comparison.fields(extent, paint) {
                    say(format!("  {} {text}", paint.faint(format!("{label:<9}"))));
                }
            }
        }
    }
    lines
}
