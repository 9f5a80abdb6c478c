//! Latency and cost. They can have a `max`, but never enter a baseline.

use std::time::Duration;

use crate::case::Usage;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::setting::{Key, Section, section};
use crate::stats::{Fixed, percentile};

pub(crate) struct GaugeKind {
    pub name: &'static str,
    pub about: &'static str,
    pub options: &'static [Key],
    pub build: fn(&Node) -> Result<Gauge, Problems>,
}

pub(crate) const GAUGES: &[GaugeKind] = &[
    GaugeKind {
        name: "latency_p95",
        about: "The seconds within which 95% of the calls returned.",
        options: &[],
        build: |_| Ok(Gauge::LatencyP95),
    },
    GaugeKind {
        name: "cost",
        about: "The money that a case costs, from token usage and the prices given here.",
        options: Prices::KEYS,
        build: |node| Ok(Gauge::cost(Prices::read_keys(node)?, &node.place)?),
    },
];

section! {
    #[derive(Debug, Clone, Copy)]
    pub(crate) struct Prices {
        /// The price of a million input tokens.
        input_price: f64,
        /// The price of a million output tokens.
        output_price: f64,
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Gauge {
    LatencyP95,
    Cost(Prices),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct CallCost {
    pub latency: Option<Duration>,
    pub usage: Option<Usage>,
    pub replied: bool,
}

impl CallCost {
    /// Whether it counts in the mean cost. A call that ended in an error does if it used tokens.
    pub fn is_billed(&self) -> bool {
        self.replied || self.usage.is_some()
    }
}

impl Gauge {
    pub fn cost(prices: Prices, place: &Place) -> Result<Self, Problem> {
        if prices.input_price < 0.0 || prices.output_price < 0.0 {
            let negative = Problem::at(place, "a price is negative");
            return Err(negative.help("give the price of a million tokens"));
        }
        Ok(Self::Cost(prices))
    }

    pub fn signature(&self) -> String {
        match self {
            Self::LatencyP95 => "latency_p95 v1".into(),
            Self::Cost(prices) => format!(
                "cost v1 input_price={} output_price={}",
                prices.input_price, prices.output_price
            ),
        }
    }

    /// The value over `calls`, or why there is none.
    pub fn read(&self, calls: &[CallCost]) -> Result<Fixed, String> {
        match self {
            Self::Cost(prices) if calls.iter().any(CallCost::is_billed) => prices.mean_cost(calls),
            // A call that timed out counts, as it is the slowest of all.
            Self::LatencyP95 if calls.iter().any(|call| call.replied) => {
                let seconds: Vec<f64> =
                    calls.iter().filter_map(|call| Some(call.latency?.as_secs_f64())).collect();
                percentile(&seconds, 95).map(Fixed::from).ok_or_else(|| "no call was timed".into())
            }
            _ => Err("no call was answered".into()),
        }
    }
}

impl Prices {
    fn mean_cost(&self, calls: &[CallCost]) -> Result<Fixed, String> {
        let answered = || calls.iter().filter(|call| call.is_billed());
        let (replies, lacking) =
            (answered().count(), answered().filter(|call| call.usage.is_none()).count());
        if lacking > 0 {
            return Err(format!(
                "{lacking} of {replies} replies have no token usage; have the target return `usage`"
            ));
        }
        let total = |tokens: fn(Usage) -> u64| {
            answered().filter_map(|call| call.usage).map(tokens).map(u128::from).sum::<u128>()
                as f64
        };
        let money = total(|usage| usage.input_tokens) * self.input_price
            + total(|usage| usage.output_tokens) * self.output_price;
        Ok((money / 1e6 / replies as f64).into())
    }
}
