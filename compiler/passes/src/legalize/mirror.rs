//! Brings packets of half the target's lanes up to its size.
//!
//! The vectoriser chooses such packets for code on 64-bit values, which then take one register each
//! and share their masks with the rest. Here every packet gets an upper half that nothing depends
//! on, and that no access touches. Splitting then keeps only the lower half of each wide packet.

use gantry_ir::{Binary, Builder, Function, Op, Target, Value};
use smallvec::SmallVec;

use crate::edit::rewrite;

/// Tells whether the packets were short.
pub fn fill_short_packets(func: &mut Function, target: Target) -> bool {
    let half = target.lanes() / 2;
    if !func.insts.values().any(|inst| inst.ty.lanes == half) {
        return false;
    }
    let doubled = |func: &mut Function, value: Value| {
        let (op, ty) = (func[value].op, func.ty(value).with_lanes(target.lanes()));
        match op {
            _ if func.ty(value).lanes != half => value,
            Op::Const(bits) => func.constant(ty, bits),
            Op::Lanes(list) => func.constant_lanes(ty, &func[list].repeat(2)),
            _ => func.undef(ty),
        }
    };
    let values: Vec<Value> = func.insts.keys().collect();
    let whole: Vec<Value> = values
        .iter()
        .map(|&value| if func[value].op.is_constant() { doubled(func, value) } else { value })
        .collect();
    let blocks: Vec<_> = func.blocks.keys().collect();
    func.map_uses(&blocks, |value| whole[value.as_u32() as usize]);
    for inst in
        func.insts.values_mut().filter(|inst| inst.ty.lanes == half && !inst.op.is_constant())
    {
        inst.ty.lanes = target.lanes();
    }
    rewrite(func, |b, value| {
        keep_to_lower_half(b, value, half.into());
        None
    });
    true
}

fn keep_to_lower_half(b: &mut Builder, value: Value, half: u64) {
    let (op, mut args) = (b.func[value].op, b.func[value].args.clone());
    let Some(last) = args.last().copied() else { return };
    let end = args.len() - 1;
    match op {
        Op::Shuffle(list) => {
            let from =
                |&lane: &u64| if lane < half || lane == Op::ANY_LANE { lane } else { lane + half };
            let mut lanes: SmallVec<[u64; 16]> = b.func[list].iter().map(from).collect();
            lanes.resize(2 * half as usize, Op::ANY_LANE);
            b.func[value].op = Op::Shuffle(b.func.lane_list(&lanes));
        }
        Op::Permute => args[end] = b.binary_imm(Binary::And, last, half as i64 - 1),
        Op::LoadPieces(_) => args.extend(args.clone()),
        _ if b.ty(last).is_packet()
            && (matches!(op, Op::MaskBits | Op::AnyLane) || op.mem().is_some()) =>
        {
            let lower: SmallVec<[u64; 16]> =
                (0..2 * half).map(|lane| (lane < half).into()).collect();
            let on = |lane| b.func.constant_lane(last, lane).map(|on| on & lower[lane]);
            let known: Option<SmallVec<[u64; 16]>> = (0..lower.len()).map(on).collect();
            let constant = b.func.constant_lanes(b.ty(last), known.as_ref().unwrap_or(&lower));
            args[end] =
                if known.is_some() { constant } else { b.binary(Binary::And, last, constant) };
            let is_wide = b.ty(b.func.moved(value)).bits() == 64;
            b.func[value].op.mem_mut().into_iter().for_each(|mem| mem.streaming &= is_wide);
        }
        _ => {}
    }
    b.func[value].args = args;
}
