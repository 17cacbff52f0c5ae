//! The floating-point mode that a kernel runs in.

use gantry_ult::fixture::{Arg, Engine, KernelFixture};

#[test]
fn GivenDenormalResultWhenBuiltWithAndWithoutDenormsAreZeroThenOnlyTheOptionFlushesIt() {
    let source = "kernel void halve(global float *x) { x[get_global_id(0)] *= 0.5f; }";
    for (options, expected) in [("-cl-denorms-are-zero", 0), ("", 0x40_0000)] {
        let program = KernelFixture::with_options(source, options);
        for engine in Engine::targets() {
            let mut x = [f32::MIN_POSITIVE; 40];
            program.on(engine).run("halve", x.len(), &mut [Arg::output(&mut x)]);
            assert_eq!(x.map(f32::to_bits), [expected; 40], "{engine}");
        }
    }
}
