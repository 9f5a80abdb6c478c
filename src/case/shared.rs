//! An `Arc` stored as its content, for `#[serde(with)]`. serde's `rc` feature would do this in the
//! user's own code too.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<T: Serialize + ?Sized, S: Serializer>(
    it: &Arc<T>,
    to: S,
) -> Result<S::Ok, S::Error> {
    T::serialize(it, to)
}

pub fn deserialize<'de, T: ?Sized, D: Deserializer<'de>>(from: D) -> Result<Arc<T>, D::Error>
where
    Box<T>: Deserialize<'de>,
{
    Box::<T>::deserialize(from).map(Arc::from)
}
