//! Chooses where a run reads its cassette, and where it writes.

use std::path::PathBuf;

use crate::baseline::Update;
use crate::cassette::{Account, Mode, Places, Refreshed, Settings};
use crate::commands::ACCEPT_EXPORTED;
use crate::error::{Place, Problem, Problems};
use crate::report::folder::Folder;
use crate::run::ask::{Job, Journal, Shards, cassette_of_shard};
use crate::run::{Options, ReplySource};
use crate::suite::Suite;

/// What a shard has left for the run that joins the shards.
pub(super) struct OfShard {
    folder: PathBuf,
    pub account: Account,
}

/// The shards are checked first, so that nothing is installed from those of another commit.
pub(super) fn shards(suite: &Suite, options: &Options) -> Result<Vec<OfShard>, Problems> {
    let job = Job::all(suite, &options.scratch).next();
    let (Some(job), ReplySource::From(folder)) = (job, &options.replies) else {
        return Ok(Vec::new());
    };
    let read = |folder: PathBuf| {
        let account = Account::read(&folder)?;
        if (account.mode == Mode::Off) != (options.cassette == Mode::Off) {
            let message = format!("this shard was made with `--cassette {}`", account.mode);
            let help = "give this run the same mode";
            return Err(Problem::at(&Place::file(folder), message).help(help).into());
        }
        Ok(OfShard { folder, account })
    };
    Shards::open(job, folder)?.cassettes().map(read).collect()
}

/// All but the ref's files and the journal.
pub(super) fn folders(
    suite: &Suite,
    settings: &Settings,
    shards: &[OfShard],
    options: &Options,
) -> Result<Places, Problem> {
    let own = suite.found.cassette_folder();
    let recorded = shards.iter().filter(|shard| shard.account.mode.writes());
    let shards: Vec<_> = recorded.map(|shard| shard.folder.clone()).collect();
    let out = match (&options.collect, &options.report_dir) {
        _ if !options.cassette.writes() && shards.is_empty() => None,
        (Some((shard, out)), _) => Some(cassette_of_shard(suite, *shard, out)),
        _ if !Update::is_in_ci() => Some(own.clone()),
        (_, Some(reports)) => Some(Folder(reports).add_cassette(&suite.found)?),
        (_, None) => {
            let message = "under `CI` a recording goes to the report folder, and this run has none";
            let help = format!(
                "name one with `--report-dir DIR` (EVALGATE_REPORT_DIR), keep it as an artifact, and install it with `{ACCEPT_EXPORTED}`"
            );
            return Err(Problem::at(&settings.place, message).help(help));
        }
    };
    Ok(Places { own, out, shards, ..Places::default() })
}

/// A `refresh` is as valid without its journal, unless it is to go on from that.
pub(super) fn refreshed(suite: &Suite, options: &Options) -> Result<Option<Refreshed>, Problem> {
    let path = journal(suite, options);
    let resumes = matches!(options.replies, ReplySource::Resume);
    match Journal::open_file(&path, resumes).and_then(Refreshed::read) {
        Err(error) if resumes => {
            Err(Problem::at(&Place::file(path), format!("cannot resume the refresh: {error}"))
                .help("fix that error, or run without `--resume` to start again"))
        }
        opened => Ok(opened.ok()),
    }
}

pub(super) fn journal(suite: &Suite, options: &Options) -> PathBuf {
    let shard = options.collect.as_ref().map(|(shard, _)| *shard);
    Journal::path_of_refresh(suite, &options.scratch, shard)
}
