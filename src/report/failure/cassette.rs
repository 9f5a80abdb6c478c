//! Requests that the cassette lacks: whose they are, how they differ, and how to record them.

use crate::cassette::{MissedCases, Misses, Reason};
use crate::commands::Commands;
use crate::report::Paint;
use crate::report::figures::{shown, shown_all};
use crate::report::outputs::{Extent, OutputPair};
use crate::text::{counted, plain};

pub(super) fn missed(misses: &Misses, commands: &Commands, paint: Paint) -> Vec<String> {
    let mut lines = vec![format!("{}, so nothing was judged.", misses.summary())];
    for group in misses.shown() {
        lines.push(String::new());
        lines.extend(explained(group, misses.is_after_recording, paint));
    }
    let others = misses.groups[misses.shown().len()..].iter().flat_map(|group| &group.cases);
    let others: Vec<_> = others.collect();
    if !others.is_empty() {
        let heading =
            format!("  and {}: {}", counted(others.len(), "other"), shown_all(&others, ", "));
        lines.extend([String::new(), heading]);
    }
    lines.push(String::new());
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

fn explained(group: &MissedCases, is_after_recording: bool, paint: Paint) -> Vec<String> {
    let MissedCases { cases, request, file, reason } = group;
    let count = counted(cases.len(), "case");
    let mut lines = vec![format!("  {count}: {}", paint.strong(shown_all(cases, ", ")))];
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
            let verb = if is_after_recording { "is unsteady" } else { "changed" };
            for change in changes {
                say(format!("`{request}` {verb} in {}", paint.strong(shown(&change.part))));
                let comparison = OutputPair {
                    labels: ["recorded", "now"],
                    outputs: [&change.recorded, &change.sent],
                    has_unseen_change: false,
                };
                for (label, text) in comparison.fields(Extent::Brief, paint) {
                    say(format!("  {} {text}", paint.faint(format!("{label:<9}"))));
                }
            }
        }
    }
    lines
}
