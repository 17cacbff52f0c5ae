//! Checks that all work-items of a group reach each barrier, where the compiler cannot prove it.
//!
//! Each item adds one to the barrier's counter, and after the barrier the count must be a multiple
//! of the group's size. An item may come round to the barrier again before the others have looked,
//! so odd and even times have a counter each.

use gantry_ir::cfg::Cfg;
use gantry_ir::{AtomicOp, Binary, Compare, Function, Op, Space, Type, Value};

use super::shadow::{Clock, Shadow, group_items};
use super::{Allowed, Emitter, Fault};
use crate::Facts;
use crate::barriers::split_barriers;

use crate::item::{Tiling, bind_ids, lower_addresses};
use crate::scalar;

pub struct Arrivals {
    /// How many barriers are checked: all or none.
    barriers: usize,
    emitted: usize,
}

impl Arrivals {
    pub fn new(func: &Function, cfg: &Cfg, facts: &Facts, allowed: Allowed) -> Self {
        let barriers =
            func.insts_in(cfg.order()).filter(|&value| func[value].op == Op::Barrier).count();
        let is_needed =
            barriers > 0 && !allowed.divergent_barriers && may_diverge(func.clone(), facts);
        Self { barriers: if is_needed { barriers } else { 0 }, emitted: 0 }
    }

    pub fn counters(&self) -> usize {
        2 * self.barriers
    }

    /// Emits one of the kernel's barriers.
    pub fn barrier(&mut self, emitter: &mut Emitter, shadow: &mut Shadow, barrier: Value) {
        let counter = (self.barriers > 0).then(|| self.arrive(emitter, shadow));
        emitter.keep(barrier);
        shadow.tick(emitter, Clock::Group);
        let Some(counter) = counter else { return };

        let items = group_items(emitter);
        let b = &mut emitter.b;
        let (count, items) =
            (b.load(Type::I64, Shadow::MEM, counter), b.resize(Type::I64, false, items));
        let (arrived, zero) = (b.binary(Binary::RemU, count, items), b.int(Type::I64, 0));
        let passes = b.compare(Compare::Eq, arrived, zero);
        emitter.check(Fault::Barrier, passes, [arrived, zero, zero]);
    }

    /// Gives the address of the counter.
    fn arrive(&mut self, emitter: &mut Emitter, shadow: &mut Shadow) -> Value {
        let time = shadow.time(emitter, Clock::Group);
        let parity = emitter.b.binary_imm(Binary::And, time, 1);
        let number = emitter.b.binary_imm(Binary::Add, parity, 2 * self.emitted as i64);
        let offset = emitter.b.binary_imm(Binary::Mul, number, 8);
        let (counter, one) = (shadow.address(emitter, offset), emitter.b.int(Type::I64, 1));
        emitter.b.push(Op::Atomic(AtomicOp::Add, Space::Local), Type::I64, &[counter, one]);
        self.emitted += 1;
        counter
    }
}

/// Whether the barrier splitter would let work-items wait at different barriers.
fn may_diverge(mut func: Function, facts: &Facts) -> bool {
    bind_ids(&mut func, Tiling::Groups, Type::I64, [0, 1, 2]);
    if lower_addresses(&mut func, facts, 1).is_err() {
        return true;
    }
    scalar::simplify(&mut func, facts);
    scalar::canonicalize_loops(&mut func);
    split_barriers(func, 1, None).1.divergent
}
