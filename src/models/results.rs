//! What models return.

/// A result, and how many windows its text had to be read in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Windowed<T> {
    pub value: T,
    pub windows: usize,
}

impl<T> Windowed<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Windowed<U> {
        Windowed { value: change(self.value), windows: self.windows }
    }
}

/// How unlikely a language model finds a text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Surprisal {
    /// The sum of the tokens' negative log-likelihoods.
    pub nats: f64,
    pub tokens: usize,
}
