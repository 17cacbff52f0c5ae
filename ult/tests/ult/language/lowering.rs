//! What the IR says about the source.

use gantry_clc::Config;
use gantry_ir::{Flags, Inst, Linkage, Module, Op, Space, Unroll, verify_module};

use super::{build_with, module};

fn insts(module: &Module) -> impl Iterator<Item = &Inst> {
    let entry = &module.functions[module.kernels[0].entry];
    entry.blocks.values().flat_map(|block| &block.insts).map(|&value| &entry[value])
}

#[test]
fn GivenTheWholeLibraryWhenCompilingThenEveryDefinitionIsValid() {
    for relaxed_math in [false, true] {
        let library = gantry_clc::compile_library(relaxed_math).unwrap();
        assert!(library.functions.values().all(|function| function.linkage == Linkage::Internal));
        verify_module(&library).unwrap();
    }
}

#[test]
fn GivenFunctionsThatNoKernelReachesWhenBuildingThenOnlyAnObjectHasTheExportedOnes() {
    let source = "static int a(void) { return 1; } inline int b(void) { return 2; }
        int __attribute__((overloadable)) c(float2 x) { return 3; } int d(void);
        kernel void k(void) { if (0) d(); }";
    let names = |module: Module| Vec::from_iter(module.functions.into_iter().map(|it| it.1.name));

    assert_eq!(names(module(source)), ["k.entry"]);
    assert_eq!(
        names(build_with(source, &Config::default()).1.unwrap()),
        ["c(float2)", "k", "k.entry"]
    );
}

#[test]
fn GivenPrivateTableThatIsOnlyReadWhenLoweringThenItIsConstantMemory() {
    let module = module("kernel void k(global int *p) { int t[] = {1, 2, 3}; *p = t[*p]; }");
    let spaces: Vec<_> =
        insts(&module).filter_map(|inst| inst.op.mem()).map(|it| it.space).collect();

    assert_eq!(spaces, [Space::Global, Space::Constant, Space::Global]);
    assert!(module.functions[module.kernels[0].entry].slots.is_empty());
}

#[test]
fn GivenPackedAndVolatileTargetsWhenLoweringThenTheirAccessesSaySo() {
    let module = module(
        "struct __attribute__((packed)) s { char c; int i[2]; };
        kernel void k(global struct s *p, volatile local int *v, int n) { *v = p->i[n]; }",
    );
    let accesses =
        insts(&module).filter_map(|inst| inst.op.mem()).map(|it| (it.aligned, it.volatile));

    assert_eq!(accesses.collect::<Vec<_>>(), [(false, false), (true, true)]);
}

#[test]
fn GivenRelaxedMathWhenLoweringThenOnlySignedAndFloatArithmeticHasFlags() {
    let source = "kernel void k(int i, uint u, float f) { i + i; u + u; f + f; }";
    let module = build_with(source, &Config { unsafe_math: true, ..Config::default() }).1.unwrap();
    let flags = insts(&module).filter(|inst| matches!(inst.op, Op::Binary(_))).map(|it| it.flags);

    assert_eq!(flags.collect::<Vec<_>>(), [Flags::NO_SIGNED_WRAP, Flags::empty(), Flags::RELAXED]);
}

#[test]
fn GivenHintsWhenLoweringThenLoopHeadersAndUnlikelyBlocksCarryThem() {
    let module = module(
        "kernel void k(int n) {
        #pragma unroll
        while (n--) {}
        __attribute__((opencl_unroll_hint(2 + 2))) do {} while (n--);
        #pragma nounroll
        for (;;) if (__builtin_expect(n++, 0)) break;
    }",
    );
    let blocks = || module.functions[module.kernels[0].entry].blocks.values();
    let hints: Vec<_> =
        blocks().map(|block| block.unroll).filter(|&it| it != Unroll::Auto).collect();

    assert_eq!(hints, [Unroll::Full, Unroll::By(4), Unroll::By(1)]);
    assert_eq!(blocks().filter(|block| block.cold).count(), 1);
}

#[test]
fn GivenParametersOfManyKindsWhenDescribingAKernelThenNamesAndOffsetsAreTheSpecifiedOnes() {
    let module = module("typedef float real; struct s { char c[9]; }; enum e { E };
        kernel __attribute__((reqd_work_group_size(4, 2, 1))) __attribute__((vec_type_hint(int4)))
        void k(global const real *restrict a, unsigned b, struct s c, enum e d, local uint4 e[]) {}");
    let kernel = &module.kernels[0];
    let args: Vec<_> = kernel.args.iter().map(|arg| (&arg.type_name[..], arg.offset)).collect();

    assert_eq!(
        args,
        [("real*", 0), ("uint", 16), ("struct s", 24), ("enum e", 40), ("uint4*", 48)]
    );
    assert_eq!(kernel.required_local_size, Some([4, 2, 1]));
    assert_eq!(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(int4)");
}
