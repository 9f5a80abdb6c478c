//! What the networks are made of.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use candle_core::{D, DType, Device, Error, Result, Tensor};
use serde::Deserialize;

use crate::error::Problem;
use crate::models::engine::files::{Files, damaged, inside, lacking};
use crate::models::engine::{explain, tokens::Sequence};

/// Tensors by name, without the prefix (such as `bert.`) that most names start with.
#[derive(Default)]
pub(crate) struct Weights(HashMap<String, Tensor>);

impl Weights {
    pub fn load(files: &Files) -> std::result::Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Shards {
            weight_map: BTreeMap<String, String>,
        }
        const WHOLE: &str = "model.safetensors";
        let mut weights = Self::default();
        let mut add = |file: &str, bytes: Vec<u8>| {
            weights.add(&bytes).map_err(|error| damaged(file, &explain(error)))
        };
        if let Some(bytes) = files.find(WHOLE)? {
            add(WHOLE, bytes)?;
        } else {
            let shards: Option<Shards> = files.optional_json("model.safetensors.index.json")?;
            let shards = shards.ok_or_else(|| lacking(WHOLE))?.weight_map.into_values();
            for file in shards.collect::<BTreeSet<_>>() {
                add(&file, files.bytes(inside(&file)?)?)?;
            }
        }
        Ok(weights)
    }

    /// Adds the tensors of a safetensors file. Half precision is widened, as CPUs are slow at it.
    fn add(&mut self, file: &[u8]) -> Result<()> {
        const BODIES: [&str; 5] = ["bert.", "distilbert.", "roberta.", "deberta.", "model."];
        for (name, tensor) in candle_core::safetensors::load_buffer(file, &Device::Cpu)? {
            let name = BODIES.iter().find_map(|body| name.strip_prefix(body)).unwrap_or(&name);
            let name = name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias");
            self.0.insert(name, tensor.to_dtype(DType::F32)?);
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Result<Tensor> {
        self.0.get(name).cloned().ok_or_else(|| Error::Msg(format!("its weights lack `{name}`")))
    }

    pub(super) fn linear(&self, name: &str) -> Result<Linear> {
        let matrix = self.get(&format!("{name}.weight"))?.t()?;
        Ok(Linear { matrix, bias: self.get(&format!("{name}.bias")).ok() })
    }

    pub(super) fn norm(&self, name: &str, epsilon: f32) -> Result<Norm> {
        let scale = self.get(&format!("{name}.weight"))?;
        Ok(Norm { scale, bias: self.get(&format!("{name}.bias"))?, epsilon })
    }
}

pub(super) struct Linear {
    matrix: Tensor,
    bias: Option<Tensor>,
}

impl Linear {
    pub fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        self.then(rows, |_, strip| Ok(strip))
    }

    /// Applies the layer, then `next` to each strip of rows and the index of its first row.
    ///
    /// A strip stays in the CPU's cache from one step to the next. It is also too small for candle
    /// to split among threads, which would stall them, since each thread has its own batch.
    pub fn then(
        &self,
        rows: &Tensor,
        next: impl Fn(usize, Tensor) -> Result<Tensor>,
    ) -> Result<Tensor> {
        const STRIP_NUMBERS: usize = 24 * 1024;
        let product = rows.matmul(&self.matrix)?;
        let (height, width) = product.dims2()?;
        let step = (STRIP_NUMBERS / width.max(1)).max(1);
        let strip = |first: usize| {
            let strip = product.narrow(0, first, step.min(height - first))?;
            match &self.bias {
                Some(bias) => next(first, strip.broadcast_add(bias)?),
                None => next(first, strip),
            }
        };
        Tensor::cat(&(0..height).step_by(step).map(strip).collect::<Result<Vec<_>>>()?, 0)
    }

    pub fn outputs(&self) -> Result<usize> {
        self.matrix.dim(1)
    }
}

pub(super) struct Norm {
    scale: Tensor,
    bias: Tensor,
    epsilon: f32,
}

impl Norm {
    pub fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        candle_nn::ops::layer_norm(rows, &self.scale, &self.bias, self.epsilon)
    }
}

/// The rows of `whole` at the same positions as `strip`, which starts at row `first`.
pub(super) fn beside(whole: &Tensor, first: usize, strip: &Tensor) -> Result<Tensor> {
    whole.narrow(0, first, strip.dim(0)?)
}

/// x Φ(x), with Φ by formula 26.2.19 of Abramowitz and Stegun, whose error is below 1.5e-7.
/// candle's own calls libm for each number, which is not vectorised, nor optimised in a test build.
pub(super) fn gelu(x: &Tensor) -> Result<Tensor> {
    const TERMS: [f64; 7] =
        [5.383e-6, 4.88906e-5, 3.80036e-5, 3.2776263e-3, 2.11410061e-2, 4.9867347e-2, 1.0];
    let size = x.abs()?;
    let mut series = size.affine(TERMS[0], TERMS[1])?;
    for term in &TERMS[2..] {
        series = (series * &size)?.affine(1.0, *term)?;
    }
    let tail = (size / series.sqr()?.sqr()?.sqr()?.sqr()?)?.affine(0.5, 0.0)?;
    x.relu()? - tail
}

/// From (tokens, heads × width) to (heads, tokens, width).
pub(super) fn by_head(rows: &Tensor, heads: usize) -> Result<Tensor> {
    rows.reshape((rows.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
}

/// Each token's mix of `values` by the softmax of its `scores`, with the heads side by side again.
pub(super) fn attend(scores: &Tensor, values: &Tensor) -> Result<Tensor> {
    candle_nn::ops::softmax_last_dim(scores)?.matmul(values)?.transpose(0, 1)?.flatten_from(1)
}

pub(crate) fn unit_rows(rows: &Tensor) -> Result<Tensor> {
    rows.broadcast_div(&rows.sqr()?.sum_keepdim(D::Minus1)?.sqrt()?.maximum(1e-12)?)
}

/// The rows of `table` that `pick` names for each sequence, one sequence after the other.
pub(super) fn look_up(
    table: &Tensor,
    batch: &[&Sequence],
    pick: impl Fn(&Sequence) -> Vec<u32>,
) -> Result<Tensor> {
    let rows = batch.iter().map(|sequence| pick(sequence)).collect::<Vec<_>>().concat();
    table.index_select(&Tensor::new(rows, &Device::Cpu)?, 0)
}

/// The rows of each sequence.
pub(super) fn split(rows: &Tensor, batch: &[&Sequence]) -> Result<Vec<Tensor>> {
    let mut end = 0;
    let take = |sequence: &&Sequence| {
        end += sequence.ids.len();
        rows.narrow(0, end - sequence.ids.len(), sequence.ids.len())
    };
    batch.iter().map(take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_within_rounding_of_its_definition() {
        let mut points: Vec<f32> = (-1200..=1200).map(|step| step as f32 / 100.0).collect();
        points.extend([-1e4, 1e4]);
        let ours = gelu(&Tensor::new(&points[..], &Device::Cpu).unwrap()).unwrap();
        for (x, ours) in points.into_iter().map(f64::from).zip(ours.to_vec1::<f32>().unwrap()) {
            let exact = x * (1.0 + libm::erf(x / 2f64.sqrt())) / 2.0;
            assert!((f64::from(ours) - exact).abs() < 2e-6, "{x}: {ours}, not {exact}");
        }
    }
}
