//! Appends instructions to a function, working out their types.

use smallvec::SmallVec;

use crate::eval::eval;
use crate::{
    Binary, Block, Cast, Compare, Edge, Flags, Function, Inst, Mem, Op, Pos, Terminator, Type,
    Unary, Value,
};

/// A place to add code: the end of `block`.
pub struct Builder<'f> {
    pub func: &'f mut Function,
    pub block: Block,
    /// The position that new instructions get.
    pub pos: Pos,
    /// If present, constant results are folded, and a function with more instructions than this
    /// gets no others. That suits a front end, which reports the excess later.
    pub room: Option<usize>,
}

impl<'f> Builder<'f> {
    pub fn new(func: &'f mut Function, block: Block) -> Self {
        Self { func, block, pos: Pos::NONE, room: None }
    }

    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.push_with(op, ty, args, Flags::empty())
    }

    pub fn push_with(&mut self, op: Op, ty: Type, args: &[Value], flags: Flags) -> Value {
        if let Some(room) = self.room {
            if let Some(folded) = self.fold(op, ty, args) {
                return folded;
            }
            if self.func.insts.len() > room {
                return self.func.undef(ty);
            }
        }
        self.func.append(self.block, Inst { flags, pos: self.pos, ..Inst::new(op, ty, args) })
    }

    fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let first = self.func.as_const(*args.first()?)?;
        if op == Op::Select {
            return Some(args[if first != 0 { 1 } else { 2 }]);
        }
        let constants: Option<SmallVec<[u64; 3]>> =
            args.iter().map(|&arg| self.func.as_const(arg)).collect();
        let bits = eval(op, ty, self.ty(args[0]), &constants?)?;
        Some(self.func.constant(ty, bits))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.func.ty(value)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.func.constant(ty, value as u64)
    }

    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.push(Op::Unary(op), self.ty(x), &[x])
    }

    pub fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.push(Op::Binary(op), self.ty(x), &[x, y])
    }

    /// A binary operation whose second operand is a constant.
    pub fn binary_imm(&mut self, op: Binary, x: Value, y: i64) -> Value {
        let y = self.int(self.ty(x), y);
        self.binary(op, x, y)
    }

    /// Flips a condition, or every bit of an integer.
    pub fn not(&mut self, x: Value) -> Value {
        self.binary_imm(Binary::Xor, x, -1)
    }

    pub fn compare(&mut self, op: Compare, x: Value, y: Value) -> Value {
        self.push(Op::Compare(op), self.ty(x).mask(), &[x, y])
    }

    /// A comparison whose second operand is a constant.
    pub fn compare_imm(&mut self, op: Compare, x: Value, y: i64) -> Value {
        let y = self.int(self.ty(x), y);
        self.compare(op, x, y)
    }

    /// Casts each lane of `x` to the lane type of `to`, unless it has that type.
    pub fn cast(&mut self, op: Cast, to: Type, x: Value) -> Value {
        let to = self.ty(x).with_scalar(to.scalar);
        if to == self.ty(x) { x } else { self.push(Op::Cast(op), to, &[x]) }
    }

    /// Extends or truncates an integer.
    pub fn resize(&mut self, to: Type, signed: bool, x: Value) -> Value {
        let extend = if signed { Cast::Sext } else { Cast::Zext };
        self.cast(if to.bits() < self.ty(x).bits() { Cast::Trunc } else { extend }, to, x)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn ptr_add(&mut self, address: Value, bytes: Value) -> Value {
        self.push(Op::PtrAdd, self.ty(address), &[address, bytes])
    }

    /// A load with every lane on.
    pub fn load(&mut self, ty: Type, mem: Mem, address: Value) -> Value {
        let mask = self.int(ty.mask(), 1);
        self.push(Op::Load(mem), ty, &[address, mask])
    }

    /// A store with every lane on.
    pub fn store(&mut self, mem: Mem, address: Value, value: Value) {
        let mask = self.int(self.ty(value).mask(), 1);
        self.push(Op::Store(mem), Type::VOID, &[address, value, mask]);
    }

    pub fn jump(&mut self, edge: impl Into<Edge>) {
        self.func[self.block].term = Terminator::Jump(edge.into());
    }

    pub fn branch(&mut self, condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) {
        self.func[self.block].term = Terminator::Branch(condition, [yes.into(), no.into()]);
    }

    /// A branch, unless the condition is a constant.
    pub fn branch_or_jump(&mut self, condition: Value, yes: impl Into<Edge>, no: impl Into<Edge>) {
        match self.func.as_const(condition) {
            Some(0) => self.jump(no),
            Some(_) => self.jump(yes),
            None => self.branch(condition, yes, no),
        }
    }

    pub fn ret(&mut self, value: Option<Value>) {
        self.func[self.block].term = Terminator::Return(value);
    }
}
