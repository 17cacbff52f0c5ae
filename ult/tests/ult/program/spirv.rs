//! The SPIR-V reader.

use std::{env, fs};

use gantry_compiler::{Il, Options, Outcome, Program, ProgramKind};
use gantry_ult::fixture::SpirvModule;
use spirv::{
    BuiltIn, Capability, Decoration, GroupOperation, LinkageType, Op, OpenclStd100Op as Std, Scope,
    StorageClass,
};

use super::{link, object, result_of};

/// Writes part of a kernel, and gives its result.
type Body = fn(&mut SpirvModule) -> u32;

fn module(body: impl FnOnce(&mut SpirvModule) -> u32) -> Vec<u8> {
    let mut module = SpirvModule::default();
    let result = body(&mut module);
    module.finish(result)
}

fn build(bytes: &[u8]) -> Outcome {
    Il::parse(bytes).unwrap().translate(&Options::default(), ProgramKind::Executable)
}

#[track_caller]
fn run(body: impl FnOnce(&mut SpirvModule) -> u32) -> i32 {
    let Outcome { log, program } = build(&module(body));
    result_of(&program.expect(&log))
}

#[track_caller]
fn assert_refused(cause: &str, body: impl FnOnce(&mut SpirvModule) -> u32) {
    let Outcome { log, program } = build(&module(body));
    assert!(program.is_none() && log.starts_with("error: ") && log.contains(cause), "{log}");
}

fn standard(m: &mut SpirvModule, op: Std, ty: u32, operands: &[u32]) -> u32 {
    let set = m.named(Op::ExtInstImport, &SpirvModule::string("OpenCL.std"));
    m.value(Op::ExtInst, ty, &[&[set, op as u32], operands].concat())
}

/// 0 + 1 + 2 + 3 + 4, in a loop that a switch ends. The exit is written before the loop.
fn looping(m: &mut SpirvModule) -> u32 {
    let [header, exit, last, next, total] = [(); 5].map(|()| m.id());
    let [zero, one] = [0, 1].map(|it| m.integer(it));
    m.statement(Op::Branch, &[header]);
    m.statement(Op::Label, &[exit]);
    let result = m.value(Op::CopyObject, m.int, &[total]);
    m.statement(Op::Branch, &[last]);
    m.statement(Op::Label, &[header]);
    let counter = m.value(Op::Phi, m.int, &[zero, m.start, next, header]);
    let sum = m.value(Op::Phi, m.int, &[zero, m.start, total, header]);
    m.statement(Op::IAdd, &[m.int, total, sum, counter]);
    m.statement(Op::IAdd, &[m.int, next, counter, one]);
    m.statement(Op::Switch, &[next, header, 9, exit, 5, exit, 2, header]);
    m.statement(Op::Label, &[last]);
    result
}

/// Reads 30 from a copy of a table, at an index that a constant operation gives.
fn table(m: &mut SpirvModule) -> u32 {
    let [one, three, a, b, c] = [1, 3, 10, 20, 30].map(|it| m.integer(it));
    let array = m.named(Op::TypeArray, &[m.int, three]);
    let items = m.global(Op::ConstantComposite, array, &[a, b, c]);
    let [fixed, private] = [StorageClass::UniformConstant, StorageClass::Function];
    let [to_table, to_copy, to_item] =
        [(fixed, array), (private, array), (private, m.int)].map(|it| m.pointer(it.0, it.1));
    let table = m.global(Op::Variable, to_table, &[fixed as u32, items]);
    let index = m.global(Op::SpecConstantOp, m.int, &[Op::ISub as u32, three, one]);
    let copy = m.value(Op::Variable, to_copy, &[private as u32]);
    m.statement(Op::CopyMemory, &[copy, table]);
    let item = m.value(Op::AccessChain, to_item, &[copy, index]);
    m.value(Op::Load, m.int, &[item])
}

/// `abs((int2)(-7, 2)).yx.y`, which is 7.
fn vectors(m: &mut SpirvModule) -> u32 {
    let (pair, parts) = (m.named(Op::TypeVector, &[m.int, 2]), [-7, 2].map(|it| m.integer(it)));
    let vector = m.value(Op::CompositeConstruct, pair, &parts);
    let sizes = standard(m, Std::s_abs, pair, &[vector]);
    let swapped = m.value(Op::VectorShuffle, pair, &[sizes, sizes, 1, 2]);
    m.value(Op::CompositeExtract, m.int, &[swapped, 1])
}

