//! Finds the buffers that a kernel indexes by data, as it does a table or a histogram.

use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Cast, Function, Op, Space};

use super::alias::{Aliasing, Object, Origin};
use crate::Facts;
use crate::graph::{passed_on, value_table};

/// The offsets of the buffer arguments that have an atomic, or a load whose address does not follow
/// from ids and counters by sums and products alone.
pub fn indexed_by_data(func: &Function, cfg: &Cfg, facts: &Facts) -> Vec<u32> {
    let aliasing = Aliasing::new(func, cfg, facts);
    let (mut is_data, mut buffers) = (value_table(func, false), Vec::new());
    // The second sweep sees what comes round a loop.
    for &block in cfg.order().iter().chain(cfg.order()) {
        for &value in &func[block].insts {
            let inst = &func[value];
            let is_mixed = matches!(inst.op, Op::Load(_) | Op::Cast(Cast::FToS | Cast::FToU))
                || matches!(inst.op, Op::Binary(Binary::And | Binary::ShrU));
            is_data[value] = is_mixed || inst.args.iter().any(|&arg| is_data[arg]);
            let counts = matches!(inst.op, Op::Atomic(..))
                || (matches!(inst.op, Op::Load(_)) && is_data[inst.args[0]]);
            if counts
                && let Origin { space: Space::Global | Space::Constant, object } =
                    aliasing.origin(inst.args[0], Space::Generic)
                && let Some(Object::Argument(offset)) = object
            {
                buffers.push(offset);
            }
        }
        passed_on(func, block).for_each(|(param, arg)| is_data[param] |= is_data[arg]);
    }
    buffers
}
