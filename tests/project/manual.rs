//! The manual, held to what the binary does.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use crate::page::Page;
use crate::support::Project;
use crate::{files, read};

#[test]
#[cfg_attr(
    not(all(feature = "http", feature = "json-schema")),
    ignore = "needs the default features"
)]
fn every_suite_loads_and_those_that_call_nothing_pass() {
    let (mut loaded, mut passed) = (0, 0);
    for page in Page::all() {
        let project = page.project();
        for (path, suite) in page.suites() {
            let ran = project.evalgate(&["check", path]);
            if !cfg!(feature = "models") && ran.printed().contains("`models` feature") {
                continue;
            }
            ran.exits(0);
            loaded += 1;
            let calls_out = ["live: true", "function", "command"];
            if !calls_out.iter().any(|word| suite.contains(word))
                && !page.is("docs/reference/models.md")
            {
                project.evalgate(&["run", "--accept", path]).exits(0);
                passed += 1;
            }
        }
    }
    assert!(loaded >= 30 && passed >= 20, "only {loaded} loaded and {passed} ran");
}

#[test]
#[cfg(unix)]
fn the_readmes_first_failure_is_what_its_suite_prints() {
    let (page, suite) = (Page::at("README.md"), "evals/support.yaml");
    let project = page.project();
    project.evalgate(&["init"]).exits(0);
    project.edit(suite, "{function: answer}", "{command: [sh, answer.sh]}");
    project.evalgate(&["run", "--accept", suite]).exits(0);
    project.edit("evals/answer.sh", "14 days", "a month");
    let failure = page.blocks().find(|block| block.info == "text").unwrap();
    failure.assert_quoted_from(&project.evalgate(&["run", suite]).exits(1).stdout);
}

#[test]
fn the_quoted_failures_of_an_assertion_and_a_tool_call_are_what_their_suites_print() {
    for (page, suite, old, new) in [
        (
            "docs/reference/assertions.md",
            "evals/support.yaml",
            "Within 14 days",
            "Within two weeks",
        ),
        ("docs/tasks/agents.md", "evals/orders.yaml", "{id: 4711}", "{id: '4711'}"),
    ] {
        let page = Page::at(page);
        let project = page.project();
        project.evalgate(&["run", "--accept", suite]).exits(0);
        let ran = project.edit(suite, old, new).evalgate(&["run", suite]);
        let failure = page.blocks().find(|block| block.info == "text").unwrap();
        failure.assert_quoted_from(&ran.exits(1).stdout);
    }
}

#[test]
fn the_quoted_mutant_is_what_its_suite_prints() {
    let page = Page::at("docs/tasks/mutants.md");
    let missed = page.blocks().find(|block| block.info == "text").unwrap();
    missed.assert_quoted_from(&page.project().evalgate(&["run", "--mutants"]).exits(1).stdout);
}

#[test]
#[ignore = "needs python3"]
fn the_programs_of_the_pages_on_targets_pass_their_suites() {
    for (page, names) in [
        ("docs/reference/targets.md", &["checked"][..]),
        ("docs/tasks/other-systems.md", &["persistent", "program"]),
    ] {
        let ran = Page::at(page).project().run_and_accept();
        let suites = ran.exits(0).json()["suites"].as_array().unwrap();
        let passed = suites.iter().filter(|suite| suite["passed"] == true);
        assert_eq!(Vec::from_iter(passed.map(|suite| suite["name"].as_str().unwrap())), names);
    }
}

#[test]
#[cfg(feature = "http")]
#[ignore = "needs python3 and EVALGATE_CLIENTS_DIR"]
fn the_hosted_model_is_replayed_without_a_key_until_its_prompt_changes() {
    use crate::server::{Response, Server};
    use crate::support::Ran;

    let installed = std::env::var_os("EVALGATE_CLIENTS_DIR").expect("run .ci/clients DIR first");
    let sdk = std::fs::canonicalize(installed).unwrap().join("python");
    let page = Page::at("docs/tasks/hosted-model.md");
    let (project, model) = (page.project(), Server::new(|_| Response::completion("14 days.")));
    // The SDK takes a second to import, so the case is asked only once.
    project.edit("evals/support.yaml", "cases:", "run: {repeats: 1}\ncases:");
    let run = || {
        let mut binary = project.binary();
        binary.arg("run").env("PYTHONPATH", &sdk).env("OPENAI_BASE_URL", &model.url);
        binary.env_remove("OPENAI_API_KEY");
        binary
    };
    Ran::of(run().args(["--cassette", "record", "--accept"]).env("OPENAI_API_KEY", "sk-of-a-test"))
        .exits(0);
    let recorded = model.count();
    Ran::of(&mut run()).exits(0);
    project.edit("evals/answer.py", "14 days", "30 days");
    let miss = page.blocks().find(|block| block.info == "text").unwrap();
    miss.assert_quoted_from(&Ran::of(&mut run()).exits(1).stdout);
    assert_eq!((recorded, model.count()), (1, 1));
}

#[test]
#[cfg(feature = "http")]
fn the_forecast_of_calls_is_what_check_prints() {
    let page = Page::at("docs/tasks/cost.md");
    let forecast = page.blocks().find(|block| block.info == "text").unwrap();
    forecast.assert_quoted_from(&page.project().evalgate(&["check"]).exits(0).stdout);
}

