//! The kinds of suite that `init` can write.

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Template {
    /// A Rust function, run by `cargo test`
    Function,
    /// A program in any language
    Command,
    /// A hosted model behind an OpenAI-compatible API
    Openai,
}

impl Template {
    /// The cargo feature that the suite needs.
    pub fn feature(self) -> Option<&'static str> {
        (self == Self::Openai).then_some("http")
    }

    /// The suite's path and text.
    pub fn suite(self) -> (&'static str, &'static str) {
        macro_rules! with_cases {
            ($head:literal) => {
                concat!(include_str!($head), include_str!("templates/cases.yaml"))
            };
        }
        match self {
            Self::Function => ("evals/function.yaml", with_cases!("templates/function.yaml")),
            Self::Command => ("evals/command.yaml", with_cases!("templates/command.yaml")),
            Self::Openai => ("evals/openai.yaml", with_cases!("templates/openai.yaml")),
        }
    }
}
