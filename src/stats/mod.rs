//! Statistics on plain numbers. Nothing here knows of suites or cases.

mod agreement;
mod bootstrap;
mod exact;
mod fixed;
mod packed;
mod random;
mod shuffle;
#[cfg(test)]
mod tests;
mod units;

pub(crate) use agreement::{Counts, Rate, spearman};
pub(crate) use bootstrap::{Resampling, bootstrap};
pub(crate) use exact::{
    binomial_at_most, fisher_test, holm, normal_quantile, percentile, sign_test, wilson_interval,
};
pub(crate) use fixed::Fixed;
pub(crate) use shuffle::{PermutationTest, variance};
pub(crate) use units::Units;
