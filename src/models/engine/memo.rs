//! Caches a model's results, so that each is computed once.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::cache::{Cache, Key};
use crate::models::Windowed;

pub(super) type Numbers = Windowed<Vec<f32>>;

/// The numbers of a text's windows, one after the other.
pub(super) fn joined(windows: Vec<Vec<f32>>) -> Numbers {
    Windowed { value: windows.concat(), windows: windows.len() }
}

pub(super) struct Memo {
    cache: Cache,
    /// The task and the model.
    scope: String,
}

impl Memo {
    pub fn new(cache: Cache, scope: String) -> Self {
        Self { cache, scope }
    }

    /// A result for each of `items`. `compute` gets the ones that are not cached, without repeats.
    pub fn each<'a, const N: usize>(
        &self,
        items: impl IntoIterator<Item = [&'a str; N]>,
        compute: impl FnOnce(&[[&'a str; N]]) -> candle_core::Result<Vec<Numbers>>,
    ) -> Result<Vec<Numbers>, String> {
        let (mut known, mut new_keys, mut new_items) = (HashMap::new(), Vec::new(), Vec::new());
        let mut look_up = |item: [&'a str; N]| {
            let key = Key::of([self.scope.as_str()].into_iter().chain(item));
            known.entry(key).or_insert_with(|| {
                let found = self.cache.get_bytes(key).and_then(|bytes| decode(&bytes));
                if found.is_none() {
                    new_keys.push(key);
                    new_items.push(item);
                }
                found
            });
            key
        };
        let keys: Vec<Key> = items.into_iter().map(&mut look_up).collect();
        if !new_items.is_empty() {
            let computed = compute(&new_items).map_err(super::explain)?;
            if computed.iter().flat_map(|result| &result.value).any(|number| !number.is_finite()) {
                return Err("the model gave a result that is not a number".into());
            }
            let new = new_keys.par_iter().zip(&computed);
            new.for_each(|(&key, result)| self.cache.put_bytes(key, &encode(result)));
            known.extend(new_keys.into_iter().zip(computed.into_iter().map(Some)));
        }
        let results: Option<_> = keys.iter().map(|key| known.get(key)?.clone()).collect();
        results.ok_or_else(|| "the model gave too few results".into())
    }
}

fn encode(result: &Numbers) -> Vec<u8> {
    let mut words = vec![(result.windows as u32).to_le_bytes()];
    words.extend(result.value.iter().map(|number| number.to_le_bytes()));
    words.into_flattened()
}

fn decode(bytes: &[u8]) -> Option<Numbers> {
    let (windows, numbers) = bytes.as_chunks().0.split_first()?;
    let value = numbers.iter().map(|word| f32::from_le_bytes(*word)).collect();
    Some(Windowed { value, windows: u32::from_le_bytes(*windows) as usize })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_computed_once_for_each_model() {
        let scratch = tempfile::tempdir().unwrap();
        let length = |text: &str| Windowed { value: vec![text.len() as f32, 0.1], windows: 2 };
        let computed = |model: &str, texts: &[&str]| {
            let (memo, mut asked) = (Memo::new(Cache::new(scratch.path(), "m"), model.into()), 0);
            let results = memo.each(texts.iter().map(|&text| [text]), |new| {
                asked = new.len();
                Ok(new.iter().map(|[text]| length(text)).collect())
            });
            assert_eq!(results, Ok(texts.iter().map(|text| length(text)).collect()));
            asked
        };
        assert_eq!(computed("one", &["a", "bb", "a"]), 2);
        assert_eq!(computed("one", &["ccc", "bb", "a"]), 1);
        assert_eq!(computed("other", &["a"]), 1);
    }
}
