//! Lowers the typed tree to item code.
//!
//! A vector is a value for each lane. A scalar or vector variable whose address is not taken is an
//! SSA variable; all other private objects are slots. Operations on constants fold as they are
//! emitted.
//!
//! A function takes each lane of each parameter in turn. A struct is passed as the address of the
//! caller's private copy, and a struct or vector result goes to an address that comes first.
//!
//! Calls and globals keep the checked program's numbers, which `assemble` replaces.

mod aggregate;
mod arithmetic;
mod call;
mod constant;
mod expression;
mod place;
mod position;
mod statement;

use cranelift_entity::SecondaryMap;
use gantry_cpp::limits;
use gantry_ir::ssa::Variables;
use gantry_ir::{self as ir, Args, Block, Builder, Flags, FuncId, Op, Pos, Value};
use rustc_hash::FxHashMap;

pub use self::constant::Evaluator;
use self::place::{Address, Storage};
pub use self::position::Positions;
use crate::tree::{ExprId, LabelId, Program, StmtId, VarId};
use crate::types::Type;

type Lanes = Args;

/// How a program's own functions are lowered. The library's have no positions and no relaxed math.
#[derive(Default)]
pub struct Settings<'a> {
    pub positions: Option<Positions<'a>>,
    pub relaxed_math: bool,
    /// The instructions in the functions lowered so far.
    pub spent: usize,
}

/// The most instructions in a program's own functions, before inlining.
pub const MOST_INSTRUCTIONS: usize = 1 << 22;

struct Lowerer<'a, 's> {
    program: &'a Program,
    positions: Option<&'a mut Positions<'s>>,
    float_flags: Flags,
    /// Past this many instructions the function is useless, and no more are added.
    room: usize,
    func: ir::Function,
    block: Block,
    pos: Pos,
    depth: u32,
    variables: Variables,
    storage: FxHashMap<VarId, Storage>,
    /// The values of `ExprKind::Held`, innermost last.
    held: Vec<(ExprId, Lanes)>,
    labels: SecondaryMap<LabelId, Option<Block>>,
    break_to: Option<Block>,
    continue_to: Option<Block>,
    /// Where a struct or vector result goes.
    result: Option<Address>,
}

/// A function as other code calls it. Without a body it is an import.
pub fn function(program: &Program, id: FuncId, settings: &mut Settings<'_>) -> ir::Function {
    let source = &program.functions[id];
    let signature = source.signature();
    let name = match source.overloadable {
        true => program.types.prototype(&source.name, signature.params.iter().copied()),
        false => source.name.clone(),
    };
    let mut func = ir::Function::new(
        name,
        &call::parameter_types(signature),
        call::result_type(signature.result),
    );
    func.linkage = source.linkage();
    let Some(body) = &source.body else { return func };
    let mut lowerer = Lowerer::for_body(program, func, settings);
    lowerer.receive_parameters(signature, &body.params);
    lowerer.finish(body.block)
}

/// A kernel's body, as a function that reads the argument block.
pub fn kernel_entry(program: &Program, id: FuncId, settings: &mut Settings<'_>) -> ir::Function {
    let source = &program.functions[id];
    let (body, kernel) =
        source.body.as_ref().zip(source.kernel.as_ref()).expect("the kernel is defined");
    let func = ir::Function::new(format!("{}.entry", source.name), &[], ir::Type::VOID);
    let mut lowerer = Lowerer::for_body(program, func, settings);
    for (&param, info) in body.params.iter().zip(&kernel.args) {
        lowerer.receive_argument(param, info);
    }
    lowerer.finish(body.block)
}

impl<'a, 's> Lowerer<'a, 's> {
    fn new(program: &'a Program, func: ir::Function) -> Self {
        Self {
            program,
            positions: None,
            float_flags: Flags::empty(),
            room: MOST_INSTRUCTIONS,
            func,
            block: ir::Function::ENTRY,
            pos: Pos::NONE,
            depth: 0,
            variables: Variables::default(),
            storage: FxHashMap::default(),
            held: Vec::new(),
            labels: SecondaryMap::new(),
            break_to: None,
            continue_to: None,
            result: None,
        }
    }

    fn for_body(program: &'a Program, func: ir::Function, settings: &'a mut Settings<'s>) -> Self {
        let float_flags = if settings.relaxed_math { Flags::RELAXED } else { Flags::empty() };
        let room = MOST_INSTRUCTIONS.saturating_sub(settings.spent);
        Self {
            positions: settings.positions.as_mut(),
            float_flags,
            room,
            ..Self::new(program, func)
        }
    }

    fn finish(mut self, body: StmtId) -> ir::Function {
        self.statement(body);
        let result = self.func.result;
        let fallen_off = (!result.is_void()).then(|| self.func.constant(result, 0));
        self.builder().ret(fallen_off);
        self.variables.finish(&mut self.func);
        self.func
    }

    fn builder(&mut self) -> Builder<'_> {
        Builder { func: &mut self.func, block: self.block, pos: self.pos, room: Some(self.room) }
    }

    fn nested<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        self.depth += 1;
        let result = limits::with_stack(self.depth, || step(self));
        self.depth -= 1;
        result
    }

    /// Gives new instructions the position of an expression.
    fn locate(&mut self, expr: ExprId) {
        if let Some(positions) = &mut self.positions {
            self.pos = positions.of(self.program[expr].loc);
        }
    }

    fn ty(&self, expr: ExprId) -> Type {
        self.program[expr].ty
    }

    fn int(&mut self, ty: ir::Type, value: i64) -> Value {
        self.builder().int(ty, value)
    }

    fn emit(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        self.builder().push(op, ty, args)
    }

    fn emit_with(&mut self, op: Op, ty: ir::Type, args: &[Value], flags: Flags) -> Value {
        self.builder().push_with(op, ty, args, flags)
    }
}

/// The type of each lane of a value.
fn lane_type(ty: Type) -> ir::Type {
    ty.representation().ir()
}
