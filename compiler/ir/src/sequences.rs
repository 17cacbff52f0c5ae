//! The longer runs of item code that both front ends need.

use smallvec::SmallVec;

use crate::{Binary, Builder, Cast, Compare, Edge, Mem, Op, SlotData, Space, Type, Value};

/// The bits of the first and last value that a case of a switch matches, and where it leads.
pub struct SwitchCase {
    pub low: i64,
    pub high: i64,
    pub edge: Edge,
}

impl Builder<'_> {
    /// Converts a number with the default rounding. The signs are those of whichever are integers.
    pub fn convert(&mut self, x: Value, from_signed: bool, to: Type, to_signed: bool) -> Value {
        let from = self.ty(x);
        let word = |ty: Type| if ty.bits() < 32 { Type::I32 } else { ty };
        match (from.is_float(), to.is_float()) {
            (false, false) => self.resize(to, from_signed, x),
            (false, true) => {
                let x = self.resize(word(from), from_signed, x);
                let is_signed = from_signed || from != word(from);
                self.cast(if is_signed { Cast::SToF } else { Cast::UToF }, to, x)
            }
            (true, false) => {
                let is_signed = to_signed || to != word(to);
                let x = self.cast(if is_signed { Cast::FToS } else { Cast::FToU }, word(to), x);
                self.resize(to, to_signed, x)
            }
            (true, true) => self.cast(Cast::FConvert, to, x),
        }
    }

    /// The same bytes as `count` values of another type. Missing ones are zero.
    pub fn reinterpret(&mut self, values: &[Value], to: Type, count: usize) -> Vec<Value> {
        let (source, target) = (self.ty(values[0]).as_int(), to.as_int());
        let (from_bits, to_bits) = (source.bits() as usize, target.bits() as usize);
        let mut bits: SmallVec<[Value; 16]> =
            values.iter().map(|&value| self.cast(Cast::Bitcast, source, value)).collect();
        bits.resize((count * to_bits).div_ceil(from_bits), self.int(source, 0));
        let one = |index: usize| {
            let (first, shift) = (index * to_bits / from_bits, index * to_bits % from_bits);
            let low = match shift {
                0 => bits[first],
                _ => self.binary_imm(Binary::ShrU, bits[first], shift as i64),
            };
            let mut whole = self.resize(target, false, low);
            for piece in 1..to_bits / from_bits {
                let wide = self.resize(target, false, bits[first + piece]);
                let placed = self.binary_imm(Binary::Shl, wide, (piece * from_bits) as i64);
                whole = self.binary(Binary::Or, whole, placed);
            }
            self.cast(Cast::Bitcast, to, whole)
        };
        (0..count).map(one).collect()
    }

    /// Ends the block with a binary search among cases, which `less` has in rising order.
    pub fn switch(&mut self, value: Value, less: Compare, cases: &[SwitchCase], default: &Edge) {
        const MOST_TO_TRY_IN_TURN: usize = 3;
        if cases.len() > MOST_TO_TRY_IN_TURN {
            let (low, high) = cases.split_at(cases.len() / 2);
            let is_low = self.compare_imm(less, value, high[0].low);
            let blocks = [self.func.add_block(), self.func.add_block()];
            self.branch_or_jump(is_low, blocks[0], blocks[1]);
            for (block, half) in blocks.into_iter().zip([low, high]) {
                self.block = block;
                self.switch(value, less, half, default);
            }
            return;
        }
        for case in cases {
            let matches = if case.low == case.high {
                self.compare_imm(Compare::Eq, value, case.low)
            } else {
                let distance = self.binary_imm(Binary::Sub, value, case.low);
                self.compare_imm(Compare::LeU, distance, case.high.wrapping_sub(case.low))
            };
            let next = self.func.add_block();
            self.branch_or_jump(matches, case.edge.clone(), next);
            self.block = next;
        }
        self.jump(default.clone());
    }

    /// Calls [`Op::Printf`], given the lane size in bytes and the lanes of each argument.
    pub fn printf(&mut self, format: Value, args: &[(u32, Vec<Value>)]) -> Value {
        let mut words = Vec::new();
        for (bytes, lanes) in args {
            words.push(self.int(Type::I64, i64::from(*bytes) | (lanes.len() as i64) << 32));
            words.extend(lanes.iter().map(|&lane| match self.ty(lane).is_float() {
                true => self.cast(Cast::FConvert, Type::F64, lane),
                false => self.resize(Type::I64, false, lane),
            }));
        }
        words.push(self.int(Type::I64, 0));
        let slot = self.func.slots.push(SlotData { size: 8 * words.len() as u64, align: 8 });
        let block = self.push(Op::SlotAddr(slot), Type::PTR, &[]);
        for (offset, word) in (0..).step_by(8).zip(words) {
            self.store(Mem::new(Space::Private).at(offset), block, word);
        }
        self.push(Op::Printf, Type::I32, &[format, block])
    }
}