#[test]
#[cfg(unix)]
fn the_look_at_one_case_is_what_its_suite_prints() {
    let page = Page::at("docs/tasks/looking.md");
    let project = page.project();
    project.evalgate(&["run", "--accept"]).exits(0);
    project.edit("evals/shop.sh", "14 days", "a month");
    let look = page.blocks().find(|block| block.info == "text").unwrap();
    look.assert_quoted_from(&project.evalgate(&["run", "--only", "refund"]).exits(1).stdout);
}

#[test]
fn the_table_of_stages_is_what_its_suite_prints() {
    let page = Page::at("docs/tasks/retrieval.md");
    let ran = page.project().evalgate(&["run", "--accept", "--cases", "evals/funnel.yaml"]);
    let table = page.blocks().find(|block| block.text.starts_with("recall by stage")).unwrap();
    for line in table.text.lines() {
        ran.says(line);
    }
}

#[test]
fn the_example_of_a_snapshot_opens() {
    let snapshot = "evals/snapshots/faq.snap";
    let project = Page::at("docs/reference/baselines.md").project();
    let ran = project.evalgate(&["compare", snapshot, snapshot, "--format", "json"]);
    assert_eq!(ran.exits(0).value("token_f1"), 0.75);
}

/// Those of `names` that no page of the reference has as a word of its code.
fn undocumented(names: BTreeSet<&str>) -> Vec<&str> {
    let word = Regex::new(r"\$?[\w-]+\^?").unwrap();
    let code: Vec<String> = Page::under("docs/reference/*.md").iter().map(Page::code).collect();
    let words: BTreeSet<&str> =
        code.iter().flat_map(|code| word.find_iter(code)).map(|word| word.as_str()).collect();
    names.into_iter().filter(|name| !words.contains(name)).collect()
}

#[test]
fn every_command_and_flag_is_documented() {
    let help = |command| Project::new().evalgate(&[command, "--help"]).stdout;
    let overview = Project::new().evalgate(&["--help"]).stdout;
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<&str> = listed
        .map_while(|line| line.split_whitespace().next())
        .filter(|command| *command != "help")
        .collect();
    let page = Page::at("docs/reference/commands.md").code();
    for command in &commands {
        assert!(page.contains(&format!("evalgate {command}")), "commands.md lacks `{command}`");
    }

    let helps: String = commands.into_iter().map(help).collect();
    let flag = Regex::new(r"--[a-z][\w-]+").unwrap();
    let mut flags: BTreeSet<&str> = flag.find_iter(&helps).map(|flag| flag.as_str()).collect();
    assert!(flags.remove("--help") && flags.contains("--noise"));
    assert_eq!(undocumented(flags), [""; 0]);
}

#[test]
fn every_variable_is_documented() {
    let source: String = files("src/**/*.rs").iter().map(|path| read(path)).collect();
    let variable = Regex::new(r"EVALGATE_[A-Z_]+").unwrap();
    let mut names: BTreeSet<&str> = variable.find_iter(&source).map(|it| it.as_str()).collect();
    // Only the crate's own tests read it.
    names.remove("EVALGATE_REFERENCE_DIR");
    assert!(names.contains("EVALGATE_CASSETTE"));
    assert_eq!(undocumented(names), [""; 0]);
}

#[test]
fn every_key_of_a_suite_is_documented() {
    fn keys(schema: &Value) -> BTreeSet<&str> {
        let own = schema["properties"].as_object().into_iter().flat_map(|map| map.keys());
        let parts = schema.as_object().into_iter().flat_map(|map| map.values());
        let parts = parts.chain(schema.as_array().into_iter().flatten());
        own.map(String::as_str).chain(parts.flat_map(keys)).collect()
    }
    let ran = Project::new().evalgate(&["schema"]);
    let keys = keys(ran.json());
    assert!(keys.contains("must_pass") && keys.contains("k1"));
    assert_eq!(undocumented(keys), [""; 0]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let letters = heading.trim_start_matches('#').trim().chars();
        let kept = letters.filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in Page::all() {
        let (prose, path) = (page.prose(), &page.path);
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            let leads_there = target.exists() && (heading.is_empty() || has_heading());
            assert!(leads_there, "{path:?} links to {link}");
        }
    }
}

#[test]
fn the_contents_list_every_page() {
    let contents = Page::at("docs/README.md");
    let (folder, links) = (contents.path.parent().unwrap(), contents.prose());
    for page in files("docs/**/*.md").iter().filter(|page| **page != contents.path) {
        let link = format!("({})", page.strip_prefix(folder).unwrap().display());
        assert!(links.contains(&link.replace('\\', "/")), "{page:?}");
    }
}

#[test]
fn the_manual_can_be_read_in_an_evening() {
    let words: usize = Page::under("docs/**/*.md").iter().map(Page::words).sum();
    assert!(words <= 34_000, "it has {words} words");
}

#[test]
fn the_table_of_a_matrix_is_what_its_suite_prints() {
    let page = Page::at("docs/tasks/matrix.md");
    let table = page.blocks().find(|block| block.info == "text").unwrap();
    page.project().evalgate(&["run", "--accept", "evals/capitals.yaml"]).says(table.text);
}

#[test]
#[cfg(feature = "http")]
fn the_imported_suite_is_what_its_config_gives() {
    let project = Page::at("docs/tasks/import.md").project();
    let shown = project.read("evals/promptfoo.yaml");
    std::fs::remove_file(project.path("evals/promptfoo.yaml")).unwrap();
    project.evalgate(&["import", "promptfooconfig.yaml"]).exits(1);
    assert_eq!(shown.split_once('\n').unwrap().1, project.read("evals/promptfoo.yaml"));
}
