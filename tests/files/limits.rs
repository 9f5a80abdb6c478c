//! Files past the limits are refused in little time and memory.
#![cfg(target_os = "linux")]

use std::fs::File;

use crate::project;
use crate::support::{Project, Ran};

const FORMATS: [&str; 6] = ["d.jsonl", "d.json", "d.yaml", "d.csv", "d.tsv", "d.qrels"];

/// With 1 GiB of memory and 5 s of processor time, which a busy machine does not use up.
#[track_caller]
fn refuses(project: &Project, words: &str) {
    let script = "ulimit -v 1048576 && ulimit -t 5 && exec \"$0\" run";
    let ran = Ran::of(project.command("sh").args(["-c", script, env!("CARGO_BIN_EXE_evalgate")]));
    assert!(ran.exits(2).says(words).printed().len() < 100_000);
}

fn refuses_dataset(name: &str, contents: impl AsRef<[u8]>, words: &str) {
    refuses(project(name).write(&format!("evals/data/{name}"), contents), words);
}

#[test]
#[ignore = "takes seconds"]
fn alias_bombs_are_refused() {
    let level =
        |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 10].join(","));
    let deep = "a0: &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>();
    let wide = format!("a: &a [{}]\nb: [{}]", "x,".repeat(10_000), "*a,".repeat(10_000));
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(500_000), "*a,".repeat(10_000));
    for bomb in [deep, wide, long] {
        refuses(&Project::with_suite(&bomb), "aliases");
    }
}

#[test]
fn a_hundred_thousand_levels_are_refused() {
    for opening in ["[", "{", "{a: ", "[\n", "[\"]\",", "[ # ]\n", "- "] {
        refuses(&Project::with_suite(&format!("cases:\n {}", opening.repeat(100_000))), "s.yaml:");
    }
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    for name in ["d.jsonl", "d.json", "d.yaml"] {
        refuses_dataset(name, format!("{{\"input\": {nested}}}"), "nest more than 64 deep");
    }
    refuses_dataset("d.csv", format!("input,expected,output\nq,['a'{nested},o\n"), "d.csv:2");
}

#[test]
fn one_endless_line_is_refused() {
    let line = "a".repeat(33 << 20);
    for name in FORMATS {
        refuses_dataset(name, &line, if name == "d.json" { "not valid JSON" } else { "32 MiB" });
    }
    refuses(&Project::with_suite(&line[..20 << 20]), "longer than 1 MiB");
}

#[test]
fn a_binary_file_is_refused_whatever_its_size() {
    let mut noise = vec![0; 1 << 20];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    for name in FORMATS {
        refuses_dataset(name, &noise, "binary file");
        let (project, path) = (project(name), format!("evals/data/{name}"));
        // Sparse, so it takes no room on disk.
        File::create(project.write(&path, "").path(&path)).unwrap().set_len(4 << 30).unwrap();
        refuses(&project, name);
    }
    refuses(Project::new().write("evals/s.yaml", &noise), "binary file");
    refuses_dataset("d.xlsx", b"PK\x03\x04", "save the rows as CSV");
}
