//! Text that looks like markup or a command stays text. The page's turn is in `browser.rs`.

use regex::Regex;

use crate::annotations::annotations;
use crate::fixtures::{HOSTILE, hostile, report};
use crate::markdown::Page;

/// The start of [`HOSTILE`], as a person should see it.
const SPELT_OUT: &str = r"::error::a <script>alert(1)</script> ]]> | @name \u{1b}[31m\0\n---\n";

/// The same as an output, which keeps its lines.
fn as_output(label: &str) -> String {
    format!("{label}  \\{}", SPELT_OUT.replace(r"\n", "\n    │         "))
}

#[track_caller]
fn assert_inert(log: &str) {
    let is_obeyed = |character: char| character.is_control() || character == '\u{202e}';
    for line in log.split('\n') {
        let is_command = line.trim_start().starts_with("::") || line.contains("##[");
        assert!(!is_command && !line.contains(is_obeyed) && line.trim() != "---", "{line:?}");
    }
}

#[test]
fn no_format_gives_a_terminal_or_a_runner_an_order() {
    let project = hostile();
    for format in ["text", "json", "markdown", "junit", "html"] {
        let ran = project.evalgate(&["run", "--cases", "--format", format]);
        assert_inert(&ran.exits(2).says("alert(1)").printed());
    }
}

#[test]
fn the_terminal_spells_it_out() {
    let ran = report(&hostile(), "text");
    for label in ["input   ", "expected"] {
        ran.says(&format!("{label}  \\{SPELT_OUT}"));
    }
    ran.says(&as_output("before  ")).says(r#"<img src=x><!-- "&\u{9b}\u{202e}"#);
}

#[test]
fn json_gives_it_back_whole() {
    let ran = hostile().run();
    assert_eq!(ran.case(&format!("{HOSTILE}0"))["output"], HOSTILE);
}

#[test]
fn markdown_holds_it_only_as_code() {
    let page = Page::parse(&report(&hostile(), "markdown").stdout);
    for piece in ["@name", "script", "error::", "]]", "|", "---", "`", "img"] {
        assert!(!page.prose.contains(piece), "{piece} in {}", page.prose);
    }
    assert!(page.code.iter().any(|code| code.contains(&as_output("before  "))));
    let of_the_tag = page.rows.iter().find(|row| row[0].contains(SPELT_OUT)).unwrap();
    assert_eq!(of_the_tag[1..], ["6", "0.000 (−1.000)"]);
}

#[test]
fn junit_holds_it_only_as_text() {
    let xml = report(&hostile(), "junit").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let ours = ["testsuites", "testsuite", "testcase", "failure", "error", "system-out"];
    for node in document.root_element().descendants().filter(|node| !node.is_text()) {
        assert!(ours.contains(&node.tag_name().name()), "{node:?}");
    }
    let holds_it = |text: Option<&str>| text.is_some_and(|text| text.contains(SPELT_OUT));
    assert!(document.descendants().any(|node| holds_it(node.attribute("name"))));
    for element in ["failure", "error", "system-out"] {
        assert!(
            document.descendants().any(|node| node.has_tag_name(element) && holds_it(node.text())),
            "{element}"
        );
    }
}

#[test]
fn it_cannot_add_an_annotation_or_a_property() {
    let commands = annotations(&hostile());
    let ours = Regex::new(r"^::(error|warning) file=[^,:]+,line=\d+,title=[^,:]+::(.*)$").unwrap();
    for command in commands.lines() {
        let message = &ours.captures(command).unwrap_or_else(|| panic!("{command}"))[2];
        assert_inert(&message.replace("%0A", "\n"));
        assert_inert(&command[2..]);
    }
    assert!(commands.contains(SPELT_OUT));
}
