//! Makes every cycle a natural loop.
//!
//! A cycle with several entries gets one new header, which all edges into those entries lead to.
//! Each passes the number of the entry that it meant, and the header branches on that. No code is
//! copied, and every definition still dominates its uses.

use cranelift_entity::SecondaryMap;
use gantry_ir::cfg::Cfg;
use gantry_ir::{Block, Builder, Edge, Function, Type};

use crate::edit::leave_if_equal;
use crate::graph::Graph;

pub fn make_reducible(func: &mut Function) {
    reducible_graph(func);
}

/// The same, giving the resulting graph.
pub fn reducible_graph(func: &mut Function) -> Graph {
    let mut graph = Graph::new(func);
    while !graph.loops.is_reducible() {
        for entries in tangled_entries(&graph) {
            dispatch(func, &graph.cfg, &entries);
        }
        graph = Graph::new(func);
    }
    graph
}

/// The entries of each cycle that remains when back edges are left out, by Kosaraju's algorithm.
fn tangled_entries(graph: &Graph) -> Vec<Vec<Block>> {
    let Graph { cfg, dominators, .. } = graph;
    let forward_sources = |block: Block| {
        cfg.predecessors(block).iter().filter(move |&&source| !dominators.dominates(block, source))
    };
    let mut component = SecondaryMap::<Block, Option<Block>>::new();
    let mut cycles = Vec::new();
    for &root in cfg.order() {
        let (mut members, mut pending) = (Vec::new(), vec![root]);
        while let Some(block) = pending.pop() {
            if component[block].is_none() {
                component[block] = Some(root);
                members.push(block);
                pending.extend(forward_sources(block));
            }
        }
        members.retain(|&block| forward_sources(block).any(|&from| component[from] != Some(root)));
        if members.len() > 1 {
            cycles.push(members);
        }
    }
    cycles
}

fn dispatch(func: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let header = func.add_block();
    let selector = func.add_param(header, Type::I32);
    let mut onward = Vec::new();
    for &entry in entries {
        let types: Vec<Type> = func[entry].params.iter().map(|&param| func.ty(param)).collect();
        let args = types.into_iter().map(|ty| func.add_param(header, ty)).collect();
        onward.push(Edge { block: entry, args });
    }

    let params = func[header].params.clone();
    let mut start = 1;
    for (number, &entry) in entries.iter().enumerate() {
        let mut blank: Vec<_> = params.iter().map(|&param| func.undef(func.ty(param))).collect();
        blank[0] = func.constant(Type::I32, number as u64);
        for &source in cfg.predecessors(entry) {
            for edge in func[source].term.edges_mut().iter_mut().filter(|edge| edge.block == entry)
            {
                let mut through = Edge::new(header, &blank);
                through.args[start..][..edge.args.len()].copy_from_slice(&edge.args);
                *edge = through;
            }
        }
        start += func[entry].params.len();
    }

    let mut b = Builder::new(func, header);
    let last = onward.pop().expect("a cycle has entries");
    for (number, edge) in onward.into_iter().enumerate() {
        leave_if_equal(&mut b, selector, number as i64, edge);
    }
    b.jump(last);
}
