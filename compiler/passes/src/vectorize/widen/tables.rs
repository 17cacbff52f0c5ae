//! Loads from varying addresses by permuting whole registers of memory, in place of a gather.
//!
//! That suits a small table, whatever the indices. It also suits indices that follow from ids and
//! rise gently, as in `src[x * scale]` or `keys[id ^ gap]`: a test finds them in a few cache lines.

use gantry_ir::{Binary, Cast, Compare, Function, Op, Space, Target, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::memory::{Accesses, Scattered};
use super::{Packets, Widener};
use crate::scalar::{Effect, Object};

const WORD_BYTES: i64 = 4;
/// How many operations deep to look into an index.
const INDEX_DEPTH: u32 = 8;
/// The registers of memory that gently rising lanes may span.
const NEARBY_REGISTERS: i64 = 3;

/// The most permutes that are quicker than one gather.
fn max_permutes(target: Target) -> i64 {
    match target {
        Target::Cranelift => 0,
        Target::Avx2 => 8,
        Target::Avx512 => 16,
    }
}

impl Widener<'_, '_> {
    fn register_bytes(&self) -> i64 {
        WORD_BYTES * self.lanes() as i64
    }

    fn can_permute(&self, accesses: &Accesses, scattered: &Scattered) -> bool {
        let is_plain = accesses.mem.aligned && !accesses.mem.volatile && !accesses.is_store();
        is_plain
            && self.b.ty(scattered.offsets[0]).lane() == Type::I32
            && max_permutes(self.context.target) > 0
    }

    fn written_buffers(&self) -> &FxHashSet<u32> {
        let written = |(_, inst, _)| match self.aliasing.effect(self.func, inst) {
            Effect::Writes(at) if let Some(Object::Argument(offset)) = at.origin.object => {
                Some(offset)
            }
            _ => None,
        };
        self.written.get_or_init(|| self.flow.insts(self.func).filter_map(written).collect())
    }

    /// The size of the object that `root` addresses, if this kernel's other threads leave it alone.
    fn table_bytes(&self, root: Value) -> Option<i64> {
        let facts = self.context.facts;
        match self.func[root].op {
            Op::GlobalAddr(id) => {
                let global = &facts.module.globals[id];
                (global.space != Space::Global).then_some(global.size as i64)
            }
            Op::Arg(offset) if facts.aligned_buffers => {
                let bytes = facts.buffer_bytes(offset)?;
                (!self.written_buffers().contains(&offset)).then_some(bytes as i64)
            }
            _ => None,
        }
    }

    /// Loads from a small array, or from the small part of one that the index can reach.
    pub(super) fn look_up(
        &mut self,
        accesses: &Accesses,
        scattered: &Scattered,
    ) -> Option<Vec<Packets>> {
        let address = &self.func[accesses.address];
        if address.op != Op::PtrNear || !self.can_permute(accesses, scattered) {
            return None;
        }
        let register = self.register_bytes();
        let (bytes, reach) =
            (self.table_bytes(address.args[0])?, most(self.func, address.args[1], INDEX_DEPTH));
        // For each member, the registers that hold what it may load.
        let span = |&offset: &i64| {
            let (start, end) = match reach {
                Some(reach) => (offset.max(0), bytes.min(offset + reach + accesses.size())),
                None => (0, bytes),
            };
            start / register..(end + register - 1) / register
        };
        let spans: SmallVec<[_; 4]> = accesses.offsets.iter().map(span).collect();
        let permutes: i64 = spans.iter().map(|span| span.end - span.start).sum();
        // Several members come in pieces, for little more than one gather.
        let budget = max_permutes(self.context.target) * spans.len().min(2) as i64;
        if permutes * (accesses.size() / WORD_BYTES).max(1) > budget
            || spans.iter().any(|span| span.is_empty())
        {
            return None;
        }
        self.remark_access(accesses, Some("from a table in registers"));
        // A register may reach past the table, but not past its last cache line or its padding.
        let words = self.packet_type(Type::I32);
        let member = |(&offset, span): (&i64, std::ops::Range<i64>)| {
            let load = |part| self.b.load(words, accesses.at(part * register), scattered.base);
            let parts: Packets = span.clone().map(load).collect();
            self.each_packet(|this, at| {
                let start = offset - span.start * register;
                let bytes = this.b.binary_imm(Binary::Add, scattered.offsets[at], start);
                this.pick_elements(&parts, bytes, accesses.ty)
            })
        };
        Some(accesses.offsets.iter().zip(spans).map(member).collect())
    }

    /// Whether [`Self::look_nearby`] is likely to succeed.
    pub(super) fn is_nearby(&self, accesses: &Accesses, scattered: &Scattered) -> bool {
        let address = &self.func[accesses.address];
        let is_aligned = |root: Value| match self.func[root].op {
            Op::Arg(_) if self.context.facts.aligned_buffers => true,
            Op::Arg(_) | Op::GlobalAddr(_) => accesses.mem.space == Space::Local,
            _ => false,
        };
        address.op == Op::PtrNear
            && self.can_permute(accesses, scattered)
            && accesses
                .offsets
                .iter()
                .all(|offset| offset.abs_diff(accesses.offsets[0]) <= 3 * accesses.size() as u64)
            && accesses.offsets.len() <= 2
            && accesses.size() <= WORD_BYTES
            && is_aligned(address.args[0])
            && self.rises_gently(address.args[1], 2 * WORD_BYTES as u64, INDEX_DEPTH)
    }

    /// Whether `value` follows from ids, with no step that scales them by more than `scale`.
    fn rises_gently(&self, value: Value, scale: u64, depth: u32) -> bool {
        let (inst, shape) = (&self.func[value], self.shape(value));
        if let Some(offsets) = shape.likely().filter(|_| inst.ty.is_int() || shape.is_uniform()) {
            let lanes = &self.shapes.table.list(offsets)[..self.lanes()];
            return lanes.iter().all(|lane| lane.unsigned_abs() <= scale * lanes.len() as u64);
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        let factor = inst.args.get(1).and_then(|&factor| self.func.as_const(factor));
        let scaled = |factor: u64| self.rises_gently(inst.args[0], scale / factor.max(1), depth);
        let is_quotient = |&arg: &Value| {
            use Binary::{DivS, DivU, ShrS, ShrU};
            matches!(self.func[arg].op, Op::Binary(DivS | DivU | ShrS | ShrU))
        };
        match inst.op {
            // As in `id / span * 2 * span`.
            Op::Binary(Binary::Mul | Binary::Shl) if inst.args.iter().any(is_quotient) => true,
            Op::Binary(Binary::Mul) => factor.is_some_and(scaled),
            Op::Binary(Binary::Shl) => factor.is_some_and(|count| scaled(1 << (count % 32))),
            op => op.is_pure() && inst.args.iter().all(|&arg| self.rises_gently(arg, scale, depth)),
        }
    }

    /// Loads one packet from the aligned registers of memory between its first lane and its last,
    /// or gathers it if some lane lies elsewhere.
    pub(super) fn look_nearby(
        &mut self,
        accesses: &Accesses,
        scattered: &Scattered,
        packet: usize,
    ) -> Vec<Value> {
        let (register, mask) = (self.register_bytes(), self.mask.packets[packet]);
        let count = if accesses.size() < WORD_BYTES { 2 } else { NEARBY_REGISTERS };
        let (least, most) = accesses
            .offsets
            .iter()
            .fold((i64::MAX, i64::MIN), |(low, high), &it| (it.min(low), it.max(high)));
        let offsets = scattered.offsets[packet];
        let [first, last] = [0, self.lanes() - 1]
            .map(|lane| self.b.push(Op::Extract(lane as u8), Type::I32, &[offsets]));
        let [low, high] = [(Binary::MinS, least), (Binary::MaxS, most)].map(|(op, member)| {
            let lane = self.b.binary(op, first, last);
            let offset = self.b.binary_imm(Binary::Add, lane, member);
            self.b.binary_imm(Binary::And, offset, -register)
        });
        let span = self.b.binary(Binary::Sub, high, low);
        let span = self.b.binary_imm(Binary::MinU, span, (count - 1) * register);
        let start = self.b.binary_imm(Binary::Add, low, -least);
        let end = self.b.binary_imm(Binary::Add, span, register - (most - least));
        let (start, end) = (self.splat(start), self.splat(end));
        let bytes = self.b.binary(Binary::Sub, offsets, start);
        // A lane that is off counts as a stray, so the two at the ends have valid addresses.
        let inside = self.b.compare(Compare::LtU, bytes, end);
        let served = self.b.binary(Binary::And, inside, mask);
        let strays = self.b.not(served);
        let any_stray = self.any(&[strays]);

        let nearby = |this: &mut Self| {
            let load = |part| {
                let step = this.b.binary_imm(Binary::MinU, span, part * register);
                let offset = this.b.binary(Binary::Add, low, step);
                let address = this.b.push(Op::PtrNear, Type::PTR, &[scattered.base, offset]);
                this.b.load(this.packet_type(Type::I32), accesses.at(0), address)
            };
            let parts: Packets = (0..count).map(load).collect();
            let member = |offset: &i64| {
                let own = this.b.binary_imm(Binary::Add, bytes, offset - least);
                this.pick_elements(&parts, own, accesses.ty)
            };
            accesses.offsets.iter().map(member).collect()
        };
        let gather = |this: &mut Self| {
            this.scatter(accesses, scattered.base, scattered.offsets[packet], packet)
        };
        self.either(any_stray, gather, nearby)
    }

    /// The elements of type `ty` at these byte offsets into consecutive registers of words.
    fn pick_elements(&mut self, parts: &[Value], bytes: Value, ty: Type) -> Value {
        let index = self.b.binary_imm(Binary::ShrU, bytes, WORD_BYTES.ilog2().into());
        let word = self.pick_words(parts, index);
        let bits = match ty.bytes() {
            8 => {
                let next = self.b.binary_imm(Binary::Or, index, 1);
                let high = self.pick_words(parts, next);
                let [low, high] = [word, high].map(|word| self.b.cast(Cast::Zext, Type::I64, word));
                let high = self.b.binary_imm(Binary::Shl, high, 32);
                self.b.binary(Binary::Or, low, high)
            }
            4 => word,
            _ => {
                let count = self.b.binary_imm(Binary::Shl, bytes, 3);
                let shifted = self.b.binary(Binary::ShrU, word, count);
                self.b.cast(Cast::Trunc, ty, shifted)
            }
        };
        self.b.cast(Cast::Bitcast, ty, bits)
    }

    /// Chooses between halves of the registers by one bit of the index after another.
    fn pick_words(&mut self, parts: &[Value], index: Value) -> Value {
        if let &[only] = parts {
            return self.b.push(Op::Permute, self.b.ty(only), &[only, index]);
        }
        let half = parts.len().next_power_of_two() / 2;
        let [low, high] = [&parts[..half], &parts[half..]].map(|part| self.pick_words(part, index));
        let bit = self.b.binary_imm(Binary::And, index, (half * self.lanes()) as i64);
        let is_high = self.b.compare_imm(Compare::Ne, bit, 0);
        self.b.select(is_high, high, low)
    }
}

/// A bound on an index that is plainly not negative.
fn most(func: &Function, value: Value, depth: u32) -> Option<i64> {
    let inst = &func[value];
    let of = |index: usize| most(func, inst.args[index], depth.checked_sub(1)?);
    let count = || Some(func.as_const(inst.args[1])? % u64::from(inst.ty.bits()));
    let bound = match inst.op {
        Op::Const(bits) => i64::try_from(bits).ok(),
        Op::Cast(Cast::Zext) => of(0).or(i64::try_from(func.ty(inst.args[0]).ones()).ok()),
        Op::Cast(Cast::Trunc) => of(0),
        Op::Binary(Binary::And | Binary::MinU | Binary::RemU) => {
            of(1).into_iter().chain(of(0)).min()
        }
        Op::Binary(Binary::Add | Binary::Or | Binary::Xor) => Some(of(0)? + of(1)?),
        Op::Binary(Binary::Mul) => Some(of(0)? * of(1)?),
        Op::Binary(Binary::Shl) => of(0)?.checked_mul(1 << count().filter(|&count| count < 32)?),
        Op::Binary(Binary::ShrU) => i64::try_from(inst.ty.ones() >> count()?).ok(),
        Op::Select => of(1).zip(of(2)).map(|(x, y)| x.max(y)),
        _ => None,
    };
    bound.filter(|&bound| bound <= Op::NEAR_SLACK_BYTES)
}
