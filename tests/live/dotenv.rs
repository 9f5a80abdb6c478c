//! Which of the values that a program can find are secrets, and which are parts of right answers.

use serde_json::json;

use crate::support::{Project, RUN, Ran};

/// Each of `texts` is a case, whose right answer it is and whose program prints it.
fn printing(texts: &[&str], program: &str) -> Project {
    let project = Project::with_suite(&format!(
        "target: {{command: [sh, {program}]}}\nrun: {{repeats: 1}}\nmetrics: {{exact_match: 1}}\ndataset: cases.jsonl"
    ));
    project.write(&format!("evals/{program}"), r#"sed 's/.*"input": *"\(.*\)".*/\1/'"#);
    let case = |(id, text)| json!({"id": format!("c{id}"), "input": text, "expected": text});
    project.write_rows("evals/cases.jsonl", texts.iter().enumerate().map(case));
    project
}

fn outputs(project: &Project, variables: &[(&str, &str)]) -> Vec<String> {
    let ran = Ran::of(project.binary().args(RUN).arg("--accept").envs(variables.to_vec()));
    let count = ran.exits(0).suite()["results"].as_array().unwrap().len();
    (0..count).map(|id| ran.case(&format!("c{id}"))["output"].as_str().unwrap().into()).collect()
}

#[test]
fn a_variable_is_a_secret_by_its_name_or_by_its_shape() {
    let secrets = [
        ("OPENAI_API_KEY_2", "made-up-second-one"),
        ("GITHUB_PAT", "made-up-personal-one"),
        ("API_KEY_STAGING", "made-up-for-staging"),
        ("SECRET_KEY_BASE", "made-up-base-0123"),
        ("PGPASSWORD", "hunter2!x"),
        ("MYSQL_PWD", "hunter3!x"),
        ("openaiApiKey", "made-up-in-camel-case"),
        ("SECRET_KEY", "made-up-for-sessions"),
        ("AWS_ACCESS_KEY", "made-up-for-access"),
        ("BOT_TOKEN", "made-up-for-the-bot"),
        ("MAPS_KEY", "made-up-For-Maps"),
        ("MAIL_KEY", "made-up-qzjxkvwpfhgdbnmrt"),
        ("ROUTER", "sk-or-made-up-0123456789"),
        ("DATABASE_URL", "postgres://app:hunter4-x@db/app"),
        ("HOOK", "https://h.example/run?code=made-up-5"),
    ];
    let project = printing(&secrets.map(|(_, value)| value), "bot.sh");
    assert_eq!(outputs(&project, &secrets), secrets.map(|(name, _)| format!("${{{name}}}")));
    assert!(!project.read("evals/snapshots/s.snap").contains("made-up"));
}

#[test]
fn the_secret_part_of_a_value_is_hidden_by_itself() {
    let variables = [
        ("DB", "postgres://app:p%40ss-w0rd@db/app"),
        ("LOCAL", "postgres://postgres:postgres@localhost/app"),
        ("API_KEYS", "made-up-first-0123, made-up-second-0123"),
        ("STORE", "Account=a;AccountKey=made+up/0123==;Suffix=b"),
    ];
    let texts = [
        "is p@ss-w0rd",
        "use postgres",
        "postgres:postgres@db",
        "made-up-second-0123",
        "made+up/0123==",
    ];
    let expected = ["is ${DB}", "use postgres", "${LOCAL}db", "${API_KEYS}", "${STORE}"];
    assert_eq!(outputs(&printing(&texts, "bot.sh"), &variables), expected);
}

#[test]
fn a_key_within_json_is_hidden_by_itself() {
    let texts =
        ["made-up-in-json", "made-up-in-a-list-1", "hunter5-x", "made-up-6", "gpt-4o-2024-08-06"];
    let project = printing(&texts, "bot.sh");
    project.write(".env", r#"FILED='{"db": {"password": "made-up-6", "sort_key": "a"}}'"#);
    let config = json!({
        "api_key": texts[0],
        "services": [{"tokens": [texts[1]], "url": "redis://:hunter5-x@cache"}],
        "model": texts[4],
    });
    let expected = ["${CONFIG}", "${CONFIG}", "${CONFIG}", "${FILED}", texts[4]];
    assert_eq!(outputs(&project, &[("CONFIG", &config.to_string())]), expected);
    assert!(!project.read("evals/snapshots/s.snap").contains("made-up"));
}

#[test]
fn a_key_that_names_a_stage_is_in_no_report() {
    const KEY: &str = "made-up-stage-0123";
    let project = Project::with_suite(
        "target: {command: {argv: [cat, reply.json], reply: json}}\nrun: {repeats: 1}\n\
         metrics: {recall@1: 1}\ncases: [{id: a, input: q, relevant: d}]",
    );
    let reply = json!({"contexts": [{"id": "x"}], "stages": {KEY: ["x", "d"]}});
    project.write("evals/reply.json", reply.to_string());
    let variables = [("A_KEY", KEY), ("EVALGATE_REPORT_DIR", "out")];
    Ran::of(project.binary().arg("run").envs(variables)).exits(1).says("${A_KEY}").never_says(KEY);
    assert!(project.read("out/report.json").contains("${A_KEY}"));
    for (name, text) in project.files().iter().filter(|(name, _)| *name != "evals/reply.json") {
        assert!(!text.contains(KEY), "{name}");
    }
}

#[test]
fn an_ordinary_value_stays_in_an_answer() {
    let ordinary = [
        ("TOKENIZER", "bert-base-uncased-v2"),
        ("MODEL", "claude-sonnet-4-5-20250929"),
        ("TOKEN_URL", "https://login.example/oauth2/token"),
        ("KEY_FILE", "certs/server-2024.pem"),
        ("KEY_COLUMN", "customer_orders"),
        ("CACHE_KEY", "recommendations"),
        ("PARTITION_KEY", "customer_orders"),
        ("sortKey", "creation-date"),
        ("AUTH_PROVIDER", "google-oauth2"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("MAX_TOKENS", "4096"),
        ("REPOSITORY", "ssh://git@h.example/shop.git"),
        ("SUPPORT", "help@shop.example"),
    ];
    let texts = ordinary.map(|(_, value)| value);
    let project = printing(&texts, "bot.sh");
    project.write(".env", ordinary.map(|(name, value)| format!("{name}={value}\n")).concat());
    project.write(".env.example", "API_KEY=customer_orders");
    assert_eq!(outputs(&project, &ordinary), texts);
}

#[test]
fn a_dotenv_file_is_found_where_a_program_would_find_it() {
    let texts = [
        "made-up-top-1",
        "made-up#quoted",
        "made-up-retired-2",
        "made-up-local-3",
        "made-up-beside-it",
        "0a1b2c3d4e5f6a7b8c9d0e1f",
        "MadeUp0Line0Of0A0PrivateKey",
    ];
    let project = printing(&texts, "../app/bot.sh");
    project.write(
        ".env",
        "\u{feff}export A_KEY=made-up-top-1 # mine\r\nB_TOKEN = 'made-up#quoted'\r\n\r\n\
         # C_KEY=made-up-retired-2\r\nSEARCH=0a1b2c3d4e5f6a7b8c9d0e1f\r\n\
         PRIVATE_KEY=\"-----BEGIN-----\r\nMadeUp0Line0Of0A0PrivateKey\r\n-----END-----\"",
    );
    project.write("evals/.env.local", "A_KEY=made-up-local-3").write("evals/.env/pyvenv.cfg", "");
    project.write("app/.env", "D_SECRET: \"made-up-beside-it\"");
    let names = ["A_KEY", "B_TOKEN", "C_KEY", "A_KEY", "D_SECRET", "SEARCH", "PRIVATE_KEY"];
    assert_eq!(outputs(&project, &[]), names.map(|name| format!("${{{name}}}")));
    // Each of the two values of `A_KEY` is put back where it stood.
    project.evalgate(&["run", "--shard", "1/1", "--out", "shards"]).exits(0);
    project.evalgate(&["run", "--from", "shards"]).exits(0);
}

#[test]
fn a_label_that_holds_a_key_is_hidden_and_counts_as_before() {
    const KEY: &str = "Made-Up-Label-0123";
    for normalise in ["light", "squad", "none"] {
        let project = Project::with_suite(&format!(
            "metrics: {{macro_f1: {{normalise: {normalise}}}}}\ncases:\n\
             - {{id: a, input: a, expected: x, output: x}}\n\
             - {{id: b, input: b, expected: x, output: 'use {KEY}'}}\n\
             - {{id: c, input: c, expected: y, output: {KEY}}}"
        ));
        let ran = Ran::of(project.binary().args(RUN).arg("--accept").env("A_KEY", KEY));
        // `x` has an F1 of 2/3, and `y` of 0.
        assert_eq!(ran.exits(0).value("macro_f1"), 0.333333);
        assert!(!project.read("evals/snapshots/s.snap").contains("0123"));
    }
}

#[test]
fn a_key_that_a_baseline_holds_is_in_no_report_or_proposal() {
    const KEY: &str = "made-up-0123456789-abcdefghij";
    let cut = format!("{} {KEY}", "a".repeat(55));
    let project = Project::with_suite(&format!(
        "metrics: [macro_f1]\ncases:\n- {{id: a, input: a, expected: x, output: {KEY}}}\n\
         - {{id: b, input: b, expected: x, output: {cut}}}\n"
    ));
    project.run_and_accept().exits(0);
    assert_eq!(project.read("evals/snapshots/s.snap").matches("0123456789").count(), 3);
    project.write(".env", format!("A_KEY={KEY}"));
    project.run().exits(0);
    assert!(!project.has("evals/snapshots/s.snap.new"));

    project
        .edit_suite(KEY, "y")
        .edit_suite("cases:", "cases:\n- {input: c, expected: x, output: x}");
    project.evalgate(&["run", "--format", "html"]).exits(1).says("${A_KEY}").never_says("made-up");
    assert!(!project.read("evals/snapshots/s.snap.new").contains("made-up"));
}
