//! The test of a `preference` on bare answers of a judge.

use std::cmp::Ordering;

use crate::baseline::Cluster;
use crate::gate::{Policy, Preferences, Preferred};
use crate::metric::{Choice, Winner};

/// One case. Each answer says how the output that was shown first compares with the second.
pub struct Pair {
    pub cluster: usize,
    /// The answer with this run's output shown first, and the one with it shown second.
    pub answers: [Ordering; 2],
}

/// Whether the test fails, under the default settings.
pub fn fails(pairs: &[Pair]) -> bool {
    let winner = |answer| match answer {
        Ordering::Greater => Winner::First,
        Ordering::Less => Winner::Second,
        Ordering::Equal => Winner::Tie,
    };
    let names: Vec<String> = pairs.iter().map(|pair| pair.cluster.to_string()).collect();
    let choices = pairs.iter().map(|pair| Choice::of_orders(pair.answers.map(winner)));
    let choices: Vec<_> = names.iter().map(|name| Cluster::Named(name)).zip(choices).collect();
    Preferences::decide(&choices, &Policy::default()).verdict == Preferred::Worse
}
