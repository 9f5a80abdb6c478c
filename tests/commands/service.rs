//! A program to call, which says what it is told to and counts its calls.

use serde_json::json;

use crate::support::Project;

pub const TARGET: &str = "target: {command: [sh, answer.sh]}\n";

/// It answers `Oslo`, unless `says/ID.txt` holds another reply. The reply `fail` is an error.
const PROGRAM: &str = r#"read -r request
id=${request#*'"id":'}; id=${id#*'"'}; id=${id%%'"'*}
echo "$id" >> ../calls
reply=Oslo
[ -f "../says/$id.txt" ] && reply=$(cat "../says/$id.txt")
[ "$reply" = fail ] && exit 1
printf '%s\n' "$reply"
"#;

/// The suite `s`, which calls the program, with a baseline.
pub fn serving(suite: &str) -> Project {
    let project = Project::with_suite(&format!("{TARGET}{suite}"));
    project.write("evals/answer.sh", PROGRAM).run_and_accept().exits(0);
    project.take_calls();
    project
}

/// The same with `settings`, and cases from `c000` that are tagged `even` or `odd`.
pub fn serving_cases(count: usize, settings: &str) -> Project {
    let case = |case: usize| {
        let (id, tag) = (format!("c{case:03}"), ["even", "odd"][case % 2]);
        format!(
            "  - {}\n",
            json!({"id": id, "input": format!("question {case}"), "expected": "Oslo", "tags": [tag]})
        )
    };
    let cases: String = (0..count).map(case).collect();
    serving(&format!("metrics: [exact_match]\n{settings}cases:\n{cases}"))
}

impl Project {
    pub fn say(&self, id: &str, reply: &str) -> &Self {
        self.write(&format!("says/{id}.txt"), reply)
    }

    /// The ids that were asked since this was last called, sorted.
    pub fn take_calls(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.path("calls")).unwrap_or_default();
        self.write("calls", "");
        let mut calls: Vec<String> = log.lines().map(String::from).collect();
        calls.sort();
        calls
    }
}
