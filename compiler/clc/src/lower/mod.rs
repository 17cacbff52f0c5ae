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
mod expression;
mod place;
mod statement;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use gantry_cpp::{Loc, Symbol, limits};
use gantry_ir::ssa::Variables;
use gantry_ir::{
    self as ir, Args, Block, Builder, Flags, FuncId, GlobalId, Inst, Op, Pos, Value, eval,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::place::{Address, Storage};
use crate::Unit;
use crate::tree::{ExprId, ExprKind, LabelId, Program, StmtId, VarId};
use crate::types::Type;

type Lanes = Args;

/// Turns locations into positions, numbering the files as it meets them.
pub struct Positions<'a> {
    unit: &'a Unit,
    pub files: Vec<Symbol>,
    numbers: FxHashMap<Symbol, usize>,
    last: (Loc, Pos),
}

impl<'a> Positions<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        Self {
            unit,
            files: Vec::new(),
            numbers: FxHashMap::default(),
            last: (Loc::default(), Pos::NONE),
        }
    }

    fn spelling(&self, name: Symbol) -> Option<Arc<str>> {
        (name != Symbol::EMPTY).then(|| self.unit.symbols.text(name).into())
    }

    fn of(&mut self, loc: Loc) -> Pos {
        let root = self.unit.sources.root(loc);
        if root != self.last.0
            && let Some(position) = self.unit.sources.position(root)
        {
            let file = *self.numbers.entry(position.file).or_insert_with(|| {
                self.files.push(position.file);
                self.files.len() - 1
            });
            let narrow = |number: usize| u16::try_from(number).unwrap_or(u16::MAX);
            self.last = (
                root,
                Pos {
                    file: narrow(file),
                    line: position.line,
                    column: narrow(position.column + 1),
                },
            );
        }
        self.last.1
    }
}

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
    /// The values of [`ExprKind::Held`], innermost last.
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
    (func.linkage, func.inlining) = (source.linkage(), source.inlining);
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
        Builder { func: &mut self.func, block: self.block, pos: self.pos }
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
        self.func.constant(ty, value as u64)
    }

    fn emit(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        self.emit_with(op, ty, args, Flags::empty())
    }

    /// Adds an instruction, unless its result is a constant.
    fn emit_with(&mut self, op: Op, ty: ir::Type, args: &[Value], flags: Flags) -> Value {
        if let Some(&first) = args.first()
            && let Some(bits) = self.func.as_const(first)
        {
            if op == Op::Select {
                return args[if bits != 0 { 1 } else { 2 }];
            }
            let constants: Option<SmallVec<[u64; 3]>> =
                args.iter().map(|&arg| self.func.as_const(arg)).collect();
            if let Some(bits) =
                constants.and_then(|it| eval::eval(op, ty, self.func.ty(first), &it))
            {
                return self.func.constant(ty, bits);
            }
        }
        if self.func.insts.len() > self.room {
            return self.func.undef(ty);
        }
        self.func.append(self.block, Inst { flags, pos: self.pos, ..Inst::new(op, ty, args) })
    }
}

/// The type of each lane of a value.
fn lane_type(ty: Type) -> ir::Type {
    ty.representation().ir()
}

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
