//! What a run does with a cassette.

use std::str::FromStr;

crate::setting::choice! {
    #[derive(Default)]
    pub(crate) enum Mode {
        /// A request that is not recorded is a miss, and nothing is sent.
        #[default]
        Replay = "replay",
        /// A request that is not recorded is sent, and added.
        Record = "record",
        /// Every request is sent, and its response replaces the recorded one.
        Refresh = "refresh",
        /// Every request is sent, and the files are left alone.
        Off = "off",
    }
}

impl Mode {
    pub fn sends(self) -> bool {
        self != Self::Replay
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Record | Self::Refresh)
    }
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let modes = [Self::Replay, Self::Record, Self::Refresh, Self::Off];
        let mode = modes.into_iter().find(|mode| mode.word().eq_ignore_ascii_case(text));
        mode.ok_or("write `replay`, `record`, `refresh` or `off`")
    }
}
