//! Replaces each operation that the target lacks with ones that it has.
//!
//! An expansion is written on whole packets, and may itself use operations that need expanding:
//! all that it adds goes through [`Expander::emit`].

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use gantry_ir::cfg::Cfg;
use gantry_ir::eval::float_bits;
use gantry_ir::{
    Args, Binary, Block, Cast, Compare, Edge, Function, Op, Target, Terminator, Type, Value,
};
use smallvec::SmallVec;

use super::abilities::is_native;
use super::editor::Editor;
use super::narrow::{Extension, is_narrow, promoted};

pub fn expand_operations(func: &mut Function, target: Target) {
    let cfg = Cfg::new(func);
    let mut expander = Expander {
        editor: Editor::new(func),
        target,
        replacements: SecondaryMap::new(),
        extensions: SecondaryMap::new(),
    };
    for &block in cfg.order() {
        expander.rewrite_block(block);
    }
}

pub struct Expander<'f> {
    pub editor: Editor<'f>,
    pub target: Target,
    replacements: SecondaryMap<Value, PackedOption<Value>>,
    /// For a narrow value, what the upper bits of its replacement hold.
    pub extensions: SecondaryMap<Value, Extension>,
}

/// A value, or a number that stands for a constant of the other operand's type.
pub trait Operand {
    fn value(self, func: &mut Function, ty: Type) -> Value;
}

impl Operand for Value {
    fn value(self, _: &mut Function, _: Type) -> Value {
        self
    }
}

impl Operand for i64 {
    fn value(self, func: &mut Function, ty: Type) -> Value {
        func.constant(ty, self as u64)
    }
}

impl Operand for f64 {
    fn value(self, func: &mut Function, ty: Type) -> Value {
        func.constant(ty, float_bits(ty.lane(), self))
    }
}

pub type LaneValues = SmallVec<[Value; 16]>;

