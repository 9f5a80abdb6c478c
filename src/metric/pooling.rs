//! Turns summed tallies into a value.

mod labels;

pub(crate) use labels::{Average, COUNTS, Labels};

use smallvec::SmallVec;

use crate::case::Tally;
use crate::setting::choice;
use crate::stats::Fixed;

choice! {
    /// How tallies become a value. Baselines store it, so two can be compared without their suite.
    pub(crate) enum Pooling {
        /// A tally is one score.
        Mean = "mean",
        /// A tally is how many items pass, and how many there are.
        Share = "share",
        /// A tally is true positives, false positives and false negatives.
        MicroF1 = "micro_f1",
        /// A tally is whether the label is right, with counts for the expected and the given label.
        MacroF1 = "macro_f1",
        /// As `MacroF1`, but a label counts as often as it is expected.
        WeightedF1 = "weighted_f1",
        /// A tally is the output's length, the reference's, four counts of matching n-grams and
        /// four of all n-grams.
        Bleu = "bleu",
        /// A tally is the tokens' negative log-likelihood and their number, or two zeros for a case
        /// that errored. The value starts at 1, and lower is better.
        Perplexity = "perplexity",
    }
}

impl Pooling {
    /// How many numbers a tally has, beside its named parts.
    pub fn width(self) -> usize {
        match self {
            Self::Mean | Self::MacroF1 | Self::WeightedF1 => 1,
            Self::Share | Self::Perplexity => 2,
            Self::MicroF1 => 3,
            Self::Bleu => 10,
        }
    }

    pub fn average(self) -> Option<Average> {
        match self {
            Self::MacroF1 => Some(Average::Macro),
            Self::WeightedF1 => Some(Average::Weighted),
            _ => None,
        }
    }

    pub fn has_labels(self) -> bool {
        self.average().is_some()
    }

    /// The value of `cases` tallies, one or more, that a `Pool` has added up to `sums` millionths.
    pub fn value(self, sums: &[i64], cases: i64) -> Fixed {
        match self {
            Self::Mean => Fixed::mean(sums[0], cases),
            Self::Share => (sums[0] as f64 / sums[1].max(1) as f64).into(),
            Self::MicroF1 => match 2 * sums[0] + sums[1] + sums[2] {
                0 => Fixed::ONE,
                all => (2.0 * sums[0] as f64 / all as f64).into(),
            },
            Self::MacroF1 => Average::Macro.of(&sums[1..]).into(),
            Self::WeightedF1 => Average::Weighted.of(&sums[1..]).into(),
            Self::Bleu => bleu(sums, false).into(),
            Self::Perplexity => {
                // A cap far above the perplexity of random guesses, yet exact in millionths.
                const HIGHEST: f64 = 1e9;
                libm::exp(sums[0] as f64 / sums[1].max(1) as f64).min(HIGHEST).into()
            }
        }
    }

    pub fn is_lower_better(self) -> bool {
        self == Self::Perplexity
    }

    /// The change from one value to another, where positive is better. Perplexity has no fixed
    /// scale, so its change is a share of `before`.
    pub fn gain(self, before: Fixed, now: Fixed) -> Fixed {
        if self.is_lower_better() {
            ((before - now).get() / before.get()).into()
        } else {
            now - before
        }
    }

    /// A score from 0 to 1, where higher is better, for ordering cases across metrics.
    pub fn merit(self, score: Fixed) -> Fixed {
        if self.is_lower_better() { score.get().recip().into() } else { score }
    }

    /// False for a case that errored under perplexity, which has no worst score to give it.
    pub fn has_score(self, tally: &Tally) -> bool {
        self != Self::Perplexity || tally.parts()[1] > Fixed::ZERO
    }

    pub fn case_score(self, tally: &Tally) -> Fixed {
        let sums = || tally.parts().iter().map(|part| part.0).collect::<SmallVec<[_; 10]>>();
        match self {
            Self::Mean | Self::MacroF1 | Self::WeightedF1 => tally.parts()[0],
            Self::Share | Self::MicroF1 | Self::Perplexity => self.value(&sums(), 1),
            Self::Bleu => bleu(&sums(), true).into(),
        }
    }
}

/// BLEU with sacreBLEU's `exp` smoothing. For a sentence, orders that it is too short for are left out.
fn bleu(sums: &[i64], effective_order: bool) -> f64 {
    let count = |index: usize| Fixed(sums[index]).get();
    // An errored case adds no length, but the same number of wrong n-grams to each order. They must
    // not fill an order that no output has, or smoothing would lift BLEU above 0.
    let errored = sums[6] - sums[0];
    let orders = (0..4).take_while(|order| sums[6 + order] > errored).count();
    if sums[2] == 0 || orders == 0 || (orders < 4 && !effective_order) {
        return 0.0;
    }
    let (mut log_precision, mut smoothing) = (0.0, 1.0);
    for order in 0..orders {
        let mut matches = count(2 + order);
        if matches == 0.0 {
            smoothing /= 2.0;
            matches = smoothing;
        }
        // libm gives the same last bit on every machine; the system's library need not.
        log_precision += libm::log((matches / count(6 + order)).min(1.0));
    }
    let log_brevity = (1.0 - count(1) / count(0)).min(0.0);
    libm::exp(log_brevity + log_precision / orders as f64)
}

#[cfg(test)]
mod tests;
