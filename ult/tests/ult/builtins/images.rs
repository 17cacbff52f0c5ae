//! Reading, sampling, writing and querying images.

use gantry_compiler::Target;
use gantry_runtime::{ChannelOrder as Order, ChannelType as Type, Format, Image, Shape};
use gantry_ult::fixture::{Arg, Engine, KernelFixture};

const NORMALIZED: u32 = 1;
const EDGE: u32 = 2;
const BORDER: u32 = 4;
const REPEAT: u32 = 6;
const MIRROR: u32 = 8;
const NEAREST: u32 = 0x10;
const LINEAR: u32 = 0x20;

fn packed(shape: Shape, order: Order, channel_type: Type, size: [usize; 3]) -> Image {
    Image::new(shape, Format::new(order, channel_type).unwrap(), size, 0, 0).unwrap()
}

/// The program on each engine, and unspecialised, as a first launch runs it.
fn variants(source: &str) -> Vec<KernelFixture> {
    let program = KernelFixture::with_options(source, "-cl-std=CL3.0");
    let general = Engine::Compiled { target: Target::Cranelift, packets: None, general: true };
    Engine::each().chain([general]).map(|engine| program.on(engine)).collect()
}

fn pixels(image: Image, data: &mut [impl bytemuck::Pod]) -> Arg<'_> {
    Arg::Image(image, bytemuck::cast_slice_mut(data))
}

/// The suffix of the functions that read and write a format, and the type that they take.
fn function_for(format: Format) -> (&'static str, &'static str) {
    match format.channel_type() {
        Type::Signed8 | Type::Signed16 | Type::Signed32 => ("i", "int4"),
        Type::Unsigned8 | Type::Unsigned16 | Type::Unsigned32 => ("ui", "uint4"),
        _ => ("f", "float4"),
    }
}

#[test]
fn GivenKnownPixelsWhenReadingThenChannelsAreOrderedScaledAndCompleted() {
    let cases: [(Order, Type, &[u8], [f32; 4]); 12] = [
        (Order::Rgba, Type::Unorm8, &[0, 51, 102, 255], [0.0, 0.2, 0.4, 1.0]),
        (Order::Bgra, Type::Unorm8, &[0, 51, 102, 255], [0.4, 0.2, 0.0, 1.0]),
        (Order::Argb, Type::Snorm8, &[0x80, 0x81, 0, 0x7f], [-1.0, 0.0, 1.0, -1.0]),
        (Order::A, Type::Unorm8, &[51], [0.0, 0.0, 0.0, 0.2]),
        (Order::Ra, Type::Unorm16, &[255, 255, 0x33, 0x33], [1.0, 0.0, 0.0, 0.2]),
        (Order::Intensity, Type::Half, &[0, 0xc0], [-2.0; 4]),
        (Order::Luminance, Type::Float, &[0, 0, 0x40, 0x40], [3.0, 3.0, 3.0, 1.0]),
        (Order::Rgba, Type::Half, &[0, 0x3c, 0, 0x40, 0, 0x42, 0, 0x44], [1.0, 2.0, 3.0, 4.0]),
        (Order::Rgb, Type::Unorm565, &[0x1f, 0x00], [0.0, 0.0, 1.0, 1.0]),
        (Order::Rgb, Type::Unorm555, &[0x00, 0xfc], [1.0, 0.0, 0.0, 1.0]),
        (Order::Rgba, Type::Unorm1010102, &[0x01, 0xf0, 0x3f, 0], [0.0, 1.0, 0.0, 1.0 / 3.0]),
        (Order::Srgba, Type::Unorm8, &[5, 128, 255, 51], [0.001_517_6, 0.215_860_5, 1.0, 0.2]),
    ];
    let source =
        "kernel void test(image1d_t image, global float4 *out) { *out = read_imagef(image, 0); }";
    for program in variants(source) {
        for (order, channel_type, pixel, expected) in cases {
            let (image, mut got) = (packed(Shape::Line, order, channel_type, [1; 3]), [9f32; 4]);
            program.run(
                "test",
                1,
                &mut [pixels(image, &mut pixel.to_vec()), Arg::output(&mut got)],
            );
            let close = got.iter().zip(expected).all(|(got, wanted)| (got - wanted).abs() < 1e-6);
            assert!(close, "{order:?} {channel_type:?} gave {got:?} on {}", program.engine());
        }
    }
}

