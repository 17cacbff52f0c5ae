//! Random functions give the same memory before and after each pipeline.

use std::cell::Cell;

use fastrand::Rng;
use gantry_ir::interpret::{Interpreter, Memory, Settings};
use gantry_ir::{Block, Function, Module, verify};
use gantry_passes::Facts;
use gantry_passes::scalar::{self, Effort};

use super::generator::{BUFFER_BYTES, random_function};

/// Words that lie at the edges that range analysis cares about.
fn input(random: &mut Rng) -> Vec<u8> {
    let word = |_| match random.u8(..8) {
        0 | 1 => 0,
        2 => u32::MAX,
        3 => (u32::MAX >> 1) + random.u32(..2),
        4 | 5 => random.u32(..9),
        _ => random.u32(..),
    };
    (0..BUFFER_BYTES / 4).map(word).flat_map(u32::to_le_bytes).collect()
}

fn run(func: &Function, input: Vec<u8>) -> Vec<u8> {
    let mut module = Module::default();
    let id = module.functions.push(func.clone());
    let mut memory = Memory::new(&module);
    let buffer = memory.allocate(input);
    let result =
        Interpreter::new(&module, Settings::default()).call(&mut memory, id, &[vec![buffer]], &[]);
    result.unwrap_or_else(|fault| panic!("{fault} in\n{func}"));
    memory.release(buffer)
}

/// `GANTRY_ULT_FUNCTIONS` asks for a longer run.
fn check(has_packets: bool, pipeline: impl Fn(&mut Function, &Facts)) {
    let count = std::env::var("GANTRY_ULT_FUNCTIONS").map_or(150, |text| text.parse().unwrap());
    let module = Module::default();
    for seed in 0..count {
        let before = random_function(seed, has_packets);
        let mut after = before.clone();
        pipeline(&mut after, &Facts::none(&module));
        verify(&after).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{before}\n{after}"));
        let mut random = Rng::with_seed(seed);
        for _ in 0..4 {
            let input = input(&mut random);
            let (expected, actual) = (run(&before, input.clone()), run(&after, input));
            if expected != actual {
                let at = expected.iter().zip(&actual).position(|(a, b)| a != b);
                panic!("seed {seed}: byte {at:?} differs\n{before}\n{after}");
            }
        }
    }
}

#[test]
fn GivenRandomItemCodeWhenOptimizingThenResultsAreUnchanged() {
    check(false, |func, facts| {
        scalar::clean_up(func, facts);
        scalar::optimize_item(func, facts, Effort::Full);
        scalar::canonicalize_loops(func);
    });
}

#[test]
fn GivenRandomPacketCodeWhenOptimizingThenResultsAreUnchanged() {
    check(true, |func, facts| scalar::optimize_packets(func, facts, Effort::Full));
}

#[test]
fn GivenRandomIrreducibleCodeWhenSimplifyingThenResultsAreUnchanged() {
    check(true, scalar::simplify);
}

#[test]
fn GivenRandomLoopsWhenUnrollingPartlyThenResultsAreUnchanged() {
    let unrolled = Cell::new(0);

    check(false, |func, facts| {
        scalar::optimize_item(func, facts, Effort::Quick);
        scalar::canonicalize_loops(func);
        let blocks: Vec<Block> = func.blocks.keys().collect();
        unrolled.set(unrolled.get() + u32::from(scalar::unroll_partly(func, &blocks, 3)));
        scalar::simplify(func, facts);
    });

    assert!(unrolled.get() > 20);
}
