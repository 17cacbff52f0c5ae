//! Operations that move or gather up lanes.

use fastrand::Rng;
use gantry_backend::Effort;
use gantry_ir::{Binary, Op, Type};

use super::program::{Program, STORABLE, Source, targets};

fn for_each_packet_type(check: impl Fn(&mut Program, Type)) {
    for target in targets() {
        for ty in STORABLE.into_iter().chain([Type::BOOL]) {
            let mut program = Program::new(target, 4, 7);
            check(&mut program, ty.with_lanes(target.lanes()));
            program.check(Effort::Full);
        }
    }
}

/// Lists of the kinds that have instructions of their own, and some that do not.
fn shuffle_lists(rng: &mut Rng, count: u64) -> Vec<Vec<u64>> {
    let list = |pick: &dyn Fn(u64) -> u64| (0..count).map(pick).collect::<Vec<_>>();
    let mut lists = vec![list(&|i| count - 1 - i)];
    for step in 0..=count {
        lists.extend([list(&|i| i + step), list(&|i| (i + step) % count), list(&|_| step)]);
        lists.push(list(&|i| i ^ step));
    }
    for odd in [0, 1] {
        lists.push(list(&|i| 2 * i + odd));
        lists.push(list(&|i| i % 2 * count + i / 2 + odd * count / 2));
        lists.push(list(&|i| i % 2 * count + i / 4 * 4 + i % 4 / 2 + 2 * odd));
        lists.push(list(&|i| i % 2 * count + i / 2 * 2 + odd));
    }
    for _ in 0..8 {
        let any: Vec<_> = (0..count).map(|_| rng.u64(..2 * count)).collect();
        let any = |i: u64| any[i as usize];
        lists.extend([list(&any), list(&|i| any(i) % count), list(&|i| any(i) % 2 * count + i)]);
        lists.push(list(&|i| i / 4 * 4 + any(i % 4) % 4));
        lists.push(list(&|i| i / 4 * 4 + any(i % 4) % 4 + i % 4 / 2 * count));
        lists.push(list(&|i| any(i / 4) / 4 * 4 + i % 4));
        lists.push(list(&|i| any(i / 4) % count / 4 * 4 + i % 4 + 2 * i / count * count));
        lists.push(list(&|i| any(i / 2) % count / 2 * 2 + i % 2));
    }
    lists
}

#[test]
fn GivenRegularAndRandomListsWhenShufflingThenEachLaneComesFromItsEntry() {
    for_each_packet_type(|program, ty| {
        for list in shuffle_lists(&mut program.rng, ty.lanes.into()) {
            let sources = [(); 2].map(|()| program.rng.choice(Source::ALL).unwrap());
            let args = sources.map(|source| program.operand(source, ty));
            let op = Op::Shuffle(program.func.lane_list(&list));
            let value = program.op(op, ty, &args);
            program.output(value, format!("{list:?} of {sources:?}"));
        }
    });
}

#[test]
fn GivenIndicesOutOfRangeWhenPermutingThenTheyWrap() {
    for_each_packet_type(|program, ty| {
        for source in Source::ALL {
            let indices = program.operand(source, Type::I32.with_lanes(ty.lanes));
            let packet = program.operand(Source::Memory, ty);
            let value = program.op(Op::Permute, ty, &[packet, indices]);
            program.output(value, format!("{source:?} indices"));
        }
    });
}

#[test]
fn GivenAnyLaneWhenExtractingAndSplattingThenAllLanesHoldIt() {
    for_each_packet_type(|program, ty| {
        for source in Source::ALL {
            let packet = program.operand(source, ty);
            for lane in 0..ty.lanes {
                let scalar = program.op(Op::Extract(lane), ty.lane(), &[packet]);
                let splat = program.op(Op::Splat, ty, &[scalar]);
                program.output(scalar, format!("{source:?}"));
                program.output(splat, format!("{source:?}"));
            }
        }
    });
}

#[test]
fn GivenSparseAndFullMasksWhenReducingThenBitsAndAnyLaneAgreeWithTheLanes() {
    for target in targets() {
        let (mut program, ty) =
            (Program::new(target, 64, 3), Type::BOOL.with_lanes(target.lanes()));
        let everywhere = program.func.constant(ty, 1);
        for source in Source::ALL {
            for combine in [Binary::And, Binary::Or] {
                let mut mask = program.operand(source, ty);
                for _ in 0..5 {
                    let flipped = program.op(Op::Binary(Binary::Xor), ty, &[mask, everywhere]);
                    for (op, result) in [(Op::MaskBits, Type::I32), (Op::AnyLane, Type::BOOL)] {
                        for mask in [mask, flipped] {
                            let value = program.op(op, result, &[mask]);
                            program.output(value, format!("{op:?} of {combine:?} of {source:?}"));
                        }
                    }
                    let other = program.operand(source, ty);
                    mask = program.op(Op::Binary(combine), ty, &[mask, other]);
                }
            }
        }
        program.check(Effort::Full);
    }
}
