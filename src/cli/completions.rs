//! `evalgate completions`.

use clap::Command;
use clap_complete::Shell;

use super::{Console, Exit};
use crate::error::Problems;

const EXAMPLES: &str = "\
Examples:
  evalgate completions bash > ~/.local/share/bash-completion/completions/evalgate
  evalgate completions zsh > ~/.zfunc/_evalgate
  evalgate completions fish > ~/.config/fish/completions/evalgate.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The shell to write a script for
    #[arg(value_enum)]
    shell: Shell,
}

pub(super) fn print(
    arguments: &Arguments,
    mut cli: Command,
    console: Console,
) -> Result<Exit, Problems> {
    // The script goes through a buffer, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut cli, "evalgate", &mut script);
    console.print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
