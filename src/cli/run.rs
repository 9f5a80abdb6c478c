//! `evalgate run`.

use std::path::PathBuf;

use super::{Console, Exit, Paths};
use crate::against::unknown_approvals;
use crate::cassette::Mode;
use crate::error::{Problem, Problems};
use crate::outcome::{Outcome, State};
use crate::report::folder::Folder;
use crate::report::{self, Format, Style};
use crate::run::ask::Shard;
use crate::run::{
    Ended, Flags, Look, Options, Prepared, check_look, or_variable, report_dir, suites_to_run,
    switch, user_cache,
};
use crate::suite::{self, Found, Registry};

#[derive(clap::Args)]
#[command(
    after_help = "Each option but --agreement can also be set as a variable: --live is EVALGATE_LIVE=1, --from DIR is EVALGATE_FROM=DIR."
)]
pub(super) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// The report to print [default: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// List every case in the report
    #[arg(long)]
    cases: bool,
    /// Record this run as the baseline; thresholds still apply
    #[arg(long)]
    accept: bool,
    /// Also run the suites marked `live`, which cost money or need a key
    #[arg(long)]
    live: bool,
    /// What to do with a suite's cassette of recorded HTTP responses: replay, record, refresh or off [default: replay]
    #[arg(long, value_name = "MODE")]
    cassette: Option<Mode>,
    /// Continue a run that was cut short, making only the calls that it did not finish
    #[arg(long)]
    resume: bool,
    /// Make only share I of N of the calls (I starts at 1), and write the replies to --out without scoring them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Where --shard writes its replies
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Score the replies that the shards wrote to this folder, and compare them with the baselines
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Take the baselines and the gate's settings from this git ref
    #[arg(long, value_name = "REF")]
    against: Option<String>,
    /// Under --against, judge this suite by the branch's own snapshot and rules; repeatable
    #[arg(long, value_name = "SUITE")]
    approve: Vec<String>,
    /// Also write every report, and any proposed snapshot, to this folder
    #[arg(long, value_name = "DIR")]
    report_dir: Option<PathBuf>,
    /// Test the suite itself: turn good replies into wrong ones, and show which of those still pass
    #[arg(long)]
    mutants: bool,
    /// Only compare the metrics with your labels and list every disagreement, without calling the target
    #[arg(long)]
    agreement: bool,
    /// Call only this case, and show it in full beside its baseline; a glob, repeatable
    #[arg(long, value_name = "ID", help_heading = LOOKING)]
    only: Vec<String>,
    /// The same for the cases with this tag; a glob, repeatable
    #[arg(long, value_name = "TAG", help_heading = LOOKING)]
    tag: Vec<String>,
    /// The same for the cases that errored, got worse or missed an assertion in the last run
    #[arg(long, help_heading = LOOKING)]
    failed: bool,
    /// Score the last run's replies again, with today's metrics and assertions, and call no target
    #[arg(long, help_heading = LOOKING)]
    replay: bool,
}

const LOOKING: &str =
    "Looking at cases (these write nothing, do not run the gate, and are refused under CI)";

/// All that can fail before the first suite is loaded.
fn start(arguments: Arguments, console: Console) -> Result<(Vec<Found>, Options, Style), Problems> {
    let Arguments { accept, live, resume, shard, out, from, against, approve, report_dir, .. } =
        arguments;
    let search = arguments.paths.search()?;
    let Arguments { only, tag: tags, failed, replay, cassette, mutants, .. } = arguments;
    let look = Look { only, tags, failed, replay };
    let options = Flags {
        accept,
        live,
        cassette,
        resume,
        shard,
        out,
        from,
        against,
        approve,
        report_dir,
        look,
        mutants,
    }
    .into_options(&search, user_cache())?;
    if arguments.agreement && !options.allow_a_subset() {
        let message = "`--agreement` runs no case, and another option needs the whole suite";
        let help = "leave out --accept, --against, --mutants, --report-dir, --resume, --shard, --from, --only, --tag, --failed and --replay, and their variables; `--format html` prints the page";
        return Err(Problem::new(message).help(help).into());
    }
    let format = or_variable(arguments.format, "EVALGATE_FORMAT")?.unwrap_or(Format::Text);
    let options = Options { prints_page: format == Format::Html, ..options };
    let style =
        Style { format, cases: arguments.cases || switch("EVALGATE_CASES")?, paint: console.out };

    let search = arguments.paths.beside(search, options.against.as_ref())?;
    let suites = suites_to_run(&search, &options);
    if let Some(folder) = &options.report_dir {
        Folder(folder).forget_deleted(&search, suites.as_deref().unwrap_or_default())?;
    }
    let mut suites = suites?;
    let left = Vec::from_iter(arguments.paths.leave_to_cargo(&mut suites));
    console.warn("evalgate", &left);
    Ok((suites, options, style))
}

