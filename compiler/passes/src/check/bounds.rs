//! Checks that accesses stay within their objects, and write none that is read-only.

use cranelift_entity::EntitySet;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Binary, Builder, Compare, Function, Op, Type, Value};

use super::pointers::{Offset, Pointer, Pointers};
use super::{Access, Emitter, Fault, Object, Reference, Touch};

/// Moves constants from addresses into their accesses, so that `p[0]` and `p[1]` form a run.
pub fn share_addresses(func: &mut Function) {
    let cfg = Cfg::new(func);
    let mut is_used = EntitySet::new();
    for &block in cfg.order() {
        for index in 0..func[block].insts.len() {
            let value = func[block].insts[index];
            if let Some((base, offset)) = split_address(func, value) {
                func[value].args[0] = base;
                func[value].op.mem_mut().into_iter().for_each(|mem| mem.offset = offset);
            }
            is_used.extend(func[value].args.iter().copied());
        }
        is_used.extend(func[block].term.uses());
    }
    for &block in cfg.order() {
        let Function { blocks, insts, .. } = func;
        blocks[block].insts.retain(|&it| insts[it].op != Op::PtrAdd || is_used.contains(it));
    }
}

fn split_address(func: &Function, access: Value) -> Option<(Value, i32)> {
    let (mem, address) = (func[access].op.mem()?, &func[func[access].args[0]]);
    let &[base, bytes] = &address.args[..] else { return None };
    let offset = func.as_signed(bytes)?.checked_add(mem.offset.into())?;
    let is_near = offset.unsigned_abs() < Op::NEAR_SLACK_BYTES as u64;
    // An offset in the argument block says which argument is meant.
    (address.op == Op::PtrAdd && func[base].op != Op::ArgBlock && is_near)
        .then_some((base, offset as i32))
}

/// The accesses at the start of `insts` that one check serves: those of a vector or a structure.
/// They then stay together, for the vectoriser to plan as one.
pub fn run_at<'a>(func: &Function, insts: &'a [Value]) -> &'a [Value] {
    let key = |value| Reference::of(func, value).map(|it| (it.address, it.touch, func[value].pos));
    let first = key(insts[0]);
    &insts[..insts.iter().take_while(|&&value| first.is_some() && key(value) == first).count()]
}

/// Emits the check for a run of accesses, and gives the pointer that they share.
pub fn check(emitter: &mut Emitter, pointers: &Pointers, run: &[Value]) -> Pointer {
    let references = || run.iter().filter_map(|&value| Reference::of(emitter.b.func, value));
    let lowest = references().min_by_key(|it| it.mem.offset).expect("a run has an access");
    let end = references().map(|it| it.mem.offset + it.bytes as i32).max().unwrap_or(0);

    let b = &mut emitter.b;
    let pointer = pointers.resolve(b, lowest);
    if pointer.only == Some(Object::Unknown) {
        return pointer;
    }
    let Pointer { bounds, offset, .. } = pointer;
    let access = describe(offset, lowest.touch, lowest.mem.offset, end.abs_diff(lowest.mem.offset));
    let after = if access.touch.writes() { bounds.writable } else { bounds.after };

    // The indices that fit are `-skipped..=last`.
    let room_below = b.binary_imm(Binary::Add, bounds.before, access.constant);
    let room_above = b.binary_imm(Binary::Sub, after, access.constant + i64::from(access.bytes));
    let [skipped, last] = [room_below, room_above].map(|room| floor_divide(b, room, offset.scale));
    let (zero, end) = (b.int(Type::I64, 0), b.binary_imm(Binary::Add, last, 1));
    let first = b.binary(Binary::Sub, zero, skipped);
    let passes = is_within(b, offset, [first, end]);
    emitter.check(Fault::Bounds(access), passes, [offset.index, bounds.object, zero]);
    pointer
}

/// An access of `bytes`, at `displacement` from a pointer with this offset.
pub fn describe(offset: Offset, touch: Touch, displacement: i32, bytes: u32) -> Access {
    let Offset { scale, constant, is_unsigned, .. } = offset;
    Access { touch, bytes, scale, constant: constant + i64::from(displacement), is_unsigned }
}

/// Whether the index is in a range, as one comparison in the index's own type.
fn is_within(b: &mut Builder, offset: Offset, mut range: [Value; 2]) -> Value {
    let ty = b.ty(offset.index);
    if ty == Type::I32 {
        let [least, most]: [i64; 2] = match offset.is_unsigned {
            true => [0, u32::MAX.into()],
            false => [i32::MIN.into(), i32::MAX.into()],
        };
        range = range.map(|end| {
            let raised = b.binary_imm(Binary::MaxS, end, least);
            b.binary_imm(Binary::MinS, raised, most)
        });
    }
    let length = b.binary(Binary::Sub, range[1], range[0]);
    let length = b.binary_imm(Binary::MaxS, length, 0);
    let [first, length] = [range[0], length].map(|value| b.resize(ty, false, value));
    let position = b.binary(Binary::Sub, offset.index, first);
    b.compare(Compare::LtU, position, length)
}

/// Divides by a positive constant, rounding down.
fn floor_divide(b: &mut Builder, dividend: Value, divisor: i64) -> Value {
    if divisor.count_ones() == 1 {
        return b.binary_imm(Binary::ShrS, dividend, divisor.ilog2().into());
    }
    // For a negative `x`, `!x` is not negative and the result is `!(!x / divisor)`.
    let sign = b.binary_imm(Binary::ShrS, dividend, 63);
    let magnitude = b.binary(Binary::Xor, dividend, sign);
    let quotient = b.binary_imm(Binary::DivU, magnitude, divisor);
    b.binary(Binary::Xor, quotient, sign)
}
