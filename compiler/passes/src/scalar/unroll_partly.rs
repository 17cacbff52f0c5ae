//! Unrolls a counted loop by a factor, for a caller that knows that it will pay.
//!
//!     while (i < n) body    =>    while (i < n - 3) { body; body; body; body }
//!                                 while (i < n) body
//!
//! The limit is computed without overflow, so the counter needs no promise from the source.
//! Needs: loops in canonical form, which it does not keep. Simplifying afterwards folds `i + 1`,
//! `i + 2` and so on into the offsets of accesses.

use std::iter;

use gantry_ir::loops::Loop;
use gantry_ir::{Binary, Block, Builder, Compare, Edge, Function, Op, Terminator, Unroll, Value};

use super::blocks::redirect;
use super::duplicate::Duplicator;
use super::known::split_addend;
use super::orders::Orders;
use super::unroll::copy_trips;
use crate::graph::{Graph, Homes};

/// An exit that is not taken while a counter plus a constant is short of an invariant bound.
struct Test {
    exit: (Block, usize),
    /// The counter's position among the header's parameters.
    counter: usize,
    offset: i64,
    step: i64,
    bound: Value,
    is_signed: bool,
    /// Whether the loop also goes on at the bound.
    is_inclusive: bool,
}

/// Unrolls those of the innermost loops with these headers that count by a constant step, `factor`
/// times. Tells whether there were any.
pub fn unroll_partly(func: &mut Function, headers: &[Block], factor: u8) -> bool {
    let graph = Graph::new(func);
    let homes = Homes::new(func, &graph.cfg);
    let plan = |&header: &Block| {
        let id = graph.loops.headed_by(header).filter(|_| func[header].unroll != Unroll::By(1))?;
        let is_free = graph.is_innermost(id) && !graph.has_sub_group_op(func, id);
        let exits = is_free.then(|| graph.exits(func, id))?.into_iter();
        let mut every_trip =
            exits.filter(|exit| graph.dominators.dominates(exit.0, graph.latch(id)));
        Some((id, every_trip.find_map(|exit| find_test(func, &graph, &homes, id, exit))?))
    };
    let plans: Vec<(Loop, Test)> = headers.iter().filter(|_| factor > 1).filter_map(plan).collect();
    let mut duplicator = Duplicator::default();
    for (id, test) in &plans {
        add_main_loop(func, &graph, &mut duplicator, *id, test, factor);
    }
    duplicator.repair(func);
    !plans.is_empty()
}

fn find_test(
    func: &Function,
    graph: &Graph,
    homes: &Homes,
    id: Loop,
    exit: (Block, usize),
) -> Option<Test> {
    let Terminator::Branch(condition, _) = func[exit.0].term else { return None };
    let (Op::Compare(op), &[x, y]) = (func[condition].op, &func[condition].args[..]) else {
        return None;
    };
    let stays = if exit.1 == 1 { Orders::of(op)? } else { !Orders::of(op)? };
    let (tested, bound, stays) = match homes.is_invariant(&graph.loops, id, y) {
        true => (x, y, stays),
        false => (y, x, stays.swapped()),
    };
    let (param, offset) = split_addend(func, tested);
    let counter = func[graph.loops[id].header].params.iter().position(|&own| own == param)?;
    let (previous, step) = split_addend(func, graph.back_edge(func, id).args[counter]);
    let stays_while = |op| {
        Orders::of(op)
            .is_some_and(|less| stays.contains(if step > 0 { less } else { less.swapped() }))
    };
    let is_signed = stays_while(Compare::LtS);
    let is_counted = previous == param
        && func.ty(param).bits() >= 32
        && (1..1 << 16).contains(&step.unsigned_abs())
        && (is_signed || stays_while(Compare::LtU))
        && homes.is_invariant(&graph.loops, id, bound);
    let is_inclusive = stays.contains(Orders::EQUAL);
    is_counted.then_some(Test { exit, counter, offset, step, bound, is_signed, is_inclusive })
}

fn add_main_loop(
    func: &mut Function,
    graph: &Graph,
    duplicator: &mut Duplicator,
    id: Loop,
    test: &Test,
    factor: u8,
) {
    let (preheader, header) = (graph.preheader(id), graph.loops[id].header);
    let [main, body] = [(); 2].map(|()| func.add_block());
    let params = func[header].params.clone();
    let params: Vec<Value> =
        params.iter().map(|&param| func.add_param(main, func.ty(param))).collect();
    func[body].term = Terminator::Jump(Edge::new(header, &params));
    let latch = copy_trips(
        func,
        graph,
        duplicator,
        id,
        test.exit,
        body,
        iter::repeat_n(true, factor.into()),
    );
    redirect(func, latch, header, main);
    redirect(func, preheader, header, main);

    let mut b = Builder::new(func, preheader);
    let limit = limit(&mut b, test, factor);
    b.block = main;
    let tested = b.binary_imm(Binary::Add, params[test.counter], test.offset);
    let (low, high) = if test.step > 0 { (tested, limit) } else { (limit, tested) };
    let has_room = b.compare(if test.is_signed { Compare::LtS } else { Compare::LtU }, low, high);
    b.branch(has_room, body, Edge::new(header, &params));
}

/// The bound, brought nearer by the distance that `factor - 1` trips cover.
fn limit(b: &mut Builder, test: &Test, factor: u8) -> Value {
    let distance =
        test.step * i64::from(factor - 1) - test.step.signum() * i64::from(test.is_inclusive);
    let least = if test.is_signed { (b.ty(test.bound).ones() / 2 + 1) as i64 } else { 0 };
    let (clamp, end) = match (test.step > 0, test.is_signed) {
        (true, true) => (Binary::MaxS, least),
        (true, false) => (Binary::MaxU, least),
        (false, true) => (Binary::MinS, !least),
        (false, false) => (Binary::MinU, !least),
    };
    let clamped = b.binary_imm(clamp, test.bound, end.wrapping_add(distance));
    b.binary_imm(Binary::Sub, clamped, distance)
}
