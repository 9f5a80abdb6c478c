//! Normalisers and tokenisers.
