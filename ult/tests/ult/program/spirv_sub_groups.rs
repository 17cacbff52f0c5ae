//! The SPIR-V reader's instructions, variables and modes of sub-groups.

use gantry_compiler::{Il, Options, Outcome, ProgramKind};
use gantry_ult::fixture::{Arg, Grid, KernelFixture, SpirvModule};
use spirv::GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
use spirv::{BuiltIn, ExecutionMode, Op, Scope, StorageClass};

/// One sub-group of 8 that lacks its last two items.
const ITEMS: usize = 6;

struct Kernel {
    m: SpirvModule,
    scope: u32,
    lane: u32,
    ballot: u32,
}

impl Kernel {
    fn run(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        self.m.value(op, ty, &[&[self.scope], operands].concat())
    }

    fn lane_plus(&mut self, addend: i32) -> u32 {
        let addend = self.m.integer(addend);
        self.m.value(Op::IAdd, self.m.int, &[self.lane, addend])
    }

    fn lane_is_above(&mut self, bound: i32) -> u32 {
        let bound = self.m.integer(bound);
        self.m.value(Op::SGreaterThan, self.m.bool, &[self.lane, bound])
    }

    /// Runs an instruction that gives a condition, and gives that as 1 or 0.
    fn test(&mut self, op: Op, operands: &[u32]) -> u32 {
        let (holds, [one, zero]) =
            (self.run(op, self.m.bool, operands), [1, 0].map(|it| self.m.integer(it)));
        self.m.value(Op::Select, self.m.int, &[holds, one, zero])
    }
}

fn build(size: u32, body: impl FnOnce(&mut Kernel) -> u32) -> Outcome {
    let mut m = SpirvModule::default();
    m.declare(Op::ExecutionMode, &[m.kernel, ExecutionMode::SubgroupSize as u32, size]);
    let (scope, ballot) = (m.integer(Scope::Subgroup as i32), m.named(Op::TypeVector, &[m.int, 4]));
    let mut k = Kernel { m, scope, lane: 0, ballot };
    k.lane = k.m.input(k.m.int, BuiltIn::SubgroupLocalInvocationId);
    let result = body(&mut k);
    let pointer = k.m.pointer(StorageClass::CrossWorkgroup, k.m.int);
    k.m.out = k.m.value(Op::PtrAccessChain, pointer, &[k.m.out, k.lane]);
    Il::parse(&k.m.finish(result)).unwrap().translate(&Options::default(), ProgramKind::Executable)
}

/// What each item gets.
#[track_caller]
fn results(body: impl FnOnce(&mut Kernel) -> u32) -> [i32; ITEMS] {
    let (Outcome { log, program }, mut out) = (build(8, body), [0; ITEMS]);
    let grid = Grid::from(ITEMS).local([ITEMS]);
    KernelFixture::of(program.expect(&log)).run("k", grid, &mut [Arg::output(&mut out)]);
    out
}

#[test]
fn GivenBuiltInVariablesWhenLoadingThemThenTheyDescribeTheSubGroup() {
    use BuiltIn::*;
    let sizes =
        [(SubgroupSize, 6), (SubgroupMaxSize, 8), (NumSubgroups, 1), (NumEnqueuedSubgroups, 1)];
    for (input, value) in sizes.into_iter().chain([(SubgroupId, 0)]) {
        assert_eq!(results(|k| k.m.input(k.m.int, input)), [value; ITEMS], "{input:?}");
    }
    let masks = [SubgroupEqMask, SubgroupLtMask, SubgroupLeMask, SubgroupGeMask, SubgroupGtMask];
    let third = |input| {
        results(|k| {
            let mask = k.m.input(k.ballot, input);
            k.m.value(Op::CompositeExtract, k.m.int, &[mask, 0])
        })[2]
    };
    assert_eq!(masks.map(third), [4, 3, 7, 0xfc, 0xf8]);
}

#[test]
fn GivenIntegerArithmeticWhenCombiningThenSignAndFormAreKept() {
    for (op, form, wanted) in [
        (Op::GroupIAdd, Reduce, [3; ITEMS]),
        (Op::GroupSMin, InclusiveScan, [-2; ITEMS]),
        (Op::GroupUMin, InclusiveScan, [-2, -2, 0, 0, 0, 0]),
        (Op::GroupNonUniformSMax, ExclusiveScan, [i32::MIN, -2, -1, 0, 1, 2]),
        (Op::GroupNonUniformUMax, Reduce, [-1; ITEMS]),
        (Op::GroupNonUniformIMul, ClusteredReduce, [2, 2, 0, 0, 6, 6]),
        (Op::GroupNonUniformBitwiseAnd, ClusteredReduce, [-2, -2, 0, 0, 2, 2]),
        (Op::GroupNonUniformBitwiseOr, ClusteredReduce, [-1, -1, 1, 1, 3, 3]),
        (Op::GroupNonUniformBitwiseXor, InclusiveScan, [-2, 1, 1, 0, 2, 1]),
    ] {
        let found = results(|k| {
            let operands = [form as u32, k.lane_plus(-2), k.m.integer(2)];
            k.run(op, k.m.int, &operands[..if form == ClusteredReduce { 3 } else { 2 }])
        });
        assert_eq!(found, wanted, "{op:?}");
    }
}

