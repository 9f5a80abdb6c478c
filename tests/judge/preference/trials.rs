//! Seeded trials of the test itself. `examples/simulate` prints more of them.

#[path = "../../../examples/simulate/preference/model.rs"]
mod model;

#[test]
fn an_unchanged_system_fails_in_at_most_one_run_of_forty_and_a_much_worse_one_mostly_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for judge in model::JUDGES {
        let mut failures = |trials: usize, drop: f64| {
            (0..trials).filter(|_| judge.fails(&[1; 20], drop, &mut random)).count()
        };
        assert!(failures(2_000, 0.0) <= 50, "{}", judge.name);
        assert!(failures(100, 2.0) >= 80, "{}", judge.name);
    }
}