impl Expander<'_> {
    fn rewrite_block(&mut self, block: Block) {
        for index in 0..self.func()[block].params.len() {
            let param = self.func()[block].params[index];
            if is_narrow(self.ty(param)) {
                // The old value keeps its type, which tells its users the width to work in.
                let wide = self.editor.add_param(block, promoted(self.ty(param)));
                self.editor.func[block].params.swap_remove(index);
                self.replacements[param] = wide.into();
            }
        }
        let (insts, mut term) = self.editor.open(block);
        for value in insts {
            self.rewrite(value);
        }
        term.map_uses(|value| self.replacement(value));
        self.editor.close(term);
    }

    fn rewrite(&mut self, value: Value) {
        let inst = &self.func()[value];
        let (op, ty, mut args) = (inst.op, inst.ty, inst.args.clone());
        if is_narrow(ty) || args.iter().any(|&arg| is_narrow(self.ty(arg))) {
            let (result, extension) = self.promote(op, ty, &args);
            self.replacements[value] = result.into();
            self.extensions[value] = extension;
            return;
        }
        for arg in &mut args {
            *arg = self.replacement(*arg);
        }
        if let Some(cheaper) = self.cheaper_form(op, ty, &args) {
            self.replacements[value] = cheaper.into();
        } else if is_native(self.target, self.func(), op, ty, &args) {
            self.editor.func[value].args = args;
            self.editor.keep(value);
        } else {
            self.replacements[value] = self.emit(op, ty, &args).into();
        }
    }

    /// What stands for a value of the original function.
    pub fn replacement(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        match self.func()[value].op {
            Op::Undef => self.constant(promoted(ty), 0),
            op if op.is_constant() && is_narrow(ty) => self.cast(Cast::Zext, Type::I32, value),
            _ => self.replacements[value].expand().unwrap_or(value),
        }
    }

    /// Adds an operation on 32- or 64-bit lanes, or its expansion.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if is_native(self.target, self.func(), op, ty, args) {
            return self.editor.push(op, ty, args);
        }
        if let Some(folded) = self.editor.fold(op, ty, args) {
            return folded;
        }
        match (op, args) {
            (Op::Unary(op), &[x]) => self.expand_unary(op, x),
            (Op::Binary(op), &[x, y]) => self.expand_binary(op, x, y),
            (Op::Compare(op), &[x, y]) => self.expand_compare(op, x, y),
            (Op::Cast(op), &[x]) => self.expand_cast(op, ty, x),
            (Op::PtrAdd | Op::PtrNear, &[address, bytes]) => {
                let bytes = self.cast(Cast::Sext, Type::I64, bytes);
                self.binary(Binary::Add, address, bytes)
            }
            (Op::Select, &[condition, yes, no]) => self.select_conditions(condition, yes, no),
            (Op::Extract(lane), &[mask]) => {
                let bits = self.editor.derive(Op::MaskBits, Type::I32, &[mask]);
                self.test_bit(bits, lane)
            }
            (Op::Shuffle(_) | Op::Permute, _) if ty.is_bool() => self.move_conditions(op, args),
            (Op::Permute, &[x, indices]) => self.permute_words(x, indices),
            (Op::MaskBits, &[condition]) => self.cast(Cast::Zext, Type::I32, condition),
            (Op::AnyLane, &[condition]) => condition,
            (Op::Atomic(op, space), _) => self.expand_atomic(op, space, ty, args),
            (Op::Store(_) | Op::Scatter(_), &[.., value, _]) => {
                self.access(op, self.ty(value), args)
            }
            _ => self.access(op, ty, args),
        }
    }

    fn select_conditions(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let otherwise = self.not(condition);
        let yes = self.binary(Binary::And, condition, yes);
        let no = self.binary(Binary::And, otherwise, no);
        self.binary(Binary::Or, yes, no)
    }

    /// Shuffles or permutes conditions as integers.
    fn move_conditions(&mut self, op: Op, args: &[Value]) -> Value {
        let args: Args = args.iter().map(|&arg| self.cast(Cast::Sext, Type::I32, arg)).collect();
        let moved = self.emit(op, self.ty(args[0]), &args);
        self.compare(Compare::LtS, moved, 0)
    }

    /// Permutes the low and the high words of 64-bit lanes apart.
    fn permute_words(&mut self, x: Value, indices: Value) -> Value {
        let bits = self.cast(Cast::Bitcast, Type::I64, x);
        let [low, high] = self.words(bits).map(|word| {
            let word = self.emit(Op::Permute, self.ty(word), &[word, indices]);
            self.cast(Cast::Zext, Type::I64, word)
        });
        let high = self.binary(Binary::Shl, high, 32);
        let bits = self.binary(Binary::Or, low, high);
        self.cast(Cast::Bitcast, self.ty(x), bits)
    }

    /// The low and the high 32 bits of each lane.
    pub fn words(&mut self, x: Value) -> [Value; 2] {
        let high = self.binary(Binary::ShrU, x, 32);
        [x, high].map(|word| self.cast(Cast::Trunc, Type::I32, word))
    }

    fn test_bit(&mut self, bits: Value, bit: u8) -> Value {
        let bit = self.binary(Binary::And, bits, 1 << bit);
        self.compare(Compare::Ne, bit, 0)
    }

    /// Each lane of a packet, as a scalar.
    pub fn unpack(&mut self, packet: Value) -> LaneValues {
        let ty = self.ty(packet);
        match self.func()[packet].op {
            Op::Splat => LaneValues::from_elem(self.func()[packet].args[0], ty.lanes.into()),
            op if ty.is_bool() && !op.is_constant() => {
                let bits = self.emit(Op::MaskBits, Type::I32, &[packet]);
                (0..ty.lanes).map(|lane| self.test_bit(bits, lane)).collect()
            }
            _ => (0..ty.lanes).map(|i| self.emit(Op::Extract(i), ty.lane(), &[packet])).collect(),
        }
    }

    /// The packet whose lanes `scalar` gives, one by one.
    pub fn pack(&mut self, ty: Type, mut scalar: impl FnMut(&mut Self, usize) -> Value) -> Value {
        let first = scalar(self, 0);
        let mut packet = self.emit(Op::Splat, ty, &[first]);
        for lane in 1..ty.lanes {
            let next = scalar(self, lane.into());
            let next = self.emit(Op::Splat, ty, &[next]);
            let only: SmallVec<[u64; 16]> = (0..ty.lanes).map(|i| (i == lane).into()).collect();
            let only = self.editor.func.constant_lanes(ty.mask(), &only);
            packet = self.select(only, next, packet);
        }
        packet
    }

    /// Runs `usual` unless `unusual`, or some lane of it, holds, and otherwise `rare`, out of line.
    pub fn guarded(
        &mut self,
        unusual: Value,
        usual: impl FnOnce(&mut Self) -> Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let condition = self.emit(Op::AnyLane, Type::BOOL, &[unusual]);
        let [rare_block, usual_block, join] =
            [true, false, false].map(|cold| self.editor.add_block(cold));
        self.editor.close(Terminator::Branch(condition, [rare_block.into(), usual_block.into()]));

        self.editor.block = usual_block;
        let result = usual(self);
        let ty = self.ty(result);
        let passed = usize::from(!ty.is_void());
        self.editor.close(Terminator::Jump(Edge::new(join, &[result][..passed])));

        self.editor.block = rare_block;
        let result = rare(self);
        self.editor.close(Terminator::Jump(Edge::new(join, &[result][..passed])));

        self.editor.block = join;
        if ty.is_void() { result } else { self.editor.add_param(join, ty) }
    }

    pub fn func(&self) -> &Function {
        self.editor.func
    }

    pub fn ty(&self, value: Value) -> Type {
        self.func().ty(value)
    }

    pub fn constant(&mut self, ty: Type, number: impl Operand) -> Value {
        number.value(self.editor.func, ty)
    }

    pub fn binary(&mut self, op: Binary, x: Value, y: impl Operand) -> Value {
        let y = self.constant(self.ty(x), y);
        self.emit(Op::Binary(op), self.ty(x), &[x, y])
    }

    /// Applies each step, an operation and its constant, to the result of the one before.
    pub fn steps<const N: usize>(&mut self, x: Value, steps: [(Binary, i64); N]) -> Value {
        steps.into_iter().fold(x, |x, (op, y)| self.binary(op, x, y))
    }

    /// `x - y` with a constant `x`.
    pub fn subtract_from(&mut self, x: i64, y: Value) -> Value {
        let x = self.constant(self.ty(y), x);
        self.binary(Binary::Sub, x, y)
    }

    pub fn not(&mut self, x: Value) -> Value {
        self.binary(Binary::Xor, x, -1)
    }

    pub fn compare(&mut self, op: Compare, x: Value, y: impl Operand) -> Value {
        let y = self.constant(self.ty(x), y);
        self.emit(Op::Compare(op), self.ty(x).mask(), &[x, y])
    }

    /// Casts each lane of `x` to the lane type of `to`, unless it has that type.
    pub fn cast(&mut self, op: Cast, to: Type, x: Value) -> Value {
        let to = self.ty(x).with_scalar(to.scalar);
        if to == self.ty(x) { x } else { self.emit(Op::Cast(op), to, &[x]) }
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: impl Operand) -> Value {
        let no = self.constant(self.ty(yes), no);
        self.emit(Op::Select, self.ty(yes), &[condition, yes, no])
    }
}
