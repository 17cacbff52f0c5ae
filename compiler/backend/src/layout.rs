//! The order of blocks.

use gantry_ir::cfg::Cfg;
use gantry_ir::dominators::Dominators;
use gantry_ir::loops::Loops;
use gantry_ir::{Block, Function};
use smallvec::SmallVec;

/// The reachable blocks, each after its dominators and with every loop in one piece. The register
/// allocator finds loops from this order, and weighs its choices by them.
pub fn order_blocks(func: &Function) -> (Vec<Block>, Loops) {
    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut order = cfg.order().to_vec();
    order.sort_by_cached_key(|&block| {
        let headers = loops.enclosing(block).map(|id| loops[id].header);
        let mut path: SmallVec<[usize; 6]> =
            std::iter::once(block).chain(headers).map(|step| cfg.position(step)).collect();
        path.reverse();
        path
    });
    (order, loops)
}
