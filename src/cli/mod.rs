//! The front end for systems in any language. One file a command.

mod accept;
mod check;
mod compare;
mod console;
mod cost;
mod explain;
mod forecast;
mod import;
mod init;
mod label;
mod log;
mod one_suite;
mod paths;
mod plan;
mod report;
mod run;
mod stale;
mod workspace;

use std::io;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::console::{Console, Exit};
use self::paths::Paths;
use crate::report::{Colour, Paint};
use crate::suite;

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
  evalgate run --failed              Call only the cases that failed, and show them in full
  evalgate report --open             See the last run in a browser
  evalgate accept                    Make the proposed snapshots the baselines

Exit codes: 0 if every test passed; 1 if a test failed; 2 for wrong usage, no suite to run, or a
suite that did not load.";

const COMPLETIONS_HELP: &str = "\
Examples:
  evalgate completions bash > ~/.local/share/bash-completion/completions/evalgate
  evalgate completions zsh > ~/.zfunc/_evalgate
  evalgate completions fish > ~/.config/fish/completions/evalgate.fish";

#[derive(Subcommand)]
enum Command {
    /// Write a first suite, and set up a crate or a plain folder to run it
    Init(init::Arguments),
    /// Write a suite from a promptfoo config
    Import(import::Arguments),
    /// Run the suites and compare them with their baselines
    Run(run::Arguments),
    /// Make proposed snapshots the baselines
    Accept(accept::Arguments),
    /// Show what changed, and how one case got its scores
    Explain(explain::Arguments),
    /// Label the last run's replies yes or no, to measure how well a judge agrees with you
    Label(label::Arguments),
    /// Compare two snapshots, and fail if the second is worse
    Compare(compare::Arguments),
    /// Say how many cases it takes to catch a drop
    Plan(plan::Arguments),
    /// Validate the suites and list every problem, without calling a target or a judge
    Check(paths::Paths),
    /// Show the last run again, or the one in a report folder
    Report(report::Arguments),
    /// List each metric's accepted value at each commit that changed the baseline
    Log(log::Arguments),
    /// Print the JSON Schema of a suite, for editors
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = COMPLETIONS_HELP)]
    Completions {
        /// The shell to write a script for
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

/// The binary's `main`. Not for other callers.
pub fn main() -> ExitCode {
    let Cli { command, color } = Cli::parse();
    let console =
        Console { out: Paint::new(color, &io::stdout()), err: Paint::new(color, &io::stderr()) };
    let print = |text: &str| console.print(text).map(|()| Exit::Passed).map_err(Into::into);
    let exit = match command {
        Command::Run(arguments) => run::run(arguments, console),
        Command::Accept(arguments) => accept::accept(&arguments, console),
        Command::Check(paths) => check::check(&paths, console),
        Command::Report(arguments) => report::report(&arguments, console),
        Command::Log(arguments) => log::log(&arguments, console),
        Command::Init(arguments) => init::init(&arguments, console),
        Command::Import(arguments) => import::import(&arguments, console),
        Command::Explain(arguments) => explain::explain(&arguments, console),
        Command::Label(arguments) => label::label(&arguments, console),
        Command::Compare(arguments) => compare::compare(&arguments, console),
        Command::Plan(arguments) => plan::plan(&arguments, console),
        Command::Completions { shell } => {
            // The script goes through a buffer, because the generator panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "evalgate", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
        Command::Schema => print(&format!("{:#}\n", suite::json_schema())),
    };
    let exit = exit.unwrap_or_else(|problems| {
        console.complain(&problems);
        Exit::Unusable
    });
    ExitCode::from(exit as u8)
}