#[test]
fn GivenEveryFormatWhenAKernelWritesColoursThenItStoresWhatTheHostEncodesAndReadsThemBack() {
    let floats =
        [[0.25, 0.7, 0.001, 1.0], [-3.0, 1e9, -0.3, 0.0]].map(|color| color.map(f32::to_bits));
    let integers =
        [[1, 100, 40_000, 7], [-1, -200, i32::MIN, 300]].map(|color| color.map(|x| x as u32));
    for (suffix, ty) in [("f", "float4"), ("i", "int4"), ("ui", "uint4")] {
        let programs = variants(&format!(
            "kernel void test(read_write image2d_t image, global const {ty} *colors) {{
                 int x = get_global_id(0);
                 write_image{suffix}(image, (int2)(x, 0), colors[x]);
                 atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
                 write_image{suffix}(image, (int2)(x, 1), read_image{suffix}(image, (int2)(x, 0)));
             }}"
        ));
        // The most negative integer of a normalised format reads as its neighbour does.
        let colors = |format: Format| match format.channel_type() {
            Type::Snorm8 | Type::Snorm16 => [floats[0], [-1.0, 1e9, -0.3, 0.0].map(f32::to_bits)],
            _ if suffix == "f" => floats,
            _ => integers,
        };
        for format in Format::all().filter(|&format| function_for(format) == (suffix, ty)) {
            let image = Image::new(Shape::Plane, format, [2, 2, 1], 0, 0).unwrap();
            let colors = colors(format);
            let expected = colors.map(|color| format.encode(color)).concat().repeat(2);
            // The widest specialised code and the general code.
            for program in programs.iter().rev().take(2) {
                let mut data = vec![0xa5u8; image.bytes()];
                program.run("test", 2, &mut [pixels(image, &mut data), Arg::input(&colors)]);
                assert_eq!(data, expected, "{format:?} on {}", program.engine());
            }
        }
    }
}

/// Samples a line of the values 10, 20, 30 and 40.
#[track_caller]
fn check_line(sampler: u32, cases: &[(f32, f32)]) {
    let source = "kernel void test(image1d_t image, sampler_t sampler, global float *data) {
                      size_t i = get_global_id(0);
                      data[i] = read_imagef(image, sampler, data[i]).x;
                  }";
    let (positions, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    let image = packed(Shape::Line, Order::R, Type::Float, [4, 1, 1]);
    for program in variants(source) {
        let (mut line, mut data) = ([10f32, 20.0, 30.0, 40.0], positions.clone());
        let args = &mut [pixels(image, &mut line), Arg::value(sampler), Arg::output(&mut data)];
        program.run("test", cases.len(), args);
        assert_eq!(data, expected, "{}", program.engine());
    }
}

#[test]
fn GivenPositionsPastTheEndsWhenSamplingTheNearestThenEachAddressingModeIsFollowed() {
    check_line(NEAREST | EDGE, &[(-1e30, 10.), (-0.5, 10.), (1.99, 20.), (4., 40.), (1e30, 40.)]);
    check_line(NEAREST | BORDER, &[(-0.5, 0.), (0., 10.), (3.99, 40.), (4., 0.), (1e30, 0.)]);
    check_line(NEAREST | NORMALIZED | REPEAT, &[(-0.1, 40.), (-1e-9, 10.), (1., 10.), (7.6, 30.)]);
    check_line(NEAREST | NORMALIZED | MIRROR, &[(-0.3, 20.), (1., 40.), (1.3, 30.), (2.3, 20.)]);
}

#[test]
fn GivenPositionsAtTheEndsWhenFilteringThenEachAddressingModeGivesTheNeighbour() {
    check_line(LINEAR | EDGE, &[(0., 10.), (1.25, 17.5), (2.5, 30.), (4., 40.)]);
    check_line(LINEAR | BORDER, &[(-1., 0.), (0., 5.), (4.25, 10.)]);
    check_line(LINEAR | NORMALIZED | REPEAT, &[(0., 25.), (0.5, 25.), (1.9375, 32.5)]);
    check_line(LINEAR | NORMALIZED | MIRROR, &[(0., 10.), (1., 40.), (1.25, 35.)]);
}

#[test]
fn GivenUndefinedPositionsWhenSamplingThenNoMemoryOutsideTheImageIsRead() {
    check_line(NEAREST, &[(-1e9, 0.), (5e8, 0.), (f32::INFINITY, 0.), (f32::NAN, 0.)]);
    check_line(LINEAR, &[(0., 5.), (9., 0.)]);
    check_line(NEAREST | NORMALIZED | REPEAT, &[(f32::NAN, 10.), (f32::NEG_INFINITY, 10.)]);
}

