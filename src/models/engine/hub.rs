//! Files from the Hugging Face hub, kept in the cache that its other clients use.

use std::error::Error;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError, HFResult};

use crate::error::Problem;
use crate::progress::Progress;

const OFFLINE_HELP: &str = "run once with a network to download it, or give `model` a folder";

#[derive(Clone)]
pub(super) struct Repository {
    pub name: String,
    pub revision: String,
}

enum Update {
    Bytes {
        done: u64,
        total: u64,
    },
    /// Another process is downloading the file.
    Waiting,
    Ended(HFResult<PathBuf>),
}

impl Repository {
    /// `None` if the model has no such file. A file of a commit is asked for only once.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>, Problem> {
        let is_offline = std::env::var("HF_HUB_OFFLINE")
            .is_ok_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes" | "on"));
        if let Some(known) = self.cached(file) {
            return Ok(known);
        }
        let (sender, updates) = channel();
        let (repository, name) = (self.clone(), file.to_owned());
        // The client has no time-out, so it runs on a thread that can be left behind.
        std::thread::spawn(move || {
            sender.send(Update::Ended(repository.download(&name, is_offline, &sender))).is_ok()
        });
        let (timeout, mut progress) = (download_timeout(), None);
        loop {
            match updates.recv_timeout(timeout) {
                Ok(Update::Bytes { done, total }) => {
                    let megabytes = |bytes| (bytes / 1_000_000) as usize;
                    let progress = progress.get_or_insert_with(|| {
                        Progress::new(format!("downloading {}", self.name), megabytes(total), "MB")
                    });
                    progress.reach(megabytes(done));
                    progress.show();
                }
                Ok(Update::Waiting) => {}
                Ok(Update::Ended(Ok(path))) => return Ok(Some(path)),
                Ok(Update::Ended(Err(HFError::EntryNotFound { .. }))) => return Ok(None),
                // Mirrors send 403 for a missing file. Fetching the config has already proved access.
                Ok(Update::Ended(Err(HFError::Forbidden { .. }))) if file != super::CONFIG => {
                    return Ok(None);
                }
                Ok(Update::Ended(Err(error))) => return Err(self.explain(&error)),
                Err(RecvTimeoutError::Timeout) => {
                    let message = format!("the hub sent nothing for {} s", timeout.as_secs());
                    return Err(Problem::new(message)
                        .help("check the network, or raise HF_HUB_DOWNLOAD_TIMEOUT"));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Problem::new("the download broke off").help("try again"));
                }
            }
        }
    }

    /// Looks in the cache without setting up a client. `Some(None)` is a file known not to exist.
    /// The layout is in huggingface_hub's guide "Understand caching".
    fn cached(&self, file: &str) -> Option<Option<PathBuf>> {
        let folder = format!("models--{}", self.name.replace('/', "--"));
        let place = |part| {
            hf_hub::resolve_cache_dir().join(&folder).join(part).join(&self.revision).join(file)
        };
        let path = place("snapshots");
        if path.is_file() { Some(Some(path)) } else { place(".no_exist").is_file().then_some(None) }
    }

    fn download(
        &self,
        file: &str,
        is_offline: bool,
        updates: &Sender<Update>,
    ) -> HFResult<PathBuf> {
        let (owner, name) = hf_hub::split_id(&self.name);
        let model = HFClient::builder().retry_max_attempts(2).build_sync()?.model(owner, name);
        loop {
            let request = model.download_file().filename(file).revision(&self.revision);
            match request.local_files_only(is_offline).progress(Reporter(updates.clone())).send() {
                Err(HFError::CacheLockTimeout { .. }) if updates.send(Update::Waiting).is_ok() => {}
                ended => return ended,
            }
        }
    }

    fn explain(&self, error: &HFError) -> Problem {
        let (message, help) = match error {
            // The hub does not tell a private model from one that does not exist.
            HFError::AuthRequired { .. }
            | HFError::Forbidden { .. }
            | HFError::RepoNotFound { .. } => (
                "the hub has no such model, or does not let you read it".into(),
                "check the name; a private or gated model needs HF_TOKEN, and a folder starts with `./`",
            ),
            HFError::LocalEntryNotFound { path } => (
                format!("HF_HUB_OFFLINE is set, and `{path}` has not been downloaded"),
                OFFLINE_HELP,
            ),
            HFError::Request { source, .. } => {
                let causes = std::iter::successors(Some(source as &dyn Error), |&why| why.source());
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
                (format!("the hub cannot be reached ({cause})"), OFFLINE_HELP)
            }
            other => {
                (format!("the download failed: {other}"), "try again, or give `model` a folder")
            }
        };
        Problem::new(message).help(help)
    }
}

fn download_timeout() -> Duration {
    let seconds = std::env::var("HF_HUB_DOWNLOAD_TIMEOUT").ok().and_then(|text| text.parse().ok());
    Duration::from_secs(seconds.unwrap_or(60))
}

struct Reporter(Sender<Update>);

impl ProgressHandler for Reporter {
    fn on_progress(&self, event: &ProgressEvent) {
        let bytes = match event {
            ProgressEvent::Download(DownloadEvent::Progress { files }) => {
                files.first().map(|file| (file.bytes_completed, file.total_bytes))
            }
            ProgressEvent::Download(DownloadEvent::AggregateProgress {
                bytes_completed,
                total_bytes,
                ..
            }) => Some((*bytes_completed, *total_bytes)),
            _ => None,
        };
        if let Some((done, total @ 1..)) = bytes {
            let _ = self.0.send(Update::Bytes { done, total });
        }
    }
}
