//! The `command` target.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Project, RUN, Ran};
use crate::{AWKWARD, asking, numbered, wait_until};

const ONE_SHOT: &str = "target: {command: [sh, t.sh]}";
const PERSISTENT: &str = "target: {command: {argv: [sh, t.sh], persistent: true}}";
/// Sets `n` to the input of the numbered case in `line`.
const NUMBER: &str = r#"n=${line%\"*}; n=${n##*\"}"#;

fn one_shot(run: &str, cases: usize, script: &str) -> Project {
    let project = numbered(&format!("{ONE_SHOT}\nrun: {{{run}}}"), cases);
    project.write("evals/t.sh", format!("read -r line; {NUMBER}\n{script}"));
    project
}

/// `script` runs for each line.
fn persistent(run: &str, cases: usize, script: &str) -> Project {
    let project = numbered(&format!("{PERSISTENT}\nrun: {{{run}}}"), cases);
    let reply = r#"reply() { echo "{\"output\": \"$1\"}"; }"#;
    project.write(
        "evals/t.sh",
        format!("echo $$ >> pids; {reply}\nwhile read -r line; do {NUMBER}\n{script}\ndone; echo $$ >> ended"),
    );
    project
}

fn lines(project: &Project, file: &str) -> Vec<String> {
    let text = std::fs::read_to_string(project.path("evals").join(file)).unwrap_or_default();
    text.lines().map(String::from).collect()
}

/// An orphan may stay a zombie in a container.
fn is_running(pid: &str) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    !stat.contains(") Z ") && signal("0", pid)
}

fn signal(name: &str, pid: &str) -> bool {
    let kill = format!("kill -s {name} -- {pid} 2>/dev/null");
    Command::new("sh").args(["-c", &kill]).status().unwrap().success()
}

#[track_caller]
fn assert_all_end(project: &Project, count: usize) {
    let pids = lines(project, "pids");
    assert_eq!(pids.len(), count);
    wait_until("no child is left", || !pids.iter().any(|pid| is_running(pid)));
}

#[test]
fn an_input_arrives_unchanged_and_without_what_is_expected() {
    for input in [json!(AWKWARD), json!({"q": AWKWARD, "k": 3})] {
        let project = asking("target: {command: [tee, seen]}", input.clone(), "secret answer");
        project.run();
        let seen = project.read("evals/seen");
        assert_eq!(
            serde_json::from_str::<Value>(&seen).unwrap(),
            json!({"id": "c0", "input": input})
        );
        assert_eq!(seen.find('\n'), Some(seen.len() - 1));
    }
}

