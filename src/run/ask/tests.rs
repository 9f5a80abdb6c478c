use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::*;
use crate::case::{Context, Reply, Request};
use crate::cassette::Cassette;
use crate::error::Problems;
use crate::run::plan::plan;
use crate::run::{Options, ReplySource};
use crate::suite::{self, Found, Registry};
use crate::targets::{CallError, CallKind, Caller, RunSettings, Target};

/// This target is a function of the case's number, and counts its calls.
#[derive(Clone)]
struct Function(fn(usize) -> Result<Reply, CallError>, Arc<AtomicUsize>);

impl Caller for Function {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        self.1.fetch_add(1, SeqCst);
        (self.0)(request.id().parse().unwrap())
    }
}

impl Target for Function {
    fn start(
        &self,
        _: &RunSettings,
        _: Option<&Arc<Cassette>>,
    ) -> Result<Arc<dyn Caller>, Problems> {
        Ok(Arc::new(self.clone()))
    }

    fn identity(&self) -> String {
        "function".into()
    }

    fn call_kind(&self) -> CallKind {
        CallKind::External
    }
}

struct Suite {
    target: Function,
    loaded: suite::Suite,
    scratch: tempfile::TempDir,
    _folder: tempfile::TempDir,
}

impl Suite {
    fn new(cases: usize, run: &str, function: fn(usize) -> Result<Reply, CallError>) -> Self {
        let repeats = if run.contains("repeats") { "" } else { "repeats: 1, " };
        let cases =
            Vec::from_iter((0..cases).map(|id| format!("{{id: {id}, input: q, expected: a}}")));
        let yaml = format!(
            "target: {{function: f}}\nrun: {{{repeats}{run}}}\nmetrics: [exact_match]\ncases: [{}]",
            cases.join(",")
        );
        let [folder, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let found = Found::new("s", folder.path().join("s.yaml"));
        std::fs::write(&found.path, yaml).unwrap();
        let mut loaded = suite::load(&found, Registry::Unknown).unwrap();
        let target = Function(function, Arc::default());
        loaded.target = Some(Box::new(target.clone()));
        Self { target, loaded, scratch, _folder: folder }
    }

    fn job(&self) -> Job<'_> {
        Job::new(&self.loaded, Side::Own, self.scratch.path()).unwrap()
    }

    fn passes(&self, count: usize) -> Round {
        Round::passes(&self.loaded, Side::Own, count)
    }

