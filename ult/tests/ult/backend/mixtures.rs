//! Random expressions, which reach the selector's fused forms and the allocator's spills.

use gantry_backend::Effort;
use gantry_ir::{Binary, Cast, Op, Type, Unary, Value};

use super::arithmetic::{
    FLOAT_BINARIES, FLOAT_COMPARES, FLOAT_UNARIES, INT_BINARIES, INT_COMPARES, INT_UNARIES, casts,
};
use super::program::{Program, STORABLE, Source, widths};

struct Mixer {
    program: Program,
    lanes: u8,
    casts: Vec<(Cast, Type, Type)>,
    made: Vec<Value>,
}

impl Mixer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.program.rng.usize(..choices.len())]
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let packet = ty.with_lanes(self.lanes);
        if depth == 0 || self.program.rng.u8(..8) == 0 {
            return self.leaf(packet);
        }
        let (op, operands) = self.operation(ty);
        let mut args: Vec<_> = operands.iter().map(|&ty| self.expression(ty, depth - 1)).collect();
        match self.program.rng.u8(..4) {
            0 if op == Op::Binary(Binary::Xor) => args[1] = self.program.func.constant(packet, !0),
            0 if args.len() > 1 => {
                let last = args.len() - 1;
                args[last] = self.program.func.constant(operands[last].with_lanes(self.lanes), 0);
            }
            // An update of the lanes that a mask picks.
            1 if op == Op::Select => {
                let updated = self.program.func[args[1]].args.to_vec();
                let old = updated.into_iter().find(|&old| self.program.func.ty(old) == packet);
                if self.program.func[args[1]].op.is_pure() {
                    args[2] = old.unwrap_or(args[2]);
                }
            }
            _ => {}
        }
        let value = self.program.op(op, packet, &args);
        self.made.push(value);
        value
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let earlier = self.made.iter().copied().filter(|&value| self.program.func.ty(value) == ty);
        let earlier: Vec<_> = earlier.collect();
        if !earlier.is_empty() && self.program.rng.bool() {
            return self.pick(&earlier);
        }
        let source = self.pick(&Source::ALL);
        let value = self.program.operand(source, ty);
        self.made.push(value);
        value
    }

    /// An operation that gives a `ty`, and the types of its operands.
    fn operation(&mut self, ty: Type) -> (Op, Vec<Type>) {
        let kind = self.program.rng.u8(..10);
        match kind {
            0 | 1 => (Op::Select, vec![Type::BOOL, ty, ty]),
            2..=5 if !ty.is_float() => {
                (Op::Binary(self.pick(&[Binary::And, Binary::Or, Binary::Xor])), vec![ty; 2])
            }
            _ if ty.is_bool() => {
                let operand = self.pick(&STORABLE);
                let ops = if operand.is_int() { &INT_COMPARES[..] } else { &FLOAT_COMPARES };
                (Op::Compare(self.pick(ops)), vec![operand; 2])
            }
            2 | 3 => (Op::Fma, vec![ty; 3]),
            4 => (Op::Unary(Unary::FNeg), vec![ty]),
            5 => (Op::Unary(self.pick(&FLOAT_UNARIES)), vec![ty]),
            6 => {
                let casts: Vec<_> =
                    self.casts.iter().copied().filter(|cast| cast.2 == ty).collect();
                let (op, from, _) = self.pick(&casts);
                (Op::Cast(op), vec![from])
            }
            _ if ty.is_float() => (Op::Binary(self.pick(&FLOAT_BINARIES)), vec![ty; 2]),
            7 if self.program.rng.bool() => (Op::Unary(self.pick(&INT_UNARIES)), vec![ty]),
            7 => (Op::Binary(self.pick(&[Binary::Add, Binary::Mul, Binary::Shl])), vec![ty; 2]),
            _ => (Op::Binary(self.pick(&INT_BINARIES)), vec![ty; 2]),
        }
    }
}

#[test]
fn GivenRandomExpressionsWhenRunningThenEveryTargetGivesTheDefinedBits() {
    let mut casts = casts();
    // The bits of a NaN are not defined.
    casts.retain(|&(op, from, _)| !(op == Cast::Bitcast && from.is_float()));
    for (target, lanes) in widths() {
        for seed in 0..24 {
            let program = Program::new(target, 32 / usize::from(lanes), seed);
            let mut mixer = Mixer { program, lanes, casts: casts.clone(), made: Vec::new() };
            for _ in 0..24 {
                let ty = mixer.pick(&STORABLE);
                let value = mixer.expression(ty, 4);
                mixer.program.output(value, format!("seed {seed}"));
            }
            mixer.program.check(if seed % 4 == 0 { Effort::Quick } else { Effort::Full });
        }
    }
}

#[test]
fn GivenMoreChainsThanRegistersWhenInterleavedThenReorderingAndSpillingKeepEachResult() {
    for (target, lanes) in widths() {
        for (ty, shares) in [(Type::F32, false), (Type::F64, false), (Type::F32, true)] {
            let (mut program, ty) = (Program::new(target, 2, 9), ty.with_lanes(lanes));
            let factors: Vec<_> = (0..40).map(|_| program.operand(Source::Splat, ty)).collect();
            let mut chains: Vec<_> =
                (0..40).map(|_| [(); 2].map(|()| program.operand(Source::Memory, ty))).collect();
            for round in 0..6 {
                for index in 0..chains.len() {
                    let [x, y] = chains[index];
                    let other =
                        if shares { chains[index / 2][1] } else { factors[(index + round) % 40] };
                    chains[index] = [y, program.op(Op::Fma, ty, &[x, other, y])];
                }
            }
            chains.concat().into_iter().for_each(|value| program.output(value, "a chain"));
            program.check(Effort::Full);
        }
    }
}
