//! Readies optimised item code for the vectoriser: ids become parameters, addresses become a root
//! and a narrow offset, and private variables get their places in the arena.

mod addresses;
mod ids;
mod private;
mod provenance;
mod reshape;
mod tallies;

use gantry_ir::cfg::Cfg;
use gantry_ir::ssa::Aliases;
use gantry_ir::{Builder, Flags, Function, Inst, Value};
use rustc_hash::FxHashMap;

pub(crate) use addresses::lower_addresses;
pub use ids::Tiling;
pub(crate) use ids::{bind_ids, choose_tiling, privatize_group};
pub(crate) use private::{Frame, lane_offset};
pub(crate) use reshape::reshape;
pub use tallies::Tally;
pub(crate) use tallies::privatize_tallies;

/// The parameters of readied item code, by position. Three in a row are for the three dimensions.
pub(crate) mod params {
    /// The work-item's position: in its group, or under free tiling in the launch.
    pub const ID: usize = 0;
    /// The number of the item's packet, and its lane there. They place its private memory.
    pub const PACKET: usize = 3;
    pub const LANE: usize = 4;
    /// The group's position in the launch.
    pub const GROUP: usize = 5;
    /// The end of the range of `ID`.
    pub const EXTENT: usize = 8;
    pub const COUNT: usize = 11;
}

/// Visits every instruction in order, with a builder that adds code just before it. If `replace`
/// gives a value, that takes the instruction's place.
pub(crate) fn rewrite(
    func: &mut Function,
    mut replace: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    let (cfg, mut aliases) = (Cfg::new(func), Aliases::default());
    for &block in cfg.order() {
        let insts = std::mem::take(&mut func[block].insts);
        let mut b = Builder::new(func, block);
        for value in insts {
            b.pos = b.func[value].pos;
            match replace(&mut b, value) {
                Some(replacement) => aliases.set(value, replacement),
                None => b.func[block].insts.push(value),
            }
        }
    }
    func.map_uses(cfg.order(), |value| aliases.resolve(value));
}

/// Computes pure values of one function again in another, from given leaves.
pub(crate) struct Recompute<'a> {
    from: &'a Function,
    pub known: FxHashMap<Value, Value>,
}

impl<'a> Recompute<'a> {
    /// Starts with `args` standing for the function's parameters.
    pub fn with_params(from: &'a Function, args: &[Value]) -> Self {
        Self { from, known: from.params().iter().copied().zip(args.iter().copied()).collect() }
    }

    pub fn value(&mut self, b: &mut Builder, wanted: Value) -> Value {
        let mut pending = vec![wanted];
        while let Some(&value) = pending.last() {
            let inst = &self.from[value];
            if self.known.contains_key(&value) {
                pending.pop();
            } else if inst.op.is_constant() {
                self.known.insert(value, b.func.import_constant(self.from, value));
            } else if let Some(&missing) =
                inst.args.iter().find(|arg| !self.known.contains_key(arg))
            {
                pending.push(missing);
            } else {
                debug_assert!(inst.op.is_pure());
                // The copy may run where the original would not, and its promises need not hold.
                let flags = inst.flags & Flags::RELAXED;
                let args = inst.args.iter().map(|arg| self.known[arg]).collect();
                self.known.insert(value, b.func.append(b.block, Inst { args, flags, ..*inst }));
            }
        }
        self.known[&wanted]
    }
}
