//! Asking the judge. Each question is asked once, and asking stops if the judge is not working.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::connection::Connection;
use super::overlay::{Overlay, OwnJudge};
use super::question::Question;
use super::settings::JudgeSettings;
use super::verdict::Form;
use crate::cache::{Cache, Key};
use crate::case::{Case, Resources, Spend};
use crate::cassette::{Cassette, Mode};
use crate::client::Secrets;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::metric::{Declaration, Site};
use crate::setting::Setting;
use crate::targets::{CallKind, RunSettings};
use crate::threads::locked;

pub(super) struct Judge {
    pub settings: JudgeSettings,
    run: RunSettings,
    /// The secrets that a reply may hold, which the judge's server must not get.
    secrets: Secrets,
    started: OnceLock<Started>,
    /// A lock for each question that is being asked.
    asking: Mutex<HashMap<Key, Arc<Mutex<()>>>>,
    /// Kept for each form of reply, since a judge may manage one form and fail another.
    health: Mutex<HashMap<&'static str, Health>>,
}

/// The parts that depend on the environment, which is read only when a suite runs.
struct Started {
    /// Only a run of mutants goes on without one, and this then says what it lacks.
    connection: Result<Connection, String>,
    /// In a run of mutants, this reads the cassette and `connection` goes around it.
    recorded: Option<Connection>,
    may_call: Option<Arc<AtomicBool>>,
    memory: Memory,
    identity: String,
    spent: Arc<Mutex<Spend>>,
}

/// Where verdicts are kept, so that no question is asked twice.
enum Memory {
    Cache(Cache),
    /// Under `--cassette off`.
    ThisRun(Mutex<HashMap<Key, String>>),
    /// It must see every question, or a miss would be hidden.
    Cassette(Arc<Cassette>),
}

impl Memory {
    fn get(&self, key: Key) -> Option<String> {
        match self {
            Self::Cache(cache) => cache.get(key),
            Self::ThisRun(verdicts) => locked(verdicts).get(&key).cloned(),
            Self::Cassette(_) => None,
        }
    }

    fn put(&self, key: Key, verdict: &String) {
        match self {
            Self::Cache(cache) => cache.put(key, verdict),
            Self::ThisRun(verdicts) => _ = locked(verdicts).insert(key, verdict.clone()),
            Self::Cassette(_) => {}
        }
    }
}

#[derive(Default)]
struct Health {
    has_answered: bool,
    failed_cases: HashSet<String>,
    first_failure: Option<String>,
}

impl Health {
    fn note<T>(&mut self, case: &Case, verdict: &Result<T, String>) {
        match verdict {
            Ok(_) => self.has_answered = true,
            Err(why) => {
                self.failed_cases.insert(case.id.clone());
                self.first_failure.get_or_insert_with(|| why.clone());
            }
        }
    }
}

impl Judge {
    /// A suite's assertions share one judge, so that they share its connections and give up together.
    pub fn declare(declaration: &Declaration<'_>) -> Result<Arc<Self>, Problems> {
        let Site::Assertion(shared) = declaration.site else {
            return Self::read(declaration).map(Arc::new);
        };
        if let Some(Overlay(own)) = declaration.options::<OwnJudge>()?.judge {
            let help = "list it under `metrics` to give it a judge of its own";
            let problem = Problem::at(&own.place, "an assertion asks the suite's `judge`");
            return Err(problem.help(help).into());
        }
        if shared.judge.get().is_none() {
            // If another thread was first, its judge is as good.
            _ = shared.judge.set(Arc::new(Self::read(declaration)?));
        }
        let judge = shared.judge.get().cloned().and_then(|judge| judge.downcast().ok());
        Ok(judge.expect("only this function sets it"))
    }

    fn read(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let place = &declaration.node.place;
        let of_suite = declaration.suite.get("judge");
        let settings = match declaration.options::<OwnJudge>()?.judge {
            Some(own) => own.laid_over(of_suite)?,
            None => JudgeSettings::read(of_suite.ok_or_else(|| no_judge(place))?)?,
        };
        let run = RunSettings::read(declaration.suite.get("run").unwrap_or(&Node::null(place)))?;
        let (started, asking, health) = Default::default();
        let secrets = Secrets::of_suite(declaration.suite, declaration.folder.path);
        Ok(Self { settings, run, secrets, started, asking, health })
    }

    pub fn at_once(&self) -> usize {
        self.run.concurrency(CallKind::External)
    }

