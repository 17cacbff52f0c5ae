//! Generating a kernel's code for a launch that never happens, to see what becomes of it.

use gantry_ir::{ArgKind, Op, Query, Target};
use gantry_passes::Remark;

use super::tiers::{History, Tier};
use super::{Kernel, LaunchError, NdRange, pipeline};

/// The made-up buffers start this far apart, so that they are aligned and do not overlap.
const BUFFER_SPACING: u64 = 1 << 40;
const USUAL_BUFFER_BYTES: u64 = 64 << 20;

impl Kernel {
    /// How many dimensions the kernel asks its position in; at least one.
    pub fn dimensions(&self) -> Result<u32, LaunchError> {
        let dimension = |op| match op {
            Op::Query(Query::GlobalId(d) | Query::LocalId(d) | Query::GroupId(d)) => u32::from(d),
            _ => 0,
        };
        let insts = self.outline()?.func.insts.values();
        Ok(insts.map(|inst| dimension(inst.op)).max().unwrap_or(0) + 1)
    }

    /// Generates specialised code, which prints the stages that the settings ask for. `known` gives
    /// the value of an integer argument, or the size of a buffer, by its index.
    pub fn rehearse(
        &self,
        range: &NdRange,
        known: impl Fn(usize) -> Option<u64>,
    ) -> Result<(Target, Vec<Remark>), LaunchError> {
        let (info, outline) = (self.info(), self.outline()?);
        let (mut block, mut known_words) = (vec![0; info.arg_block_bytes as usize], Vec::new());
        for (index, arg) in info.args.iter().enumerate() {
            let mut put = |offset: u32, word: u64| {
                block[offset as usize..][..8].copy_from_slice(&word.to_ne_bytes());
                known_words.extend(known(index).map(|_| offset..offset + 8));
            };
            match (arg.kind, known(index)) {
                (ArgKind::Buffer(_), bytes) => {
                    put(arg.offset, (index as u64 + 1) * BUFFER_SPACING);
                    put(arg.offset + 8, bytes.unwrap_or(USUAL_BUFFER_BYTES));
                }
                (ArgKind::Value { size: 1..=8 } | ArgKind::Sampler, Some(bits)) => {
                    put(arg.offset, bits)
                }
                _ => {}
            }
        }
        let is_known = |offset| known_words.iter().any(|words| words.contains(&offset));
        let key = self.signature(outline, range, &block, 1).key_knowing(outline, is_known);
        pipeline::guarded(|| {
            let lowered = pipeline::lower(self, outline, &key, Tier::Exact, true)?;
            let (target, _) = pipeline::lowering(self, outline, Tier::Exact);
            pipeline::generate(self, &lowered.func, target, Tier::Exact)?;
            Ok((target, lowered.remarks))
        })
    }

    /// What the vectoriser does with the kernel for such a launch, in source order.
    pub fn explain(&self, range: &NdRange, args: &[u8]) -> Result<Vec<Remark>, LaunchError> {
        let outline = self.outline()?;
        let tier = if self.program.settings.general { Tier::General } else { Tier::Exact };
        let key = History::default().key(tier, &self.signature(outline, range, args, 1));
        let mut remarks =
            pipeline::guarded(|| pipeline::lower(self, outline, &key, tier, true))?.remarks;
        remarks.sort();
        remarks.dedup();
        Ok(remarks)
    }
}
