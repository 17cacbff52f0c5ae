//! The shapes and costs of the operations of sub-groups.
//!
//! In a gang that is one sub-group, what all of a sub-group agree on is a scalar. Branches on it
//! stay branches, and addresses from it stay contiguous.

use gantry_ir::{Block, SubGroupOp, Type, Value};

use super::Analysed;
use super::shape::{LowBits, Shape};

/// The wait for one move between lanes, and the arithmetic on its result.
const STEP_LATENCY: f32 = 7.0;

/// The shape of a result in a gang of `lanes`, whose sub-groups have `size`.
pub fn shape(op: SubGroupOp, args: &[Shape], lanes: usize, size: u32) -> Shape {
    let is_agreed = match op {
        SubGroupOp::Never => return Shape::uniform(LowBits::constant(Type::BOOL, 0)),
        SubGroupOp::Barrier | SubGroupOp::Muster | SubGroupOp::Yield | SubGroupOp::Ballot => true,
        SubGroupOp::Shuffle => args[1].is_uniform(),
        SubGroupOp::Reduce(_) => {
            let cluster = args[1].constant_base(Type::I32).filter(|_| args[1].is_uniform());
            cluster.is_some_and(|cluster| cluster >= size.into())
        }
        SubGroupOp::Scan(_) | SubGroupOp::ExclusiveScan(_) => false,
    };
    if is_agreed && lanes == size as usize { Shape::UNIFORM } else { Shape::VARYING }
}

/// The cycles that one copy of an operation occupies, and its latency.
pub fn cost(code: &Analysed, block: Block, value: Value, op: SubGroupOp) -> (f32, f32) {
    let Analysed { func, flow, shapes, gang } = code;
    let size = shapes.sub_group_size as f32;
    let packets = (size / gang.packet_lanes() as f32).max(1.0);
    let registers = func.ty(value).bits().div_ceil(32) as f32;
    let (moves, steps) = match op {
        SubGroupOp::Barrier | SubGroupOp::Never | SubGroupOp::Muster | SubGroupOp::Yield => {
            return (0.0, 0.0);
        }
        SubGroupOp::Ballot => (2.0, 1.0),
        SubGroupOp::Shuffle => {
            let index = shapes.at(func, flow, func[value].args[1], block);
            (if index.is_varying() { packets } else { 1.0 }, 1.0)
        }
        // The sub-groups of a gang share the later steps.
        SubGroupOp::Reduce(_) => {
            let copies = if gang.lanes() as f32 > size { gang.packet_count() as f32 } else { 1.0 };
            (2.0 + 2.0 * size.log2() / copies, size.log2())
        }
        SubGroupOp::Scan(_) | SubGroupOp::ExclusiveScan(_) => (2.0 * size.log2(), size.log2()),
    };
    (0.5 * moves * registers, steps * STEP_LATENCY)
}
