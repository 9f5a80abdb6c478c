//! The `cassette` key.

use crate::support::Project;

const PROGRAM: &str = "target: {command: [cat]}";
const CASES: &str = "cases: [{input: a, expected: a}]";

#[test]
fn a_cassette_that_cannot_work_does_not_load() {
    let openai = "cassette: {services: [openai]}";
    for (target, keys, words) in [
        (PROGRAM, &*format!("{openai}\nlive: true"), "cannot be `live`"),
        (PROGRAM, &format!("{openai}\noutputs: none"), "`outputs: none`"),
        ("target: {http: {url: 'http://localhost/ask'}}", "cassette: true", "the system itself"),
        ("target: {openai: {model: m}}", openai, "`services` is for a `function` or a `command`"),
        (PROGRAM, "cassette: true", "would record nothing"),
        (PROGRAM, "cassette: record", "chosen with `--cassette`"),
        (PROGRAM, "cassette: {service: [openai]}", "did you mean `services`"),
        (PROGRAM, "cassette: {services: []}", "lists no service"),
        (PROGRAM, "cassette: {services: openai}", "write it like `[openai]`"),
        (PROGRAM, "cassette: {services: [opnai]}", "`opnai` has no `url`"),
        (PROGRAM, "cassette: {services: [openai, openai]}", "give each service its own"),
        (PROGRAM, "cassette: {services: {judge: {}}}", "cannot be the name of a service"),
        (PROGRAM, "cassette: {services: {openai: {url: 'ftp://a'}}}", "not a valid `http://`"),
        (PROGRAM, "cassette: {services: {s: {url: 'http://localhost'}}}", "no `url_env`"),
        (PROGRAM, "cassette: {services: [openai], ignore: ['.*']}", "matches every text"),
    ] {
        let suite = format!("{target}\n{keys}\nmetrics: [exact_match]\n{CASES}\n");
        Project::with_suite(&suite).evalgate(&["check"]).exits(2).says(words).says("s.yaml:2");
    }
    let timed = format!(
        "{PROGRAM}\n{openai}\nmetrics: {{exact_match: 1, latency_p95: {{max: 1}}}}\n{CASES}"
    );
    Project::with_suite(&timed).evalgate(&["check"]).exits(2).says("would always be met");
}

#[test]
fn recording_less_or_ignoring_more_needs_approval() {
    let cassette = "cassette: {services: [openai, gemini]}";
    let project = Project::with_suite(&format!(
        "{PROGRAM}\n{cassette}\nmetrics: {{exact_match: 0}}\n{CASES}"
    ));
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite(cassette, "");
    project.evalgate(&["run", "--against", "main"]).exits(1).says("`cassette` is gone");
}
