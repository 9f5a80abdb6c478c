//! The best of a model's scores.

/// The indices of the `k` highest scores, best first. Ties keep their order.
pub(super) fn highest(scores: &[f32], k: usize) -> Vec<usize> {
    let by_score = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
    let mut places: Vec<usize> = (0..scores.len()).collect();
    if k < places.len() {
        places.select_nth_unstable_by(k, by_score);
        places.truncate(k);
    }
    places.sort_unstable_by(by_score);
    places
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_highest_come_first_and_ties_keep_their_order() {
        let scores = [0.1, 0.5, -2.0, 0.9, 0.5, 0.5];
        assert_eq!(super::highest(&scores, 3), [3, 1, 4]);
        assert_eq!(super::highest(&scores, 9), [3, 1, 4, 5, 0, 2]);
    }
}