/// Adds 4 and then the group's sum of `work_dim` to `out`, which gives 5.
fn together(m: &mut SpirvModule) -> u32 {
    let [group, relaxed, four] = [Scope::Workgroup as i32, 0, 4].map(|it| m.integer(it));
    let dimensions = m.input(m.int, BuiltIn::WorkDim);
    m.value(Op::AtomicIAdd, m.int, &[m.out, group, relaxed, four]);
    m.statement(Op::ControlBarrier, &[group, group, relaxed]);
    let sum = m.value(Op::GroupIAdd, m.int, &[group, GroupOperation::Reduce as u32, dimensions]);
    m.value(Op::AtomicIAdd, m.int, &[m.out, group, relaxed, sum]);
    m.value(Op::AtomicLoad, m.int, &[m.out, group, relaxed])
}

/// Passes `(int2)(3, 4)` to the import `f`, and gives the second lane of its result.
fn importing(m: &mut SpirvModule) -> u32 {
    let (pair, parts) = (m.named(Op::TypeVector, &[m.int, 2]), [3, 4].map(|it| m.integer(it)));
    let signature = m.named(Op::TypeFunction, &[pair, pair]);
    let function = m.global(Op::Function, pair, &[0, signature]);
    m.global(Op::FunctionParameter, pair, &[]);
    m.declare(Op::FunctionEnd, &[]);
    m.decorate(function, Decoration::LinkageAttributes, &[b'f'.into(), LinkageType::Import as u32]);
    let vector = m.value(Op::CompositeConstruct, pair, &parts);
    let result = m.value(Op::FunctionCall, pair, &[function, vector]);
    m.value(Op::CompositeExtract, m.int, &[result, 1])
}

/// `(int)(fabs(-(2048.0h + 3.0h)) * (half)2.0)`, whose sum rounds to 2052.
fn halves(m: &mut SpirvModule) -> u32 {
    let (half, double) = (m.named(Op::TypeFloat, &[16]), m.named(Op::TypeFloat, &[64]));
    let parts = [0x6800, 0x4200].map(|bits| m.global(Op::Constant, half, &[bits]));
    let sum = m.value(Op::FAdd, half, &parts);
    let negated = m.value(Op::FNegate, half, &[sum]);
    let size = standard(m, Std::fabs, half, &[negated]);
    let two = m.global(Op::Constant, double, &[0, 0x4000_0000]);
    let two = m.value(Op::FConvert, half, &[two]);
    let product = m.value(Op::FMul, half, &[size, two]);
    m.value(Op::ConvertFToS, m.int, &[product])
}

/// Reverses 3, sets its third byte to -1, and adds that byte to `dot(the result, (char4)2)`.
fn bits(m: &mut SpirvModule) -> u32 {
    let [three, ones, eight, sixteen, twos] = [3, -1, 8, 16, 0x0202_0202].map(|it| m.integer(it));
    let reversed = m.value(Op::BitReverse, m.int, &[three]);
    let word = m.value(Op::BitFieldInsert, m.int, &[reversed, ones, sixteen, eight]);
    let byte = m.value(Op::BitFieldSExtract, m.int, &[word, sixteen, eight]);
    m.value(Op::SDotAccSat, m.int, &[word, twos, byte, 0])
}

#[test]
fn GivenHalvesWhenComputingThenEachInstructionRoundsToHalf() {
    assert_eq!(run(halves), 4104);
}

#[test]
fn GivenBitFieldsAndADotProductWhenRunningThenBytesKeepTheirSigns() {
    assert_eq!(run(bits), 2 * (-64 - 1) - 1);
}

