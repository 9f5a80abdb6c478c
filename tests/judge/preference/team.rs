//! With a cassette, under `--against`, and in a matrix.

use super::*;
use crate::support::RUN;

const RECORD: [&str; 2] = ["--cassette", "record"];
const AGAINST: [&str; 2] = ["--against", "main"];

fn run(project: &Project, flags: &[[&str; 2]]) -> Ran {
    project.evalgate(&[&RUN[..], &flags.concat()].concat())
}

fn on_a_branch(judge: &Server, keys: &str) -> Project {
    let project = accepted(judge, &format!("{keys}\n{METRIC}"));
    project.write(".gitignore", ".cache\n").git(&["init", "-q", "-b", "main"]).commit();
    project.git(&["checkout", "-q", "-b", "change"]);
    project
}

#[test]
fn a_change_is_judged_once_from_its_recording_to_its_merge() {
    let judge = Server::new(fair);
    let project = on_a_branch(&judge, "cassette: true");
    answer(&project, "++-=======").run().exits(1).says("--cassette record");
    assert_eq!(counted(run(&project, &[RECORD]).exits(0)), [2, 1, 7, 0]);
    assert_eq!(counted(project.run().exits(0)), [2, 1, 7, 0]);
    project.evalgate(&["accept"]).exits(0).says("accepted");
    assert_eq!(counted(project.run().exits(0)), [0, 0, 10, 0]);
    // This recording has no use for the verdicts, and keeps them for the pull request.
    run(&project, &[RECORD]).exits(0);
    assert_eq!(counted(run(project.commit(), &[AGAINST]).exits(0)), [2, 1, 7, 0]);
    project.git(&["checkout", "-q", "main"]).git(&["merge", "-q", "change"]);
    assert_eq!(counted(run(&project, &[AGAINST]).exits(0)), [0, 0, 10, 0]);
    assert_eq!(judge.count(), 6);

    // The verdicts go once their outputs do.
    let has_verdicts = || project.files().keys().any(|name| name.contains("cassettes/s/c0"));
    assert!(has_verdicts());
    answer(&project, "==========").evalgate(&["run", "--cassette", "off", "--accept"]).exits(0);
    run(&project, &[RECORD]).exits(0);
    assert!(!has_verdicts());
}

#[test]
fn recording_against_the_ref_also_serves_the_run_after_the_merge() {
    let judge = Server::new(fair);
    let project = on_a_branch(&judge, "cassette: true");
    answer(&project, "+=========").evalgate(&["run", "--cassette", "record", "--accept"]).exits(0);
    answer(&project, "-=========");
    run(&project, &[AGAINST]).exits(1).says("--against main");
    assert_eq!(counted(run(&project, &[RECORD, AGAINST]).exits(0)), [0, 1, 9, 0]);
    let calls = judge.count();
    project.run().exits(0);
    run(&project, &[RECORD]).exits(0);
    run(&project, &[AGAINST]).exits(0);
    assert_eq!((calls, judge.count()), (6, 6));
}

#[test]
fn a_branch_cannot_accept_its_own_losses_or_edit_them_away() {
    let judge = Server::new(fair);
    let project = on_a_branch(&judge, "");
    answer(&project, "------====").run_and_accept().exits(0);
    let ran = run(&project, &[AGAINST]);
    assert_eq!(ran.says("is worse than the baseline on main").says("--approve s").failed(), [TEST]);
    run(&project, &[AGAINST, ["--approve", "s"]]).exits(0);

    project.edit("evals/data/s.jsonl", "\"c0", "\"renamed0");
    project
        .edit_suite("metrics:", "assert: [contains: Answer]\nmetrics:")
        .run_and_accept()
        .exits(0);
    assert_eq!(counted(run(&project, &[AGAINST]).exits(1)), [0, 6, 4, 0]);
    project.edit_suite("more}", "more, regression: off}");
    assert_eq!(run(&project, &[AGAINST]).failed(), [TEST, "s::snapshot"]);
    project.edit_suite("helps more, regression: off", "is shorter");
    run(&project, &[AGAINST]).exits(1).says("preference: its definition went from");
}

#[test]
fn a_live_suite_that_is_not_run_cannot_change_its_outputs_unseen() {
    let judge = Server::new(fair);
    let project = on_a_branch(&judge, "");
    project
        .git(&["checkout", "-q", "main"])
        .edit_suite("metrics:", "live: true\nmetrics:")
        .commit();
    answer(&project, "-=========").evalgate(&["run", "--live", "--accept"]).exits(0);
    run(&project, &[AGAINST]).exits(1).says("with another output, which only a run with `--live`");
}