#[test]
fn GivenBorderWhenTheOrderHasNoAlphaThenItIsOpaque() {
    let source = "const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
                  kernel void test(image2d_t image, global int4 *out) {
                      *out = read_imagei(image, border, (int2)(0, 1));
                  }";
    for program in variants(source) {
        for (order, alpha) in [(Order::Rg, 1), (Order::Ra, 0)] {
            let (image, mut out) = (packed(Shape::Plane, order, Type::Signed8, [1; 3]), [9; 4]);
            program.run("test", 1, &mut [pixels(image, &mut [5u8, 6]), Arg::output(&mut out)]);
            assert_eq!(out, [0, 0, 0, alpha], "{}", program.engine());
        }
    }
}

#[test]
fn GivenTheSamePixelsWhenFilteringThenAVolumeBlendsSlicesAndAnArrayPicksALayer() {
    let source = "const sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
                  kernel void test(image3d_t volume, image2d_array_depth_t layers, global float *out) {
                      out[0] = read_imagef(volume, smooth, (float4)(0.75f, 1, 1.25f, 0)).x;
                      out[1] = read_imagef(layers, smooth, (float4)(0.75f, 1, 0.5f, 0));
                      out[2] = read_imagef(layers, smooth, (float4)(0.75f, 1, 9, 0));
                      out[3] = read_imagef(layers, smooth, (int4)(1, 0, -3, 0));
                  }";
    let volume = packed(Shape::Volume, Order::R, Type::Float, [2; 3]);
    let layers = packed(Shape::PlaneArray, Order::Depth, Type::Float, [2; 3]);
    let ramp: [f32; 8] = std::array::from_fn(|i| i as f32);
    for program in variants(source) {
        let (mut first, mut second, mut out) = (ramp, ramp, [0f32; 4]);
        let args =
            &mut [pixels(volume, &mut first), pixels(layers, &mut second), Arg::output(&mut out)];
        program.run("test", 1, args);
        assert_eq!(out, [4.25, 1.25, 5.25, 1.0], "{}", program.engine());
    }
}

#[test]
fn GivenMoreItemsThanPixelsWhenWritingThenThePaddingAndWhatLiesBeyondAreKept() {
    let source = "kernel void test(write_only image1d_array_t image) {
                      int2 at = (int2)(get_global_id(0) % 8 - 2, get_global_id(0) / 8 - 1);
                      write_imageui(image, at, 10 * at.y + at.x);
                  }";
    let format = Format::new(Order::R, Type::Unsigned8).unwrap();
    let image = Image::new(Shape::LineArray, format, [3, 2, 1], 0, 6).unwrap();
    for program in variants(source) {
        let mut data = [99u8; 12];
        program.run("test", 40, &mut [pixels(image, &mut data)]);
        assert_eq!(data, [0, 1, 2, 99, 99, 99, 10, 11, 12, 99, 99, 99], "{}", program.engine());
    }
}

#[test]
fn GivenAnImageWhenAKernelQueriesItThenItGetsTheSizesAndTheFormat() {
    let source = "kernel void test(write_only image2d_array_t image, global int *out) {
                      vstore2(get_image_dim(image), 0, out);
                      out[2] = get_image_array_size(image);
                      out[3] = get_image_channel_order(image) == CLK_BGRA;
                      out[4] = get_image_channel_data_type(image) == CLK_SNORM_INT8;
                  }";
    let image = packed(Shape::PlaneArray, Order::Bgra, Type::Snorm8, [5, 3, 2]);
    for program in variants(source) {
        let mut out = [0; 5];
        program.run("test", 1, &mut [pixels(image, &mut [0u32; 30]), Arg::output(&mut out)]);
        assert_eq!(out, [5, 3, 2, 1, 1], "{}", program.engine());
    }
}

#[test]
fn GivenHalfColoursWhenReadingAndWritingThenTheyConvertAsFloatsDo() {
    let source = "kernel void test(image1d_t from, write_only image1d_t to) {
                      write_imageh(to, 0, read_imageh(from, 0) * 0.5h);
                  }";
    let [from, to] =
        [Type::Unorm8, Type::Float].map(|ty| packed(Shape::Line, Order::Rgba, ty, [1; 3]));
    for program in variants(source) {
        let mut out = [9f32; 4];
        program.run("test", 1, &mut [pixels(from, &mut [0u8, 85, 255, 255]), pixels(to, &mut out)]);
        assert_eq!(out, [0.0, 1365.0 / 8192.0, 0.5, 0.5], "{}", program.engine());
    }
}
