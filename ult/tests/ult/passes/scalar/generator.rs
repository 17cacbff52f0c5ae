//! Random IR functions with few leaves and few constants, so that the optimiser's patterns occur.

use fastrand::Rng;
use gantry_ir::ssa::{Variable, Variables};
use gantry_ir::{
    Binary, Block, Builder, Cast, Compare, Function, Mem, Op, Slot, SlotData, Space, Type, Unary,
    Value,
};

/// The size of the buffer that a function gets. It starts with the variables, 64 bytes each.
pub const BUFFER_BYTES: usize = 4096;
const SCRATCH: i32 = 2048;
const LANES: u8 = 4;
const INTEGERS: [Type; 6] = [Type::I32, Type::I32, Type::I32, Type::I64, Type::I16, Type::I8];
const STORED: [Type; 6] = [Type::I32, Type::I64, Type::I16, Type::I8, Type::F32, Type::F64];
const CONSTANTS: [i64; 20] =
    [0, 0, 1, 1, -1, -1, 2, 3, 4, 7, 8, 16, 24, 31, 32, 255, -5, 1000, 0xff00, 0xffff_ffff];
const FLOATS: [f64; 8] = [0.0, -0.0, 1.0, -1.0, 2.0, 0.1, 3.0, f64::INFINITY];

/// A function of one buffer. It has packets, or else slots.
pub fn random_function(seed: u64, has_packets: bool) -> Function {
    let mut func = Function::new("random", &[Type::PTR], Type::VOID);
    let mut generator = Generator {
        buffer: func.params()[0],
        slot: (!has_packets).then(|| func.slots.push(SlotData { size: 32, align: 8 })),
        b: Builder::new(&mut func, Function::ENTRY),
        random: Rng::with_seed(seed),
        ssa: Variables::default(),
        variables: Vec::new(),
        counters: Vec::new(),
        exits: Vec::new(),
        recent: Vec::new(),
    };
    generator.body();
    generator.ssa.finish(&mut func);
    func
}

