//! Images and samplers.

use gantry_ir::{Access, ImageDim, ImageType};
use spirv::{AccessQualifier, Dim, Op, SamplerAddressingMode, SamplerFilterMode};

use crate::Result;
use crate::binary::Operands;
use crate::library::Sign::Signed;
use crate::reader::{Head, Leaves, Reader, Value};
use crate::types::Kind;

/// An integer texel has no sign in SPIR-V, so the image's format gives it one.
const IS_SIGNED: &str = "get_image_channel_data_type(a0) <= CLK_SIGNED_INT32";

pub fn image_type(mut operands: Operands<'_>) -> Result<Kind> {
    let (_texel, dim) = (operands.word()?, operands.named(Dim::from_u32)?);
    let [depth, array, multisampled, _sampled, _format] = operands.words()?;
    ensure!(multisampled == 0, "the device lacks multisampled images");
    let (depth, array) = (depth == 1, array == 1);
    let dim = match (dim, array, depth) {
        (Dim::Dim1D, _, false) => ImageDim::One,
        (Dim::DimBuffer, false, false) => ImageDim::Buffer,
        (Dim::Dim2D, ..) => ImageDim::Two,
        (Dim::Dim3D, false, false) => ImageDim::Three,
        _ => bail!("OpenCL has no such image"),
    };
    let access = match operands.named(AccessQualifier::from_u32)? {
        AccessQualifier::ReadOnly => Access::ReadOnly,
        AccessQualifier::WriteOnly => Access::WriteOnly,
        AccessQualifier::ReadWrite => Access::ReadWrite,
    };
    Ok(Kind::Image(ImageType { dim, array, depth }, access))
}

/// The `CLK_` bits of a constant sampler, whose modes come in the same order.
pub fn sampler_bits(mut operands: Operands<'_>) -> Result<u64> {
    let addressing = operands.named(SamplerAddressingMode::from_u32)? as u64;
    let normalized = u64::from(operands.word()? != 0);
    let filter = operands.named(SamplerFilterMode::from_u32)? as u64;
    Ok(0x10 << filter | addressing << 1 | normalized)
}

impl Reader<'_> {
    pub fn image(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Option<Leaves>> {
        let expressions = match head.op {
            Op::ImageRead | Op::ImageSampleExplicitLod => {
                return self.image_read(head, operands).map(Some);
            }
            Op::ImageQueryFormat => vec!["get_image_channel_data_type(a0) - CLK_SNORM_INT8"],
            Op::ImageQueryOrder => vec!["get_image_channel_order(a0) - CLK_R"],
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let ty = self.operand(&mut { operands })?.ty;
                let Kind::Image(image, _) = self.ty(ty)?.kind else { bail!("it needs an image") };
                size_queries(image)
            }
            _ => return Ok(None),
        };
        let (image, mut leaves) = ([self.operand(&mut operands)?], Leaves::new());
        for expression in expressions {
            leaves.extend(self.builtin(self.lane(head.ty)?, expression, &image, Signed)?);
        }
        Ok(Some(leaves))
    }

    fn image_read(&mut self, head: Head, mut operands: Operands<'_>) -> Result<Leaves> {
        let (image, at) = (self.operand(&mut operands)?, self.operand(&mut operands)?);
        let (args, list) = if head.op == Op::ImageRead {
            (vec![image, at], "a0, a1")
        } else {
            let &[pixels, sampler] = &image.leaves[..] else { bail!("it needs a sampled image") };
            let part = |index, leaf| -> Result<Value> {
                Ok(Value { ty: self.member(image.ty, index)?.ty, leaves: vec![leaf] })
            };
            (vec![part(0, pixels)?, part(1, sampler)?, at], "a0, a1, a2")
        };
        let expression = match self.lane_type(head.ty)?.is_float() {
            _ if self.is_half(head.ty) => format!("read_imageh({list})"),
            true => format!("read_imagef({list})"),
            false => format!("{IS_SIGNED} ? read_imagei({list}) : as_int4(read_imageui({list}))"),
        };
        self.builtin(head.ty, &expression, &args, Signed)
    }

    pub fn image_write(&mut self, mut operands: Operands<'_>) -> Result {
        let args = self.values(&operands.words::<3>()?)?;
        let expression = match self.lane_type(args[2].ty)?.is_float() {
            _ if self.is_half(args[2].ty) => "write_imageh(a0, a1, a2)".into(),
            true => "write_imagef(a0, a1, a2)".into(),
            false => {
                format!(
                    "if ({IS_SIGNED}) write_imagei(a0, a1, a2); else write_imageui(a0, a1, as_uint4(a2))"
                )
            }
        };
        self.builtin(crate::types::VOID, &expression, &args, Signed).map(drop)
    }
}

fn size_queries(image: ImageType) -> Vec<&'static str> {
    let axes = match image.dim {
        ImageDim::One | ImageDim::Buffer => 1,
        ImageDim::Two => 2,
        ImageDim::Three => 3,
    };
    let sizes = ["get_image_width(a0)", "get_image_height(a0)", "get_image_depth(a0)"];
    sizes.into_iter().take(axes).chain(image.array.then_some("get_image_array_size(a0)")).collect()
}
