//! One metric scores many replies here, in the way that its [`Scheduling`] asks for.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::case::{Case, Reply, Tally};
use crate::error::panic_message;
use crate::metric::{MAY_COME_LATER, Metric, Scheduling, Score};
use crate::threads::map_in_order;

const OUT_OF_STEPS: &str =
    "the model ran out of steps: it still called tools at the last of its `max_steps`";

/// Returns one result for each of `replies`, in their order. A panic is an error, and a reply that ran
/// out of steps has the worst score.
pub(crate) fn score_many(
    metric: &dyn Metric,
    replies: &[(&Case, &Reply)],
) -> Vec<Result<Score, String>> {
    let unfinished = |(case, reply): &(&Case, &Reply)| {
        reply.is_out_of_steps.then(|| Score::from(metric.worst(case)).because(OUT_OF_STEPS.into()))
    };
    let score = |pair @ (case, reply): &(&Case, &Reply)| {
        if let Some(worst) = unfinished(pair) {
            return Ok(worst);
        }
        let score = caught(|| metric.score(case, reply))??;
        let is_unproven =
            reply.is_cut_short && metric.properties().is_negated && score.tally == Tally::score(1);
        if is_unproven { Err(MAY_COME_LATER.into()) } else { Ok(score) }
    };
    match metric.scheduling() {
        Scheduling::Pure => replies.iter().map(score).collect(),
        Scheduling::Calls { at_once } => {
            let mut scores = Vec::new();
            map_in_order(at_once.min(replies.len()), replies.iter(), score, |it| scores.push(it));
            scores
        }
        Scheduling::Batches => {
            let scores = caught(|| metric.score_batch(replies))
                .unwrap_or_else(|why| vec![Err(why); replies.len()]);
            let each = replies.iter().zip(scores);
            each.map(|(pair, score)| unfinished(pair).map_or(score, Ok)).collect()
        }
    }
}

fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|panic| format!("it panicked: {}", panic_message(panic.as_ref())))
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::metric::Properties;
    use crate::metric::testing::expecting;

    /// Scores an output as the number that it is, once `gate` has as many calls as it waits for.
    struct Probe {
        scheduling: Scheduling,
        gate: Barrier,
        running: AtomicUsize,
        most: AtomicUsize,
    }

    impl Metric for Probe {
        fn signature(&self) -> String {
            "probe".into()
        }

        fn properties(&self) -> Properties<'_> {
            Properties { scheduling: self.scheduling, ..Properties::ANSWER }
        }

        fn score(&self, _: &Case, reply: &Reply) -> Result<Score, String> {
            self.most.fetch_max(self.running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            self.gate.wait();
            self.running.fetch_sub(1, Ordering::SeqCst);
            Ok(Score::new(reply.output.as_ref().unwrap().parse::<f64>().unwrap()))
        }
    }

    fn run(scheduling: Scheduling, together: usize, outputs: &[&str]) -> (Vec<Option<f64>>, usize) {
        let probe =
            Probe { scheduling, gate: Barrier::new(together), running: 0.into(), most: 0.into() };
        let case = expecting(&[]);
        let replies: Vec<Reply> = outputs.iter().copied().map(Reply::new).collect();
        let scores = score_many(&probe, &replies.iter().map(|r| (&case, r)).collect::<Vec<_>>());
        let number = |score: Result<Score, _>| Some(score.ok()?.tally.parts()[0].get());
        (scores.into_iter().map(number).collect(), probe.most.into_inner())
    }

    #[test]
    fn calls_run_as_many_at_once_as_allowed_and_keep_their_order() {
        let scores = vec![Some(1.0), Some(2.0), None, Some(4.0), Some(5.0), Some(6.0)];
        let outputs = ["1", "2", "panic", "4", "5", "6"];
        assert_eq!(run(Scheduling::Calls { at_once: 3 }, 3, &outputs), (scores, 3));
    }

    #[test]
    fn a_panic_in_a_batch_is_an_error_for_each_of_its_replies() {
        assert_eq!(run(Scheduling::Batches, 1, &["1", "2"]).0, [Some(1.0), Some(2.0)]);
        assert_eq!(run(Scheduling::Batches, 1, &["1", "panic"]).0, [None, None]);
    }
}