#[test]
fn arguments_meet_no_shell_and_one_final_newline_is_dropped() {
    let ran = numbered(r#"target: {command: [printf, '%s\n\n', '$HOME; *']}"#, 1).run();
    assert_eq!(ran.case("c0")["output"], "$HOME; *\n");
}

#[test]
fn a_path_starts_from_the_suites_folder() {
    use std::os::unix::fs::symlink;
    let project = numbered("target: {command: [./shell, -c, 'echo 0']}", 1);
    symlink("/bin/sh", project.path("evals/shell")).unwrap();
    project.run().exits(0);
    project.edit_suite("./shell", "shell");
    project.run().exits(1).says("cannot find the program `shell`").says("./shell").says("s.yaml:1");
    project.edit_suite("[shell, -c, 'echo 0']", "python3 answer.py");
    project.run().exits(2).says("no shell splits");
}

#[test]
fn a_reply_object_gives_contexts() {
    let keys = "target: {command: {argv: [cat, reply.json], reply: json}}\nmetrics: [exact_match, answer_in_context@2]";
    let project = asking(keys, json!("?"), "1.10");
    project.write(
        "evals/reply.json",
        r#"{"output": 1.10, "took": 3, "contexts": ["no", {"id": 7, "text": "v 1.10"}]}"#,
    );
    let ran = project.run();
    assert_eq!((ran.value("exact_match"), ran.value("answer_in_context@2")), (1.0, 1.0));
    for (reply, words) in [
        ("Loading…", "Loading…"),
        (r#"{"answer": 1}"#, "no `output`"),
        (r#"{"error": "full"}"#, "full"),
    ] {
        project.write("evals/reply.json", reply).run().has_error("c0", words);
    }
}

#[test]
fn failed_calls_score_nothing_and_stay_in_the_mean() {
    let project = one_shot(
        "",
        10,
        r#"echo $n >> calls; echo $n; [ $n -ge 3 ] || { echo "no index" >&2; exit 3; }"#,
    );
    let ran = project.run();
    assert_eq!((ran.exits(1).value("exact_match"), ran.failed()), (0.7, vec!["s::run"]));
    assert_eq!(ran.metric("exact_match")["n"], 10);
    ran.has_error("c1", "3): no index");
    assert_eq!(lines(&project, "calls").len(), 10);
    project.edit_suite("run: {}", "run: {max_errors: 3}");
    assert_eq!(project.run().exits(0).value("exact_match"), 0.7);
}

#[test]
fn a_failed_call_does_not_match_an_empty_answer() {
    assert_eq!(
        asking("target: {command: ['false']}", json!("?"), "").run().value("exact_match"),
        0.0
    );
    assert_eq!(
        asking("target: {command: ['true']}", json!("?"), "").run().value("exact_match"),
        1.0
    );
}

#[test]
fn a_program_is_retried_where_the_suite_asks() {
    let project =
        one_shot("retries: 1", 2, "[ -e tried$n ] && echo $n || { : > tried$n; exit 1; }");
    assert_eq!(project.run().exits(0).value("exact_match"), 1.0);
}

#[test]
fn unread_input_and_a_flood_of_standard_error_block_nothing() {
    let project = asking(ONE_SHOT, json!("x".repeat(300_000)), "done");
    project.write("evals/t.sh", "yes noise | head -n 500000 >&2; echo done");
    project.run().exits(0).never_says("noise");
}

#[test]
#[ignore = "takes seconds"]
fn at_the_timeout_a_program_and_its_children_end() {
    for last in ["wait", "exec yes >&2", "exec >&- 2>&-; wait"] {
        let project =
            asking(&format!("{ONE_SHOT}\nrun: {{timeout: 1}}"), json!("x".repeat(300_000)), "");
        project.write(
            "evals/t.sh",
            format!("trap '' TERM INT; sleep 300 & echo $! >> pids; echo $$ >> pids; {last}"),
        );
        project.run().exits(1).has_error("c0", "timed out after 1 s");
        assert_all_end(&project, 2);
    }
}

#[test]
fn what_a_program_leaves_running_holds_nothing_up_and_ends() {
    let project = one_shot("", 1, "sleep 300 & echo $! >> pids; echo $n");
    project.run().exits(0);
    assert_all_end(&project, 1);
}

#[test]
fn an_endless_or_binary_reply_is_a_case_error() {
    let script = r#"case $n in 0) yes | tr -d '\n';; 1) printf '\377\n';; *) echo "\"$n\"";; esac"#;
    for project in [one_shot("", 3, script), persistent("", 3, script)] {
        let ran = project.run();
        ran.has_error("c0", "larger than the limit of 8 MiB");
        ran.has_error("c1", "not UTF-8");
        assert_eq!(ran.case("c2")["scores"]["exact_match"], 1.0);
    }
}

#[test]
fn no_child_outlives_a_run_that_is_interrupted_or_killed() {
    let script = "trap '' INT TERM; sleep 300 & echo $! >> pids; wait";
    for (name, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)] {
        for project in
            [one_shot("", 9, &format!("echo $$ >> pids; {script}")), persistent("", 9, script)]
        {
            let mut run =
                project.binary().arg("run").process_group(0).stdout(Stdio::null()).spawn().unwrap();
            wait_until("four calls are in flight", || lines(&project, "pids").len() == 8);
            assert!(lines(&project, "pids").iter().all(|pid| is_running(pid)));
            // A terminal sends Ctrl-C to the whole group.
            let whom = if name == "INT" { format!("-{}", run.id()) } else { run.id().to_string() };
            assert!(signal(name, &whom));
            // Tests that a shell started in the background hand down an ignored SIGINT.
            std::thread::sleep(std::time::Duration::from_millis(50));
            run.kill().unwrap();
            assert!([Some(number), Some(9)].contains(&run.wait().unwrap().signal()));
            assert_all_end(&project, 8);
        }
    }
}

#[test]
fn persistent_processes_serve_many_calls_and_end_in_their_own_time() {
    let project = persistent("concurrency: 2", 200, "reply $n");
    assert_eq!(project.run().exits(0).value("exact_match"), 1.0);
    let started = lines(&project, "pids").len();
    assert!(started <= 2);
    assert_eq!(lines(&project, "ended").len(), started);
}

#[test]
fn a_persistent_process_that_dies_hangs_or_babbles_costs_one_case() {
    let script = r#"case $n in
        1) echo "out of memory" >&2; exit 7;;
        3) sleep 300;;
        5) echo "Loading"; reply 5;;
        7) echo '{"id": "c6", "output": "7"}';;
        8) echo '{"error": "too long"}';;
        *) reply $n;;
    esac"#;
    let project = persistent("concurrency: 1, timeout: 2", 10, script);
    let ran = project.run();
    assert_eq!(ran.value("exact_match"), 0.5);
    for (id, words) in [
        ("c1", "out of memory"),
        ("c3", "flush"),
        ("c5", "Loading"),
        ("c7", "another case"),
        ("c8", "too long"),
    ] {
        ran.has_error(id, words);
    }
    assert_all_end(&project, 5);
}

#[test]
fn a_key_that_a_program_prints_is_hidden() {
    let project = one_shot("", 2, r#"echo "$MY_API_KEY"; echo "bad $MY_API_KEY" >&2; exit $n"#);
    let ran = Ran::of(project.binary().args(RUN).env("MY_API_KEY", "sk-0123456789abcdef"));
    assert_eq!(ran.never_says("0123456789").case("c0")["output"], "${MY_API_KEY}");
    ran.has_error("c1", "bad ${MY_API_KEY}");
}

#[test]
fn a_program_and_a_checker_are_sent_ascii_alone() {
    let keys =
        "target: {command: [tee, asked]}\nmetrics: {command: {argv: [tee, checked], min: 1}}";
    let project = crate::asking(keys, serde_json::json!("é 北京 🦀"), "é");
    project.run().exits(0);
    for file in ["evals/asked", "evals/checked"] {
        let line = project.read(file);
        assert!(line.is_ascii() && line.contains(r"\u00e9 \u5317\u4eac \ud83e\udd80"), "{line}");
    }
}