struct Generator<'f> {
    b: Builder<'f>,
    random: Rng,
    ssa: Variables,
    buffer: Value,
    slot: Option<Slot>,
    variables: Vec<Variable>,
    counters: Vec<Variable>,
    /// Where a `break` or `continue` may go.
    exits: Vec<Block>,
    /// Values that dominate the current point.
    recent: Vec<Value>,
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn lanes(&mut self) -> u8 {
        if self.slot.is_none() && self.random.bool() { LANES } else { 1 }
    }

    fn body(&mut self) {
        let widths: &[u8] = if self.slot.is_some() { &[1, 1] } else { &[1, LANES] };
        let types = widths.iter().flat_map(|&lanes| STORED.map(|ty| ty.with_lanes(lanes)));
        let home = |index: usize| Mem::new(Space::Global).at(64 * index as i32);
        for (index, ty) in types.enumerate() {
            let (variable, value) =
                (self.ssa.declare(ty), self.b.load(ty, home(index), self.buffer));
            self.ssa.write(self.b.block, variable, value);
            self.variables.push(variable);
        }
        if let Some(slot) = self.slot {
            let address = self.b.push(Op::SlotAddr(slot), Type::PTR, &[]);
            for offset in (0..32).step_by(8) {
                let value = self.leaf(Type::I64);
                self.b.store(Mem::new(Space::Private).at(offset), address, value);
            }
        }
        for _ in 0..4 {
            self.statements(3);
        }
        for (index, variable) in self.variables.clone().into_iter().enumerate() {
            let value = self.read(variable);
            let value = self.without_nan(value);
            self.b.store(home(index), self.buffer, value);
        }
    }

    fn read(&mut self, variable: Variable) -> Value {
        self.ssa.read(self.b.func, self.b.block, variable)
    }

    /// Passes may change which NaN a result is.
    fn without_nan(&mut self, value: Value) -> Value {
        if !self.b.ty(value).is_float() {
            return value;
        }
        let (is_nan, other) =
            (self.b.compare(Compare::FUnordered, value, value), self.b.int(self.b.ty(value), 5));
        self.b.select(is_nan, other, value)
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.random.usize(..4) {
            match self.random.usize(..if depth == 0 { 8 } else { 14 }) {
                0..4 => {
                    let variable = self.pick(&self.variables.clone());
                    let depth = self.random.u32(..5);
                    let value = self.value(self.ssa.ty(variable), depth);
                    self.ssa.write(self.b.block, variable, value);
                }
                4..7 => self.store(),
                7 if !self.exits.is_empty() => {
                    let (condition, exit) =
                        (self.value(Type::BOOL, 2), self.pick(&self.exits.clone()));
                    let next = self.b.func.add_block();
                    self.b.branch(condition, exit, next);
                    self.b.block = next;
                }
                7 => {}
                8..11 => self.choice(depth - 1),
                _ => self.repeat(depth - 1),
            }
        }
    }

    /// Fills `block`, which ends by jumping to `next`.
    fn region(&mut self, block: Block, next: Block, depth: u32) {
        let known = self.recent.len();
        self.b.block = block;
        self.statements(depth);
        self.b.jump(next);
        self.recent.truncate(known);
    }

    fn choice(&mut self, depth: u32) {
        let condition = self.value(Type::BOOL, 3);
        let [yes, no, join] = [(); 3].map(|()| self.b.func.add_block());
        self.b.func[yes].cold = self.random.u8(..8) == 0;
        self.b.branch(condition, yes, no);
        let (final_stores, ty) = (self.random.i32(..).rem_euclid(6) - 3, self.pick(&INTEGERS));
        for side in [yes, no] {
            let end = self.b.func.add_block();
            self.region(side, end, depth);
            self.b.block = end;
            for index in 0..final_stores {
                let (value, bytes) = (self.constant(ty), self.read(self.variables[1]));
                let bytes = self.b.binary_imm(Binary::And, bytes, 8);
                let address = self.b.ptr_add(self.buffer, bytes);
                let mem = Mem { aligned: false, ..Mem::new(Space::Global) };
                self.b.store(mem.at(SCRATCH + 2 * index), address, value);
            }
            self.b.jump(join);
        }
        self.b.block = join;
    }

    /// A counted loop. Some are also entered in the middle, which makes them irreducible.
    fn repeat(&mut self, depth: u32) {
        let [header, first, second, latch, exit] = [(); 5].map(|()| self.b.func.add_block());
        let counter = self.ssa.declare(Type::I32);
        let [start, bound] = [3, 7].map(|mask| {
            let value = if self.random.u8(..3) == 0 {
                self.value(Type::I32, 1)
            } else {
                self.constant(Type::I32)
            };
            self.b.binary_imm(Binary::And, value, mask)
        });
        let counts_down = self.random.u8(..4) == 0;
        let (start, bound) = if counts_down { (bound, start) } else { (start, bound) };
        self.ssa.write(self.b.block, counter, start);
        let side_entry = if self.random.u8(..8) == 0 {
            self.value(Type::BOOL, 1)
        } else {
            self.b.int(Type::BOOL, 0)
        };
        self.b.branch(side_entry, second, header);

        self.b.block = header;
        let (index, op) =
            (self.read(counter), self.pick(&[Compare::LtS, Compare::LtU, Compare::LeS]));
        let goes_on = match counts_down {
            true => {
                self.b.compare(if op == Compare::LtU { Compare::LtS } else { op }, bound, index)
            }
            false => self.b.compare(op, index, bound),
        };
        self.b.branch(goes_on, first, exit);
        self.counters.push(counter);
        self.exits.extend([latch, exit]);
        self.region(first, second, depth);
        self.region(second, latch, 0);
        self.exits.truncate(self.exits.len() - 2);
        self.counters.pop();

        self.b.block = latch;
        let (index, step) = (self.read(counter), self.random.i64(1..3));
        let next = self.b.binary_imm(Binary::Add, index, if counts_down { -step } else { step });
        self.ssa.write(latch, counter, next);
        self.b.jump(header);
        self.b.block = exit;
    }

    /// An address with room for any type, and a mask for `ty`.
    fn place(&mut self, ty: Type) -> (Mem, Value, Value) {
        let slot = self.slot.filter(|_| self.random.bool());
        let mut mem =
            Mem { aligned: false, ..Mem::new(self.pick(&[Space::Global, Space::Generic])) };
        let mut address = self.buffer;
        mem.offset = self.pick(&[0, 0, 0, 1, 2, 4, 4, 8]);
        match slot {
            Some(slot) => {
                (mem.space, address) =
                    (Space::Generic, self.b.push(Op::SlotAddr(slot), Type::PTR, &[]))
            }
            None => mem.offset += SCRATCH,
        }
        match self.random.u8(..6) {
            0 => {
                let (condition, bytes) = (self.value(Type::BOOL, 1), self.b.int(Type::I64, 8));
                let other = self.b.ptr_add(address, bytes);
                address = self.b.select(condition, address, other);
            }
            1 | 2 => {
                let index = self.value(Type::I32, 1);
                let index = self.b.binary_imm(Binary::And, index, 3);
                let index =
                    self.b.binary_imm(Binary::Add, index, self.random.i64(..).rem_euclid(2));
                let wide = self.b.resize(Type::I64, self.random.bool(), index);
                let bytes = self.b.binary_imm(Binary::Shl, wide, 2);
                address = self.b.ptr_add(address, bytes);
            }
            _ => {}
        }
        let is_masked = ty.is_packet() && self.random.bool();
        (mem, address, if is_masked { self.value(ty.mask(), 1) } else { self.b.int(ty.mask(), 1) })
    }

    fn store(&mut self) {
        let ty = self.pick(&STORED).with_lanes(self.lanes());
        let (value, (mem, address, mask)) = (self.value(ty, 2), self.place(ty));
        let value = self.without_nan(value);
        self.b.push(Op::Store(mem), Type::VOID, &[address, value, mask]);
    }

    fn constant(&mut self, ty: Type) -> Value {
        let count = if self.random.u8(..4) == 0 { ty.lanes } else { 1 };
        let lanes: Vec<u64> = (0..count)
            .map(|_| match self.random.u8(..12) {
                _ if ty.is_float() => gantry_ir::eval::float_bits(ty, self.pick(&FLOATS)),
                0 => (ty.ones() >> 1) + self.random.u64(..2),
                1 => self.random.u64(..) >> self.random.u32(..64),
                _ => self.pick(&CONSTANTS) as u64,
            })
            .collect();
        self.b.func.constant_lanes(ty, &lanes)
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let recent = self.recent.iter().rev().copied().filter(|&value| self.b.ty(value) == ty);
        let recent: Vec<Value> = recent.take(4).collect();
        let variables = self.variables.iter().chain(&self.counters).copied();
        let variables: Vec<Variable> = variables.filter(|&it| self.ssa.ty(it) == ty).collect();
        match self.random.u8(..8) {
            0 => self.constant(ty),
            1..5 if !recent.is_empty() => self.pick(&recent),
            _ if ty.is_bool() => self.operation(ty, 0),
            _ => {
                let variable = self.pick(&variables);
                self.read(variable)
            }
        }
    }

    fn value(&mut self, ty: Type, depth: u32) -> Value {
        if depth == 0 || self.random.u8(..6) == 0 {
            return self.leaf(ty);
        }
        let value = match self.random.u8(..16) {
            0 | 1 => {
                let condition = self.value(ty.mask(), depth - 1);
                let operands = self.b.func[condition].args.clone();
                let [yes, no] = [(); 2].map(|()| match operands.first() {
                    Some(&first) if self.b.ty(first) == ty && self.random.bool() => {
                        let other = self.pick(&operands);
                        if self.b.ty(other) == ty { other } else { first }
                    }
                    _ => self.operand(ty, depth - 1),
                });
                self.b.select(condition, yes, no)
            }
            2 if !ty.is_bool() => {
                let (mem, address, mask) = self.place(ty);
                self.b.push(Op::Load(mem), ty, &[address, mask])
            }
            3..6 if self.slot.is_none() => self.across_lanes(ty, depth - 1),
            _ => self.operation(ty, depth - 1),
        };
        self.recent.push(value);
        value
    }

    fn operand(&mut self, ty: Type, depth: u32) -> Value {
        if self.random.bool() { self.constant(ty) } else { self.value(ty, depth) }
    }

    fn across_lanes(&mut self, ty: Type, depth: u32) -> Value {
        let (op, from) = match (ty.is_packet(), self.random.bool()) {
            (true, true) => (Op::Splat, ty.lane()),
            (true, false) => {
                let list: Vec<u64> = (0..LANES).map(|_| self.random.u64(..8)).collect();
                let (list, args) =
                    (self.b.func.lane_list(&list), [(); 2].map(|()| self.value(ty, depth)));
                return self.b.push(Op::Shuffle(list), ty, &args);
            }
            (false, true) if ty.is_bool() => (Op::AnyLane, ty.with_lanes(LANES)),
            (false, true) if ty == Type::I32 => (Op::MaskBits, Type::BOOL.with_lanes(LANES)),
            (false, _) => (Op::Extract(self.random.u8(..LANES)), ty.with_lanes(LANES)),
        };
        let x = self.value(from, depth);
        self.b.push(op, ty, &[x])
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Value {
        use Binary::*;
        let kind = self.random.u8(..8);
        if (ty.is_bool() && (kind < 5 || depth == 0)) || (!ty.is_bool() && kind < 2) {
            return if ty.is_bool() {
                self.comparison(ty.lanes, depth)
            } else {
                self.conversion(ty, depth)
            };
        }
        let x = self.value(ty, depth);
        if kind == 2 && self.random.bool() {
            let op = match ty.is_float() {
                true => {
                    self.pick(&[Unary::FNeg, Unary::FNeg, Unary::FAbs, Unary::FSqrt, Unary::FFloor])
                }
                false => self.pick(&[Unary::Abs, Unary::Clz, Unary::Popcount]),
            };
            return self.b.unary(op, x);
        }
        let y = self.operand(ty, depth);
        let op = match kind {
            _ if ty.is_bool() => self.pick(&[And, Or, Xor]),
            3 if ty.is_float() => {
                let z = self.operand(ty, depth);
                return self.b.push(Op::Fma, ty, &[x, y, z]);
            }
            _ if ty.is_float() => self.pick(&[FAdd, FSub, FMul, FDiv, FMin, FMax]),
            3 => self.pick(&[DivS, DivU, RemS, RemU, MulHiS, MulHiU, MinS, MinU, MaxS, MaxU]),
            _ => self.pick(&[Add, Add, Sub, Mul, And, And, Or, Xor, Shl, ShrU, ShrS, Rotl]),
        };
        if self.random.u8(..6) == 0 { self.b.binary(op, y, x) } else { self.b.binary(op, x, y) }
    }

    fn comparison(&mut self, lanes: u8, depth: u32) -> Value {
        use Compare::*;
        let is_float = self.random.u8(..5) == 0;
        let ty =
            self.pick(if is_float { &[Type::F32, Type::F64] } else { &INTEGERS }).with_lanes(lanes);
        let op =
            self.pick(if is_float { &[FEq, FNe, FLt, FLe] } else { &[Eq, Ne, LtS, LeS, LtU, LeU] });
        let (x, y) = (self.value(ty, depth), self.operand(ty, depth));
        if self.random.bool() { self.b.compare(op, y, x) } else { self.b.compare(op, x, y) }
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Value {
        let from =
            self.pick(&[STORED.as_slice(), &[Type::BOOL, Type::I32]].concat()).with_lanes(ty.lanes);
        let (x, signed) = (self.value(from, depth), self.random.bool());
        let op = match (from.is_float(), ty.is_float()) {
            (false, false) => return self.b.resize(ty, signed, x),
            (true, true) => Cast::FConvert,
            _ if from.bits().min(ty.bits()) < 32 => return self.leaf(ty),
            _ if from.bits() == ty.bits() && self.random.bool() => Cast::Bitcast,
            (true, false) => {
                if signed {
                    Cast::FToS
                } else {
                    Cast::FToU
                }
            }
            (false, true) => {
                if signed {
                    Cast::SToF
                } else {
                    Cast::UToF
                }
            }
        };
        let x = self.without_nan(x);
        self.b.cast(op, ty, x)
    }
}