    pub fn start(&self, resources: &Resources) -> Result<(), Problems> {
        if self.started.get().is_some() {
            return Ok(());
        }
        let (mut cassette, may_call) = (Cassette::of(resources), resources.judge_may_call.clone());
        let run = RunSettings { max_calls: resources.max_calls.clone(), ..self.run.clone() };
        let open = |cassette| Connection::open(&self.settings, &run, cassette);
        let only_read = cassette.take_if(|_| may_call.is_some());
        let recorded = only_read.as_ref().map(|it| open(Some(it))).transpose()?;
        let connection = match open(cassette.as_ref()) {
            Err(problems) if may_call.is_some() => Err(problems.first_message().into()),
            opened => Ok(opened?),
        };
        let memory = match cassette {
            _ if resources.skips_verdict_cache => Memory::ThisRun(Mutex::default()),
            Some(cassette) => Memory::Cassette(cassette),
            None => Memory::Cache(Cache::new(&resources.scratch, "judge")),
        };
        self.started.get_or_init(|| Started {
            connection,
            recorded,
            may_call,
            memory,
            identity: self.settings.identity(),
            spent: Arc::clone(&resources.judges_spent),
        });
        Ok(())
    }

    pub fn ask<F: Form>(
        &self,
        case: &Case,
        question: &Question<'_>,
        form: &F,
    ) -> Result<F::Verdict, String> {
        let Started { connection, recorded, may_call, memory, identity, spent } =
            self.started.get().ok_or("the judge has not been started")?;
        let (instructions, texts) = question.messages::<F>(&self.secrets);
        let system = self.settings.system_message(&instructions);
        let user = self.settings.user_message(&texts);
        let key = Key::of([identity, &system, &user]);
        // Equal questions share one verdict, or the next, cached run could score differently.
        let turn = self.turn(key);
        let _turn = locked(&turn);
        let replayed =
            recorded.as_ref().and_then(|it| it.complete(case, [&system, &user], form).0.ok());
        let known = replayed.or_else(|| memory.get(key));
        if let Some(verdict) = known.and_then(|reply| form.read(&reply).ok()) {
            return Ok(verdict);
        }
        let connection = connection.as_ref().map_err(String::clone)?;
        if may_call.as_ref().is_some_and(|it| !it.load(Relaxed)) {
            return Err(Resources::JUDGE_NOT_ASKED.into());
        }
        // Replaying costs nothing, and every miss is to be found.
        if !matches!(memory, Memory::Cassette(cassette) if cassette.mode() == Mode::Replay) {
            self.check_health(F::KEY, connection)?;
        }
        let (reply, spend) = connection.complete(case, [&system, &user], form);
        {
            let mut spent = locked(spent);
            *spent = spent.plus(spend);
        }
        let verdict = reply.and_then(|text| form.read(&text).inspect(|_| memory.put(key, &text)));
        locked(&self.health).entry(F::KEY).or_default().note(case, &verdict);
        verdict
    }

    fn turn(&self, key: Key) -> Arc<Mutex<()>> {
        let mut asking = locked(&self.asking);
        asking.retain(|_, turn| Arc::strong_count(turn) > 1);
        Arc::clone(asking.entry(key).or_default())
    }

    /// Gives up only after more than `max_errors` failures, when the run has failed anyway.
    fn check_health(&self, form: &str, connection: &Connection) -> Result<(), String> {
        const SUSPICIOUS: usize = 8;
        let health = locked(&self.health);
        let failing = health.get(form).filter(|it| it.failed_cases.len() > self.run.max_errors);
        match (failing, connection.outage()) {
            (Some(Health { has_answered: false, failed_cases, first_failure: Some(why) }), _)
                if failed_cases.len() >= SUSPICIOUS =>
            {
                Err(format!("not asked, as the judge has failed every call: {why}"))
            }
            (Some(_), Some((calls, why))) if calls >= SUSPICIOUS => {
                Err(format!("not asked, as the judge has stopped answering: {why}"))
            }
            _ => Ok(()),
        }
    }
}

fn no_judge(place: &Place) -> Problem {
    let mut help = "add `judge: {base_url: http://localhost:11434/v1, model: NAME}` at the top of \
        the suite; leave `base_url` out for OpenAI. With \
        `cassette: true`, every machine gets the same verdicts"
        .to_owned();
    if !cfg!(feature = "http") {
        help += ". This build of evalgate also lacks the `http` feature";
    }
    Problem::at(place, "this metric asks a model, and the suite has no `judge`").help(help)
}
