//! Moving lanes. Every shuffle is restated on 32-bit *words*, and given its cheapest form.

use gantry_ir::{Cast, Op, Type, Value};
use iced_x86::Code::*;
use smallvec::SmallVec;

use super::Selector;
use crate::wide::machine::Operand::{self, Any, Use};
use crate::wide::machine::{Reg, View};
use crate::wide::opcodes as ops;

/// For each word of the result, the word of the two sources that it takes, if it matters.
#[derive(Clone)]
struct Picks(SmallVec<[Option<u8>; 16]>);

impl Picks {
    fn count(&self) -> u8 {
        self.0.len() as u8
    }

    fn known(&self) -> impl Iterator<Item = (u8, u8)> {
        (0..).zip(&self.0).filter_map(|(word, &pick)| Some((word, pick?)))
    }

    fn all(&self, holds: impl Fn(u8, u8) -> bool) -> bool {
        self.known().all(|(word, pick)| holds(word, pick))
    }

    fn map(&self, change: impl Fn(u8) -> Option<u8>) -> Self {
        Self(self.0.iter().map(|&pick| change(pick?)).collect())
    }

    /// An immediate of four 2-bit fields. `field` gives the field that decides a word and the
    /// value that it must have, or `None` if the instruction cannot make that word.
    fn immediate(&self, field: impl Fn(u8, u8) -> Option<(u8, u8)>) -> Option<u8> {
        let mut fields = [None; 4];
        for (word, pick) in self.known() {
            let (index, value) = field(word, pick)?;
            if *fields[usize::from(index)].get_or_insert(value) != value {
                return None;
            }
        }
        Some(fields.iter().rev().fold(0, |bits, field| bits << 2 | field.unwrap_or(0)))
    }

    /// The immediate that moves words alike in each 128 bits, from the sources that `source` names.
    fn within_parts(&self, source: impl Fn(u8) -> u8) -> Option<u8> {
        let part = |word: u8| (source(word) * self.count() + word) / 4;
        self.immediate(|word, pick| (pick / 4 == part(word)).then_some((word % 4, pick % 4)))
    }

    /// The immediate that moves aligned groups of `size` words, from the sources that `source` names.
    fn of_groups(&self, size: u8, source: impl Fn(u8) -> u8) -> Option<u8> {
        self.immediate(|word, pick| {
            let fits = pick % size == word % size && pick / self.count() == source(word);
            fits.then_some((word / size, pick % self.count() / size))
        })
    }
}

