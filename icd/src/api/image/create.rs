//! Creating images.

use runtime::{Format, Image, Shape};

use super::{parse_format, shape_of, suits};
use crate::api::prelude::*;
use crate::api::{MemKind, check_host_pointer, check_mem_flags, parse_mem_properties};
use crate::error::ApiError;

/// `cl_image_desc`, with its handle typed.
#[repr(C)]
pub struct Description<'a> {
    image_type: cl_mem_object_type,
    width: usize,
    height: usize,
    depth: usize,
    array_size: usize,
    row_pitch: usize,
    slice_pitch: usize,
    mip_levels: cl_uint,
    samples: cl_uint,
    parent: Handle<'a, Mem>,
}

/// The arguments that all the calls have.
struct Request<'a> {
    context: Handle<'a, Context>,
    properties: Properties<'a, cl_mem_properties>,
    flags: cl_mem_flags,
    format: Option<&'a cl_image_format>,
    description: Option<&'a Description<'a>>,
    host_ptr: Address,
    /// The calls of OpenCL 1.0 have another code for it.
    bad_pitch: fn(String) -> ApiError,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateImage(
    context: Handle<'_, Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&Description<'_>>,
    host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    let request = Request::new(context, flags, format, description, host_ptr);
    // SAFETY: as specified.
    ffi::create("clCreateImage", context, errcode, || unsafe { request.create() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateImageWithProperties(
    context: Handle<'_, Context>,
    properties: Properties<'_, cl_mem_properties>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    description: Option<&Description<'_>>,
    host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    let request =
        Request { properties, ..Request::new(context, flags, format, description, host_ptr) };
    // SAFETY: as specified.
    ffi::create("clCreateImageWithProperties", context, errcode, || unsafe { request.create() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateImage2D(
    context: Handle<'_, Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    let description = Description::plain(CL_MEM_OBJECT_IMAGE2D, [width, height, 1], row_pitch, 0);
    let request = Request::new(context, flags, format, Some(&description), host_ptr).legacy();
    // SAFETY: as specified.
    ffi::create("clCreateImage2D", context, errcode, || unsafe { request.create() })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateImage3D(
    context: Handle<'_, Context>,
    flags: cl_mem_flags,
    format: Option<&cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host_ptr: Address,
    errcode: Out<'_, cl_int>,
) -> cl_mem {
    let description =
        Description::plain(CL_MEM_OBJECT_IMAGE3D, [width, height, depth], row_pitch, slice_pitch);
    let request = Request::new(context, flags, format, Some(&description), host_ptr).legacy();
    ffi::create("clCreateImage3D", context, errcode, || {
        context.get()?;
        ensure!(depth > 1, CL_INVALID_IMAGE_SIZE, "this call needs a depth of at least 2");
        // SAFETY: as specified.
        unsafe { request.create() }
    })
}

impl Description<'_> {
    fn plain(
        image_type: cl_mem_object_type,
        [width, height, depth]: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Self {
        Self {
            image_type,
            width,
            height,
            depth,
            array_size: 0,
            row_pitch,
            slice_pitch,
            mip_levels: 0,
            samples: 0,
            parent: Handle::NULL,
        }
    }

    fn shape(&self) -> ApiResult<Shape> {
        let Some(shape) = shape_of(self.image_type) else {
            bail!(CL_INVALID_IMAGE_DESCRIPTOR, "unknown image type {:#x}", self.image_type);
        };
        ensure!(
            self.mip_levels == 0 && self.samples == 0,
            CL_INVALID_IMAGE_DESCRIPTOR,
            "num_mip_levels and num_samples must be 0"
        );
        Ok(shape)
    }

    fn size(&self, shape: Shape) -> ApiResult<[usize; 3]> {
        let size = match shape {
            Shape::Line | Shape::BufferLine => [self.width, 1, 1],
            Shape::LineArray => [self.width, self.array_size, 1],
            Shape::Plane => [self.width, self.height, 1],
            Shape::PlaneArray => [self.width, self.height, self.array_size],
            Shape::Volume => [self.width, self.height, self.depth],
        };
        let limits = shape.max_size();
        let valid = size.iter().zip(limits).all(|(pixels, limit)| (1..=limit).contains(pixels));
        ensure!(valid, CL_INVALID_IMAGE_SIZE, "size {size:?} is empty or exceeds {limits:?}");
        Ok(size)
    }

    /// The object whose bytes the image is to use.
    fn parent(&self, context: &Context, shape: Shape) -> ApiResult<Option<&Object<Mem>>> {
        if self.parent.is_null() && shape != Shape::BufferLine {
            return Ok(None);
        }
        let Ok(parent) = context.mem(self.parent) else {
            bail!(CL_INVALID_IMAGE_DESCRIPTOR, "mem_object is not a memory object of this context");
        };
        let allowed = shape == Shape::Plane || (shape == Shape::BufferLine && parent.is_buffer());
        ensure!(
            allowed,
            CL_INVALID_IMAGE_DESCRIPTOR,
            "a {shape:?} image cannot be made from this object"
        );
        Ok(Some(parent))
    }
}

impl<'a> Request<'a> {
    fn new(
        context: Handle<'a, Context>,
        flags: cl_mem_flags,
        format: Option<&'a cl_image_format>,
        description: Option<&'a Description<'a>>,
        host_ptr: Address,
    ) -> Self {
        let bad_pitch = |why| error!(CL_INVALID_IMAGE_DESCRIPTOR, "{why}");
        Self {
            context,
            properties: Properties::NULL,
            flags,
            format,
            description,
            host_ptr,
            bad_pitch,
        }
    }

    fn legacy(self) -> Self {
        Self { bad_pitch: |why| error!(CL_INVALID_IMAGE_SIZE, "{why}"), ..self }
    }

    /// # Safety
    /// `host_ptr` is null or addresses the image's bytes, for as long as the flags need them.
    unsafe fn create(&self) -> ApiResult<Mem> {
        let context = self.context.get()?;
        let properties = parse_mem_properties(self.properties)?;
        check_mem_flags(self.flags)?;
        let format = parse_format(self.format)?;
        let Some(description) = self.description else {
            bail!(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null");
        };
        let shape = description.shape()?;
        let parent = description.parent(context, shape)?;
        let inherited = parent.map(|parent| parent.child_flags(self.flags)).transpose()?;
        let size = description.size(shape)?;
        check_host_pointer(self.flags, self.host_ptr)?;
        ensure!(
            suits(format, shape),
            CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "a {shape:?} image cannot hold depths"
        );

        let Some((parent, flags)) = parent.zip(inherited) else {
            let pitched = description.row_pitch != 0 || description.slice_pitch != 0;
            if pitched && self.host_ptr.get() == 0 {
                return Err((self.bad_pitch)("pitches are given without host_ptr".into()));
            }
            let image =
                self.arrange(shape, format, size, description.row_pitch, description.slice_pitch)?;
            // SAFETY: the caller's promise.
            return Ok(Mem { properties, ..unsafe { self.with_own_memory(context, image) }? });
        };
        let row_pitch = match (description.row_pitch, parent.image()) {
            (0, Ok(viewed)) => viewed.row_pitch(),
            (given, _) => given,
        };
        let image = self.arrange(shape, format, size, row_pitch, 0)?;
        check_view(&image, parent)?;
        let view =
            Mem::new(context, parent.memory.part(0..image.bytes()), MemKind::Image(image), flags);
        Ok(Mem { properties, parent: Some(parent.share()), ..view })
    }

    fn arrange(
        &self,
        shape: Shape,
        format: Format,
        size: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> ApiResult<Image> {
        let image = Image::new(shape, format, size, row_pitch, slice_pitch)
            .map_err(|why| (self.bad_pitch)(why.to_string()))?;
        let (pixel, row, slice) = (format.pixel_bytes(), image.row_pitch(), image.slice_pitch());
        if !row.is_multiple_of(pixel) {
            return Err((self.bad_pitch)(format!(
                "row pitch {row} is not whole pixels of {pixel} bytes"
            )));
        }
        if !slice.is_multiple_of(row) {
            return Err((self.bad_pitch)(format!(
                "slice pitch {slice} is not whole rows of {row} bytes"
            )));
        }
        Ok(image)
    }

    /// # Safety
    /// As for [`Self::create`].
    unsafe fn with_own_memory(&self, context: &Object<Context>, image: Image) -> ApiResult<Mem> {
        let (bytes, limit) = (image.bytes(), runtime::Device::max_allocation_bytes());
        ensure!(
            bytes <= limit,
            CL_MEM_OBJECT_ALLOCATION_FAILURE,
            "the image takes {bytes} bytes; the limit is {limit}"
        );
        // SAFETY: the caller's promise.
        unsafe {
            Mem::with_own_memory(
                context,
                MemKind::Image(image),
                self.flags,
                bytes,
                image.whole(),
                self.host_ptr,
            )
        }
    }
}

/// Checks that `image` can use the bytes of `parent`.
fn check_view(image: &Image, parent: &Mem) -> ApiResult {
    let Ok(viewed) = parent.image() else {
        let (bytes, room) = (image.bytes(), parent.memory.size());
        ensure!(
            bytes <= room,
            CL_INVALID_IMAGE_SIZE,
            "the image takes {bytes} bytes, and the buffer has {room}"
        );
        return Ok(());
    };
    let geometry = |image: &Image| (image.shape(), image.size(), image.row_pitch());
    let (ours, theirs) = (image.format(), viewed.format());
    let compatible =
        ours.channel_type() == theirs.channel_type() && ours.order().can_view(theirs.order());
    ensure!(
        compatible,
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        "the format cannot view pixels of order {:?} and type {:?}",
        theirs.order(),
        theirs.channel_type()
    );
    ensure!(
        geometry(image) == geometry(viewed),
        CL_INVALID_IMAGE_DESCRIPTOR,
        "the type, size and pitch are not those of mem_object"
    );
    Ok(())
}