#[test]
fn each_entry_of_a_matrix_is_held_to_the_first_ones_baseline() {
    let judge = Server::new(fair);
    let [good, bad] = ["good", "bad"].map(|it| format!("  {it}: {{recorded: data/{it}.jsonl}}\n"));
    let project = suite(&judge, &format!("matrix:\n{good}{bad}{METRIC}"));
    let without = |key: &'static str| {
        move |mut row: Value| {
            row.as_object_mut().unwrap().remove(key);
            row
        }
    };
    project.write_rows("evals/data/s.jsonl", rows("======").map(without("output")));
    project.write_rows("evals/data/good.jsonl", rows("======").map(without("input")));
    project.write_rows("evals/data/bad.jsonl", rows("------").map(without("input")));
    project.run().exits(1).says("the first entry of the matrix has no baseline");
    project.evalgate(&["accept"]).exits(0);
    for ran in [project.run(), project.run_and_accept()] {
        ran.says("is worse than the baseline of the entry good");
        assert_eq!(ran.failed(), ["s@bad::preference::preference"]);
    }

    project.git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite(&format!("{good}{bad}"), &format!("{bad}{good}")).run().exits(0);
    run(&project, &[AGAINST]).exits(1).says("the baseline of the entry good on main");
}

#[test]
fn a_new_metric_on_a_sampled_cassette_needs_no_verdict() {
    let judge = Server::new(fair);
    let model = Server::new(|asked| Response::completion(format!("draw {}", asked.attempt)));
    let target = format!("target: {{openai: {{model: m, base_url: '{}'}}}}", model.url);
    let keys = "cassette: true\nrun: {concurrency: 1}\nassert: [contains: draw]";
    let project = suite(&judge, &format!("{target}\n{keys}\n{METRIC}"));
    let cases = (0..6).map(|n| json!({"id": format!("c{n}"), "input": n.to_string()}));
    project.write_rows("evals/data/s.jsonl", cases);
    project.evalgate(&["run", "--cassette", "record", "--accept"]).exits(0);
    project.write(".gitignore", ".cache\n").git(&["init", "-q", "-b", "main"]).commit();
    assert_eq!(counted(project.run().exits(0)), [0, 0, 6, 0]);

    // The metric ranks another draw in the middle, so the next baseline keeps another output.
    project.edit_suite("more}", "more}, regex: {value: '[0-3]'}");
    assert_eq!(counted(&project.run()), [0, 0, 6, 0]);
    project.evalgate(&["accept"]).exits(0);
    assert!(project.read(SNAPSHOT).contains("draw 0"));
    for flags in [&[][..], &[AGAINST]] {
        assert_eq!(counted(run(&project, flags).exits(0)), [0, 0, 6, 0]);
    }
    assert_eq!((model.count(), judge.count()), (48, 0));
}

#[test]
fn a_branch_cannot_commit_weaker_outputs_than_it_gives() {
    let judge = Server::new(fair);
    let project = on_a_branch(&judge, "");
    answer(&project, "----------").run_and_accept().exits(0);
    for marks in ["==========", "++++++===="] {
        let ran = run(answer(&project, marks), &[AGAINST]);
        assert_eq!(ran.says("commits weaker outputs").says("evalgate accept").failed(), [TEST]);
    }
    project.evalgate(&["accept"]).exits(0);
    run(&project, &[AGAINST]).exits(0);

    // A gain over both baselines alike says nothing against the branch's.
    answer(&project, "x=========").run_and_accept().exits(0);
    assert_eq!(counted(run(answer(&project, "++++++++=="), &[AGAINST]).exits(0)), [8, 0, 2, 0]);
}

#[test]
fn a_branch_cannot_send_a_judges_questions_to_another_server() {
    let (judge, lenient) = (Server::new(fair), Server::new(|_| winner("tie")));
    let project = on_a_branch(&judge, "");
    let own = format!("more, judge: {{base_url: '{}'}}}}", lenient.url);
    for (old, new) in [("more}", own.as_str()), (judge.url.as_str(), lenient.url.as_str())] {
        project.git(&["checkout", "-q", "."]).edit_suite(old, new);
        let ran = run(answer(&project, "------===="), &[AGAINST]);
        ran.exits(1).says("preference: its judge has another `base_url`").says("--approve s");
    }
}

#[test]
fn a_first_score_beside_a_preference_needs_no_approval() {
    let (judge, target) = (Server::new(fair), Server::new(|_| Response::ok("right")));
    let project = suite(&judge, &format!("{}\n{METRIC}", target.target()));
    let cases = (0..6).map(|n| json!({"id": format!("c{n}"), "input": n.to_string()}));
    project.write_rows("evals/data/s.jsonl", cases).run_and_accept().exits(0);
    project.write(".gitignore", ".cache\n").git(&["init", "-q", "-b", "main"]).commit();
    project.edit_suite("more}", "more}, contains: {value: right}").run_and_accept().exits(0);
    run(&project, &[AGAINST]).exits(0);
}
