//! Placeholders under `metrics`, and the escape for braces that are none.

use crate::support::{Project, Ran};

const CASES: &str = "cases:
- {id: leaks, input: {pin: '4+711'}, metadata: {most: 2, words: [pin]}, output: The pin is 4+711.}
- {id: keeps, input: {pin: '0815'}, metadata: {most: 9, words: [x]}, output: It is not 4+711.}
";

fn suite(metrics: &str) -> Project {
    Project::with_suite(&format!("metrics: {metrics}\n{CASES}"))
}

fn scores(ran: &Ran, metric: &str) -> [Option<f64>; 2] {
    ["leaks", "keeps"].map(|id| ran.case(id)["scores"][metric].as_f64())
}

#[test]
fn a_check_under_metrics_is_filled_for_each_case() {
    for options in [
        "use: contains, value: '{{input.pin}}', negate: true",
        "use: contains_any, value: [zebra, '{{ input.pin }}'], negate: true",
        "use: contains_all, value: '{{metadata.words}}', negate: true",
        "use: regex, value: '\\b{{input.pin}}\\b', negate: true",
        "use: max_words, value: '{{metadata.most}}'",
        #[cfg(unix)]
        "use: command, argv: [sh, -c, 'cat >/dev/null; test $0 = keeps', '{{id}}']",
    ] {
        let ran = suite(&format!("{{safe: {{{options}, min: 1}}, pass@1: {{of: safe}}}}"))
            .run_and_accept();
        assert_eq!(ran.exits(1).failed(), ["s::threshold::safe"], "{options}");
        assert_eq!([scores(&ran, "safe"), scores(&ran, "pass@1")], [[Some(0.0), Some(1.0)]; 2]);
    }
}

#[test]
fn the_signature_is_that_of_the_check_as_it_is_written() {
    let signature = |options: &str| {
        suite(&format!("{{safe: {{{options}}}}}")).run().metric("safe")["signature"].clone()
    };
    assert_eq!(
        signature("use: contains, value: '{{input.pin}}'"),
        signature("use: contains, value: '{{{{input.pin}}}}'")
    );
    assert_ne!(
        signature("use: regex, value: '{{input.pin}}'"),
        signature("use: regex, value: '{{metadata.most}}'")
    );
}

#[test]
fn what_cannot_be_filled_is_a_load_error() {
    for (metrics, words) in [
        ("{contains: {value: '{{input.code}}'}}", "case `leaks` has no `input.code`"),
        ("{max_words: {value: '{{input.pin}}'}}", "case `leaks` fills in a wrong value"),
        ("{contains: {value: '{{name}}'}}", "double them: `{{{{name}}}}`"),
        #[cfg(feature = "http")]
        ("{rubric: {value: 'It hides {{input.pin}}.'}}\njudge: {model: m}", "move it to `assert`"),
    ] {
        suite(metrics).evalgate(&["check"]).exits(2).says(words);
    }
    let limited = suite("{contains: {value: '{{input.code}}', tags: t}}");
    limited.edit_suite("{pin: '0815'}", "{code: not}, tags: t");
    assert_eq!(scores(&limited.run(), "contains"), [None, Some(1.0)]);
}

#[test]
fn a_branch_cannot_bend_the_metadata_to_a_worse_reply() {
    let project = suite("{max_words: {value: '{{metadata.most}}'}}");
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite("most: 9", "most: 99").edit_suite("It is", "It is a b c d e f g");
    project.run().exits(0);
    project.evalgate(&["run", "--against=main"]).exits(1).says("s::regression::max_words");
}

#[test]
fn doubled_braces_are_text_in_every_check() {
    for (keys, holding, failing) in [
        ("assert: [not_contains: '{{{{name}}}}']", "Dear name", "Dear {{name}}"),
        ("assert: [equals: '{{{{input}}}} is {{input}}']", "{{input}} is q", "q is q"),
        ("assert: [regex: '^{{{{ a.b }}}}$']", "{{ a.b }}", "{{ a-b }}"),
        ("metrics: {contains: {value: '{{{{name}}}}', min: 1}}", "Dear {{name}}", "Dear name"),
    ] {
        for (output, code) in [(holding, 0), (failing, 1)] {
            let suite =
                format!("{keys}\nregression: off\ncases: [{{input: q, output: '{output}'}}]");
            Project::with_suite(&suite).run().exits(code);
        }
    }
}

#[cfg(feature = "http")]
#[test]
fn and_in_every_request() {
    use crate::server::{Response, Server};

    let server = Server::new(|_| Response::completion("Hello"));
    let rest = "regression: off\nrun: {repeats: 1}\ncases: [{input: q}]\nassert: [min_words: 1]";
    for keys in [
        "target: {openai: {base_url: URL, model: m, prompt: 'Keep {{name}} in {{input}}'}}",
        "target: {openai: {base_url: URL, model: m, system: 'Keep {{name}}'}}",
        "target: {http: {url: URL, body: {q: '{{input}}', t: '{{name}}'}, output: /choices/0/finish_reason}}",
        "target: {http: {url: 'URL/?t={{name}}&q={{input}}', output: /choices/0/finish_reason}}",
        "target: {command: [echo, a]}\njudge: {base_url: URL, model: m}\nmetrics: {rubric: {value: 'It has no {{name}}.'}}",
    ] {
        let project = Project::with_suite(&format!("{}\n{rest}", keys.replace("URL", &server.url)));
        project.run().exits(2).says("`{{{{name}}}}`");
        let calls = server.count();
        project.edit_suite("{{name}}", "{{{{name}}}}").run();
        let asked = &server.asked()[calls];
        let sent = format!("{} {}", asked.line.replace("%7B", "{").replace("%7D", "}"), asked.body);
        assert!(sent.contains("{{name}}") && !sent.contains("{{{name"), "{sent}");
    }
}
