//! `evalgate init`.

pub(super) mod draft;
mod manifest;
mod package;
mod source;
mod template;

use std::path::{Path, PathBuf};

use self::draft::Draft;
use self::package::Package;
use self::template::Template;
use super::{Console, Exit};
use crate::commands::{argument, as_meant};
use crate::error::{Problem, Problems, portable};
use crate::report::Paint;

const EXAMPLES: &str = "\
Nothing is overwritten: a file that is there is kept, and Cargo.toml and .gitignore are only added to.
Without --git or --path, a crate depends on the source that this program was built from.

Examples:
  evalgate init                    A Rust function in a crate, a command anywhere else
  evalgate init --target openai    A hosted model, recorded in a cassette
  evalgate init crates/search      One member of a workspace";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The crate or folder to set up [default: this one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// What the suite tests [default: function beside a Cargo.toml, else command]
    #[arg(long, value_enum)]
    target: Option<Template>,
    #[command(flatten)]
    source: source::Flags,
}

pub(super) fn init(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let mut draft = Draft::new()?;
    let folder = draft.resolve(&as_meant(arguments.folder.as_deref().unwrap_or(Path::new("."))));
    let has_manifest = folder.join("Cargo.toml").exists();
    let usual = if has_manifest { Template::Function } else { Template::Command };
    let template = arguments.target.unwrap_or(usual);
    let package = match template {
        _ if has_manifest => Package::find(&folder, template == Template::Function, &draft)?,
        Template::Function => {
            let message = format!("there is no Cargo.toml in `{}`", portable(&folder));
            let help = "run `cargo init` first, or choose `--target command` or `--target openai`";
            return Err(Problem::new(message).help(help).into());
        }
        Template::Command | Template::Openai => None,
    };
    let folder: &Path = package.as_ref().map_or(&folder, |package| &package.folder);

    let (suite, text) = template.suite();
    let text = text.replace("DEFAULT_MODEL", crate::client::chat::DEFAULT_MODEL);
    if draft.create(folder.join(suite), &text) && template == Template::Command {
        draft.create(folder.join("evals/answer.sh"), include_str!("templates/answer.sh"));
    }
    let test = package
        .as_ref()
        .map(|package| package.add_harness(template, &arguments.source, &mut draft))
        .transpose()?;
    ignore_proposals(package.as_ref().map_or(folder, Package::root_folder), &mut draft)?;

    let steps = next_steps(template, test.as_deref(), &draft.shown(folder), console.out);
    draft.write(console)?;
    console.print(&steps)?;
    Ok(Exit::Passed)
}

fn ignore_proposals(folder: &Path, draft: &mut Draft) -> Result<(), Problem> {
    const PATTERN: &str = "*.snap.new";
    let path = folder.join(".gitignore");
    if !path.exists() {
        draft.create(path, &format!("{PATTERN}\n"));
        return Ok(());
    }
    let text = draft.read(&path)?;
    if !text.lines().any(|line| line.trim().trim_start_matches("**/") == PATTERN) {
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { end };
        draft.extend(path, format!("{text}{gap}{PATTERN}{end}"));
    }
    Ok(())
}

/// `test` is the name of the harness, or `None` outside a crate.
fn next_steps(template: Template, test: Option<&str>, folder: &Path, paint: Paint) -> String {
    let run =
        test.map_or("evalgate run".into(), |it| format!("cargo test --test {}", argument(it)));
    let mut steps = Vec::new();
    if folder != Path::new("") {
        steps.push((format!("cd {}", argument(&portable(folder))), ""));
    }
    if template == Template::Openai {
        let record = match test {
            Some(_) => format!("EVALGATE_CASSETTE=record {run}"),
            None => format!("{run} --cassette record"),
        };
        steps.extend([
            ("export OPENAI_API_KEY=…".into(), "or name another server in the suite"),
            (record, "records 40 calls, then fails, as there is no baseline yet, and proposes one"),
            ("evalgate accept".into(), "makes it the baseline; commit evals/, with its cassettes/"),
            (run, "passes with no key, and calls nothing"),
        ]);
    } else {
        steps.extend([
            (run.clone(), "fails, as there is no baseline yet, and proposes one"),
            ("evalgate accept".into(), "makes it the baseline; commit evals/snapshots/"),
            (run, "passes, and warns that so few cases can miss a small drop"),
        ]);
    }
    let width = steps.iter().map(|(command, _)| command.chars().count()).max().unwrap_or(0);
    let line = |(command, why): &(String, &str)| match *why {
        "" => format!("  {}\n", paint.action(command)),
        _ => format!("  {}  # {why}\n", paint.action(format!("{command:width$}"))),
    };
    let (suite, _) = template.suite();
    let lines: String = steps.iter().map(line).collect();
    format!("\nNext:\n{lines}\nThen put your own system and cases in {suite}.\n")
}
