//! Made-up models that sample, and the suites that score them.

use evalgate::simulation::auto::{Figure, Link, Metric, Reply, Suite};
use fastrand::Rng;

use crate::system::{Shape, straying};

/// The default of `max_repeats`.
const REPLIES: usize = 8;

/// What a suite measures.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scoring {
    /// One metric: right or wrong.
    Binary,
    /// Four metrics for short answers, on the same answers. A fifth of the cases are in negation pairs.
    FourMetrics,
    /// As `Binary`, in clusters of 2, 4 and 6 cases that are right or wrong together in each pass.
    Clustered,
    /// As `Binary`, and one call in a hundred errors.
    WithErrors,
    /// Like a judge's grade or a similarity: no two replies score the same.
    Graded,
    /// Four entities a case, each found or not.
    MicroF1,
    /// Sentences of about twenty words.
    Bleu,
    /// As `Binary`, where the cases have five tags in turn.
    FiveTags,
    /// Three assertions that every case has. An answer that is wrong misses one or more of them.
    ThreeAssertions,
}

impl Scoring {
    pub fn name(self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::FourMetrics => "four metrics",
            Self::Clustered => "clustered",
            Self::WithErrors => "1% of calls error",
            Self::Graded => "graded",
            Self::MicroF1 => "micro F1",
            Self::Bleu => "BLEU",
            Self::FiveTags => "five tags",
            Self::ThreeAssertions => "three assertions",
        }
    }
}

/// How the answers that flip are spread over the cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// Each case strays as often from its usual answer, which is right for 85% of them.
    Even,
    /// As with real models: some cases are a toss-up, and the rest never vary. 75% of answers are right.
    Uneven,
}

#[derive(Clone, Copy)]
pub struct World {
    pub scoring: Scoring,
    pub spread: Spread,
    /// The share of the answers that differ between two calls.
    pub flips: f64,
    pub cases: usize,
}

/// How a model fares on each question of a world.
#[derive(Clone)]
pub struct Model {
    world: World,
    questions: Vec<Question>,
    /// The chance that a reply is lost, and scores 0.
    loss: f64,
}

#[derive(Clone, Copy)]
struct Question {
    /// The first question of its cluster.
    leader: usize,
    chance: f64,
    /// The token F1 of its wrong answer.
    overlap: f64,
}

impl World {
    pub fn name(self) -> String {
        let Self { scoring, spread, flips, cases } = self;
        format!("{}, {}, {cases} cases, flips {flips}", scoring.name(), spread.name())
    }

    fn halves(self) -> usize {
        if self.scoring == Scoring::FourMetrics { self.cases / 10 * 2 } else { 0 }
    }

    fn leaders(self) -> Vec<usize> {
        let shape =
            if self.scoring == Scoring::Clustered { Shape::Clustered } else { Shape::Binary };
        let mut leaders = Vec::new();
        for size in shape.clusters(self.cases) {
            leaders.extend(std::iter::repeat_n(leaders.len(), size));
        }
        leaders
    }

    pub fn suite(self) -> Suite {
        self.suite_with("{}", None)
    }

    pub fn suite_with(self, regression: &str, min: Option<f64>) -> Suite {
        let figures: &[Figure] = match self.scoring {
            Scoring::FourMetrics => {
                &[Figure::Mean, Figure::Mean, Figure::Mean, Figure::MeanOfPairs]
            }
            Scoring::MicroF1 => &[Figure::MicroF1],
            Scoring::Bleu => &[Figure::Bleu],
            Scoring::ThreeAssertions => &[Figure::Assertions],
            _ => &[Figure::Mean],
        };
        let metrics: Vec<_> =
            figures.iter().map(|&figure| Metric { figure, regression, min }).collect();
        let link = |(case, leader)| match self.scoring {
            Scoring::Clustered => Link::InCluster(leader),
            _ if case < self.halves() && case % 2 == 1 => Link::NegatesPrevious,
            _ => Link::Alone,
        };
        let links: Vec<Link> = self.leaders().into_iter().enumerate().map(link).collect();
        let tags: &[_] =
            if self.scoring == Scoring::FiveTags { &["a", "b", "c", "d", "e"] } else { &[] };
        Suite::new(&metrics, &links).expect("the settings are valid").with_tags(tags)
    }

    pub fn model(self, random: &mut Rng) -> Model {
        let mut questions: Vec<Question> = Vec::new();
        for leader in self.leaders() {
            let (chance, overlap) =
                (self.chance(random), [0.0, 0.0, 0.25, 0.5][random.usize(0..4)]);
            questions.push(*questions.get(leader).unwrap_or(&Question { leader, chance, overlap }));
        }
        Model { world: self, questions, loss: 0.0 }
    }

