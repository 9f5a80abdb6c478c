use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use serde_json::json;

use crate::fixtures::{accepted, crowded, mixed, report};
use crate::support::Project;

/// A report as a parser of GitHub's Markdown reads it.
#[derive(Default)]
pub struct Page {
    /// What is not code, where GitHub looks for mentions, links and emoji.
    pub prose: String,
    pub code: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Page {
    /// Panics on any construct that the report does not write itself, or leaves open.
    pub fn parse(markdown: &str) -> Self {
        let ours =
            r"^(</details>|<details( open)?><summary>[^<>@]*(<code>[^<>]*</code>)?</summary>)\n$";
        let ours = Regex::new(ours).unwrap();
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
        let (mut page, mut is_open, mut within) = (Self::default(), false, None);
        for event in Parser::new_ext(markdown, options) {
            if let (Event::Text(text) | Event::Code(text), Some(TagEnd::TableCell)) =
                (&event, within)
            {
                page.rows.last_mut().unwrap().last_mut().unwrap().push_str(text);
            }
            match event {
                Event::Start(Tag::TableHead | Tag::TableRow) => page.rows.push(Vec::new()),
                Event::Start(Tag::TableCell) => {
                    page.rows.last_mut().unwrap().push(String::new());
                    within = Some(TagEnd::TableCell);
                }
                Event::Start(Tag::CodeBlock(_)) => within = Some(TagEnd::CodeBlock),
                Event::Start(
                    Tag::Heading { .. }
                    | Tag::Paragraph
                    | Tag::Table(_)
                    | Tag::HtmlBlock
                    | Tag::Strong,
                ) => {}
                Event::End(_) => within = None,
                Event::Text(text) if within != Some(TagEnd::CodeBlock) => page.prose += &text,
                Event::Text(text) | Event::Code(text) => page.code.push(text.into_string()),
                Event::Html(html) => {
                    assert!(ours.is_match(&html), "{html}");
                    assert_eq!(html.starts_with("</"), is_open, "{html}");
                    is_open = !is_open;
                }
                other => panic!("{other:?} in:\n{markdown}"),
            }
        }
        assert!(!is_open);
        page
    }
}

#[test]
fn the_report_of_a_failed_run() {
    let markdown = report(&mixed(), "markdown").exits(2).stdout.clone();
    assert!(!Page::parse(&markdown).prose.contains('@'));
    insta::assert_snapshot!(markdown);
}

#[test]
fn the_report_of_a_passed_run() {
    insta::assert_snapshot!(report(&accepted(40), "markdown").exits(0).stdout);
}

#[test]
fn a_run_that_judged_nothing_is_not_shown_as_passed() {
    let project = Project::with_suite(
        "live: true\nmetrics: [exact_match]\ncases: [{input: q, expected: x, output: x}]",
    );
    report(&project, "markdown")
        .says("nothing was judged; 1 live suite was not run")
        .never_says("✅");
    report(&project, "html").says("<title>evalgate: nothing was judged");
}

#[test]
#[ignore = "takes seconds"]
fn any_run_fits_in_a_comment_and_accounts_for_what_it_leaves_out() {
    for suites in [1, 12, 120] {
        let markdown = report(&crowded(suites), "markdown").exits(1).stdout.clone();
        assert!(markdown.len() < 61_000, "{} bytes", markdown.len());
        let prose = Page::parse(&markdown).prose;
        let note = prose.split_once("Left out for length:").unwrap().1.replace(',', "");
        let left_out = |noun: &str| {
            let found = Regex::new(&format!(r"(\d+) {noun}")).unwrap().captures(&note);
            found.map_or(0, |found| found[1].parse::<usize>().unwrap())
        };
        assert_eq!(markdown.matches("<summary>❌").count() + left_out("failure"), 31 * suites);
        assert_eq!(markdown.matches("\n### ").count() + left_out("suite"), suites + 1);
        assert!(
            markdown.matches("<details open>").count() >= suites.min(12),
            "each shows its first failure"
        );
    }
}

#[test]
fn any_tag_stays_in_its_cell() {
    let pieces =
        ["`", "``", "|", "\\", "*", "_", "~", "$", "<b>", "&amp;", "[a](b)", "!", "@a", " x", "北"];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..8 {
        let mut tag = |_| -> String {
            (0..random.usize(1..7))
                .map(|_| random.choice(pieces).unwrap())
                .collect::<String>()
                .trim()
                .into()
        };
        let tags: std::collections::BTreeSet<String> = (0..25).map(&mut tag).collect();
        let project =
            Project::with_suite("metrics: [exact_match]\nregression: off\ndataset: c.jsonl");
        let rows = tags
            .iter()
            .map(|tag| json!({"input": tag, "expected": "x", "output": "x", "tags": [tag]}));
        let page = Page::parse(
            &report(project.write_rows("evals/c.jsonl", rows), "markdown").exits(0).stdout,
        );
        for tag in &tags {
            assert!(
                page.rows.iter().any(|row| row == &[tag, "1", "1.000"]),
                "{tag} in {:?}",
                page.rows
            );
        }
    }
}

#[test]
fn the_mutants_that_got_through_are_listed_whether_or_not_the_test_passes() {
    let project = crate::fixtures::weak();
    for (settings, code) in [("{skip", 1), ("{min: 0.5, skip", 0)] {
        let flags = ["run", "--mutants", "--format", "markdown"];
        let ran = project.edit_suite("{skip", settings).evalgate(&flags);
        ran.exits(code).says("| `number` | 0 | 1 | 0% |").says("add     - contains: 14 days");
        assert_eq!(ran.stdout.matches("MISSED").count(), 1);
        assert!(ran.stdout.lines().all(|line| !line.trim_start().starts_with("::")));
    }
}