#[test]
fn GivenVectorsOfBytesWhenAccumulatingIntoAShortThenItSaturatesAtThatWidth() {
    for (op, expected) in
        [(Op::UDotAccSat, 0xffff), (Op::SUDotAccSat, 0x8000), (Op::SDotAccSat, 0x8004)]
    {
        let result = run(|m| {
            let [byte, short] = [8, 16].map(|bits| m.named(Op::TypeInt, &[bits, 0]));
            let bytes = m.named(Op::TypeVector, &[byte, 4]);
            let [ones, zero] = [0xff, 0].map(|bits| m.global(Op::Constant, byte, &[bits]));
            let x = m.global(Op::ConstantComposite, bytes, &[ones, zero, zero, zero]);
            let start = m.global(Op::Constant, short, &[0x8003]);
            let sum = m.value(op, short, &[x, x, start]);
            m.value(Op::UConvert, m.int, &[sum])
        });
        assert_eq!(result, expected, "{op:?}");
    }
}

#[test]
fn GivenTwoReadingsOfTheClockWhenComparingThenTheSecondIsNotEarlier() {
    let result = run(|m| {
        let (long, [scope, zero]) =
            (m.named(Op::TypeInt, &[64, 0]), [Scope::Device as i32, 0].map(|it| m.integer(it)));
        let pair = m.named(Op::TypeVector, &[m.int, 2]);
        let [first, second] = [long, pair].map(|ty| m.value(Op::ReadClockKHR, ty, &[scope]));
        let second = m.value(Op::Bitcast, long, &[second]);
        let is_in_order = m.value(Op::ULessThanEqual, m.bool, &[first, second]);
        m.value(Op::Select, m.int, &[is_in_order, scope, zero])
    });
    assert_eq!(result, 1);
}

#[test]
fn GivenLoopWhoseBlocksAreOutOfOrderWhenRunningThenItsPhisCarryTheSum() {
    assert_eq!(run(looping), 10);
}

#[test]
fn GivenConstantTableWhenCopyingAndIndexingItThenTheItemIsRead() {
    assert_eq!(run(table), 30);
}

#[test]
fn GivenExtendedInstructionOnAVectorWhenRunningThenItsBuiltInGivesEachLane() {
    assert_eq!(run(vectors), 7);
}

#[test]
fn GivenAtomicsAroundAGroupSumWhenRunningThenBothAreAdded() {
    assert_eq!(run(together), 5);
}

#[test]
fn GivenOperandsOfOppositeSignsWhenTakingRemaindersThenModFollowsTheDivisor() {
    for (op, expected) in [(Op::SRem, -1), (Op::SMod, 2)] {
        let result = run(|m| {
            let operands = [-7, 3].map(|it| m.integer(it));
            m.value(op, m.int, &operands)
        });
        assert_eq!(result, expected, "{op:?}");
    }
    for (op, expected) in [(Op::FRem, -1), (Op::FMod, 2)] {
        let result = run(|m| {
            let operands = [-7.0, 3.0].map(|it| m.real(it));
            let remainder = m.value(op, m.float, &operands);
            m.value(Op::ConvertFToS, m.int, &[remainder])
        });
        assert_eq!(result, expected, "{op:?}");
    }
}

#[test]
fn GivenEachFloatComparisonWhenRunningThenOnlyTheUnorderedOnesHoldForNan() {
    // A bit each for less, equal and greater.
    let comparisons = [
        (Op::FOrdLessThan, Op::FUnordLessThan, 0b100),
        (Op::FOrdLessThanEqual, Op::FUnordLessThanEqual, 0b110),
        (Op::FOrdEqual, Op::FUnordEqual, 0b010),
        (Op::FOrdNotEqual, Op::FUnordNotEqual, 0b101),
        (Op::FOrdGreaterThanEqual, Op::FUnordGreaterThanEqual, 0b011),
        (Op::FOrdGreaterThan, Op::FUnordGreaterThan, 0b001),
    ];
    let outcomes = |op| {
        run(|m| {
            let ([zero, one], y) = ([0, 1].map(|it| m.integer(it)), m.real(2.0));
            [f32::NAN, 1.0, 2.0, 3.0].into_iter().fold(zero, |bits, x| {
                let x = m.real(x);
                let holds = m.value(op, m.bool, &[x, y]);
                let bit = m.value(Op::Select, m.int, &[holds, one, zero]);
                let moved = m.value(Op::ShiftLeftLogical, m.int, &[bits, one]);
                m.value(Op::BitwiseOr, m.int, &[moved, bit])
            })
        })
    };
    for (ordered, unordered, bits) in comparisons {
        assert_eq!([outcomes(ordered), outcomes(unordered)], [bits, 0b1000 | bits], "{ordered:?}");
    }
}

