//! The instructions that the wide lowering chooses, on the targets that this CPU has.

use gantry_backend::Effort;
use gantry_ir::{Binary, Op, Target, Type, Unary, Value};

use super::program::{Program, Source, targets};

/// Checks the value that `build` makes, and that its code has a line with all of `words`, and as
/// many instructions in all as `length`.
fn assert_selected(words: &[&str], length: usize, build: impl Fn(&mut Program) -> Value) {
    for target in targets().filter(|&target| target == Target::Avx512) {
        let mut program = Program::new(target, 4, 1);
        let value = build(&mut program);
        program.output(value, "the result");
        program.check(Effort::Full);
        let text = program.assembly();
        assert!(text.lines().any(|line| words.iter().all(|word| line.contains(word))), "{text}");
        assert_eq!(text.lines().count(), length, "{text}");
    }
}

const INTS: Type = Type::I32.with_lanes(16);
const FLOATS: Type = Type::F32.with_lanes(16);
/// A store, `vzeroupper` and `ret`.
const ENDING: usize = 3;

#[test]
fn GivenAMajorityOfThreeWhenSelectingThenOneInstructionDoesAllFiveOperations() {
    assert_selected(&["vpternlogd", "0xe8"], 3 + 1 + ENDING, |program| {
        let [a, b, c] = [(); 3].map(|()| program.operand(Source::Memory, INTS));
        let pairs =
            [[a, b], [a, c], [b, c]].map(|it| program.op(Op::Binary(Binary::And), INTS, &it));
        let some = program.op(Op::Binary(Binary::Or), INTS, &pairs[..2]);
        program.op(Op::Binary(Binary::Or), INTS, &[some, pairs[2]])
    });
}

#[test]
fn GivenANegatedProductWithASplatOfALoadWhenSelectingThenBothFoldIntoTheMultiplyAdd() {
    assert_selected(&["vfnmadd", "{1to16}"], 2 + 1 + ENDING, |program| {
        let factor = program.operand(Source::Splat, FLOATS);
        let [x, sum] = [(); 2].map(|()| program.operand(Source::Memory, FLOATS));
        let negated = program.op(Op::Unary(Unary::FNeg), FLOATS, &[x]);
        program.op(Op::Fma, FLOATS, &[negated, factor, sum])
    });
}

#[test]
fn GivenAnUpdateOfSomeLanesWhenSelectingThenTheAdditionTakesTheMask() {
    assert_selected(&["vpaddd", "{k"], 2 + 1 + 1 + ENDING, |program| {
        let mask = program.operand(Source::Memory, INTS.mask());
        let args = [program.operand(Source::Memory, INTS), program.func.constant(INTS, 5)];
        let sum = program.op(Op::Binary(Binary::Add), INTS, &args);
        program.op(Op::Select, INTS, &[mask, sum, args[0]])
    });
}

#[test]
fn GivenTwiceAsManyChainsAsFitWhenSchedulingThenOnlyTheirEndsGoToTheStack() {
    for target in targets().filter(|&target| target != Target::Cranelift) {
        let (mut program, ty) = (Program::new(target, 1, 1), Type::F32.with_lanes(target.lanes()));
        let count = target.registers() as usize;
        let mut chains: Vec<_> =
            (0..count).map(|_| [(); 2].map(|()| program.operand(Source::Memory, ty))).collect();
        for _ in 0..32 {
            for [x, y] in &mut chains {
                (*x, *y) = (*y, program.op(Op::Fma, ty, &[*x, *y, *y]));
            }
        }
        chains.iter().for_each(|&[_, last]| program.output(last, "a chain"));

        let text = program.assembly();

        let spills = text.lines().filter(|line| line.contains("[rsp")).count();
        assert!(spills <= 2 * count, "{target} goes to the stack {spills} times");
    }
}
