//! Rules for addresses and accesses, and for the memory whose contents are known: the argument
//! block and constant variables.

use gantry_ir::{ArgKind, Binary, Cast, Flags, GlobalId, Linkage, Op, Space, Type, Value};
use smallvec::SmallVec;

use super::Folder;
use crate::scalar::known::Known;

/// How many operations deep to look for the constant part of an address.
const ADDRESS_DEPTH: u32 = 6;

impl Folder<'_> {
    pub(super) fn rewrite_address(&mut self, op: Op, base: Value, bytes: Value) -> Option<Value> {
        let ty = self.ty(base);
        if self.is(bytes, 0) {
            return Some(base);
        }
        self.func.as_const(bytes)?;
        if op == Op::PtrNear {
            let bytes = self.cast(Cast::Sext, ty, bytes);
            return Some(self.make(Op::PtrAdd, ty, &[base, bytes]));
        }
        let [base, first] =
            self.args_of(Op::PtrAdd, base).filter(|args| self.is_constant(args[1]))?;
        let total = self.binary(Binary::Add, first, bytes);
        Some(self.make(Op::PtrAdd, ty, &[base, total]))
    }

    /// Simplifies an instruction that touches memory or has some other effect.
    pub(super) fn visit_impure(&mut self, value: Value) -> Value {
        let (op, ty) = (self.func[value].op, self.ty(value));
        if matches!(op, Op::Check(_)) && self.is(self.func[value].args[0], 1) {
            return value;
        }
        if let Some(mem) = op.mem() {
            let args = &self.func[value].args;
            let is_off = self.is(args[args.len() - 1], 0);
            if ty.is_void() {
                let is_undef = matches!(self.func[args[args.len() - 2]].op, Op::Undef);
                if is_off || (is_undef && !mem.volatile) {
                    return value;
                }
            } else if is_off {
                return self.func.constant(ty, 0);
            }
            self.fold_offset(value);
            if let Some(contents) = self.known_contents(value) {
                return contents;
            }
        } else if matches!(op, Op::Atomic(..))
            && let Some((base, bytes)) = self.split_address(self.func[value].args[0], ADDRESS_DEPTH)
            && bytes.unsigned_abs() <= Op::NEAR_SLACK_BYTES as u64
            && self.func[base].op != Op::PtrNear
        {
            // An atomic has no offset of its own, but can share its base with other accesses.
            let bytes = self.like(base, bytes as u64);
            self.func[value].args[0] = self.make(Op::PtrAdd, Type::PTR, &[base, bytes]);
        }
        self.keep(value, Known::any(ty))
    }

    /// Moves the constant part of an access's address into its offset.
    fn fold_offset(&mut self, access: Value) -> Option<()> {
        let inst = &self.func[access];
        let (address, offset) = (inst.args[0], inst.op.mem()?.offset);
        let (address, constant) = self.split_address(address, ADDRESS_DEPTH)?;
        let total = constant.checked_add(offset.into())?;
        if total.unsigned_abs() <= Op::NEAR_SLACK_BYTES as u64 {
            let inst = &mut self.func[access];
            inst.args[0] = address;
            inst.op.mem_mut()?.offset = total as i32;
        }
        Some(())
    }

    /// An address as another plus a constant, if it has a constant part.
    fn split_address(&mut self, address: Value, depth: u32) -> Option<(Value, i64)> {
        let inst = &self.func[address];
        let (op @ (Op::PtrAdd | Op::PtrNear), ty) = (inst.op, inst.ty) else { return None };
        let (base, bytes, depth) = (inst.args[0], inst.args[1], depth.checked_sub(1)?);
        // The reach of `PtrNear` is measured from its base, which therefore stays.
        let split_base = if op == Op::PtrAdd { self.split_address(base, depth) } else { None };
        let split_bytes = self.split_sum(bytes, depth);
        split_base.or(split_bytes)?;
        let ((base, first), (bytes, second)) =
            (split_base.unwrap_or((base, 0)), split_bytes.unwrap_or((bytes, 0)));
        let second = self.ty(bytes).signed(second as u64);
        Some((self.make(op, ty, &[base, bytes]), first.wrapping_add(second)))
    }

    /// An integer as another plus a constant, modulo its width, if it has a constant part.
    fn split_sum(&mut self, value: Value, depth: u32) -> Option<(Value, i64)> {
        if let Some(constant) = self.func.as_signed(value) {
            return Some((self.like(value, 0), constant)).filter(|_| constant != 0);
        }
        let (inst, depth) = (&self.func[value], depth.checked_sub(1)?);
        match inst.op {
            Op::Binary(op @ (Binary::Add | Binary::Sub)) => {
                let (x, y) = (inst.args[0], inst.args[1]);
                let (split_x, split_y) = (self.split_sum(x, depth), self.split_sum(y, depth));
                split_x.or(split_y)?;
                let ((x, first), (y, second)) =
                    (split_x.unwrap_or((x, 0)), split_y.unwrap_or((y, 0)));
                let second = if op == Binary::Sub { second.wrapping_neg() } else { second };
                Some((self.binary(op, x, y), first.wrapping_add(second)))
            }
            Op::Binary(op @ (Binary::Mul | Binary::Shl)) => {
                let (x, y, top) = (inst.args[0], inst.args[1], inst.ty.bits() - 1);
                let bits = self.func.as_const(y)?;
                let factor = if op == Binary::Shl { 1 << (bits as u32 & top) } else { bits };
                let (x, constant) = self.split_sum(x, depth)?;
                Some((self.binary(op, x, y), constant.wrapping_mul(factor as i64)))
            }
            Op::Cast(op @ (Cast::Sext | Cast::Zext)) => {
                let (ty, sum) = (inst.ty, inst.args[0]);
                let (x, bits) = self.as_binary_imm(Binary::Add, sum)?;
                let is_exact = self.func[sum].flags.contains(Flags::NO_SIGNED_WRAP);
                let is_natural = self.known(x).is_natural() && self.known(sum).is_natural();
                (is_exact && (op == Cast::Sext || is_natural))
                    .then(|| (self.cast(op, ty, x), self.ty(x).signed(bits)))
            }
            _ => None,
        }
    }

    /// What a load gives, if it reads the argument block or a constant variable.
    fn known_contents(&mut self, load: Value) -> Option<Value> {
        let inst = &self.func[load];
        let (Op::Load(mem), ty) = (inst.op, inst.ty) else { return None };
        let offset = u32::try_from(mem.offset).ok()?;
        if mem.volatile || !self.is(inst.args[1], 1) {
            return None;
        }
        match self.func[inst.args[0]].op {
            Op::ArgBlock if !ty.is_packet() => {
                let kind = self.facts.argument_at(offset)?.kind;
                (kind != ArgKind::Local).then(|| self.make(Op::Arg(offset), ty, &[]))
            }
            Op::GlobalAddr(id) => self.initial_value(id, ty, offset.into()),
            _ => None,
        }
    }

    fn initial_value(&mut self, id: GlobalId, ty: Type, offset: u64) -> Option<Value> {
        let global = self.facts.module.globals.get(id)?;
        let end = offset + u64::from(ty.bytes() * u32::from(ty.lanes));
        if global.space != Space::Constant || global.linkage == Linkage::Import || end > global.size
        {
            return None;
        }
        let mut addresses = global.relocations.iter();
        if let Some(address) = addresses.find(|it| it.offset < end && offset < it.offset + 8) {
            return (address.offset == offset && ty == Type::PTR).then(|| {
                let base = self.make(Op::GlobalAddr(address.target), ty, &[]);
                let bytes = self.like(base, address.addend as u64);
                self.make(Op::PtrAdd, ty, &[base, bytes])
            });
        }
        let byte = |at: u64| global.init.get(at as usize).copied().or(Some(0));
        let starts = (offset..end).step_by(ty.bytes() as usize);
        let lanes: Option<SmallVec<[u64; 16]>> = starts.map(|at| read_lane(ty, at, byte)).collect();
        Some(self.func.constant_lanes(ty, &lanes?))
    }

    pub(super) fn known_argument(&mut self, ty: Type, offset: u32) -> Option<Value> {
        let byte = |at: u64| {
            let word = self.facts.arg_words.get(&(at as u32 & !3))?;
            Some(word.to_le_bytes()[at as usize % 4])
        };
        let bits = read_lane(ty, offset.into(), byte)?;
        // For local memory the block holds the size, while the instruction gives the address.
        let is_local = self.facts.argument_at(offset).is_some_and(|arg| arg.kind == ArgKind::Local);
        (!is_local).then(|| self.func.constant(ty, bits))
    }
}

/// The little-endian lane that starts at `start`, if all of its bytes are known.
fn read_lane(ty: Type, start: u64, byte: impl Fn(u64) -> Option<u8>) -> Option<u64> {
    let mut places = (start..start + u64::from(ty.bytes())).rev();
    places.try_fold(0, |bits, at| Some(bits << 8 | u64::from(byte(at)?)))
}