#[test]
fn GivenImportWhenLinkingWithOpenClCAndReloadingThenVectorsPassBothWays() {
    let il = Il::parse(&module(importing)).unwrap();
    let caller = il.translate(&Options::default(), ProgramKind::Object).program.unwrap();
    let callee = object("int2 f(int2 v) { return v.yx * 10; }", "");

    let linked = link(&[caller, callee], "").program.unwrap();

    assert_eq!(result_of(&linked), 30);
    assert_eq!(result_of(&Program::from_binary(&linked.to_binary()).unwrap()), 30);
}

#[test]
fn GivenBigEndianModuleWhenBuildingThenItRunsAlike() {
    let mut bytes = module(vectors);
    bytes.chunks_mut(4).for_each(<[u8]>::reverse);
    assert_eq!(result_of(&build(&bytes).program.unwrap()), 7);
}

#[test]
fn GivenAbsentCapabilityWhenBuildingThenTheLogNamesIt() {
    for capability in [Capability::Shader, Capability::Pipes, Capability::NamedBarrier] {
        assert_refused(&format!("lacks the capability {capability:?}"), |m| {
            m.declare(Op::Capability, &[capability as u32]);
            m.integer(0)
        });
    }
}

#[test]
fn GivenInvalidModuleWhenBuildingThenTheLogNamesTheCause() {
    assert_refused("'f' is used by", importing);
    assert_refused("%999 is not defined", |_| 999);
    assert_refused("do not fit", |m| m.real(1.0));
    assert_refused("is not valid", |m| {
        let one = m.integer(1);
        m.value(Op::FAdd, m.int, &[one, one])
    });
    assert_refused("nest more than 255", |m| {
        (0..300).fold(m.int, |inner, _| m.named(Op::TypeStruct, &[inner]))
    });
    assert_refused("more than 65536 parts", |m| {
        let empty = m.named(Op::TypeStruct, &[]);
        let huge = (0..100).fold(empty, |half, _| m.named(Op::TypeStruct, &[half, half]));
        m.value(Op::Undef, huge, &[])
    });
}

/// `GANTRY_MUTATIONS` sets how many are tried, and `GANTRY_MODULES` names a folder of more originals.
#[test]
fn GivenMutatedModulesWhenBuildingThenEachBuildsOrGetsAnOrdinaryError() {
    let mut originals =
        Vec::from([looping as Body, table, vectors, together, importing, halves, bits].map(module));
    let files = env::var_os("GANTRY_MODULES").into_iter().flat_map(|it| fs::read_dir(it).unwrap());
    originals.extend(files.map(|file| fs::read(file.unwrap().path()).unwrap()));
    let (mut random, mut built, mut refused) = (fastrand::Rng::with_seed(1), 0, 0);
    for round in 0..env::var("GANTRY_MUTATIONS").map_or(5000, |it| it.parse().unwrap()) {
        let original = originals[round % originals.len()].as_chunks().0;
        let mut words: Vec<_> = original.iter().copied().map(u32::from_le_bytes).collect();
        for _ in 0..random.usize(1..=2) {
            let at = random.usize(5..words.len());
            words[at] = match random.u8(..5) {
                0 => words[at] ^ 1 << random.u32(..32),
                1 => words[at] & !0xffff | random.u32(..404),
                2 => words[random.usize(..words.len())],
                3 => words[at].wrapping_add_signed(random.i32(-9..10)),
                _ => random.u32(..30),
            };
        }
        let Ok(il) = Il::parse(bytemuck::cast_slice(&words)) else { continue };
        let Outcome { log, program } = il.translate(&Options::default(), ProgramKind::Executable);
        assert!(!log.contains("internal compiler error"), "round {round}: {log}");
        assert_eq!(program.is_none(), log.contains("error"), "round {round}: {log}");
        *(if program.is_some() { &mut built } else { &mut refused }) += 1;
    }
    assert!(built > 100 && refused > 1000, "{built} built and {refused} were refused");
}