#[test]
fn GivenFloatArithmeticWhenReducingThenEveryItemGetsTheResult() {
    use Op::{GroupFAdd, GroupFMax, GroupNonUniformFMin, GroupNonUniformFMul};
    let reduce = |op| {
        results(|k| {
            let number = k.lane_plus(1);
            let number = k.m.value(Op::ConvertSToF, k.m.float, &[number]);
            let total = k.run(op, k.m.float, &[Reduce as u32, number]);
            k.m.value(Op::ConvertFToS, k.m.int, &[total])
        })
    };
    let found = [GroupFAdd, GroupNonUniformFMul, GroupNonUniformFMin, GroupFMax].map(reduce);
    assert_eq!(found, [21, 720, 1, 6].map(|total| [total; ITEMS]));
}

#[test]
fn GivenShufflesWhenRunningThenEachItemReadsItsSource() {
    for (op, operands, wanted) in [
        (Op::GroupBroadcast, &[3][..], [13; 4]),
        (Op::GroupNonUniformBroadcast, &[5], [15; 4]),
        (Op::GroupNonUniformBroadcastFirst, &[], [10; 4]),
        (Op::GroupNonUniformShuffle, &[1], [11; 4]),
        (Op::GroupNonUniformShuffleXor, &[1], [10, 13, 12, 15]),
        (Op::GroupNonUniformShuffleUp, &[1], [10, 11, 12, 13]),
        (Op::GroupNonUniformShuffleDown, &[1], [12, 13, 14, 15]),
        (Op::GroupNonUniformRotateKHR, &[7], [10, 11, 12, 13]),
        (Op::GroupNonUniformRotateKHR, &[1, 4], [12, 13, 10, 15]),
    ] {
        let found = results(|k| {
            let (value, relaxed) = (k.lane_plus(10), k.m.integer(0));
            k.m.statement(Op::ControlBarrier, &[k.scope, k.scope, relaxed]);
            let rest = operands.iter().map(|&it| k.m.integer(it));
            let operands: Vec<u32> = [value].into_iter().chain(rest).collect();
            k.run(op, k.m.int, &operands)
        });
        assert_eq!(found[1..5], wanted, "{op:?}");
    }
}

#[test]
fn GivenVotesWhenOnlyLaterItemsAgreeThenEachInstructionCountsThem() {
    for (op, form, wanted) in [
        (Op::GroupAny, None, [1; ITEMS]),
        (Op::GroupNonUniformAll, None, [0; ITEMS]),
        (Op::GroupNonUniformAllEqual, None, [0; ITEMS]),
        (Op::GroupNonUniformLogicalOr, Some(ExclusiveScan), [0, 0, 0, 0, 1, 1]),
        (Op::GroupNonUniformLogicalAnd, Some(ExclusiveScan), [1, 0, 0, 0, 0, 0]),
        (Op::GroupNonUniformLogicalXor, Some(InclusiveScan), [0, 0, 0, 1, 0, 1]),
    ] {
        let found = results(|k| {
            let operands = form.map(|form| form as u32).into_iter().chain([k.lane_is_above(2)]);
            k.test(op, &Vec::from_iter(operands))
        });
        assert_eq!(found, wanted, "{op:?}");
    }
    assert_eq!(results(|k| k.test(Op::GroupNonUniformElect, &[])), [1, 0, 0, 0, 0, 0]);
}

#[test]
fn GivenBallotWhenInspectingItThenItHasTheBitsOfTheLaterItems() {
    let inspect = |ask: fn(&mut Kernel, u32) -> u32| {
        results(|k| {
            let holds = k.lane_is_above(2);
            let ballot = k.run(Op::GroupNonUniformBallot, k.ballot, &[holds]);
            ask(k, ballot)
        })
    };
    use Op::*;
    assert_eq!(inspect(|k, it| k.test(GroupNonUniformInverseBallot, &[it])), [0, 0, 0, 1, 1, 1]);
    assert_eq!(
        inspect(|k, it| k.test(GroupNonUniformBallotBitExtract, &[it, k.scope])),
        [1; ITEMS]
    );
    assert_eq!(inspect(|k, it| k.run(GroupNonUniformBallotFindLSB, k.m.int, &[it])), [3; ITEMS]);
    assert_eq!(inspect(|k, it| k.run(GroupNonUniformBallotFindMSB, k.m.int, &[it])), [5; ITEMS]);
    let before =
        inspect(|k, it| k.run(GroupNonUniformBallotBitCount, k.m.int, &[ExclusiveScan as u32, it]));
    assert_eq!(before, [0, 0, 0, 0, 1, 2]);
}

#[test]
fn GivenUnofferedSizeWhenBuildingThenTheLogListsTheSizes() {
    let Outcome { log, program } = build(64, |k| k.lane);
    assert!(program.is_none() && log.contains("one of [8, 16, 32]"), "{log}");
}
