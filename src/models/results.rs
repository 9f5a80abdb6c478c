//! What models return.

/// A result, and how many windows its text had to be read in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Windowed<T> {
    pub value: T,
    pub windows: usize,
}

/// How unlikely a language model finds a text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Surprisal {
    /// The sum of the tokens' negative log-likelihoods.
    pub nats: f64,
    pub tokens: usize,
}
