//! A cassette under `--against`, and when its suite moves.

use std::fs;

use serde_json::json;

use crate::server::Response;
use crate::support::Ran;
use crate::team::{FOLDER, Team, assert_fails_with, counts};

fn on_main(team: Team) -> Team {
    let team = team.recorded();
    team.write(".gitignore", "/*\n!/evals\n").git(&["init", "-q", "-b", "main"]).commit();
    team
}

fn against(team: &Team, mode: &str) -> Ran {
    Ran::of(team.binary_in(mode).args(["--against", "main"]))
}

/// One case, whose reply repeats the prompt and is judged by the rubric `Is polite`.
fn judged() -> Team {
    let team = Team::with(json!({}), 0, "", |asked| match asked.body["model"] == "judge" {
        true => Response::completion(json!({"reason": "fine", "score": 1}).to_string()),
        false => Response::completion(asked.body["messages"][0]["content"].clone()),
    });
    let server = "base_url: '${PROVIDER}/v1', api_key_env: OPENAI_API_KEY";
    let suite = format!(
        "target: {{openai: {{{server}, model: m, system: First.}}}}\njudge: {{{server}, model: judge}}\n\
         cassette: true\nrun: {{repeats: 1}}\ncases: [{{id: c, input: q, assert: [rubric: Is polite]}}]\n"
    );
    team.write("evals/s.yaml", suite);
    on_main(team)
}

fn holds(team: &Team, words: &str) -> bool {
    team.cassette().values().any(|file| file.contains(words))
}

#[test]
fn the_refs_rubric_on_the_same_reply_comes_from_the_refs_cassette() {
    let team = judged();
    team.edit_suite("Is polite", "Is brief");
    assert_eq!(counts(&against(&team, "record")), [2, 1, 0]);
    assert!(!holds(&team, "Is polite"));
    assert_eq!(counts(&against(&team, "")), [3, 0, 0]);
}

#[test]
fn the_refs_rubric_on_a_new_reply_is_kept_for_as_long_as_that_reply() {
    let team = judged();
    team.edit_suite("Is polite", "Is brief").edit_suite("First.", "Second.");
    let team = team.recorded();
    let command = "evalgate run evals/s.yaml --cassette record --against main";
    assert_fails_with(&against(&team, ""), &["about 1 call", command]);
    assert_eq!(counts(&against(&team, "record")), [2, 1, 0]);
    let files = team.cassette();
    assert_eq!((counts(&team.run_in("record")), team.cassette()), ([2, 0, 0], files));
    assert_eq!(counts(&against(&team, "")), [3, 0, 0]);

    team.edit_suite("Is brief", "Is true");
    team.run_in("record");
    assert!(holds(&team, "Is polite") && !holds(&team, "Is brief"));
    team.edit_suite("Second.", "Third.");
    team.run_in("record");
    assert!(!holds(&team, "Is polite") && !holds(&team, "Second."));
}

#[test]
fn the_refs_cassette_is_searched_last_and_never_under_refresh() {
    let team = on_main(Team::new(1, "run: {repeats: 1}"));
    assert_eq!(counts(&against(&team, "refresh")), [0, 1, 0]);
    team.take("received");
    against(&team, "").exits(0);
    fs::remove_dir_all(team.path(FOLDER)).unwrap();
    against(&team, "").exits(0);
    assert_eq!(team.read("received"), "yes q0 #1\nyes q0 #0\n");
    assert_eq!(counts(&against(&team, "record")), [1, 0, 0]);
    assert_eq!(counts(team.run_in("").exits(0)), [1, 0, 0]);
}

#[test]
fn a_branch_may_mend_a_cassette_that_is_damaged_on_the_ref() {
    let team = on_main(Team::new(1, "run: {repeats: 1}"));
    let file = format!("{FOLDER}/c0.cassette");
    let whole = team.read(&file);
    team.write(&file, "damaged").commit().write(&file, whole);
    against(&team, "").exits(0);
}

#[test]
fn a_cassette_that_is_left_behind_is_noticed_and_the_refs_follows_its_suite() {
    let team = judged();
    team.edit_suite("Is polite", "Is brief");
    let team = team.recorded();
    team.write("evals/cassettes/other-tool/recorded.json", "{}");
    let move_to_shop = |path: &str| {
        let to = team.path(&path.replace("evals/", "evals/shop/"));
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(team.path(path), to).unwrap();
    };
    ["evals/s.yaml", "evals/snapshots/s.snap"].into_iter().for_each(move_to_shop);
    for command in ["run", "check"] {
        let ran = team.evalgate(&[command]);
        ran.exits(2)
            .says("evals/cassettes/s")
            .says("rename its cassette too")
            .never_says("other-tool");
    }
    move_to_shop(FOLDER);
    assert_eq!(counts(&against(&team, "")), [3, 0, 0]);
}

#[test]
fn each_way_to_loosen_a_cassette_needs_approval() {
    let spare = ", spare: {url: '${PROVIDER}/v2', url_env: SPARE_URL}";
    let changes = [
        (spare, "", "the service `spare` is gone from `cassette`"),
        ("/v1'", "/v1', samples: false", "the service `openai` no longer `samples`"),
        ("[old]", "[old, 'You .*']", "`ignore` has gained `You .*`"),
    ];
    let team = Team::new(1, "run: {repeats: 1}");
    team.edit_suite("/v1'}}", &format!("/v1'}}{spare}}}, ignore: [old]"));
    let team = on_main(team);
    for (old, new, why) in changes {
        team.edit_suite(old, new);
        assert_eq!(against(&team, "").exits(1).says(why).failed(), ["s::snapshot"]);
        Ran::of(team.binary_in("").args(["--against", "main", "--approve", "s"]))
            .exits(0)
            .says(why);
        team.git(&["checkout", "-q", "evals"]);
    }
    team.edit_suite("[old]", "[]");
    against(&team, "").exits(0);
}
