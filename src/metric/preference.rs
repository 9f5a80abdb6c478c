//! What a judge makes of two outputs, once it has seen them in both orders.

use super::Score;
use crate::case::Tally;
use crate::setting::choice;

pub(crate) const PREFERENCE: &str = "preference";

choice! {
    /// A judge's answer for one order.
    pub(crate) enum Winner {
        First = "first",
        Second = "second",
        Tie = "tie",
    }
}

choice! {
    /// How an output fared against the other.
    pub(crate) enum Choice {
        Win = "win",
        Loss = "loss",
        Tie = "tie",
        /// The answer changed with the order, which counts as a tie.
        Split = "split",
        /// The outputs are equal, and tie without a judge.
        Same = "same",
    }
}

impl Choice {
    /// Takes the answer with the output shown first, and the one with it shown second.
    pub fn of_orders(answers: [Winner; 2]) -> Self {
        match answers {
            [Winner::First, Winner::Second] => Self::Win,
            [Winner::Second, Winner::First] => Self::Loss,
            [Winner::Tie, Winner::Tie] => Self::Tie,
            _ => Self::Split,
        }
    }

    /// A win is 1 and a tie is a half. The tally's one named part says which choice it was.
    pub fn score(self) -> Score {
        let share = match self {
            Self::Win => 1.0,
            Self::Loss => 0.0,
            Self::Tie | Self::Split | Self::Same => 0.5,
        };
        Tally::score(share).with_named(vec![(self.word(), Tally::score(1))]).into()
    }

    /// The inverse of [`Self::score`].
    pub fn of_score(score: &Score) -> Self {
        let mut others = [Self::Win, Self::Tie, Self::Split, Self::Same].into_iter();
        others.find(|it| score.tally.part(it.word()).is_some()).unwrap_or(Self::Loss)
    }
}
