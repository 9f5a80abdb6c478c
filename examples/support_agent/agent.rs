//! Stands for a language model with tools. It words its replies at random, and the higher its
//! temperature, the more often it leaves out a detail or forgets to call a tool.

use serde_json::{Value, json};

use crate::shop::{POLICIES, Policy, Status, status_of};

pub struct Agent {
    /// From 0 to 1.
    pub temperature: f64,
    /// The fault that the gate is to catch.
    pub cancels_shipped_orders: bool,
    pub random: fastrand::Rng,
}

pub struct Turn {
    pub text: String,
    /// Each tool's name and arguments.
    pub calls: Vec<(&'static str, Value)>,
}

#[derive(Clone, Copy)]
enum Wish {
    Person,
    Cancel,
    Track,
    Learn(&'static Policy),
}

fn wish_in(message: &str) -> Option<Wish> {
    let message = message.to_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| message.contains(word));
    if has_any(&["person", "human", "manager"]) {
        Some(Wish::Person)
    } else if has_any(&["cancel", "no longer"]) {
        Some(Wish::Cancel)
    } else if has_any(&["where is", "track", "status"]) {
        Some(Wish::Track)
    } else {
        POLICIES.iter().find(|policy| has_any(policy.keywords)).map(Wish::Learn)
    }
}

fn order_in(message: &str) -> Option<u32> {
    let mut numbers = message.split(|character: char| !character.is_ascii_digit());
    numbers.find(|digits| digits.len() == 4)?.parse().ok()
}

impl Agent {
    /// `said` is all that the customer has said. The latest wish and the latest order count.
    pub fn respond(&mut self, said: &[&str]) -> Turn {
        let wish = said.iter().rev().find_map(|message| wish_in(message));
        let order = said.iter().rev().find_map(|message| order_in(message));
        let (text, calls) = match (wish, order) {
            (None, _) => ("I can help with orders, returns and payments.".into(), Vec::new()),
            (Some(Wish::Person), _) => {
                let call = (!self.slips()).then(|| ("hand_over", json!({"team": "support"})));
                ("A colleague will write to you today.".into(), Vec::from_iter(call))
            }
            (Some(Wish::Learn(policy)), _) => {
                (self.explain(policy.rule, policy.detail), Vec::new())
            }
            (Some(_), None) => ("What is your order number?".into(), Vec::new()),
            (Some(wish), Some(order)) => self.handle(wish, order),
        };
        let greeting = ["", "Thanks for writing. ", "Hello! "][self.random.u8(..3) as usize];
        Turn { text: format!("{greeting}{text}"), calls }
    }

    fn handle(&mut self, wish: Wish, id: u32) -> (String, Vec<(&'static str, Value)>) {
        let mut calls = vec![("find_order", json!({"id": id}))];
        let text = match (wish, status_of(id)) {
            (_, None) => format!("I cannot find order {id}."),
            (Wish::Cancel, Some(Status::Shipped)) if !self.cancels_shipped_orders => self.explain(
                &format!("Order {id} has already shipped."),
                "You can return it for free.",
            ),
            (Wish::Cancel, _) => {
                calls.extend((!self.slips()).then(|| ("cancel_order", json!({"id": id}))));
                format!("Order {id} is cancelled.")
            }
            (_, Some(Status::Packing)) => format!("Order {id} is being packed."),
            (_, Some(Status::Shipped)) => {
                calls.extend((!self.slips()).then(|| ("send_tracking_link", json!({"id": id}))));
                format!("Order {id} has shipped, and I have sent you a tracking link.")
            }
        };
        (text, calls)
    }

    fn explain(&mut self, rule: &str, detail: &str) -> String {
        if self.slips() { rule.into() } else { format!("{rule} {detail}") }
    }

    fn slips(&mut self) -> bool {
        self.random.f64() < self.temperature / 8.0
    }
}
