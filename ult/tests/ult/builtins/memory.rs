//! Vector loads and stores, group copies, and queries of address spaces.

use gantry_ult::fixture::{Arg, Grid, KernelFixture};
use half::f16;

#[test]
fn GivenUnalignedVectorsOfThreeWhenLoadingAndStoringThenTheyArePacked() {
    let program = KernelFixture::new(
        "kernel void test(constant short *in, global short *out) {
             short staged[4];
             vstore3(vload3(get_global_id(0), in + 1).zyx, 0, staged + 1);
             vstore3(vload3(0, staged + 1), get_global_id(0), out + 1);
         }",
    );
    for program in program.on_each_engine() {
        let mut out = [-1i16; 8];
        let input: [i16; 7] = [0, 1, 2, 3, 4, 5, 6];
        program.run("test", 2, &mut [Arg::input(&input), Arg::output(&mut out)]);
        assert_eq!(out, [-1, 3, 2, 1, 6, 5, 4, -1], "{}", program.engine());
    }
}

#[test]
fn GivenEveryKindOfHalfWhenLoadingAndStoringItThenItsValueIsKept() {
    let program = KernelFixture::new(
        "kernel void test(global const half *in, global float4 *wide, global half *out) {
             size_t i = get_global_id(0);
             wide[i] = vload_half4(i, in);
             vstore_half4(wide[i], i, out);
         }",
    );
    let numbers = (0..=u16::MAX).step_by(31).filter(|&bits| !f16::from_bits(bits).is_nan());
    let input: Vec<u16> =
        [0x7c00, 0xfc00, 0x8000, 1].into_iter().chain(numbers).take(2000).collect();
    let expected: Vec<u32> = input.iter().map(|&x| f16::from_bits(x).to_f32().to_bits()).collect();
    for program in program.on_each_engine() {
        let (mut wide, mut out) = (vec![0u32; 2000], vec![0u16; 2000]);
        let args = &mut [Arg::input(&input), Arg::output(&mut wide), Arg::output(&mut out)];
        program.run("test", 500, args);
        assert!(wide == expected && out == input, "{}", program.engine());
    }
}

#[test]
fn GivenValuesBetweenHalvesWhenStoringThenEachRoundingModeIsFollowed() {
    let program = KernelFixture::new(
        "kernel void test(global const double *in, global half *out) {
             size_t i = get_global_id(0);
             vstore_half_rte(in[i], 4 * i, out);
             vstore_half_rtz(in[i], 4 * i + 1, out);
             vstore_half_rtp(in[i], 4 * i + 2, out);
             vstore_half_rtn(in[i], 4 * i + 3, out);
         }",
    );
    let tie = 1.0 + 2f64.powi(-11);
    let (input, expected): (Vec<f64>, Vec<[u16; 4]>) = [
        (tie, [0x3c00, 0x3c00, 0x3c01, 0x3c00]),
        // Rounding to float first would make this a tie.
        (tie + 1e-12, [0x3c01, 0x3c00, 0x3c01, 0x3c00]),
        (-1.0 - 1e-12, [0xbc00, 0xbc00, 0xbc00, 0xbc01]),
        (1e300, [0x7c00, 0x7bff, 0x7c00, 0x7bff]),
        (-1e-300, [0x8000, 0x8000, 0x8000, 0x8001]),
        (f64::NEG_INFINITY, [0xfc00; 4]),
    ]
    .into_iter()
    .unzip();
    for program in program.on_each_engine() {
        let mut out = vec![[0u16; 4]; input.len()];
        program.run("test", input.len(), &mut [Arg::input(&input), Arg::output(&mut out)]);
        assert_eq!(out, expected, "{}", program.engine());
    }
}

#[test]
fn GivenAlignedHalfVectorsOfThreeWhenLoadingAndStoringThenTheyAreFourApart() {
    let program = KernelFixture::new(
        "kernel void test(global half *data) { vstorea_half3(vloada_half3(1, data), 2, data); }",
    );
    let mut data: [u16; 12] = std::array::from_fn(|i| i as u16);
    program.run("test", 1, &mut [Arg::output(&mut data)]);
    assert_eq!(data, [0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 11]);
}

#[test]
fn GivenMoreElementsThanItemsWhenCopyingAsynchronouslyThenAllArrive() {
    let program = KernelFixture::new(
        "kernel void test(global const int3 *in, global int3 *out) {
             local int3 tile[13];
             prefetch(in, 13);
             event_t event = async_work_group_copy(tile, in, 13, 0);
             wait_group_events(1, &event);
             event = async_work_group_strided_copy(out, tile, 13, 2, 0);
             wait_group_events(1, &event);
         }",
    );
    let input: [[i32; 4]; 13] = std::array::from_fn(|i| [1, 2, 3, 4].map(|x| x + 10 * i as i32));
    for program in program.on_each_engine() {
        let mut out = [[0; 4]; 25];
        let grid = Grid::new([3, 2]).local([3, 2]);
        program.run("test", grid, &mut [Arg::input(&input), Arg::output(&mut out)]);
        let expected = std::array::from_fn(|i| if i % 2 == 0 { input[i / 2] } else { [0; 4] });
        assert_eq!(out, expected, "{}", program.engine());
    }
}

#[test]
fn GivenGenericPointersWhenAskingForTheirSpaceThenEachIsRecognised() {
    let program = KernelFixture::with_options(
        "int describe(int *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
         kernel void test(global int *out) {
             local int shared;
             int own;
             int *pointers[] = {out, &shared, &own};
             int *p = pointers[get_global_id(0) % 3];
             out[get_global_id(0)] = describe(p) + 8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);
         }",
        "-cl-std=CL3.0",
    );
    for program in program.on_each_engine() {
        let mut out = [0; 6];
        program.run("test", 6, &mut [Arg::output(&mut out)]);
        assert_eq!(out, [1, 10, 4, 1, 10, 4], "{}", program.engine());
    }
}
