//! A rough account of how values depend on the work-item's ids, for choices made before the
//! vectoriser's own analysis. It follows back edges and control only roughly: only profit rests on it.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Block, Cast, Edge, Function, Op, Query, Value};

use crate::graph::{incoming, value_table};

const UNIFORM: u8 = u8::MAX;

/// For each value, the trailing zeros of its difference between work-items.
pub struct Variance(SecondaryMap<Value, u8>);

impl Variance {
    /// Considers the ids of the first `dimensions` dimensions.
    pub fn new(func: &Function, cfg: &Cfg, dimensions: u8) -> Self {
        let mut zeros = value_table(func, UNIFORM);
        for &block in cfg.order() {
            for (index, &param) in func[block].params.iter().enumerate() {
                let passed = |(source, edge): (Block, &Edge)| {
                    let is_chosen =
                        func[source].term.operand().is_some_and(|test| zeros[test] != UNIFORM);
                    if is_chosen && cfg.position(source) < cfg.position(block) {
                        0
                    } else {
                        zeros[edge.args[index]]
                    }
                };
                let args = incoming(func, cfg, block).map(passed);
                zeros[param] = args.min().unwrap_or(UNIFORM);
            }
            for &value in &func[block].insts {
                let inst = &func[value];
                let least = inst.args.iter().map(|&arg| zeros[arg]).min().unwrap_or(UNIFORM);
                let constant = inst.args.get(1).and_then(|&y| func.as_const(y));
                let raised = |by: u32| (u32::from(least) + by).min(64) as u8;
                zeros[value] = match inst.op {
                    Op::Query(Query::GlobalId(axis) | Query::LocalId(axis))
                        if axis < dimensions =>
                    {
                        0
                    }
                    Op::Atomic(..) | Op::SubGroup(_) | Op::Clock => 0,
                    _ if least == UNIFORM => UNIFORM,
                    Op::Binary(Binary::Shl) => {
                        raised(constant.map_or(0, |count| count as u32 & 63))
                    }
                    Op::Binary(Binary::Mul) => raised(constant.map_or(0, u64::trailing_zeros)),
                    Op::Binary(Binary::Add | Binary::Sub) | Op::PtrAdd | Op::PtrNear => least,
                    Op::Cast(Cast::Sext | Cast::Zext | Cast::Trunc) => least,
                    _ => 0,
                };
            }
        }
        Self(zeros)
    }

    pub fn varies(&self, value: Value) -> bool {
        self.0[value] != UNIFORM
    }

    /// Whether `value` varies, and only by multiples of `step`, which is a power of two.
    pub fn varies_by(&self, value: Value, step: u32) -> bool {
        self.varies(value) && u32::from(self.0[value]) >= step.ilog2()
    }
}
