//! The front end for systems in any language. One file a command.

mod accept;
mod check;
mod compare;
mod completions;
mod explain;
mod init;
mod one_suite;
mod plan;
mod report;
mod run;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Problem, Problems};
use crate::report::{Colour, Paint, errors};
use crate::suite::{self, Search};

/// Evaluations of LLM and retrieval systems as tests, gated by a paired bootstrap.
#[derive(Parser)]
#[command(name = "evalgate", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    color: Colour,
}

const AFTER_HELP: &str = "\
Examples:
  evalgate init                      Write a first suite
  evalgate run                       Gate the suites in evals/ on their baselines
  evalgate explain evals/faq.yaml    See which cases changed
  evalgate accept                    Make the proposed snapshots the baselines

Exit codes: 0 if every test passed; 1 if a test failed; 2 for wrong usage, no suite to run, or a
suite that did not load.";

#[derive(Subcommand)]
enum Command {
    /// Set a crate or a plain folder up with a suite that runs
    Init(init::Arguments),
    /// Run the suites and compare them with their baselines
    Run(run::Arguments),
    /// Make proposed snapshots the baselines
    Accept(accept::Arguments),
    /// Show what changed, and how one case got its scores
    Explain(explain::Arguments),
    /// Gate one snapshot on another
    Compare(compare::Arguments),
    /// Say how many cases it takes to catch a drop
    Plan(plan::Arguments),
    /// Report every problem in the suites, calling nothing
    Check(check::Arguments),
    /// Render what a run wrote to its report folder
    Report(report::Arguments),
    /// Print the JSON Schema of a suite, for editors
    Schema,
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Passed = 0,
    Failed = 1,
    Unusable = 2,
}

/// The two output streams.
#[derive(Clone, Copy)]
struct Console {
    out: Paint,
    err: Paint,
}

impl Console {
    /// A reader that has left, as `head` does, changes no verdict. A full disk is an error.
    fn print(self, text: &str) -> Result<(), Problem> {
        match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Problem::new(format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }

    fn note(self, text: &str) {
        drop(io::stderr().write_all(text.as_bytes()));
    }

    fn complain(self, problems: &Problems) {
        self.note(&(errors(problems, self.err) + "\n"));
    }
}

/// The suites that a command works on.
#[derive(clap::Args)]
struct Paths {
    /// Suite files, or folders of them [default: evals/, and *.eval.yaml under src/ and tests/]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Paths {
    fn search(&self) -> Result<Search, Problem> {
        if self.paths.is_empty() {
            Search::usual(Path::new(""))
        } else {
            Search::paths(&self.paths)
        }
    }
}

/// The binary's `main`. Not for other callers.
pub fn main() -> ExitCode {
    let Cli { command, color } = Cli::parse();
    let console =
        Console { out: Paint::new(color, &io::stdout()), err: Paint::new(color, &io::stderr()) };
    let exit = match command {
        Command::Run(arguments) => run::run(arguments, console),
        Command::Accept(arguments) => accept::accept(&arguments, console),
        Command::Check(arguments) => check::check(&arguments, console),
        Command::Report(arguments) => report::report(&arguments, console),
        Command::Init(arguments) => init::init(&arguments, console),
        Command::Explain(arguments) => explain::explain(&arguments, console),
        Command::Compare(arguments) => compare::compare(&arguments, console),
        Command::Plan(arguments) => plan::plan(&arguments, console),
        Command::Completions(arguments) => completions::completions(&arguments, console),
        Command::Schema => console
            .print(&format!("{:#}\n", suite::json_schema()))
            .map(|()| Exit::Passed)
            .map_err(Into::into),
    };
    let exit = exit.unwrap_or_else(|problems| {
        console.complain(&problems);
        Exit::Unusable
    });
    ExitCode::from(exit as u8)
}
