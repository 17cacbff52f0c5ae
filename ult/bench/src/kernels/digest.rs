//! Compares results, by digests that allow for rounding.

use serde::{Deserialize, Serialize};

use super::data::Element;

/// Blocks in a sketch. More would find smaller faults, and make saved results larger.
const SKETCH_BLOCKS: usize = 1024;

/// A buffer's contents, small enough to send between processes and to save.
#[derive(Clone, Serialize, Deserialize)]
pub enum Digest {
    Exact(u32),
    /// For each block, the sum of its elements under random signs, and its Euclidean norm. The
    /// difference of two such sums estimates the norm of the blocks' difference, so one wrong
    /// element shows among thousands that differ by rounding.
    Sketch {
        tolerance: f64,
        blocks: Vec<(f64, f64)>,
    },
    /// Holds an infinity or a NaN, which would hide any fault.
    NotFinite,
}

impl Digest {
    pub fn new(element: Element, bytes: &[u8], tolerance: f64) -> Self {
        if tolerance == 0.0 {
            return Self::Exact(crc32fast::hash(bytes));
        }
        let block_bytes = (bytes.len() / element.bytes()).div_ceil(SKETCH_BLOCKS) * element.bytes();
        let mut random = fastrand::Rng::with_seed(0);
        let sketch = |block| {
            let (mut sum, mut squares) = (0.0, 0.0);
            element.for_each(block, |value| {
                sum += f64::from_bits(value.to_bits() ^ (random.u64(..) & 1 << 63));
                squares += value * value;
            });
            (sum, f64::sqrt(squares))
        };
        let blocks: Vec<_> = bytes.chunks(block_bytes).map(sketch).collect();
        if blocks.iter().all(|(_, norm)| norm.is_finite()) {
            Self::Sketch { tolerance, blocks }
        } else {
            Self::NotFinite
        }
    }

    /// Whether each block's error is within the tolerance, relative to the larger of that block's
    /// norm and the mean norm. The latter allows for cancellation in results near zero.
    pub fn matches(&self, reference: &Self) -> bool {
        match (self, reference) {
            (Self::Exact(ours), Self::Exact(theirs)) => ours == theirs,
            (Self::Sketch { blocks: ours, .. }, Self::Sketch { blocks: theirs, tolerance }) => {
                let mean = theirs.iter().map(|(_, norm)| norm).sum::<f64>() / theirs.len() as f64;
                ours.iter()
                    .zip(theirs)
                    .all(|((a, _), (b, norm))| (a - b).abs() <= tolerance * norm.max(mean))
            }
            _ => false,
        }
    }
}
