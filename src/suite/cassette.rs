//! A suite's `cassette`, held against its other keys.

use super::Suite;
use crate::baseline::Outputs;
use crate::error::{Problem, Problems};
use crate::metric::Gauge;
use crate::targets::DeclaredTarget;

pub(super) fn check(suite: &mut Suite, has_judge: bool, problems: &mut Problems) {
    let Some(cassette) = &mut suite.cassette else { return };
    let place = cassette.place.clone();
    let mut refuse = |is_at_fault: bool, message: &str, help: &str| {
        if is_at_fault {
            problems.push(Problem::at(&place, message).help(help));
        }
    };
    let targets = [&suite.declared_target, &suite.declared_rival];
    let kinds: Vec<&str> = targets.into_iter().flatten().map(DeclaredTarget::kind).collect();
    refuse(
        suite.live,
        "a suite with a `cassette` needs no key, so it cannot be `live`",
        "remove `live: true`",
    );
    refuse(
        suite.outputs == Outputs::None,
        "a `cassette` commits the text of the cases, which `outputs: none` keeps out of files",
        "remove one of the two",
    );
    let is_timed = |gauge: Gauge| matches!(gauge, Gauge::LatencyP95);
    refuse(
        suite.gauges.iter().any(|it| is_timed(it.gauge) && it.limits.are_set()),
        "a replayed response takes no time, so a budget for latency would always be met",
        "move that budget to a `live` suite",
    );
    if kinds.contains(&"http") {
        return refuse(
            true,
            "an `http` target is the system itself, so a `cassette` would leave nothing to test",
            "start the system as a `command` with `services`, or write `live: true` in place of `cassette`",
        );
    }
    // `rrf` and `rerank` may have a function or a command within them.
    let runs_code = ["function", "command", "rrf", "rerank"].iter().any(|it| kinds.contains(it));
    let has_model = ["openai", "anthropic"].iter().any(|it| kinds.contains(it));
    // What does nothing for one entry of a matrix may be there for another.
    let is_alone = suite.found.entry.is_none();
    refuse(
        is_alone && !runs_code && !cassette.services.is_empty(),
        "`services` is for a `function` or a `command`, and the suite has neither",
        "write `cassette: true`, which records a model target and the judge",
    );
    refuse(
        is_alone && cassette.services.is_empty() && !has_judge && !has_model,
        "this `cassette` would record nothing, as the suite has no model target and no `judge`",
        "name what the system calls, as in `cassette: {services: [openai]}`",
    );
    let has_only_programs = kinds.contains(&"command") && !kinds.contains(&"function");
    for service in cassette.services.iter().filter(|it| it.url_env.is_none()) {
        refuse(
            has_only_programs,
            &format!(
                "a program cannot find the service `{}`, which has no `url_env`",
                service.name
            ),
            "name the variable from which the program reads that service's address",
        );
    }
    if !runs_code {
        cassette.services.clear();
    }
}