    fn chance(self, random: &mut Rng) -> f64 {
        // Two answers differ with the chance 2p(1 − p), which is a third on average for a uniform p.
        let unsure = 3.0 * self.flips;
        match self.spread {
            Spread::Even => (f64::from(random.f64() < 0.85) - straying(self.flips)).abs(),
            Spread::Uneven if random.f64() < unsure => random.f64(),
            Spread::Uneven => f64::from(random.f64() * (1.0 - unsure) < 0.75 - unsure / 2.0),
        }
    }
}

impl Spread {
    pub fn name(self) -> &'static str {
        match self {
            Self::Even => "even",
            Self::Uneven => "uneven",
        }
    }
}

impl Model {
    /// The share of its answers that are right.
    pub fn value(&self) -> f64 {
        let right: f64 = self.questions.iter().map(|question| question.chance).sum();
        (1.0 - self.loss) * right / self.questions.len() as f64
    }

    /// Worse by `drop`, through replies that are lost at random: the hardest drop to catch.
    pub fn worse_by(&self, drop: f64) -> Self {
        Self { loss: drop / self.value(), ..self.clone() }
    }

    /// With a twentieth of the questions, from among those usually right, always wrong.
    pub fn with_cases_lost(&self, random: &mut Rng) -> Self {
        let mut model = self.clone();
        let mut right: Vec<_> = model.questions.iter_mut().filter(|it| it.chance > 0.5).collect();
        random.shuffle(&mut right);
        right.into_iter().take(self.world.cases.div_ceil(20)).for_each(|it| it.chance = 0.0);
        model
    }

    /// A target for one run. A reply depends on its case and repeat, not on the order of the calls.
    pub fn target(&self, random: &mut Rng) -> impl Fn(usize, usize) -> Reply + use<'_> {
        let seeds: Vec<u64> = (0..self.world.cases * REPLIES).map(|_| random.u64(..)).collect();
        move |case, repeat| {
            self.reply(case, |case| {
                Rng::with_seed(seeds[self.questions[case].leader * REPLIES + repeat])
            })
        }
    }

    fn reply(&self, case: usize, luck_of: impl Fn(usize) -> Rng) -> Reply {
        let exact = |case: usize| {
            f64::from(luck_of(case).f64() < self.questions[case].chance * (1.0 - self.loss))
        };
        let (Question { chance, overlap, .. }, mut luck) = (self.questions[case], luck_of(case));
        let kept = f64::from(luck.f64() >= self.loss);
        let hits = [(); 4].map(|()| kept * f64::from(luck.f64() < chance));
        match self.world.scoring {
            Scoring::WithErrors if luck.f64() < 0.01 => Reply::new(&[&[0.0]]).errored(),
            Scoring::Binary | Scoring::Clustered | Scoring::WithErrors | Scoring::FiveTags => {
                Reply::new(&[&[exact(case)]])
            }
            Scoring::FourMetrics => {
                let (is_half, right) = (case < self.world.halves(), exact(case));
                let f1 = right + (1.0 - right) * overlap;
                // The wrong answer to half of a pair has the wrong negation.
                let guarded = if is_half { right } else { f1 };
                let pair = (is_half && case.is_multiple_of(2)).then(|| right * exact(case + 1));
                Reply::new(&[&[right], &[f1], &[guarded], pair.as_slice()])
            }
            Scoring::ThreeAssertions => {
                // A wrong answer always misses its case's weakest, and each other one time in five.
                let mut holds = |nth| exact(case) == 1.0 || (nth != case % 3 && luck.f64() >= 0.2);
                Reply::of_assertions(&[holds(0), holds(1), holds(2)])
            }
            Scoring::Graded => Reply::new(&[&[0.8 * hits[0] + 0.2 * kept * luck.f64()]]),
            Scoring::MicroF1 => {
                let found = hits.iter().sum();
                Reply::new(&[&[found, f64::from(luck.f64() > chance), 4.0 - found]])
            }
            Scoring::Bleu => {
                let (right, length) = (hits[0], 18.0 + f64::from(luck.u8(0..5)));
                let all = [0.0, 1.0, 2.0, 3.0].map(|order| length - order);
                let share = 0.4 * kept + 0.5 * right;
                let matching =
                    [0, 1, 2, 3].map(|order| (all[order] * share.powi(order as i32 + 1)).floor());
                Reply::new(&[&[&[length, 20.0][..], &matching, &all].concat()])
            }
        }
    }
}
