//! The recipes of `docs/tasks/ci.md` and the guide.

use std::fs;

use serde_json::Value;

use crate::action::runner::{Repository, git, in_ci};
use crate::fixtures::in_repository;
use crate::support::{Project, Ran};

const ACTION: &str = ".github/actions/evalgate";

/// The YAML blocks that hold `words`; at least one.
pub fn recipes(words: &str) -> Vec<String> {
    let read = |page| fs::read_to_string(in_repository(page)).unwrap().replace('\r', "");
    let manual = read("docs/tasks/ci.md") + &read("docs/start/guide.md");
    let fenced = manual.split("```yaml").skip(1).map(|rest| rest.split_once('\n').unwrap().1);
    let blocks = fenced.map(|rest| rest.split("```").next().unwrap());
    let recipes: Vec<String> =
        blocks.filter(|block| block.contains(words)).map(String::from).collect();
    assert!(!recipes.is_empty());
    recipes
}

/// What the job `evals` runs, with the binary in place of cargo.
pub fn gitlab_script() -> String {
    let recipe: Value = serde_yaml::from_str(&recipes("CI_MERGE_REQUEST")[0]).unwrap();
    let lines = recipe["evals"]["script"].as_array().unwrap();
    let lines: Vec<&str> = lines.iter().map(|line| line.as_str().unwrap()).collect();
    lines.join("\n").replace("cargo test --no-fail-fast", "evalgate run")
}

#[test]
#[ignore = "needs actionlint"]
fn the_github_recipes_pass_actionlint() {
    let (project, metadata) = (Project::new(), format!("{ACTION}/action.yml"));
    git(&project, &["init"]);
    project.write(&metadata, fs::read(in_repository(&metadata)).unwrap());
    let live = recipes("comment:").remove(0) + &recipes("EVALGATE_LIVE: >-")[0];
    for (number, recipe) in recipes("runs-on:").iter().chain([&live]).enumerate() {
        project.write(&format!(".github/workflows/{number}.yml"), recipe);
    }
    Ran::of(&mut project.command("actionlint")).exits(0);

    let misspelt = recipes("comment:")[0].replace("comment:", "coment:");
    Ran::of(&mut project.write(".github/workflows/0.yml", misspelt).command("actionlint"))
        .exits(1)
        .says("coment");
}

#[test]
#[ignore = "takes seconds"]
fn the_gitlab_recipe_gates_on_the_base_unless_labelled() {
    let recipe: Value = serde_yaml::from_str(&recipes("CI_MERGE_REQUEST")[0]).unwrap();
    let script = gitlab_script();
    let repository = Repository::new();
    let pipeline = |variables: &[(&str, &str)]| {
        let clone = repository.shallow_clone("worse");
        let mut shell = in_ci(&clone, "sh");
        let ran = Ran::of(
            shell
                .args(["-ec", &script])
                .env("CI_PROJECT_DIR", clone.path(""))
                .envs(variables.iter().copied()),
        );
        assert!(
            clone.has(recipe["evals"]["artifacts"]["reports"]["junit"].as_str().unwrap()),
            "{}",
            ran.printed()
        );
        ran
    };
    let base = ("CI_MERGE_REQUEST_DIFF_BASE_SHA", repository.base.as_str());
    pipeline(&[]).exits(0);
    pipeline(&[base, ("CI_MERGE_REQUEST_LABELS", "not-evalgate-accept")])
        .exits(1)
        .says("regressed");
    pipeline(&[base, ("CI_MERGE_REQUEST_LABELS", "bug,evalgate-accept")]).exits(0).says("is set");
    pipeline(&[base, ("CI_MERGE_REQUEST_LABELS", "evalgate-accept:other,s")]).exits(1);
    let labels = ("CI_MERGE_REQUEST_LABELS", "evalgate-accept:other,bug,evalgate-accept:s");
    pipeline(&[base, labels]).exits(0).says("waived: exact_match went from 1.000 to 0.920");
}
