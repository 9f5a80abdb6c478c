//! The manual's Rust, compiled and run. Each module holds one snippet as its page has it.

use std::process::ExitCode;

use crate::page::Page;
use crate::support::{Project, Ran};

/// Stands for the reader's crate.
mod my_app {
    pub struct Index(Vec<Hit>);

    pub struct Hit {
        pub id: String,
        pub text: String,
    }

    impl Index {
        pub fn load() -> Self {
            Self(vec![Hit { id: "network".into(), text: "It listens on port 8420.".into() }])
        }

        pub fn search(&self, _question: &str) -> Vec<&Hit> {
            self.0.iter().collect()
        }
    }

    pub fn generate(_question: &str, _hits: &[&Hit]) -> String {
        "8420".into()
    }

    #[cfg(feature = "tokio")]
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Order {
        id: String,
        cents: u32,
    }

    #[cfg(feature = "tokio")]
    pub async fn refund(order: Order, model: Option<&str>) -> Result<Order, &'static str> {
        model.map(|_| order).ok_or("no model")
    }

    pub fn fixture(number: usize) -> serde_json::Value {
        serde_json::json!({"input": number, "expected": 8420})
    }

    pub fn answer(_question: &str) -> evalgate::Reply {
        evalgate::Reply::new("8420").with_contexts(["It listens on port 8420."])
    }
}

mod running {
    use super::my_app;

    use std::sync::LazyLock;

    use evalgate::{Context, Reply};

    static INDEX: LazyLock<my_app::Index> = LazyLock::new(my_app::Index::load);

    fn main() -> std::process::ExitCode {
        evalgate::harness!()
            .target("answer", |request| {
                let hits = INDEX.search(request.text());
                Reply::new(my_app::generate(request.text(), &hits))
                    .with_contexts(hits.iter().map(|hit| Context::new(&hit.id, &hit.text)))
            })
            .run()
    }

    #[test]
    fn replies_with_ids_and_texts() {
        let project = super::faq("{exact_match: 1, answer_in_context@1: 1, recall@1: 1}");
        super::as_harness(main, &project, "recall@1");
    }
}

mod own_metric {
    use super::my_app;

    fn main() -> std::process::ExitCode {
        evalgate::harness!()
            .target("answer", |request| my_app::answer(request.text()))
            .metric("starts_right", 1, |sample| {
                sample.expected().iter().any(|answer| sample.output().starts_with(answer))
            })
            .metric("brief", 1, |sample| {
                let words = sample.output().split_whitespace().count();
                evalgate::Score::new(words <= 40).because(format!("it has {words} words"))
            })
            .run()
    }

    #[test]
    fn is_named_like_any_other() {
        super::as_harness(main, &super::faq("{starts_right: 1, brief: 1}"), "starts_right");
    }
}

mod private_code {
    use super::my_app::answer;

    /// The snippet's `#[test]` would run on this crate's own suites, so it is taken off.
    macro_rules! not_a_test {
        (#[test] $function:item) => {
            $function
        };
    }

    not_a_test! {
        #[test]
        fn answers() {
            evalgate::harness!()
                .suites("evals/faq.yaml")
                .target("answer", |request| answer(request.text()))
                .check();
        }
    }

    #[test]
    fn is_checked() {
        let project = super::faq("{exact_match: 1}");
        if super::in_child(answers, &project, "faq::").is_some() {
            assert!(project.read("evals/snapshots/faq.snap").contains("exact_match=1"));
        }
    }
}

#[cfg(feature = "tokio")]
mod async_code {
    use super::my_app;

    fn main() -> std::process::ExitCode {
        evalgate::harness!()
            .async_target("refund", |request| async move {
                let order: my_app::Order = request.parse()?;
                evalgate::Reply::json(&my_app::refund(order, request.param("model")).await?)
            })
            .run()
    }

    #[test]
    fn passes_its_suite() {
        super::passes(
            main,
            &super::Page::at("docs/reference/rust.md").project(),
            "refunds@large::threshold",
        );
    }
}

mod stubbed_tools {
    use super::my_app;

    fn main() -> std::process::ExitCode {
        evalgate::harness!()
            .target("agent", |request| {
                let order = request.call_tool("find_order", r#"{"id": 4711}"#)?;
                Ok::<_, evalgate::Error>(my_app::answer(&order))
            })
            .run()
    }

    #[test]
    fn pass_their_suite() {
        let test = "agent::threshold::assertions";
        super::passes(main, &super::Page::at("docs/reference/rust.md").project(), test);
    }
}

mod cases_from_code {
    use super::my_app;

    fn main() -> std::process::ExitCode {
        evalgate::harness!()
            .cases("generated", || (0..50).map(my_app::fixture))
            .target("answer", |request| my_app::answer(request.text()))
            .run()
    }

    #[test]
    fn pass_their_suite() {
        let test = "generated::threshold::exact_match";
        super::passes(main, &super::Page::at("docs/reference/rust.md").project(), test);
    }
}

fn faq(metrics: &str) -> Project {
    let cases = "[{input: Which port, expected: 8420, relevant: network}]";
    let project = Project::new();
    let suite = format!("target: {{function: answer}}\nmetrics: {metrics}\ncases: {cases}");
    project.write("evals/faq.yaml", suite);
    project
}

/// Checks that `main` passes the suite `faq`, with its threshold on `metric`.
fn as_harness(main: fn() -> ExitCode, project: &Project, metric: &str) {
    passes(main, project, &format!("faq::threshold::{metric}"));
}

/// Checks that `main` passes the suite of `test`, which is among its tests.
fn passes(main: fn() -> ExitCode, project: &Project, test: &str) {
    let suite = &test[..test.find("::").unwrap() + 2];
    if let Some(ran) = in_child(|| assert_eq!(main(), ExitCode::SUCCESS), project, suite) {
        ran.says(test);
    }
}

/// A harness reads the arguments and variables of its process, so the calling test runs again in one
/// of its own, which does `work` and gets `None`.
fn in_child(work: impl FnOnce(), project: &Project, filter: &str) -> Option<Ran> {
    const IS_CHILD: &str = "SNIPPET_AS_HARNESS";
    if std::env::var_os(IS_CHILD).is_some() {
        work();
        return None;
    }
    let mut child = project.command(std::env::current_exe().unwrap());
    // libtest heeds the first filter, and the harness the second.
    child.args([std::thread::current().name().unwrap(), filter]).env(IS_CHILD, "1");
    child.env("CARGO_MANIFEST_DIR", project.path("")).env("EVALGATE_ACCEPT", "1");
    let ran = Ran::of(&mut child);
    ran.exits(0);
    Some(ran)
}

#[test]
fn every_snippet_of_the_manual_is_compiled() {
    let bare = |code: &str| -> String {
        let lines = code.lines().filter(|line| !line.starts_with("//"));
        lines.flat_map(str::split_whitespace).collect()
    };
    // `guide.rs` builds those of the guide.
    let guide = Page::at("docs/start/guide.md").code();
    let (compiled, pages) = (bare(include_str!("snippets.rs")) + &bare(&guide), Page::all());
    let blocks = pages.iter().flat_map(Page::blocks);
    let snippets: Vec<_> = blocks.filter(|block| block.info.starts_with("rust")).collect();
    assert!(!snippets.is_empty());
    for snippet in snippets {
        assert!(compiled.contains(&bare(snippet.text)), "not compiled:\n{}", snippet.text);
    }
}
