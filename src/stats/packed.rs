//! The column sums of a resample, which are most of the work of bootstrapping a corpus figure.
//!
//! Several columns share a 64-bit word, each in enough bits that its sum cannot reach the next. So
//! one multiplication serves them all, and the sums are still exact.

use super::Units;

pub(super) struct PackedRows {
    lanes: Vec<Lane>,
    /// For each word, its rows with their bits. Zeros are left out, as they fill most of a label's
    /// column.
    words: Vec<Vec<(usize, u64)>>,
    units: i64,
}

/// Where a column stands. Its numbers are kept as steps above the least of them.
struct Lane {
    least: i64,
    step: u64,
    word: usize,
    shift: u32,
    mask: u64,
}

impl PackedRows {
    pub fn of(units: &Units) -> Self {
        let rows: Vec<&[i64]> = units.distinct().map(|(row, _)| row).collect();
        let (count, mut word, mut used) = (units.count() as u64, 0, 0);
        let lane = |column: usize| {
            let least = rows.iter().map(|row| row[column]).min().unwrap_or(0);
            let heights = || rows.iter().map(|row| row[column].abs_diff(least));
            let step = heights().fold(0, greatest_common_divisor).max(1);
            let largest_sum = (heights().max().unwrap_or(0) / step).saturating_mul(count);
            let bits = (u64::BITS - largest_sum.leading_zeros()).max(1);
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Lane { least, step, word, shift: used - bits, mask: u64::MAX >> (u64::BITS - bits) }
        };
        let lanes: Vec<Lane> = (0..rows.first().map_or(0, |row| row.len())).map(lane).collect();
        let mut words = vec![Vec::new(); word + 1];
        for (index, row) in rows.into_iter().enumerate() {
            let mut packed = vec![0; words.len()];
            for (lane, number) in lanes.iter().zip(row) {
                packed[lane.word] |= (number.abs_diff(lane.least) / lane.step) << lane.shift;
            }
            let filled = words.iter_mut().zip(packed).filter(|&(_, bits)| bits != 0);
            filled.for_each(|(cells, bits)| cells.push((index, bits)));
        }
        Self { lanes, words, units: count as i64 }
    }

    /// `counts` has the copies of each row, which add up to the number of units. Uses indices because
    /// iterators are ten times as slow unoptimised.
    pub fn sum(&self, counts: &[usize], columns: &mut Vec<i64>) {
        let words: Vec<u64> = self.words.iter().map(|cells| weighted_sum(cells, counts)).collect();
        columns.resize(self.lanes.len(), 0);
        let (words, lanes, columns, units) = (&*words, &*self.lanes, &mut **columns, self.units);
        let mut column = 0;
        while column < lanes.len() {
            let Lane { least, step, word, shift, mask } = lanes[column];
            columns[column] = least * units + ((words[word] >> shift & mask) * step) as i64;
            column += 1;
        }
    }
}

/// It adds four cells at a time, since an unoptimised loop spends more on itself than on one cell.
fn weighted_sum(mut cells: &[(usize, u64)], counts: &[usize]) -> u64 {
    let mut sum = 0;
    while let [a, b, c, d, rest @ ..] = cells {
        sum += counts[a.0] as u64 * a.1
            + counts[b.0] as u64 * b.1
            + counts[c.0] as u64 * c.1
            + counts[d.0] as u64 * d.1;
        cells = rest;
    }
    while let [(row, bits), rest @ ..] = cells {
        sum += counts[*row] as u64 * *bits;
        cells = rest;
    }
    sum
}

fn greatest_common_divisor(one: u64, other: u64) -> u64 {
    if one == 0 { other } else { greatest_common_divisor(other % one, one) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sums_are_those_of_the_plain_numbers() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let kinds = [
                (0, 1, 1),
                (1, 1, 1),
                (0, 90, 1_000_000),
                (-1_000_000, 1_000_000, 1),
                (-5, -2, 1 << 40),
            ];
            let columns: Vec<_> =
                (0..random.usize(1..25)).map(|_| kinds[random.usize(..5)]).collect();
            let mut units = Units::default();
            for _ in 0..random.usize(1..20) {
                let row: Vec<_> = columns
                    .iter()
                    .map(|&(least, most, step)| random.i64(least..=most) * step)
                    .collect();
                units.add(&row, random.usize(1..9));
            }
            let rows: Vec<_> = units.distinct().map(|(row, _)| row).collect();
            // Drawing one row every time fills a lane to its top.
            let (only, mut counts) =
                (random.bool().then(|| random.usize(..rows.len())), vec![0; rows.len()]);
            (0..units.count())
                .for_each(|_| counts[only.unwrap_or_else(|| random.usize(..rows.len()))] += 1);
            let sum = |column| {
                rows.iter().zip(&counts).map(|(row, &count)| row[column] * count as i64).sum()
            };
            let expected: Vec<i64> = (0..columns.len()).map(|column: usize| sum(column)).collect();
            let mut sums = Vec::new();
            PackedRows::of(&units).sum(&counts, &mut sums);
            assert_eq!(sums, expected);
        }
    }
}
