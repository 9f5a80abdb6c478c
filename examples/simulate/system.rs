//! Made-up systems whose true quality is known.

use evalgate::simulation::Case;
use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Right four times in five, and otherwise wrong.
    Binary,
    /// In tenths, like token F1: 1 for half of the cases, and any of the eleven for the rest.
    Graded,
    /// As `Binary`, in clusters of 2, 4 and 6 cases that are right or wrong together.
    Clustered,
    /// As `Clustered`, in a suite that does not set `cluster`.
    Undeclared,
}

impl Shape {
    pub const USUAL: [Self; 3] = [Self::Binary, Self::Graded, Self::Clustered];

    pub fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Graded => "graded",
            Self::Clustered => "clustered",
            Self::Undeclared => "clustered, without `cluster`",
        }
    }

    /// The size of each cluster.
    pub fn clusters(self, cases: usize) -> Vec<usize> {
        let sizes: &[usize] = match self {
            Self::Binary | Self::Graded => &[1],
            Self::Clustered | Self::Undeclared => &[2, 4, 6],
        };
        let take = |left: &mut usize, &size: &usize| {
            let size = size.min(*left);
            *left -= size;
            (size > 0).then_some(size)
        };
        sizes.iter().cycle().scan(cases, take).collect()
    }
}

/// The chance of straying from the usual answer at which two calls differ with the chance `noise`.
pub fn straying(noise: f64) -> f64 {
    (1.0 - (1.0 - 2.0 * noise).sqrt()) / 2.0
}

#[derive(Clone, Copy)]
pub struct System {
    pub shape: Shape,
    /// The share of the answers that differ between two runs.
    pub noise: f64,
    /// By how much the second run is truly worse, through answers that fall to 0.
    pub drop: f64,
}

impl System {
    /// A baseline and a later run, on newly drawn cases. More cases from the same state of `random`
    /// start with the same ones.
    pub fn runs(self, cases: usize, random: &mut Rng) -> [Vec<Case>; 2] {
        let mut runs = [Vec::new(), Vec::new()];
        for (cluster, size) in self.shape.clusters(cases).into_iter().enumerate() {
            let usual = self.usual_score(random);
            let (before, now) = (self.score(usual, random), self.score(usual, random));
            let now = if random.f64() < self.drop / self.value() { 0.0 } else { now };
            for (run, score) in runs.iter_mut().zip([before, now]) {
                for _ in 0..size {
                    let cluster = if self.shape == Shape::Undeclared { run.len() } else { cluster };
                    run.push(Case { cluster, scores: vec![Some(score)] });
                }
            }
        }
        runs
    }

    fn usual_score(self, random: &mut Rng) -> f64 {
        match self.shape {
            Shape::Graded if random.bool() => 1.0,
            Shape::Graded => tenths(random),
            _ => f64::from(random.f64() < 0.8),
        }
    }

    fn score(self, usual: f64, random: &mut Rng) -> f64 {
        match self.shape {
            _ if random.f64() >= straying(self.noise) => usual,
            Shape::Graded => tenths(random),
            _ => 1.0 - usual,
        }
    }

    /// The expected score of the baseline.
    fn value(self) -> f64 {
        let (usual, strayed) = if self.shape == Shape::Graded { (0.75, 0.5) } else { (0.8, 0.2) };
        usual + (strayed - usual) * straying(self.noise)
    }
}

fn tenths(random: &mut Rng) -> f64 {
    f64::from(random.u32(0..=10)) / 10.0
}
