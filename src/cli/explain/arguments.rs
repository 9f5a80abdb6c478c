//! The command line of `evalgate explain`.

use std::path::PathBuf;

use crate::commands::argument;

const EXAMPLES: &str = "\
It spends nothing and writes nothing. A suite with recorded replies or a built-in target is run again.
For any other, it reads the last whole run on this machine, by `evalgate run` or by `cargo test`.
Without one, it reads the snapshots, which may keep only the start of each output.

Examples:
  evalgate explain evals/faq.yaml                  Every case that got worse or better
  evalgate explain evals/faq.yaml default-port     How one case got its scores
  evalgate explain faq --from target/evalgate      The run in a report folder, such as CI's";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The suite's file or name
    pub suite: PathBuf,
    /// One case to explain, or a conversation
    pub id: Option<String>,
    /// Explain the run that wrote this report folder [default: EVALGATE_REPORT_DIR, if it has one]
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// List every case that has less than a perfect score, not only the lowest
    #[arg(long, conflicts_with = "id")]
    pub cases: bool,
}

impl Arguments {
    /// This command again, without a case.
    pub fn command(&self) -> String {
        let typed = |path: &PathBuf| argument(&path.to_string_lossy());
        let from = self.from.as_ref().map(|folder| format!(" --from {}", typed(folder)));
        format!("evalgate explain {}{}", typed(&self.suite), from.unwrap_or_default())
    }
}
