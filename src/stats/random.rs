//! The generator of the bootstrap and the shuffles. It is our own so that no upgrade of a dependency can move a verdict.

/// SplitMix64 (Steele, Lea and Flood, 2014).
#[derive(Clone)]
pub(super) struct Random {
    state: u64,
    /// XORed into each output: all ones after [`Self::mirror`], and otherwise zero.
    flip: u64,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, flip: 0 }
    }

    /// The antithetic stream: also uniform, but high wherever this one is low.
    pub fn mirror(&self) -> Self {
        Self { state: self.state, flip: !self.flip }
    }

    #[inline(always)] // Also in the debug builds that `cargo test` makes.
    pub fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31) ^ self.flip
    }

    /// A number under `bound`, with a bias of at most `bound` in 2^64.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        ((self.next() as u128 * bound as u128) >> 64) as usize
    }
}

/// A Poisson distribution as a table, built with `+`, `*`, `/` and `sqrt` alone, which give the same
/// bits on every machine.
pub(super) struct Poisson {
    least: usize,
    /// The cumulative distribution from `least` on, as a share of 2^64.
    thresholds: Box<[u64]>,
    /// For each value of a point's top byte, the range of thresholds to search (Chen and Asau, 1974).
    guide: [(usize, usize); 256],
}

impl Poisson {
    pub fn new(mean: f64) -> Self {
        let mode = mean as usize;
        // Counts further than this from the mode have a probability under 2^-64.
        let reach = (10.0 * mean.sqrt()) as usize + 20;
        let least = mode.saturating_sub(reach);
        let mut weights = vec![0.0; mode + reach + 1 - least];
        weights[mode - least] = 1.0;
        for count in (least..mode).rev() {
            weights[count - least] = weights[count + 1 - least] * (count + 1) as f64 / mean;
        }
        for count in mode + 1..=mode + reach {
            weights[count - least] = weights[count - 1 - least] * mean / count as f64;
        }
        let total: f64 = weights.iter().sum();
        let mut so_far = 0.0;
        let threshold = |weight: &f64| {
            so_far += weight;
            (so_far / total * u64::MAX as f64) as u64
        };
        let thresholds: Box<[u64]> = weights.iter().map(threshold).collect();
        let find = |point| thresholds.partition_point(|&it| it < point).min(thresholds.len() - 1);
        let range =
            |top: usize| (find((top as u64) << 56), find((top as u64) << 56 | u64::MAX >> 8));
        Self { least, guide: std::array::from_fn(range), thresholds }
    }

    #[inline(always)]
    pub fn draw(&self, random: &mut Random) -> usize {
        let point = random.next();
        // `partition_point` by hand, which is several times as fast unoptimised.
        let (mut low, mut high) = self.guide[(point >> 56) as usize];
        while low < high {
            let middle = (low + high) / 2;
            if self.thresholds[middle] < point { low = middle + 1 } else { high = middle }
        }
        self.least + low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_gives_the_published_splitmix64_stream() {
        let mut random = Random::new(0);
        let first = [random.next(), random.next(), random.next()];
        assert_eq!(first, [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
    }

    #[test]
    fn the_poisson_table_is_the_cumulative_distribution() {
        use statrs::distribution::DiscreteCDF;
        for mean in [0.3, 1.0, 7.5, 900.0] {
            let (table, exact) =
                (Poisson::new(mean), statrs::distribution::Poisson::new(mean).unwrap());
            for (offset, &threshold) in table.thresholds.iter().enumerate() {
                let share = threshold as f64 / u64::MAX as f64;
                assert!(
                    (share - exact.cdf((table.least + offset) as u64)).abs() < 1e-9,
                    "mean {mean}"
                );
            }
        }
    }
}
