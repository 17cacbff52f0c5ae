//! Masked, gathered and atomic accesses, beside pages that must not be touched.

use fastrand::Rng;
use gantry_backend::Effort;
use gantry_ir::eval::eval;
use gantry_ir::{AtomicOp, Binary, Builder, Compare, Function, Mem, Op, Space, Target, Type};
use gantry_ult::fixture::Fenced;

use super::program::{MEM, STORABLE, compile, edge_value, read_lane, targets, widths, write_lane};

/// A function that swaps the active lanes of a packet with those in memory.
#[derive(Clone, Copy, Debug)]
struct Swap {
    target: Target,
    ty: Type,
    /// The type of the offsets, unless the lanes are consecutive.
    offsets: Option<Type>,
    /// The mask, if it is a constant.
    fixed_mask: Option<u32>,
    aligned: bool,
}

impl Swap {
    const DISPLACEMENT: i32 = 24;
    const WINDOW_BYTES: usize = 256;

    /// Its parameters address the memory, the packet, the mask and the offsets.
    fn build(self) -> Function {
        let mut func = Function::new("swap", &[Type::PTR; 4], Type::VOID);
        let &[memory, packet, mask, offsets] = func.params() else { unreachable!() };
        let mut b = Builder::new(&mut func, Function::ENTRY);
        let mask = match self.fixed_mask {
            Some(bits) => {
                let lanes: Vec<_> = (0..self.ty.lanes).map(|i| u64::from(bits >> i)).collect();
                b.func.constant_lanes(self.ty.mask(), &lanes)
            }
            None => {
                let flags = b.load(Type::I32.with_lanes(self.ty.lanes), MEM, mask);
                b.compare_imm(Compare::Ne, flags, 0)
            }
        };
        let mem = Mem { aligned: self.aligned, ..MEM.at(Self::DISPLACEMENT) };
        let new = b.load(self.ty, MEM, packet);
        let old;
        if let Some(ty) = self.offsets {
            let offsets = b.load(ty.with_lanes(self.ty.lanes), MEM, offsets);
            old = b.push(Op::Gather(mem), self.ty, &[memory, offsets, mask]);
            b.push(Op::Scatter(mem), Type::VOID, &[memory, offsets, new, mask]);
        } else {
            old = b.push(Op::Load(mem), self.ty, &[memory, mask]);
            b.push(Op::Store(mem), Type::VOID, &[memory, new, mask]);
        }
        b.store(MEM, packet, old);
        func
    }

    /// Where each lane lies in the window, or beyond it and in a fence.
    fn places(self, rng: &mut Rng, at_end: bool, mask: u32) -> Vec<i64> {
        let (size, lanes) = (i64::from(self.ty.bytes()), i64::from(self.ty.lanes));
        let window = Self::WINDOW_BYTES as i64;
        if self.offsets.is_none() {
            let (first, end) = (mask.trailing_zeros().min(16), 32 - mask.leading_zeros());
            let start =
                if at_end { window - size * i64::from(end) } else { -size * i64::from(first) };
            return (0..lanes).map(|lane| start + lane * size).collect();
        }
        let step = if self.aligned { size } else { 1 };
        let place = |lane| {
            let depth = if mask >> lane & 1 == 0 { -64 } else { step * rng.i64(0..20) };
            if at_end { window - size - depth } else { depth }
        };
        (0..lanes).map(place).collect()
    }

    fn check(self, page: &mut Fenced) {
        let code = compile(&self.build(), self.target, Effort::Full);
        let (mut rng, size) = (Rng::with_seed(5), self.ty.bytes() as usize);
        let all = (1 << self.ty.lanes) - 1;
        for run in 0..12 {
            let random = [all, 0, all >> 1, all << 1].get(run).copied().unwrap_or(rng.u32(..));
            let (mask, at_end) = (self.fixed_mask.unwrap_or(random) & all, run % 2 == 0);
            let places = self.places(&mut rng, at_end, mask);
            let window = page.edge(at_end, Self::WINDOW_BYTES);
            let (mut packet, mut offsets) = ([0; 128], [0; 128]);
            rng.fill(window);
            rng.fill(&mut packet);

            let (mut wanted_window, mut wanted_packet) = (window.to_vec(), packet);
            let base = if self.offsets.is_some() { 50 + run as i64 } else { places[0] };
            for (lane, &place) in places.iter().enumerate() {
                let mut old = 0;
                if mask >> lane & 1 != 0 {
                    old = read_lane(window, self.ty, place as usize);
                    let new = read_lane(&packet, self.ty, lane * size);
                    write_lane(&mut wanted_window, self.ty, place as usize, new);
                }
                write_lane(&mut wanted_packet, self.ty, lane * size, old);
                if let Some(ty) = self.offsets {
                    write_lane(&mut offsets, ty, lane * ty.bytes() as usize, (place - base) as u64);
                }
            }
            let flags: [u32; 16] = std::array::from_fn(|lane| mask >> lane & 1);
            let memory = window.as_mut_ptr() as i64 + base - i64::from(Self::DISPLACEMENT);
            // SAFETY: each active lane lies in the window, and the arrays hold a whole packet.
            unsafe {
                let (flags, offsets) = (flags.as_ptr() as u64, offsets.as_ptr() as u64);
                code.entry()(memory as u64, packet.as_mut_ptr() as u64, flags, offsets);
            }
            assert_eq!(packet, wanted_packet, "{self:?} loaded wrongly under {mask:#x}");
            assert_eq!(window, wanted_window, "{self:?} stored wrongly under {mask:#x}");
        }
    }
}

