//! Finds loops in which each work-item walks along a row of its own, as in `a[id * n + k]`.
//!
//! One trip of such a loop is a gather. Several trips together reach neighbouring elements, which
//! move whole and are transposed, so it pays to unroll it.

use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Op, Value};

use super::Analysed;
use super::widen::{LINE_BYTES, PIECE_BYTES, Pattern};
use crate::graph::edge_between;

/// The most instructions that unrolling may turn a loop into.
const MAX_UNROLLED_INSTS: usize = 600;
/// The longest step along a row, as over vectors, for which unrolling is worth it.
const MAX_PACE_BYTES: i64 = 32;

/// The headers of such loops, each with the number of trips to join.
pub fn row_walks(code: &Analysed) -> Vec<(Block, u8)> {
    let Analysed { func, flow, shapes, gang } = code;
    let factor = |id: Loop| {
        let blocks = &flow.loops[id].blocks;
        let insts = || {
            blocks
                .iter()
                .flat_map(|&block| func[block].insts.iter().map(move |&value| (block, value)))
        };
        // The bytes by which an access moves along its row in each trip.
        let pace = |(block, value): (Block, Value)| {
            let (inst, size) = (&func[value], i64::from(func.ty(func.moved(value)).bytes()));
            let is_gather = |offsets| {
                Pattern::new(&shapes.table.list(offsets)[..gang.packet_lanes()], &[0], size)
                    .is_sparse()
            };
            let is_plain = inst.op.mem().is_some_and(|mem| !mem.volatile);
            (is_plain && shapes.at(func, flow, inst.args[0], block).likely().is_none_or(is_gather))
                .then(|| step(code, id, inst.args[0], 8).map(i64::abs))?
                .filter(|&pace| pace == size || (pace > 0 && pace <= MAX_PACE_BYTES && size >= 4))
        };
        let size = insts().filter_map(pace).max()? as usize;
        // Taking a whole cache line at once keeps rows whose pitch is a power of two from evicting
        // each other. Lanes leave a divergent loop early, so it takes only one piece.
        let bytes = if shapes.is_divergent_loop(id) { PIECE_BYTES } else { LINE_BYTES };
        let factor = (bytes as usize / size.max(4)).min(MAX_UNROLLED_INSTS / insts().count());
        (factor >= 2).then(|| (flow.loops[id].header, 1 << factor.ilog2()))
    };
    flow.loops.inner_first().filter_map(factor).collect()
}

/// The constant by which `value` grows in each trip of the loop.
fn step(code: &Analysed, id: Loop, value: Value, depth: u32) -> Option<i64> {
    let (func, flow) = (code.func, code.flow);
    let Some(home) = flow.home(value).filter(|&home| flow.is_inside(id, home)) else {
        return Some(0);
    };
    let args = &func[value].args;
    let of = |index: usize| step(code, id, args[index], depth.checked_sub(1)?);
    match func[value].op {
        Op::Param if home == flow.loops[id].header => {
            let index = func[home].params.iter().position(|&param| param == value)?;
            let back = edge_between(func, flow.loops[id].latches[0], home)?;
            let next = &func[back.args[index]];
            (next.op == Op::Binary(Binary::Add) && next.args[0] == value)
                .then(|| func.as_signed(next.args[1]))?
        }
        Op::PtrAdd | Op::PtrNear | Op::Binary(Binary::Add) => of(0)?.checked_add(of(1)?),
        Op::Binary(Binary::Mul) => of(0)?.checked_mul(func.as_signed(args[1])?),
        Op::Binary(Binary::Shl) => of(0)?.checked_mul(1 << (func.as_const(args[1])? % 32)),
        Op::Cast(_) if func.ty(args[0]).is_int() => of(0),
        _ => None,
    }
}
