//! What a failed comparison says under `repeats: auto`.

use super::Failure;
use super::comparison::distance_from_improved;
use crate::gate::{Chance, Decision, Finding, Require, Verdict};
use crate::report::figures::unit;
use crate::stats::Fixed;
use crate::suite::Test;
use crate::text::{counted, thousands};

impl Failure<'_> {
    pub(super) fn verdict_by_chance(
        self,
        metric: usize,
        decision: &Decision,
        chance: &Chance,
    ) -> Vec<String> {
        let metric = &self.results.metrics[metric];
        let cases = decision.comparison.cases;
        let (words, why) = match (chance.finding, decision.verdict) {
            (Finding::Unfinished, _) => ("is inconclusive", self.unfinished()),
            (_, Verdict::Regressed) => ("regressed", beyond_chance(chance)),
            _ => ("did not improve, as `require: better` asks", self.short_of_better(decision)),
        };
        let mut lines = vec![self.moved(&metric.name, words, &decision.comparison), why];
        if chance.finding != Finding::Unfinished {
            let wholly = |ids: &[String]| match ids.len() {
                count if count == 0 || chance.is_steady => String::new(),
                count => format!(" ({} in every reply)", thousands(count)),
            };
            lines.push(format!(
                "of {}, {} got worse{} and {} better{}",
                counted(cases.total, unit(metric)),
                thousands(cases.worse),
                wholly(&chance.broken),
                thousands(cases.better),
                wholly(&chance.mended)
            ));
        }
        if decision.policy.require == Require::Better {
            lines.extend(self.what_would_decide(decision, unit(metric)));
        }
        lines
    }

    fn unfinished(self) -> String {
        format!(
            "the run stopped early because of errors: see {}, then go on with {} or EVALGATE_RESUME=1",
            self.test_name(&Test::Run),
            self.paint.action("--resume")
        )
    }

    pub(super) fn short_of_better(self, decision: &Decision) -> String {
        let Decision { comparison, policy, chance, .. } = decision;
        match chance {
            Some(_) if !self.results.is_within_max_errors() => self.unfinished(),
            Some(chance) if chance.finding == Finding::Same && comparison.delta > Fixed::ZERO => {
                let min_drop = policy.min_drop;
                match comparison.delta <= min_drop {
                    true => format!("a gain must be larger than `min_drop`, which is {min_drop}"),
                    false => format!(
                        "chance may explain it: sampling alone gains as much {}",
                        how_often(chance)
                    ),
                }
            }
            _ => distance_from_improved(decision),
        }
    }
}

fn beyond_chance(chance: &Chance) -> String {
    // With a p-value above this, the verdict came from the broken cases.
    const RARE: Fixed = Fixed(20_000);
    if chance.is_steady {
        "chance does not explain it: no case varies from reply to reply".into()
    } else if chance.p_chance > RARE && !chance.broken.is_empty() {
        "chance does not explain it: a case scored lower in every reply than in any before".into()
    } else {
        let replies = chance.passes;
        format!(
            "chance does not explain it: over {replies} {} a case, sampling alone drops as far {}",
            if replies == 1 { "reply" } else { "replies" },
            how_often(chance)
        )
    }
}

fn how_often(chance: &Chance) -> String {
    match chance.p_chance.get() {
        share if share < 0.001 => "less than once in 1,000 runs".into(),
        share if share < 0.1 => format!("about once in {:.0} runs", share.recip()),
        share => format!("in {:.0}% of runs", 100.0 * share),
    }
}