pub(super) fn run(arguments: Arguments, console: Console) -> Result<Exit, Problems> {
    let (folder, is_of_agreement) = (report_dir(arguments.report_dir.clone()), arguments.agreement);
    let folder = folder.as_deref().map(Folder);
    let (suites, options, style) = start(arguments, console)
        .inspect_err(|problems| folder.iter().for_each(|it| it.add_failed_start(problems)))?;
    let folder = folder.filter(|_| options.look.is_none());
    let passed_over = check_look(&suites, Registry::Binary, &options)?;
    console.warn("evalgate", &passed_over);
    let (mut outcomes, mut first_unfiled) = (Vec::new(), None);
    console.warn("evalgate", &unknown_approvals(&suites, &options.approved));
    for found in suites {
        let prepared = match is_of_agreement {
            true => of_agreement(found, &options),
            false => Prepared::new(found, Registry::Binary, &options),
        };
        if prepared.is_passed_over() {
            continue;
        }
        let Ended { outcome, unfiled } = prepared.run(&options);
        first_unfiled = first_unfiled.or(unfiled);
        console.warn(&outcome.name, &outcome.warnings);
        outcomes.push(outcome);
    }
    if is_of_agreement && outcomes.is_empty() {
        let help = "name a file for them in a suite: `calibration: data/labels.jsonl`";
        return Err(Problem::new("no suite has labels, so there is no agreement to measure")
            .help(help)
            .into());
    }
    if options.mutants && outcomes.is_empty() {
        let problem =
            Problem::new("no suite ran, as every one has `mutants: off` or only a `preference`");
        return Err(problem.help("remove that key, or add a metric or an assertion").into());
    }
    let printed = console.print(&report::render(&outcomes, style));
    let rendered = folder.as_ref().map_or(Ok(()), Folder::render);
    if let Some(problem) = printed.err().or(first_unfiled).or(rendered.err()) {
        options.finished.keep();
        return Err(problem.into());
    }
    // The process is about to end, and freeing every case would take a twentieth of the run.
    exit_of(outcomes.leak())
}

/// No target is called, so it may be a function that only a harness has.
fn of_agreement(found: Found, options: &Options) -> Prepared {
    let is_whole = suite::load(&found, Registry::Unknown).is_ok_and(|it| it.unseen_cases.is_none());
    let registry = if is_whole { Registry::Unknown } else { Registry::Binary };
    let mut prepared = Prepared::new(found, registry, options);
    prepared.test_only_agreements(options);
    prepared
}

pub(super) fn exit_of(outcomes: &[Outcome]) -> Result<Exit, Problems> {
    let exit = |outcome: &Outcome| match outcome.state {
        State::Ignored => None,
        State::NotLoaded(_) => Some(Exit::Unusable),
        _ if outcome.passed() => Some(Exit::Passed),
        _ => Some(Exit::Failed),
    };
    let nothing_ran = || {
        Problem::new("no suite ran, as every one is live").help("ask for them with `--live`").into()
    };
    outcomes.iter().filter_map(exit).max().ok_or_else(nothing_ran)
}
