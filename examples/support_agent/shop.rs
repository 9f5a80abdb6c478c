//! An invented shop: its orders and its policies.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Packing,
    Shipped,
}

pub fn status_of(order: u32) -> Option<Status> {
    match order {
        4711..=4719 => Some(Status::Packing),
        5001..=5009 => Some(Status::Shipped),
        _ => None,
    }
}

pub struct Policy {
    pub keywords: &'static [&'static str],
    pub rule: &'static str,
    pub detail: &'static str,
}

pub const POLICIES: &[Policy] = &[
    Policy {
        keywords: &["refund", "money back"],
        rule: "Refunds take up to 14 days.",
        detail: "They go to your original payment method.",
    },
    Policy {
        keywords: &["return", "send back"],
        rule: "You can return an item within 30 days.",
        detail: "The return label is free.",
    },
    Policy {
        keywords: &["shipping", "delivery"],
        rule: "Delivery costs €4.90.",
        detail: "It is free for orders over €50.",
    },
    Policy {
        keywords: &["warranty", "broke"],
        rule: "Every item has a warranty of two years.",
        detail: "Please keep your receipt.",
    },
    Policy {
        keywords: &["pay", "invoice"],
        rule: "We take cards and bank transfers.",
        detail: "We do not take cash.",
    },
];
