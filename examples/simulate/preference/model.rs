//! A made-up system that samples, and made-up judges of its outputs.

use std::cmp::Ordering;

use evalgate::simulation::preference::{Pair, fails};
use fastrand::Rng;

/// Quality and length each vary between draws with a standard deviation of 1.
#[derive(Clone, Copy)]
struct Output {
    quality: f64,
    length: f64,
}

/// What a judge adds to the lead in quality of the output that it is shown first.
#[derive(Clone, Copy)]
pub struct Judge {
    pub name: &'static str,
    for_being_first: f64,
    for_length: f64,
}

pub const JUDGES: [Judge; 3] = [
    Judge { name: "fair", for_being_first: 0.0, for_length: 0.0 },
    Judge { name: "favours the first", for_being_first: 1.0, for_length: 0.0 },
    Judge { name: "favours the longer", for_being_first: 0.0, for_length: 1.0 },
];

impl Judge {
    fn answer(self, first: Output, second: Output, random: &mut Rng) -> Ordering {
        const NOISE: f64 = 0.5;
        const TOO_CLOSE: f64 = 0.25;
        let bias = self.for_being_first + self.for_length * (first.length - second.length);
        let lead = first.quality - second.quality + bias + NOISE * normal(random);
        if lead.abs() < TOO_CLOSE { Ordering::Equal } else { lead.total_cmp(&0.0) }
    }

    /// Whether a run fails, whose mean quality is lower than its baseline's by `drop`. The cases of a
    /// cluster share their draws.
    pub fn fails(self, clusters: &[usize], drop: f64, random: &mut Rng) -> bool {
        let mut pairs = Vec::new();
        for (cluster, &size) in clusters.iter().enumerate() {
            let [before, now] = [0.0, -drop]
                .map(|mean| Output { quality: mean + normal(random), length: normal(random) });
            pairs.extend((0..size).map(|_| Pair {
                cluster,
                answers: [self.answer(now, before, random), self.answer(before, now, random)],
            }));
        }
        fails(&pairs)
    }
}

/// By the Box–Muller transform.
fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}
