//! The kinds of mutant, and why a reply has none of a kind.

use crate::setting::choice;

choice! {
    /// A way to spoil a reply.
    pub(crate) enum Kind {
        Negate = "negate",
        Number = "number",
        Truncate = "truncate",
        Empty = "empty",
        Refuse = "refuse",
        Swap = "swap",
        DropCall = "drop_call",
        Argument = "argument",
        ExtraCall = "extra_call",
        /// Means the same as the reply, and so must not be caught.
        Harmless = "harmless",
    }
}

impl Kind {
    pub const ALL: [Self; 10] = [
        Self::Negate,
        Self::Number,
        Self::Truncate,
        Self::Empty,
        Self::Refuse,
        Self::Swap,
        Self::DropCall,
        Self::Argument,
        Self::ExtraCall,
        Self::Harmless,
    ];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Skip {
    /// The reply has nothing that this kind would surely spoil.
    DoesNotApply,
    /// The kind needs English, and the reply is in another language.
    NotEnglish,
}
