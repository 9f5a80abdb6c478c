//! A run under `off` that fails is followed by one on the cassette, which tells the code from the provider.

use super::cassette::CassetteStage;
use crate::against::RefGate;
use crate::outcome::Drift;
use crate::run::{Options, pipeline};
use crate::suite::Suite;

/// `suite` is loaded anew, as its metrics start only once. Nothing is sent, and nothing is kept.
pub(super) fn drift(suite: Suite, gate: RefGate, options: &Options) -> Option<Drift> {
    let aside = tempfile::tempdir().ok()?;
    let replay =
        Options { scratch: options.scratch.clone(), ..Options::plain(aside.path().into()) };
    let mut cassette = CassetteStage::new(&replay);
    let ran = pipeline::run(suite, gate, None, &mut cassette, &replay);
    let passes_on_cassette = ran.is_ok_and(|ran| ran.outcome.passed());
    Some(Drift { passes_on_cassette, recorded: cassette.outcome?.served })
}
