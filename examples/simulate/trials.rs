//! Seeded trials on every core, and tables of what came of them.

use std::fmt;
use std::num::NonZero;
use std::thread;

use fastrand::Rng;

/// The results of `count` trials. They depend on `name` alone, not on the number of cores.
pub fn run<T: Send>(name: &str, count: usize, trial: impl Fn(&mut Rng) -> T + Sync) -> Vec<T> {
    let mut seeds = seeded(name);
    let seeds: Vec<u64> = (0..count).map(|_| seeds.u64(..)).collect();
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let work = |seeds: &[u64]| -> Vec<T> {
        seeds.iter().map(|&seed| trial(&mut Rng::with_seed(seed))).collect()
    };
    thread::scope(|scope| {
        let shares = seeds.chunks(count.div_ceil(cores));
        let workers: Vec<_> = shares.map(|seeds| scope.spawn(|| work(seeds))).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a trial panicked")).collect()
    })
}

pub fn seeded(name: &str) -> Rng {
    Rng::with_seed(xxhash_rust::xxh64::xxh64(name.as_bytes(), 0))
}

pub fn percent(share: f64) -> String {
    format!("{}%", share * 100.0)
}

/// A share of the trials, in per cent.
#[derive(Clone, Copy)]
pub struct Rate(pub f64);

impl Rate {
    pub fn of<T>(results: &[T], counts: impl Fn(&T) -> bool) -> Self {
        Self(
            100.0 * results.iter().filter(|result| counts(result)).count() as f64
                / results.len() as f64,
        )
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", self.0)
    }
}

/// Prints Markdown tables, and keeps the promises that a rate broke.
pub struct Report {
    pub trials: usize,
    /// Leaves out the less usual systems.
    pub is_brief: bool,
    pub broken: Vec<String>,
}

impl Report {
    pub fn table(&self, title: &str, headings: &[&str]) {
        println!("\n## {title}\n");
        self.row(headings);
        self.row(&vec!["---"; headings.len()]);
    }

    pub fn row(&self, cells: &[impl AsRef<str>]) {
        println!("| {} |", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
    }

    pub fn at_most(&mut self, bar: f64, rate: Rate, what: &str) {
        self.broken.extend((rate.0 > bar).then(|| format!("{what}: {rate}, over {bar}%")));
    }

    pub fn calls_at_most(&mut self, bar: f64, calls: f64, what: &str) {
        self.broken
            .extend((calls > bar).then(|| format!("{what}: {calls:.3} calls a case, over {bar}")));
    }

    pub fn at_least(&mut self, bar: f64, rate: Rate, what: &str) {
        let is_met = rate.0 >= bar;
        self.broken.extend((!is_met).then(|| format!("{what}: {rate}, under {bar}%")));
    }
}
