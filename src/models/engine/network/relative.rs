//! DeBERTa's disentangled attention (He et al., 2021): a pair of tokens also scores by how each
//! fits the distance between them.

use candle_core::{Device, Result, Tensor, bail};

use super::layers::{Linear, by_head};
use super::{Config, Weights};

pub(super) struct Relative {
    /// A row for each bucket of distances, from `-span` up.
    table: Tensor,
    span: i64,
    /// The distance at which the buckets end, if far ones share a bucket.
    farthest: Option<i64>,
}

/// The table as one layer's queries and keys, by head.
pub(super) struct Positions {
    queries: Tensor,
    keys: Tensor,
}

/// The rows of the table that one sequence needs. `of_query` and `of_key` give each pair of tokens
/// its index in the flattened scores of tokens against those rows.
pub(super) struct Distances {
    first_row: usize,
    rows: usize,
    of_query: Tensor,
    of_key: Tensor,
}

impl Relative {
    pub fn load(config: &Config, weights: &Weights, epsilon: f32) -> Result<Self> {
        let farthest = config.max_relative_positions.filter(|&most| most > 0);
        let farthest = farthest.unwrap_or(config.max_position_embeddings as i64);
        let buckets = config.position_buckets.filter(|&buckets| buckets > 0);
        let table = weights.get("encoder.rel_embeddings.weight")?;
        let table = weights.norm("encoder.LayerNorm", epsilon)?.forward(&table)?;
        let span = buckets.unwrap_or(farthest);
        if span < 2 || table.dim(0)? as i64 / 2 < span {
            bail!("its weights and its `config.json` differ in the number of distances");
        }
        Ok(Self { table, span, farthest: buckets.map(|_| farthest) })
    }

    pub fn project(&self, query: &Linear, key: &Linear, heads: usize) -> Result<Positions> {
        let project = |linear: &Linear| by_head(&linear.forward(&self.table)?, heads);
        Ok(Positions { queries: project(query)?, keys: project(key)? })
    }

    /// Near distances have a row each, and far ones share rows on a logarithmic scale.
    fn row(&self, distance: i64) -> u32 {
        let near = self.span / 2;
        let bucket = match self.farthest {
            Some(farthest) if distance.abs() > near => {
                let scale = |distance: i64| (distance as f32 / near as f32).ln();
                let beyond = scale(distance.abs()) / scale(farthest - 1) * (near - 1) as f32;
                (beyond.ceil() as i32 as i64 + near) * distance.signum()
            }
            _ => distance,
        };
        (bucket + self.span).clamp(0, 2 * self.span - 1) as u32
    }

    pub fn distances(&self, tokens: usize) -> Result<Distances> {
        let last = tokens as i64 - 1;
        let (first_row, last_row) = (self.row(-last), self.row(last));
        let rows = last_row - first_row + 1;
        // From the greatest distance down, so that each query's rows are a slice.
        let falling: Vec<u32> = (-last..=last).rev().map(|far| self.row(far) - first_row).collect();
        let by_query: Vec<&[u32]> = falling.windows(tokens).rev().collect();
        let pairs = Tensor::from_vec(by_query.concat(), (tokens, tokens), &Device::Cpu)?;
        let starts = Tensor::arange_step(0, tokens as u32 * rows, rows, &Device::Cpu)?;
        Ok(Distances {
            first_row: first_row as usize,
            rows: rows as usize,
            of_query: pairs.broadcast_add(&starts.unsqueeze(1)?)?.flatten_all()?,
            of_key: pairs.broadcast_add(&starts)?.flatten_all()?,
        })
    }
}

impl Positions {
    /// The position scores, with the shape (heads, queries, keys).
    pub fn scores(&self, queries: &Tensor, keys: &Tensor, distances: &Distances) -> Result<Tensor> {
        let Distances { first_row, rows, of_query, of_key } = distances;
        let (heads, tokens, _) = queries.dims3()?;
        let scores = |content: &Tensor, table: &Tensor, places: &Tensor| {
            let with_each_row = content.matmul(&table.narrow(1, *first_row, *rows)?.t()?)?;
            with_each_row.flatten_from(1)?.index_select(places, 1)
        };
        let sum = scores(queries, &self.keys, of_query)? + scores(keys, &self.queries, of_key)?;
        sum?.reshape((heads, tokens, tokens))
    }
}
