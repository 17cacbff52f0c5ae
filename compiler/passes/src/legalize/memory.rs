//! Expansions of masked, gathered, narrow and atomic accesses.
//!
//! A scalar access may have a mask on every target, so going lane by lane needs no branches.

use gantry_ir::Binary::*;
use gantry_ir::{Args, AtomicOp, Cast, Compare, Edge, Mem, Op, Space, Terminator, Type, Value};

use super::abilities::{has_contiguous, has_gather};
use super::expand::Expander;
use super::narrow::{is_narrow, promoted};

/// The smallest page of any supported system.
const PAGE_BYTES: i64 = 4096;

impl Expander<'_> {
    /// Loads, stores, gathers or scatters lanes that have type `ty` in memory. Narrow values are
    /// taken promoted, and given zero-extended.
    pub fn access(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mask = args[args.len() - 1];
        match op {
            Op::Gather(mem) if has_gather(self.target) => self.gather_narrow(mem, ty, args),
            Op::Gather(_) | Op::Scatter(_) => self.access_lanes(op, ty, args),
            _ if has_contiguous(self.target, self.func(), ty, mask) => {
                self.access_whole(op, ty, args)
            }
            _ if self.func()[mask].op.is_constant() => self.access_lanes(op, ty, args),
            Op::Load(mem) if !mem.volatile => self.load_within_page(mem, ty, args[0], mask),
            _ => {
                let mut unmasked = Args::from_slice(args);
                unmasked[args.len() - 1] = self.constant(ty.mask(), 1);
                let off = self.not(mask);
                self.guarded(
                    off,
                    |this| this.access_whole(op, ty, &unmasked),
                    |this| this.access_lanes(op, ty, args),
                )
            }
        }
    }

    /// If a packet lies in one page and some lane is active, all of it can be read.
    fn load_within_page(&mut self, mem: Mem, ty: Type, address: Value, mask: Value) -> Value {
        let in_page = self.steps(address, [(Add, mem.offset.into()), (And, PAGE_BYTES - 1)]);
        let last_start =
            self.constant(Type::I64, PAGE_BYTES - i64::from(ty.bytes() * u32::from(ty.lanes)));
        let crosses = self.compare(Compare::LtU, last_start, in_page);
        let everywhere = self.constant(ty.mask(), 1);
        let nothing = |this: &mut Self| this.constant(promoted(ty), 0);
        let whole = |this: &mut Self| {
            let loaded = this.access_whole(Op::Load(mem), ty, &[address, everywhere]);
            this.select(mask, loaded, 0)
        };
        let within_page = |this: &mut Self| {
            let some = this.emit(Op::AnyLane, Type::BOOL, &[mask]);
            let none = this.not(some);
            this.guarded(none, whole, nothing)
        };
        self.guarded(crosses, within_page, |this| {
            this.access_lanes(Op::Load(mem), ty, &[address, mask])
        })
    }

    fn access_whole(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if let &[address, value, mask] = args {
            let value = self.demoted(ty, value);
            return self.editor.push(op, Type::VOID, &[address, value, mask]);
        }
        if self.func().as_const(args[1]) == Some(0) {
            return self.constant(promoted(ty), 0);
        }
        let loaded = self.editor.push(op, ty, args);
        self.cast(Cast::Zext, promoted(ty), loaded)
    }

    fn access_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let mem = op.mem().expect("an access");
        let scattered = matches!(op, Op::Gather(_) | Op::Scatter(_));
        let offsets = scattered.then(|| self.unpack(args[1]));
        let masks = self.unpack(args[args.len() - 1]);
        let place = |this: &mut Self, lane: usize| {
            let offset = match &offsets {
                Some(offsets) => this.cast(Cast::Sext, Type::I64, offsets[lane]),
                None => this.constant(Type::I64, lane as i64 * i64::from(ty.bytes())),
            };
            this.emit(Op::PtrAdd, Type::PTR, &[args[0], offset])
        };
        if matches!(op, Op::Load(_) | Op::Gather(_)) {
            return self.pack(promoted(ty), |this, lane| {
                let address = place(this, lane);
                this.access_whole(Op::Load(mem), ty.lane(), &[address, masks[lane]])
            });
        }
        let values = self.unpack(args[args.len() - 2]);
        let stores = (0..masks.len()).map(|lane| {
            let address = place(self, lane);
            self.access_whole(Op::Store(mem), ty.lane(), &[address, values[lane], masks[lane]])
        });
        stores.reduce(|_, last| last).expect("a packet has lanes")
    }

    /// Gathers a word around each element. It is the aligned one if the element fits in that, and
    /// otherwise ends with the element, so it never reaches into a page that the element does not.
    fn gather_narrow(&mut self, mem: Mem, ty: Type, args: &[Value]) -> Value {
        debug_assert!(is_narrow(ty));
        let (offsets, mask) = (args[1], args[2]);
        let start = self.binary(Add, args[0], i64::from(mem.offset));
        let (base, skew) = (self.binary(And, start, !3), self.binary(And, start, 3));
        let skew = self.cast(Cast::Trunc, self.ty(offsets), skew);
        let skew = self.emit(Op::Splat, self.ty(offsets), &[skew]);
        let offsets = self.binary(Add, offsets, skew);
        let short_offsets = self.cast(Cast::Trunc, Type::I32, offsets);
        let mut lead = self.binary(And, short_offsets, 3);
        if ty.bytes() == 2 {
            lead = self.binary(MinU, lead, 2);
        }
        let back = self.cast(Cast::Zext, self.ty(offsets), lead);
        let word_offsets = self.binary(Sub, offsets, back);
        let words = self.emit(Op::Gather(mem.at(0)), promoted(ty), &[base, word_offsets, mask]);
        let position = self.binary(Shl, lead, 3);
        let elements = self.binary(ShrU, words, position);
        self.binary(And, elements, ty.ones() as i64)
    }

    pub fn expand_atomic(&mut self, op: AtomicOp, space: Space, ty: Type, args: &[Value]) -> Value {
        let (int, address) = (ty.as_int(), args[0]);
        let Some(combine) = op.arithmetic() else {
            let mut args = Args::from_slice(args);
            for arg in &mut args[1..] {
                *arg = self.cast(Cast::Bitcast, int, *arg);
            }
            let old = self.emit(Op::Atomic(op, space), int, &args);
            return self.cast(Cast::Bitcast, ty, old);
        };
        let first = self.emit(Op::Atomic(AtomicOp::Load, space), int, &[address]);
        let [attempt, done] = [(); 2].map(|()| self.editor.add_block(false));
        self.editor.close(Terminator::Jump(Edge::new(attempt, &[first])));

        self.editor.block = attempt;
        let expected = self.editor.add_param(attempt, int);
        let old = self.cast(Cast::Bitcast, ty, expected);
        let new = self.binary(combine, old, args[1]);
        let new = self.cast(Cast::Bitcast, int, new);
        let exchange = Op::Atomic(AtomicOp::CompareExchange, space);
        let seen = self.emit(exchange, int, &[address, expected, new]);
        let stored = self.compare(Compare::Eq, seen, expected);
        self.editor.close(Terminator::Branch(stored, [done.into(), Edge::new(attempt, &[seen])]));

        self.editor.block = done;
        old
    }
}
