//! The entries of a matrix side by side, for every format. It gives no verdict.

mod entries;
mod tables;

pub(super) use entries::{
    CaseScores, Cell, DifferingCase, Entry, SideBySide, is_clearly_better, side_by_side,
};
