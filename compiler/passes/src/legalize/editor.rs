//! Refills the blocks of a function in place, with each definition visited before its uses.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::eval::eval;
use gantry_ir::{Args, Binary, Block, Function, Inst, Op, Terminator, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Editor<'f> {
    pub func: &'f mut Function,
    /// The block that is being filled.
    pub block: Block,
    homes: SecondaryMap<Value, PackedOption<Block>>,
    derived: FxHashMap<(Op, Type, Args), Value>,
}

impl<'f> Editor<'f> {
    pub fn new(func: &'f mut Function) -> Self {
        let homes = SecondaryMap::with_capacity(func.insts.len());
        Self { func, block: Function::ENTRY, homes, derived: FxHashMap::default() }
    }

    /// Starts to refill `block`, and gives what it held.
    pub fn open(&mut self, block: Block) -> (Vec<Value>, Terminator) {
        self.block = block;
        let data = &mut self.func.blocks[block];
        for &param in &data.params {
            self.homes[param] = block.into();
        }
        let room = Vec::with_capacity(data.insts.len());
        let term = std::mem::replace(&mut data.term, Terminator::Return(None));
        (std::mem::replace(&mut data.insts, room), term)
    }

    /// Ends the block that is being filled.
    pub fn close(&mut self, term: Terminator) {
        self.func[self.block].term = term;
    }

    /// Adds a block, which is cold if asked or if the current one is.
    pub fn add_block(&mut self, cold: bool) -> Block {
        let block = self.func.add_block();
        self.func[block].cold = cold || self.func[self.block].cold;
        block
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.func.add_param(block, ty);
        self.homes[param] = block.into();
        param
    }

    /// Records that an instruction, or what stands for it, is in the block that is being filled.
    pub fn set_home(&mut self, value: Value) {
        self.homes[value] = self.block.into();
    }

    /// Puts an existing instruction back.
    pub fn keep(&mut self, value: Value) {
        self.set_home(value);
        self.func[self.block].insts.push(value);
    }

    /// Adds an instruction, unless its result is already at hand.
    pub fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.fold(op, ty, args).or_else(|| self.lift_negations(op, ty, args)).unwrap_or_else(|| {
            let value = self.func.insts.push(Inst::new(op, ty, args));
            self.keep(value);
            value
        })
    }

    /// Moves negations out of logic on conditions, towards the selections and branches that take
    /// them for nothing.
    pub fn lift_negations(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let (Op::Binary(logic), &[x, y], true) = (op, args, ty.is_bool()) else { return None };
        let is_true = |value: Value| self.func.as_const(value) == Some(1);
        let negated = |value: Value| {
            let inst = &self.func[value];
            (inst.op == Op::Binary(Binary::Xor) && is_true(inst.args[1])).then(|| inst.args[0])
        };
        let dual = match logic {
            Binary::And => Binary::Or,
            Binary::Or => Binary::And,
            _ => return negated(x).filter(|_| is_true(y)),
        };
        let args = [negated(x)?, negated(y)?];
        let args = [self.push(Op::Binary(dual), ty, &args), self.func.constant(ty, 1)];
        Some(self.push(Op::Binary(Binary::Xor), ty, &args))
    }

    /// Another form of the first operand. It is computed once, in the block that defines that
    /// operand, so it serves every later use and stays out of their loops.
    pub fn derive(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let key = (op, ty, Args::from_slice(args));
        if let Some(&value) = self.derived.get(&key) {
            return value;
        }
        let Some(&source) = args.iter().find(|&&arg| self.homes[arg].is_some()) else {
            return self.push(op, ty, args);
        };
        let current = self.visit_home(source);
        let value = self.push(op, ty, args);
        self.block = current;
        self.derived.insert(key, value);
        value
    }

    /// Moves to the end of the block that defines `value`, and gives the block to come back to.
    pub fn visit_home(&mut self, value: Value) -> Block {
        let home = self.homes[value].expand().unwrap_or(self.block);
        std::mem::replace(&mut self.block, home)
    }

    /// The result of an operation, if it needs no instruction.
    pub fn fold(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let func = &*self.func;
        if op == Op::Select
            && let Some(condition) = func.as_const(args[0])
        {
            return Some(args[if condition != 0 { 1 } else { 2 }]);
        }
        if op == Op::Binary(Binary::And) && func.as_const(args[1]) == Some(ty.ones()) {
            return Some(args[0]);
        }
        if !args.iter().all(|&arg| func[arg].op.is_constant()) {
            return None;
        }
        let operand = func.ty(*args.first()?);
        let count = usize::from(operand.lanes);
        let lane = |index: usize| match op {
            Op::Splat => func.constant_lane(args[0], 0),
            Op::Extract(from) => func.constant_lane(args[0], from.into()),
            Op::Shuffle(list) => match func[list][index] {
                Op::ANY_LANE => Some(0),
                from => func.constant_lane(args[from as usize / count], from as usize % count),
            },
            _ => {
                let bits = args.iter().map(|&arg| func.constant_lane(arg, index));
                let bits: SmallVec<[u64; 4]> = bits.collect::<Option<_>>()?;
                eval(op, ty.lane(), operand.lane(), &bits)
            }
        };
        let lanes: SmallVec<[u64; 16]> = (0..ty.lanes.into()).map(lane).collect::<Option<_>>()?;
        Some(self.func.constant_lanes(ty, &lanes))
    }
}
