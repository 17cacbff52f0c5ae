//! Builds packet code while working out what each value must be, and runs it on a target.

use std::collections::HashMap;

use fastrand::Rng;
use gantry_backend::{Code, Effort};
use gantry_ir::eval::{eval, float, float_bits};
use gantry_ir::{Builder, Cast, Compare, Function, Mem, Op, Space, Target, Type, Value};
pub use gantry_ult::fixture::available_targets as targets;

pub const MEM: Mem = Mem::new(Space::Global);
pub const INTS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
pub const FLOATS: [Type; 2] = [Type::F32, Type::F64];
pub const STORABLE: [Type; 6] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64];

/// The room that any input or output has.
const SLOT_BYTES: usize = 128;

/// Each target with scalars, and with packets.
pub fn widths() -> impl Iterator<Item = (Target, u8)> {
    targets().flat_map(|target| [(target, 1), (target, target.lanes())])
}

pub fn compile(func: &Function, target: Target, effort: Effort) -> Code {
    let legal = gantry_passes::legalize(func, target);
    gantry_ir::verify(&legal).expect("legal code is well formed");
    gantry_backend::compile(&legal, target, effort, false).expect("legal code compiles")
}

/// A lane that is often at an edge of its type, or of a conversion.
pub fn edge_value(rng: &mut Rng, ty: Type) -> u64 {
    let nudge = rng.u64(0..3).wrapping_sub(1);
    let bits = match (ty.is_float(), rng.u8(0..8)) {
        (_, 0 | 1) => rng.u64(..),
        (false, 2) => nudge,
        (false, 3) => rng.i64(-70..70) as u64,
        (false, 4) => (1u64 << (ty.bits() - 1)).wrapping_add(nudge),
        (false, 5) => rng.u64(..) >> rng.u32(0..64),
        (false, _) => {
            let sum =
                (0..rng.u8(1..3)).fold(nudge, |sum, _| sum.wrapping_add(1 << rng.u32(..ty.bits())));
            if rng.bool() { sum } else { sum.wrapping_neg() }
        }
        (true, kind) => {
            let magnitude = match kind {
                2 => rng.choice([0.0, f64::INFINITY, f64::NAN, 1e-40, 5e-324, 65520.0]).unwrap(),
                3 => f64::from(rng.u8(0..12)) / 2.0,
                4 => 2f64.powi(rng.choice([-25, -24, -14, 23, 31, 32, 52, 63, 64]).unwrap()),
                5 => f64::from(rng.u16(..4096)) * 2f64.powi(rng.i32(-30..8)),
                _ => rng.f64() * 2f64.powi(rng.i32(-8..66)),
            };
            let bits =
                float_bits(ty.lane(), magnitude).wrapping_add(if kind == 4 { nudge } else { 0 });
            bits | u64::from(rng.bool()) << (ty.bits() - 1)
        }
    };
    bits & ty.ones()
}

/// Where an operand comes from, which decides the instruction form that is selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Memory,
    /// The result of an earlier operation. A narrow one has stray upper bits in its register.
    Register,
    Splat,
    Constant,
    Lanes,
}

impl Source {
    pub const ALL: [Self; 5] =
        [Self::Memory, Self::Register, Self::Splat, Self::Constant, Self::Lanes];
}

/// A straight-line function from an input block to an output block, and its runs.
pub struct Program {
    pub func: Function,
    pub rng: Rng,
    target: Target,
    runs: usize,
    /// The lanes of a value in the first run, then those in the second, and so on.
    expected: HashMap<Value, Vec<u64>>,
    inputs: Vec<Value>,
    outputs: Vec<(Value, String)>,
}

impl Program {
    pub fn new(target: Target, runs: usize, seed: u64) -> Self {
        Self {
            func: Function::new("test", &[Type::PTR; 2], Type::VOID),
            rng: Rng::with_seed(seed),
            target,
            runs,
            expected: HashMap::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
        }
    }

    fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.func, Function::ENTRY)
    }

    pub fn operand(&mut self, source: Source, ty: Type) -> Value {
        match source {
            Source::Splat if ty.is_packet() => {
                let scalar = self.operand(Source::Memory, ty.lane());
                self.op(Op::Splat, ty, &[scalar])
            }
            Source::Constant => {
                let bits = edge_value(&mut self.rng, ty);
                self.func.constant(ty, bits)
            }
            Source::Lanes => {
                let lanes: Vec<_> = (0..ty.lanes).map(|_| edge_value(&mut self.rng, ty)).collect();
                self.func.constant_lanes(ty, &lanes)
            }
            _ if ty.is_bool() => {
                let wide = if source == Source::Register { Type::I64 } else { Type::I32 };
                let [x, y] = [(); 2].map(|()| self.load(ty.with_scalar(wide.scalar)));
                self.op(Op::Compare(Compare::LtS), ty, &[x, y])
            }
            Source::Register if ty.is_int() && ty.bits() < 64 => {
                let wide = self.load(ty.with_scalar(Type::int(ty.bytes().max(2) * 2).scalar));
                self.op(Op::Cast(Cast::Trunc), ty, &[wide])
            }
            _ => {
                let loaded = self.load(ty);
                if source == Source::Register {
                    self.output(loaded, "an input");
                }
                loaded
            }
        }
    }

    fn load(&mut self, ty: Type) -> Value {
        let (address, offset) = (self.func.params()[0], self.inputs.len() * SLOT_BYTES);
        let value = self.builder().load(ty, MEM.at(offset as i32), address);
        let lanes = (0..self.runs * usize::from(ty.lanes)).map(|_| edge_value(&mut self.rng, ty));
        self.expected.insert(value, lanes.collect());
        self.inputs.push(value);
        value
    }

    fn lane(&self, value: Value, run: usize, lane: usize) -> u64 {
        let count = usize::from(self.func.ty(value).lanes);
        let constant = self.func.constant_lane(value, lane);
        constant.unwrap_or_else(|| self.expected[&value][run * count + lane])
    }

    pub fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let operand = self.func.ty(args[0]);
        let count = usize::from(operand.lanes);
        let result = |run, lane: usize| match op {
            Op::Splat => self.lane(args[0], run, 0),
            Op::Extract(from) => self.lane(args[0], run, from.into()),
            Op::Shuffle(list) => {
                let from = self.func[list][lane] as usize;
                self.lane(args[from / count], run, from % count)
            }
            Op::Permute => self.lane(args[0], run, self.lane(args[1], run, lane) as usize % count),
            Op::MaskBits => (0..count).map(|i| self.lane(args[0], run, i) << i).sum(),
            Op::AnyLane => (0..count).any(|i| self.lane(args[0], run, i) != 0).into(),
            _ => {
                let bits: Vec<_> = args.iter().map(|&arg| self.lane(arg, run, lane)).collect();
                eval(op, ty.lane(), operand.lane(), &bits).expect("lane-wise arithmetic")
            }
        };
        let lanes = usize::from(ty.lanes);
        let expected = (0..self.runs * lanes).map(|i| result(i / lanes, i % lanes)).collect();
        let value = self.builder().push(op, ty, args);
        self.expected.insert(value, expected);
        value
    }

    pub fn output(&mut self, mut value: Value, what: impl Into<String>) {
        let ty = self.func.ty(value);
        if ty.is_bool() {
            value = self.op(Op::Cast(Cast::Sext), Type::I32.with_lanes(ty.lanes), &[value]);
        }
        let (address, offset) = (self.func.params()[1], self.outputs.len() * SLOT_BYTES);
        self.builder().store(MEM.at(offset as i32), address, value);
        self.outputs.push((value, what.into()));
    }

    pub fn assembly(&self) -> String {
        let legal = gantry_passes::legalize(&self.func, self.target);
        let code = gantry_backend::compile(&legal, self.target, Effort::Full, true).unwrap();
        code.assembly().expect("it was asked for").to_owned()
    }

    /// Asserts that every output of every run is as expected.
    pub fn check(&self, effort: Effort) {
        let code = compile(&self.func, self.target, effort);
        for run in 0..self.runs {
            let mut input = vec![0u8; self.inputs.len() * SLOT_BYTES];
            for (&value, slot) in self.inputs.iter().zip(input.chunks_mut(SLOT_BYTES)) {
                let ty = self.func.ty(value);
                for lane in 0..ty.lanes.into() {
                    write_lane(slot, ty, lane * ty.bytes() as usize, self.lane(value, run, lane));
                }
            }
            let mut output = vec![0u8; self.outputs.len() * SLOT_BYTES];
            // SAFETY: the function touches only the slots that these blocks have.
            unsafe { code.entry()(input.as_ptr() as u64, output.as_mut_ptr() as u64, 0, 0) };
            for ((value, what), slot) in self.outputs.iter().zip(output.chunks(SLOT_BYTES)) {
                self.check_output(*value, what, run, slot);
            }
        }
    }

    fn check_output(&self, value: Value, what: &str, run: usize, slot: &[u8]) {
        let inst = &self.func[value];
        let is_nan = |bits| match inst.op {
            Op::Cast(Cast::ToHalf) => bits & 0x7fff > 0x7c00,
            _ => inst.ty.is_float() && float(inst.ty.lane(), bits).is_nan(),
        };
        for lane in 0..inst.ty.lanes.into() {
            let got = read_lane(slot, inst.ty, lane * inst.ty.bytes() as usize);
            let wanted = self.lane(value, run, lane);
            let operand = |&arg| self.lane(arg, run, lane % usize::from(self.func.ty(arg).lanes));
            assert!(
                got == wanted || (is_nan(got) && is_nan(wanted)),
                "{}: {what}: lane {lane} of {:?} {:?} {:x?} is {got:#x}, not {wanted:#x}",
                self.target,
                inst.op,
                inst.ty,
                inst.args
                    .iter()
                    .filter(|_| inst.op.mem().is_none())
                    .map(operand)
                    .collect::<Vec<_>>(),
            );
        }
        let used = (inst.ty.bytes() * u32::from(inst.ty.lanes)) as usize;
        assert!(
            slot[used..].iter().all(|&byte| byte == 0),
            "{}: {what} wrote too much",
            self.target
        );
    }
}

pub fn read_lane(memory: &[u8], ty: Type, offset: usize) -> u64 {
    let bytes = &memory[offset..][..ty.bytes() as usize];
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub fn write_lane(memory: &mut [u8], ty: Type, offset: usize, bits: u64) {
    let size = ty.bytes() as usize;
    memory[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
}
