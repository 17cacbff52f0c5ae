//! Keeps a `half` in a float between operations, so that each only has to round its result.
//!
//! A half is the bits in an `i16`, and arithmetic converts it both ways. A *carrier* only
//! makes or passes on those bits: a rounding, a block parameter, a select or a negation. Where a
//! carrier is read as a half, it gets a *twin* that holds the float and stands in for it.
//!
//!     b1(v1: i16):                  b1(v5: f32):
//!         v2 = fromhalf v1     =>       v3 = fadd v5, v0
//!         v3 = fadd v2, v0              v4 = tohalf v3
//!         v4 = tohalf v3                v6 = fromhalf v4
//!         jump b1(v4)                   jump b1(v6)
//!
//! A loop's sum then never takes the packed form, which costs two shuffles a trip. Rounding is also
//! left out where the float is a half already, as the larger of two halves is.
//!
//! Needs: item code. Gives: dead code, for the folder to remove.
//! Tests: `ult/filetests/passes/scalar/fold/halves.ir`.

use gantry_ir::cfg::Cfg;
use gantry_ir::eval::eval;
use gantry_ir::{Args, Binary, Builder, Cast, Function, Op, Type, Unary, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::rewrite;
use crate::graph::passed_on;

const FROM_HALF: Op = Op::Cast(Cast::FromHalf);
const TO_HALF: Op = Op::Cast(Cast::ToHalf);
const SIGN_BIT: u64 = 0x8000;

/// Tells whether the function reads any half.
pub fn widen_halves(func: &mut Function, cfg: &Cfg) -> bool {
    if !func.insts.values().any(|inst| inst.op == FROM_HALF) {
        return false;
    }
    let mut carriers = Carriers::find(func, cfg);
    carriers.add_twins(func, cfg);
    skip_needless_rounding(func, carriers.twins.into_values().collect());
    true
}

#[derive(Default)]
struct Carriers {
    all: FxHashSet<Value>,
    /// Those that may hold any bits. A float would lose a signalling NaN, so they stay as well.
    raw: FxHashSet<Value>,
    twins: FxHashMap<Value, Value>,
}

impl Carriers {
    fn find(func: &Function, cfg: &Cfg) -> Self {
        let (mut passed, mut pending) = (FxHashMap::<Value, Args>::default(), Vec::new());
        for &block in cfg.order() {
            let reads = func[block].insts.iter().filter(|&&value| func[value].op == FROM_HALF);
            pending.extend(reads.map(|&value| func[value].args[0]));
            for (param, arg) in passed_on(func, block).filter(|&(_, arg)| func.ty(arg) == Type::I16)
            {
                passed.entry(param).or_default().push(arg);
            }
        }

        let (mut this, mut users, mut raw) = (Self::default(), FxHashMap::default(), Vec::new());
        while let Some(value) = pending.pop() {
            let inst = &func[value];
            let inputs = match inst.op {
                Op::Param if let Some(args) = passed.get(&value) => &args[..],
                Op::Select => &inst.args[1..],
                TO_HALF => &[],
                _ if is_negation(func, value) => &inst.args[..1],
                _ => {
                    raw.extend((!survives_widening(func, value)).then_some(value));
                    continue;
                }
            };
            if this.all.insert(value) {
                inputs.iter().for_each(|&it| users.entry(it).or_insert_with(Args::new).push(value));
                pending.extend(inputs);
            }
        }
        while let Some(value) = raw.pop() {
            let carriers = users.remove(&value).unwrap_or_default();
            raw.extend(carriers.into_iter().filter(|&carrier| this.raw.insert(carrier)));
        }
        this
    }

    fn add_twins(&mut self, func: &mut Function, cfg: &Cfg) {
        for &block in cfg.order() {
            for param in func[block].params.clone().into_iter().filter(|it| self.all.contains(it)) {
                self.twins.insert(param, func.add_param(block, Type::F32));
            }
        }
        rewrite(func, |b, value| self.rewrite_instruction(b, value));
        for &block in cfg.order() {
            let mut term = func[block].term.clone();
            let mut b = Builder::new(func, block);
            for edge in term.edges_mut() {
                for index in 0..edge.args.len() {
                    if self.all.contains(&b.func[edge.block].params[index]) {
                        edge.args.push(self.as_float(&mut b, edge.args[index]));
                    }
                }
            }
            term.map_uses(|value| self.as_bits(&mut b, value));
            func[block].term = term;
        }
    }

    fn rewrite_instruction(&mut self, b: &mut Builder, value: Value) -> Option<Value> {
        let (op, args) = (b.func[value].op, b.func[value].args.clone());
        if op == FROM_HALF {
            return self.twins.get(&args[0]).copied();
        }
        if self.all.contains(&value) {
            let twin = if op == TO_HALF {
                let rounded = b.cast(Cast::ToHalf, Type::I16, args[0]);
                b.cast(Cast::FromHalf, Type::F32, rounded)
            } else if op == Op::Select {
                let [yes, no] = [args[1], args[2]].map(|arm| self.as_float(b, arm));
                b.select(args[0], yes, no)
            } else {
                let operand = self.as_float(b, args[0]);
                b.unary(Unary::FNeg, operand)
            };
            self.twins.insert(value, twin);
        }
        b.func[value].args = args.into_iter().map(|arg| self.as_bits(b, arg)).collect();
        None
    }

    fn as_float(&self, b: &mut Builder, half: Value) -> Value {
        self.twins.get(&half).copied().unwrap_or_else(|| b.cast(Cast::FromHalf, Type::F32, half))
    }

    /// Takes the bits of a carrier from its twin if it can, so that the carrier dies.
    fn as_bits(&self, b: &mut Builder, value: Value) -> Value {
        match self.twins.get(&value) {
            Some(&twin) if !self.raw.contains(&value) => b.cast(Cast::ToHalf, Type::I16, twin),
            _ => value,
        }
    }
}

fn is_negation(func: &Function, value: Value) -> bool {
    let inst = &func[value];
    inst.op == Op::Binary(Binary::Xor) && func.as_const(inst.args[1]) == Some(SIGN_BIT)
}

/// Whether converting an `i16` to a float and back gives the same bits.
fn survives_widening(func: &Function, half: Value) -> bool {
    match func[half].op {
        Op::Const(bits) => {
            eval(FROM_HALF, Type::F32, Type::I16, &[bits]).and_then(rounded) == Some(bits)
        }
        op => op == Op::Undef,
    }
}

fn rounded(float: u64) -> Option<u64> {
    eval(TO_HALF, Type::I16, Type::F32, &[float])
}

/// Removes pairs of conversions that change no value. `halves` are floats known to hold a half.
fn skip_needless_rounding(func: &mut Function, mut halves: FxHashSet<Value>) {
    use Unary::{FAbs, FCeil, FFloor, FNeg, FRint, FTrunc};
    let mut widened_in = FxHashMap::default();
    rewrite(func, |b, value| {
        let (func, inst) = (&*b.func, &b.func[value]);
        let is_half = |float: &Value| match func.as_const(*float) {
            Some(bits) => {
                rounded(bits).and_then(|half| eval(FROM_HALF, Type::F32, Type::I16, &[half]))
                    == Some(bits)
            }
            None => halves.contains(float),
        };
        let source = |op| Some(&func[inst.args[0]]).filter(|it| it.op == op).map(|it| it.args[0]);
        let (gives_half, replacement) = match inst.op {
            // Packing again is cheaper than keeping both forms alive beyond a block.
            TO_HALF if widened_in.get(&inst.args[0]) == Some(&b.block) => {
                (false, source(FROM_HALF))
            }
            _ if inst.ty != Type::F32 => (false, None),
            FROM_HALF => {
                widened_in.insert(value, b.block);
                (true, source(TO_HALF).filter(is_half))
            }
            Op::Select => (inst.args[1..].iter().all(is_half), None),
            Op::Unary(FNeg | FAbs | FFloor | FCeil | FTrunc | FRint)
            | Op::Binary(Binary::FMin | Binary::FMax) => (inst.args.iter().all(is_half), None),
            _ => (false, None),
        };
        halves.extend(gives_half.then_some(value));
        replacement
    });
}
