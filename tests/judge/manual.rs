//! The manual's tasks that need a judge, against scripts that stand in for the models.

use serde_json::json;

use crate::mock::{system, texts};
use crate::server::{Response, Server};
use crate::support::Project;

/// The text of the page's first block in this language.
fn block<'a>(page: &'a str, language: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("```{language}")).unwrap();
    rest.split_once('\n').unwrap().1.split_once("```").unwrap().0
}

fn project(page: &str, path: &str, server: &Server) -> Project {
    let project = Project::new();
    project.write(path, block(page, "yaml").replace("http://localhost:11434", &server.url));
    project
}

#[test]
fn the_quoted_disagreement_is_what_its_suite_prints() {
    let page = include_str!("../../docs/tasks/judges.md");
    let server = Server::new(|asked| {
        let is_rude = texts(asked, "output") == ["Read the terms."];
        let (reason, score) = if is_rude { ("It is curt.", 1) } else { ("It is polite.", 5) };
        Response::completion(json!({"reason": reason, "score": score}).to_string())
    });
    let project = project(page, "evals/tone.yaml", &server);
    let unlabelled = project.evalgate(&["run", "--live", "--accept", "--format", "json"]);
    assert_eq!(unlabelled.exits(1).failed(), ["tone::agreement::judge"]);

    project.write("evals/data/labels.jsonl", block(page, "json"));
    let ran = project.evalgate(&["run", "--live", "--agreement"]);
    block(page, "text").lines().for_each(|line| _ = ran.exits(1).says(line));
}

#[test]
fn the_quoted_loss_is_what_its_suite_prints() {
    const BRIEF: &str = "Contact us.";
    let page = include_str!("../../docs/tasks/preference.md");
    let server = Server::new(|asked| match system(asked) {
        "Be helpful." => Response::completion("Open your order and choose Track."),
        "Be brief." => Response::completion(BRIEF),
        _ => {
            let winner = if texts(asked, "first") == [BRIEF] { "second" } else { "first" };
            Response::completion(json!({"reason": "It helps.", "winner": winner}).to_string())
        }
    });
    let project = project(page, "evals/replies.yaml", &server);
    project.evalgate(&["run", "--live", "--accept"]).exits(0);
    project.edit("evals/replies.yaml", "Be helpful.", "Be brief.");
    let ran = project.evalgate(&["run", "--live"]);
    block(page, "text").lines().for_each(|line| _ = ran.exits(1).says(line));
}