const MASKS: [Option<u32>; 5] = [None, Some(!0), Some(0), Some(0b11), Some(0xa5a6)];

#[test]
fn GivenInactiveLanesOverAFenceWhenLoadingAndStoringThenOnlyActiveLanesAreTouched() {
    let mut page = Fenced::new(Swap::WINDOW_BYTES);
    for (target, lanes) in widths() {
        for ty in STORABLE.map(|ty| ty.with_lanes(lanes)) {
            for fixed_mask in MASKS {
                Swap { target, ty, offsets: None, fixed_mask, aligned: true }.check(&mut page);
            }
        }
    }
}

#[test]
fn GivenCollidingLanesAtAFenceWhenGatheringAndScatteringThenTheHighestActiveLaneWins() {
    let mut page = Fenced::new(Swap::WINDOW_BYTES);
    for target in targets() {
        for ty in STORABLE.map(|ty| ty.with_lanes(target.lanes())) {
            for offsets in [Type::I32, Type::I64].map(Some) {
                for fixed_mask in MASKS {
                    for aligned in [true, false] {
                        Swap { target, ty, offsets, fixed_mask, aligned }.check(&mut page);
                    }
                }
            }
        }
    }
}

#[test]
fn GivenPiecesInReverseOrderWhenLoadingAndStreamingThenThePacketHoldsThemInTurn() {
    let mut page = Fenced::new(Swap::WINDOW_BYTES);
    for target in targets() {
        for ty in [Type::F32, Type::I64].map(|ty| ty.with_lanes(target.lanes())) {
            let bytes = ty.bytes() as usize * usize::from(ty.lanes);
            for piece in [8, 16, 32, 64].into_iter().filter(|&piece| piece < bytes) {
                let mut func = Function::new("pieces", &[Type::PTR; 2], Type::VOID);
                let &[from, to] = func.params() else { unreachable!() };
                let mut b = Builder::new(&mut func, Function::ENTRY);
                let offsets = (0..bytes as i64).step_by(piece).collect::<Vec<_>>();
                let addresses: Vec<_> = offsets
                    .iter()
                    .rev()
                    .map(|&at| b.binary_imm(Binary::Add, from, at - 5))
                    .collect();
                for writes in [false, true] {
                    b.push(Op::Prefetch { offset: 4096, writes }, Type::VOID, &[from]);
                }
                let packet = b.push(Op::LoadPieces(MEM.at(5)), ty, &addresses);
                b.store(Mem { streaming: true, ..MEM }, to, packet);
                b.push(Op::Fence, Type::VOID, &[]);
                let (output, input) = page.edge(true, 2 * bytes).split_at_mut(bytes);
                Rng::with_seed(piece as u64).fill(input);

                let code = compile(&func, target, Effort::Full);
                // SAFETY: both hold a packet, and are aligned to its size.
                unsafe { code.entry()(input.as_ptr() as u64, output.as_mut_ptr() as u64, 0, 0) };

                let wanted: Vec<_> = input.rchunks(piece).flatten().copied().collect();
                assert_eq!(output, wanted, "{target}: {ty:?} in pieces of {piece} bytes");
            }
        }
    }
}

/// A function that applies `op` to the first of four words, and puts the old value in the last.
fn atomic_function(op: AtomicOp, ty: Type) -> Function {
    let mut func = Function::new("atomic", &[Type::PTR], Type::VOID);
    let words = func.params()[0];
    let mut b = Builder::new(&mut func, Function::ENTRY);
    let args = [words, b.load(ty, MEM.at(8), words), b.load(ty, MEM.at(16), words)];
    let count = match op {
        AtomicOp::Load => 1,
        AtomicOp::CompareExchange => 3,
        _ => 2,
    };
    let old = b.push(Op::Atomic(op, Space::Global), ty, &args[..count]);
    b.push(Op::Fence, Type::VOID, &[]);
    b.store(MEM.at(24), words, old);
    func
}

#[test]
fn GivenEachAtomicWhenRunningThenMemoryIsUpdatedAndTheOldValueIsGiven() {
    use AtomicOp::*;
    let on_ints = [Load, Exchange, CompareExchange, Add, And, Or, Xor, MinS, MinU, MaxS, MaxU];
    let groups =
        [(&on_ints[..], [Type::I32, Type::I64]), (&[Load, Exchange, FAdd], [Type::F32, Type::F64])];
    let cases = groups
        .into_iter()
        .flat_map(|(ops, types)| ops.iter().flat_map(move |&op| types.map(|ty| (op, ty))));
    let mut rng = Rng::with_seed(11);
    for (op, ty) in cases {
        for target in targets() {
            let code = compile(&atomic_function(op, ty), target, Effort::Full);
            for _ in 0..40 {
                // Clearing a bit of the exponent keeps NaN away.
                let finite = if ty.is_float() { !(1 << (ty.bits() - 3)) } else { !0 };
                let [old, x, y] = [(); 3].map(|()| edge_value(&mut rng, ty) & finite);
                let new = match op {
                    Load => old,
                    Exchange => x,
                    CompareExchange if old == x => y,
                    CompareExchange => old,
                    _ => {
                        let combine: Binary = <&str>::from(op).parse().unwrap();
                        eval(Op::Binary(combine), ty, ty, &[old, x]).unwrap()
                    }
                };
                let mut words = [old, x, y, 0];
                // SAFETY: the function touches only these four words.
                unsafe { code.entry()(words.as_mut_ptr() as u64, 0, 0, 0) };
                assert_eq!(words, [new, x, y, old], "{target}: {op:?} {ty:?}");
            }
        }
    }
}