impl Selector<'_> {
    pub(super) fn broadcast_integer(&mut self, ty: Type, scalar: Reg) -> Reg {
        if self.evex {
            return self.def(self.form(ops::BROADCAST_INTEGER, ty), View::Zmm, [Use(scalar)]);
        }
        let lane = self.def(self.form(ops::FROM_INTEGER, ty), View::Xmm, [Any(scalar)]);
        self.def(self.form(ops::BROADCAST, ty), View::Ymm, [Any(lane)])
    }

    pub(super) fn splat(&mut self, ty: Type, scalar: Value) -> Reg {
        if ty.is_bool() {
            return self.spread(scalar);
        }
        if let Op::Extract(lane) = self.func[scalar].op {
            let (packet, words) = (self.vector(self.func[scalar].args[0]), ty.bytes() as u8 / 4);
            return self.shuffle_words([packet; 2], |word| Some(lane * words + word % words));
        }
        if ty.is_int() && self.folded_load(scalar).is_none() {
            let scalar = self.reg(scalar);
            return self.broadcast_integer(ty, scalar);
        }
        let scalar = self.plain_source(scalar);
        self.def(self.form(ops::BROADCAST, ty), self.full(), [scalar])
    }

    pub(super) fn extract(&mut self, packet: Value, lane: u8) -> Reg {
        let ty = self.ty(packet).lane();
        let per_part = 16 / ty.bytes() as u8;
        let (index, lane, whole) = (lane / per_part, lane % per_part, self.vector(packet));
        let part = match self.parts.get(&(packet, index)) {
            _ if index == 0 => whole.view(View::Xmm),
            Some(&part) => part,
            None => {
                self.def(self.pair(ops::EXTRACT_128), View::Xmm, [Use(whole), Operand::byte(index)])
            }
        };
        self.parts.insert((packet, index), part);
        match (ty.is_float(), lane) {
            (true, 0) => part,
            (true, _) => {
                let first = lane * (4 / per_part);
                let picks = Operand::byte(first | ((first + 1) % 4) << 2);
                self.def(
                    self.pair(ops::SHUFFLE_WORDS),
                    self.full(),
                    [Any(part.view(self.full())), picks],
                )
            }
            (false, 0) => self.def(self.form(ops::TO_INTEGER, ty), self.view(ty), [Use(part)]),
            _ => self.def(
                self.form(ops::EXTRACT, ty),
                self.view(ty),
                [Use(part), Operand::byte(lane)],
            ),
        }
    }

    pub(super) fn permute(&mut self, packet: Value, indices: Value) -> Reg {
        let operands = [Use(self.reg(indices)), self.source(packet)];
        self.def(self.pair(ops::PERMUTE), self.full(), operands)
    }

    pub(super) fn shuffle(&mut self, ty: Type, list: &[u64], x: Value, y: Value) -> Reg {
        match ty.lanes.cmp(&self.ty(x).lanes) {
            std::cmp::Ordering::Less => self.take_half(ty, x, list[0] != 0),
            std::cmp::Ordering::Greater
                if list.last() == Some(&Op::ANY_LANE) && (self.evex || !ty.is_bool()) =>
            {
                self.reg(x).view(self.view(ty))
            }
            std::cmp::Ordering::Greater => self.join_halves(x, y),
            std::cmp::Ordering::Equal => {
                let (sources, words) =
                    ([x, y].map(|source| self.reg(source)), ty.bytes() as u8 / 4);
                self.shuffle_words(sources, |word| match list[usize::from(word / words)] {
                    Op::ANY_LANE => None,
                    lane => Some(lane as u8 * words + word % words),
                })
            }
        }
    }

    fn take_half(&mut self, ty: Type, x: Value, high: bool) -> Reg {
        let mut half = self.reg(x);
        if ty.is_bool() && self.evex {
            let shift = [Use(half), Operand::byte(ty.lanes)];
            return if high { self.def(VEX_Kshiftrw_kr_kr_imm8, View::Mask, shift) } else { half };
        }
        if high {
            let view = self.view(Type::I32.with_lanes(ty.lanes));
            half = self.def(self.pair(ops::EXTRACT_HALF), view, [Use(half), Operand::byte(1)]);
        }
        if ty.is_bool() {
            half = self.def(VEX_Vpmovsxdq_ymm_xmmm128, View::Ymm, [Any(half.view(View::Xmm))]);
        }
        half
    }

    fn join_halves(&mut self, low: Value, high: Value) -> Reg {
        let truncated = [low, high].map(|half| self.operands_of(half, Op::Cast(Cast::Trunc)));
        let wide = match truncated {
            [Some([low]), Some([high])] => Some([low, high]),
            _ => (self.ty(low).is_bool() && !self.evex).then_some([low, high]),
        };
        if let Some(wide) = wide {
            let sources = wide.map(|half| self.reg(half));
            return self.even_words(sources);
        }
        let (low, high) = (self.reg(low), self.reg(high));
        if low.view == View::Mask {
            return self.def(VEX_Kunpckbw_kr_kr_kr, View::Mask, [Use(high), Use(low)]);
        }
        let operands = [Use(low.view(self.full())), Any(high), Operand::byte(1)];
        self.def(self.pair(ops::INSERT_HALF), self.full(), operands)
    }

    /// The low words of the 64-bit lanes of two registers.
    pub(super) fn even_words(&mut self, sources: [Reg; 2]) -> Reg {
        self.shuffle_words(sources, |word| Some(2 * word))
    }

    /// Moves bytes alike within each 128 bits.
    pub(super) fn shuffle_bytes(&mut self, x: Reg, pick: impl Fn(usize) -> usize) -> Reg {
        let picks = self.lanes_constant(1, |byte| pick(byte % 16) as u64 % 16);
        self.def(self.pair(ops::SHUFFLE_BYTES), self.full(), [Use(x), Operand::Constant(picks)])
    }

    pub(super) fn blend_words(
        &mut self,
        no: Reg,
        yes: Operand,
        is_yes: impl Fn(usize) -> bool,
    ) -> Reg {
        let words = 0..self.machine.target.lanes().into();
        let bits: u16 = words.map(|word| u16::from(is_yes(word)) << word).sum();
        if !self.evex {
            let operands = [Use(no), yes, Operand::byte(bits as u8)];
            return self.def(VEX_Vpblendd_ymm_ymm_ymmm256_imm8, View::Ymm, operands);
        }
        let mask = self.mask_constant(bits);
        let mask = self.cached(Some(mask));
        let result = self.def(self.form(ops::BLEND, Type::I32), View::Zmm, [Use(no), yes]);
        self.last().mask = Some(mask.vreg);
        result
    }

    pub(super) fn shuffle_words(
        &mut self,
        [x, y]: [Reg; 2],
        pick: impl Fn(u8) -> Option<u8>,
    ) -> Reg {
        let count = self.machine.target.lanes();
        let picks = Picks((0..count).map(pick).collect());
        let swapped = picks.map(|pick| Some(pick ^ count));
        if x == y || picks.all(|_, pick| pick < count) {
            return self.rearrange(x, &picks.map(|pick| Some(pick % count)));
        }
        if swapped.all(|_, pick| pick < count) {
            return self.rearrange(y, &swapped);
        }
        if let Some(result) =
            self.interleave(x, y, &picks).or_else(|| self.interleave(y, x, &swapped))
        {
            return result;
        }
        let from_y = |word: usize| picks.0[word].is_some_and(|pick| pick >= count);
        if self.evex && !picks.all(|word, pick| pick % count == word) {
            let indices = self.indices(&picks);
            return self.update(EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32, x, [Use(indices), Any(y)]);
        }
        // Every other word, or every other pair, comes out with the middle two pairs swapped.
        let unswapped =
            Picks([0, 1, 4, 5, 2, 3, 6, 7].map(|word| picks.0[word]).into_iter().collect());
        if !self.evex
            && !picks.all(|word, pick| pick % count == word)
            && let Some(pairs) = self.interleave(x, y, &unswapped)
        {
            let order = Operand::byte(0b11_01_10_00);
            return self.def(VEX_Vpermq_ymm_ymmm256_imm8, View::Ymm, [Any(pairs), order]);
        }
        let [x, y] = [(x, &picks), (y, &swapped)].map(|(source, picks)| {
            self.rearrange(source, &picks.map(|pick| (pick < count).then_some(pick)))
        });
        self.blend_words(x, Any(y), from_y)
    }

    fn indices(&mut self, picks: &Picks) -> Reg {
        let indices = self.lanes_constant(4, |word| picks.0[word].unwrap_or(0).into());
        self.cached(Some(indices))
    }

    /// A shuffle of one source.
    fn rearrange(&mut self, x: Reg, picks: &Picks) -> Reg {
        let full = self.full();
        if picks.all(|word, pick| pick == word) {
            return x;
        }
        if let Some(immediate) = picks.within_parts(|_| 0) {
            return self.def(
                self.pair(ops::SHUFFLE_WORDS),
                full,
                [Any(x), Operand::byte(immediate)],
            );
        }
        for (ty, words) in [(Type::I32, 1), (Type::I64, 2)] {
            if picks.all(|word, pick| pick == word % words) {
                return self.def(self.form(ops::BROADCAST, ty), full, [Any(x.view(View::Xmm))]);
            }
        }
        if let Some(immediate) = picks.of_groups(picks.count() / 4, |_| 0) {
            let sources =
                self.evex.then_some(Use(x)).into_iter().chain([Any(x), Operand::byte(immediate)]);
            let codes = [VEX_Vpermq_ymm_ymmm256_imm8, EVEX_Vshufi32x4_zmm_k1z_zmm_zmmm512b32_imm8];
            return self.def(self.pair(codes), full, sources);
        }
        let indices = self.indices(picks);
        self.def(self.pair(ops::PERMUTE), full, [Use(indices), Any(x)])
    }

    /// A shuffle of two sources that one instruction does without a table of indices.
    fn interleave(&mut self, x: Reg, y: Reg, picks: &Picks) -> Option<Reg> {
        let (count, full) = (picks.count(), self.full());
        for (half, codes) in [(0, ops::UNPACK_LOW), (2, ops::UNPACK_HIGH)] {
            if picks.all(|word, pick| pick == word % 2 * count + word / 4 * 4 + word % 4 / 2 + half)
            {
                return Some(self.def(self.pair(codes), full, [Use(x), Any(y)]));
            }
        }
        let (word, pick) = picks.known().next()?;
        let shift = pick.wrapping_sub(word);
        let (code, [x, y], immediate) =
            if let Some(immediate) = picks.within_parts(|word| word % 4 / 2) {
                (self.pair(ops::SHUFFLE_PAIRS), [x, y], immediate)
            } else if let Some(immediate) = picks.of_groups(4, |word| 2 * word / count) {
                match self.evex {
                    true => (EVEX_Vshufi32x4_zmm_k1z_zmm_zmmm512b32_imm8, [x, y], immediate),
                    false => (
                        VEX_Vperm2i128_ymm_ymm_ymmm256_imm8,
                        [x, y],
                        immediate & 1 | (2 | immediate >> 2) << 4,
                    ),
                }
            } else if self.evex && shift < count && picks.all(|word, pick| pick == word + shift) {
                (EVEX_Valignd_zmm_k1z_zmm_zmmm512b32_imm8, [y, x], shift)
            } else {
                return None;
            };
        Some(self.def(code, full, [Use(x), Any(y), Operand::byte(immediate)]))
    }
}
