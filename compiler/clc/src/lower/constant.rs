//! Evaluates a constant expression, by lowering it and reading what it folded to.

use gantry_ir::{self as ir, GlobalId, Op, Value};
use smallvec::SmallVec;

use super::Lowerer;
use crate::tree::{ExprId, ExprKind, Program};

/// Bits, which are an offset if they come with a global.
pub type Constant = (u64, Option<GlobalId>);

/// Evaluates expressions that the checker has marked as constant.
pub struct Evaluator<'a> {
    program: &'a Program,
    lowerer: Option<Lowerer<'a, 'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, lowerer: None }
    }

    pub fn lanes(&mut self, expr: ExprId) -> Option<SmallVec<[Constant; 1]>> {
        if let ExprKind::Const(bits) = self.program[expr].kind {
            return Some([(bits, None)].into());
        }
        let scratch = || Lowerer::new(self.program, ir::Function::new("", &[], ir::Type::VOID));
        let lowerer = self.lowerer.get_or_insert_with(scratch);
        lowerer.value(expr).iter().map(|&lane| constant(&lowerer.func, lane)).collect()
    }

    /// Fails if the value holds an address.
    pub fn numbers(&mut self, expr: ExprId) -> Option<SmallVec<[u64; 4]>> {
        self.lanes(expr)?.iter().map(|&(bits, base)| base.is_none().then_some(bits)).collect()
    }
}

fn constant(func: &ir::Function, mut value: Value) -> Option<Constant> {
    let mut offset = 0u64;
    loop {
        match (func[value].op, &func[value].args[..]) {
            (Op::Const(bits), _) => return Some((bits.wrapping_add(offset), None)),
            (Op::GlobalAddr(global), _) => return Some((offset, Some(global))),
            (Op::PtrAdd, &[base, bytes]) => {
                (value, offset) = (base, offset.wrapping_add(func.as_const(bytes)?))
            }
            _ => return None,
        }
    }
}