    fn with_sources<R>(&self, replies: &ReplySource, work: impl FnOnce(Sources<'_>) -> R) -> R {
        let options =
            Options { replies: replies.clone(), ..Options::plain(self.scratch.path().into()) };
        let plan = plan(&self.loaded, Default::default(), None, None, &options).unwrap();
        work(Sources::new(&self.loaded, |side| plan.source(&self.loaded, side, &options)))
    }

    /// Returns the replies in the order of the calls, each of which must be answered once.
    fn run(&self, replies: &ReplySource) -> Result<Vec<Result<Reply, String>>, Problems> {
        let (round, mut all) = (|| self.passes(self.job().repeats()), BTreeMap::new());
        let deliver =
            &mut |result: CallResult| assert!(all.insert(result.call, result.reply).is_none());
        self.with_sources(replies, |mut sources| sources.ask(round(), None).each(deliver))?;
        assert!(all.keys().eq(&round().calls));
        Ok(all.into_values().collect())
    }

    fn errors(&self) -> usize {
        self.run(&ReplySource::Fresh).unwrap().iter().filter(|reply| reply.is_err()).count()
    }

    /// Counts the calls since it was last asked.
    fn calls(&self) -> usize {
        self.target.1.swap(0, SeqCst)
    }
}

fn fine_if(fine: bool) -> Result<Reply, CallError> {
    if fine { Ok(Reply::new("fine")) } else { Err(CallError::permanent("down")) }
}

fn every_part(case: usize) -> Result<Reply, CallError> {
    Ok(Reply::new(format!("a \"line\"\n\0{case}"))
        .with_contexts([Context::new("a", "é"), Context::from_id("b"), "c".into()])
        .with_stage("first", ["a", "b"])
        .with_usage(u64::MAX, 0))
}

#[test]
fn a_panic_or_a_hang_costs_only_its_own_call() {
    let suite = Suite::new(4, "concurrency: 1, timeout: 0.3", |case| match case {
        // This skips the panic hook, whose backtrace could take longer than the time-out.
        1 => std::panic::resume_unwind(Box::new("boom")),
        2 => loop {
            std::thread::park();
        },
        _ => fine_if(std::thread::current().name() == Some("evalgate-call")),
    });
    let replies = suite.run(&ReplySource::Fresh).unwrap();
    assert!(replies[0].is_ok() && replies[3].is_ok());
    assert_eq!(replies[1], Err("the target panicked: boom".into()));
    assert_eq!(replies[2], Err("timed out after 0.3 s (`timeout`)".into()));
    // The abandoned thread does not keep the journal locked.
    Finished::default().add(Journal::path(&suite.job(), None));
    assert_eq!(suite.scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_target_that_fails_every_call_is_given_up_on() {
    let suite = Suite::new(1000, "", |_| fine_if(false));
    let message = suite.run(&ReplySource::Fresh).unwrap_err().to_string();
    assert!(
        message.contains("failed every call") && message.contains("Case `0`: down"),
        "{message}"
    );
    assert!(suite.calls() < 30);
}

#[test]
fn failures_that_are_allowed_few_or_all_in_one_block_stop_nothing() {
    assert_eq!(Suite::new(100, "max_errors: 100, repeats: 2", |_| fine_if(false)).errors(), 200);
    assert_eq!(Suite::new(10, "", |case| fine_if(case >= 3)).errors(), 3);
    assert_eq!(Suite::new(10, "", |_| fine_if(false)).errors(), 10);
    assert_eq!(Suite::new(500, "", |case| fine_if(case == 499)).errors(), 499);
    assert_eq!(Suite::new(500, "", |case| fine_if((200..250).contains(&case))).errors(), 450);
}

#[test]
fn a_target_that_is_down_for_a_stretch_or_refuses_the_last_cases_is_asked_them_all() {
    let down_for_a_stretch = |case| match case {
        20..60 => Err(CallError::new("down", crate::client::Retry::Soon)),
        _ => fine_if(true),
    };
    assert_eq!(Suite::new(200, "retries: 0", down_for_a_stretch).errors(), 40);
    assert_eq!(Suite::new(200, "concurrency: 1", |case| fine_if(case < 5)).errors(), 195);
}

#[test]
fn a_run_over_several_processes_keeps_all_its_journals_if_one_of_them_fails() {
    for (another_fails, calls) in [(true, 0), (false, 3)] {
        let suite = Suite::new(3, "", every_part);
        let process = || {
            let mut finished = Finished::default();
            finished.marker = Some(suite.scratch.path().join("marker"));
            finished
        };
        suite.run(&ReplySource::Fresh).unwrap();
        process().add(Journal::path(&suite.job(), None));
        if another_fails {
            process().keep();
        }
        suite.calls();
        suite.run(&ReplySource::Resume).unwrap();
        assert_eq!(suite.calls(), calls);
    }
}

#[test]
fn calls_wait_for_slow_scoring() {
    let suite = Suite::new(1000, "", |_| fine_if(true));
    let mut delivered = 0;
    Live::start(suite.job(), None, || Ok(None))
        .unwrap()
        .deliver(&suite.passes(1).calls, &mut |_| {
            delivered += 1;
            if delivered == 2 {
                std::thread::sleep(Duration::from_millis(100));
            }
            assert!(suite.target.1.load(SeqCst) < delivered + 100);
        })
        .unwrap();
}

#[test]
fn a_journal_cut_at_any_byte_resumes_to_the_same_replies() {
    let suite = Suite::new(3, "repeats: 2", every_part);
    let whole = suite.run(&ReplySource::Fresh).unwrap();
    let path = suite.scratch.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let journal = std::fs::read(&path).unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    for length in (0..10).map(|_| random.usize(..journal.len())).chain([0, journal.len() - 1]) {
        std::fs::write(&path, &journal[..length]).unwrap();
        let lines = journal[..length].iter().filter(|&&byte| byte == b'\n').count();
        suite.calls();
        assert_eq!(suite.run(&ReplySource::Resume).unwrap(), whole);
        assert_eq!(suite.calls(), 6 - lines.saturating_sub(1));
        assert_eq!(suite.run(&ReplySource::Resume).unwrap(), whole);
        assert_eq!(suite.calls(), 0);
    }
}

#[test]
fn any_number_of_shards_make_each_call_once_whatever_the_order_of_cases() {
    for count in [1, 3, 20] {
        let mut suite = Suite::new(7, "repeats: 2", every_part);
        let folder = suite.scratch.path().join("sh[a]rds");
        for number in 1..=count {
            suite.loaded.cases.rotate_left(1);
            let shard = (Shard { number, count }, folder.clone());
            suite.with_sources(&ReplySource::Fresh, |mut sources| {
                collect(&suite.job(), &mut sources, &shard, &Finished::default()).unwrap();
            });
        }
        let joined = suite.run(&ReplySource::From(ShardFolder::new(folder))).unwrap();
        assert_eq!(suite.calls(), 14);
        assert_eq!(joined, suite.run(&ReplySource::Fresh).unwrap());
    }
}

#[test]
fn later_rounds_go_to_the_same_journal_and_are_resumed_from_it() {
    let suite = Suite::new(3, "repeats: 2", every_part);
    let rounds = [vec![Call { case: 2, repeat: 0 }], suite.passes(2).calls[..4].to_vec()];
    for (resumes, rounds, calls) in
        [(false, &rounds[..1], 1), (true, &rounds[..], 4), (true, &rounds[..], 0)]
    {
        let journal = || match resumes {
            true => Journal::resume(&suite.job(), None).map(Some),
            false => Ok(Some(Journal::start(&suite.job(), None))),
        };
        let mut live = Live::start(suite.job(), None, journal).unwrap();
        let check = &mut |result: CallResult| {
            assert_eq!(result.reply.ok(), every_part(result.call.case).ok())
        };
        rounds.iter().for_each(|round| live.deliver(round, check).unwrap());
        assert_eq!(suite.calls(), calls);
    }
}
