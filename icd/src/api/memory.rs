//! What buffers and images have in common: flags, counts, queries and migration.

use std::sync::atomic::Ordering;

use runtime::{Image, Layout, Memory, View, Work};

use super::prelude::*;
use super::{Mappings, ObjectCallback, add_destructor, host_view, object_type};

pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub struct Mem {
    /// No other memory object has this one, since it carries the destructor callbacks.
    pub memory: Arc<Memory>,
    pub kind: MemKind,
    /// The object whose bytes this one uses.
    pub parent: Option<Ref<Mem>>,
    pub context: Ref<Context>,
    pub flags: cl_mem_flags,
    pub properties: Vec<cl_mem_properties>,
    pub mappings: Mappings,
}

pub enum MemKind {
    Buffer,
    Image(Image),
}

kind!(Mem, "memory object", CL_INVALID_MEM_OBJECT, |mem| Some(&mem.context));

impl Mem {
    pub fn new(
        context: &Object<Context>,
        memory: Arc<Memory>,
        kind: MemKind,
        flags: cl_mem_flags,
    ) -> Self {
        memory.read_only.store(flags & CL_MEM_READ_ONLY != 0, Ordering::Relaxed);
        Self {
            memory,
            kind,
            parent: None,
            context: context.share(),
            flags,
            properties: Vec::new(),
            mappings: Mappings::default(),
        }
    }

    /// An object of `size` bytes that has no parent. `contents` is what it takes from a host
    /// pointer that it is to copy.
    ///
    /// # Safety
    /// `host_ptr` addresses those bytes, for as long as the flags need them.
    pub unsafe fn with_own_memory(
        context: &Object<Context>,
        kind: MemKind,
        flags: cl_mem_flags,
        size: usize,
        contents: Layout,
        host_ptr: Address,
    ) -> ApiResult<Self> {
        let memory = if flags & CL_MEM_USE_HOST_PTR != 0 {
            // SAFETY: the caller's promise.
            unsafe { Memory::borrow(&context.core, host_ptr.get(), size) }
        } else {
            Memory::allocate(&context.core, size)?
        };
        let mem =
            Self::new(context, memory, kind, if flags == 0 { CL_MEM_READ_WRITE } else { flags });
        if flags & CL_MEM_COPY_HOST_PTR != 0 {
            // SAFETY: the caller's promise.
            let source = unsafe { host_view(host_ptr, contents) }?;
            mem.view(contents)?
                .copy_from(source)
                .map_err(|why| error!(CL_OUT_OF_RESOURCES, "{why}"))?;
        }
        Ok(mem)
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.kind, MemKind::Buffer)
    }

    /// The box, which must lie within the object.
    pub fn view(&self, layout: Layout) -> ApiResult<View> {
        View::new(&self.memory, layout).ok_or_else(|| {
            let (span, size) = (layout.span(), self.memory.size());
            error!(CL_INVALID_VALUE, "bytes {span:?} reach beyond the object's {size}")
        })
    }

    pub fn check_host_may_read(&self) -> ApiResult {
        let allowed = self.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) == 0;
        ensure!(allowed, CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
        Ok(())
    }

    pub fn check_host_may_write(&self) -> ApiResult {
        let allowed = self.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) == 0;
        ensure!(allowed, CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
        Ok(())
    }

    /// The flags of an object that is made from this one and asks for `flags`.
    pub fn child_flags(&self, flags: cl_mem_flags) -> ApiResult<cl_mem_flags> {
        check_mem_flags(flags)?;
        ensure!(
            flags & HOST_POINTER == 0,
            CL_INVALID_VALUE,
            "host-pointer flags are inherited, not given"
        );
        let mut inherited = self.flags & HOST_POINTER;
        // Each group of flags, with the parent's flag that allows all and the child's that asks none.
        for (group, all, none) in
            [(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)]
        {
            let (parent, child) = (self.flags & group, flags & group);
            let narrows = parent == 0 || parent == all || [0, parent, none].contains(&child);
            ensure!(
                narrows,
                CL_INVALID_VALUE,
                "flag {child:#x} allows more than the parent's {parent:#x}"
            );
            inherited |= if child == 0 { parent } else { child };
        }
        Ok(inherited)
    }
}

impl Context {
    /// A memory object of this context.
    pub fn mem<'a>(&self, handle: Handle<'a, Mem>) -> ApiResult<&'a Object<Mem>> {
        let mem = handle.get()?;
        self.check_owns(&mem.context, "the memory object")?;
        Ok(mem)
    }

    /// A buffer of this context.
    pub fn buffer<'a>(&self, handle: Handle<'a, Mem>) -> ApiResult<&'a Object<Mem>> {
        let mem = self.mem(handle)?;
        ensure!(mem.is_buffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
        Ok(mem)
    }
}

pub fn check_mem_flags(flags: cl_mem_flags) -> ApiResult {
    check_flags("memory", flags, KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER)?;
    let exclusive = [
        KERNEL_ACCESS,
        HOST_ACCESS,
        CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
        CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    ];
    for group in exclusive.map(|group| flags & group) {
        ensure!(group.count_ones() <= 1, CL_INVALID_VALUE, "flags {group:#x} exclude each other");
    }
    Ok(())
}

pub fn check_host_pointer(flags: cl_mem_flags, host_ptr: Address) -> ApiResult {
    match (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0, host_ptr.get()) {
        (true, 0) => {
            bail!(CL_INVALID_HOST_PTR, "the flags ask to use or copy host_ptr, which is null")
        }
        (false, 1..) => {
            bail!(CL_INVALID_HOST_PTR, "host_ptr is given, but no flag asks to use or copy it")
        }
        _ => Ok(()),
    }
}

/// No property of memory objects is supported, but a list may be given.
pub fn parse_mem_properties(
    properties: Properties<'_, cl_mem_properties>,
) -> ApiResult<Vec<cl_mem_properties>> {
    properties.parse(
        |why| error!(CL_INVALID_PROPERTY, "{why}"),
        |name, _| bail!(CL_INVALID_PROPERTY, "unknown memory property {name:#x}"),
    )
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> ApiResult {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    check_flags("migration", flags, known)
}

#[unsafe(no_mangle)]
pub extern "C" fn clRetainMemObject(mem: Handle<'_, Mem>) -> cl_int {
    ffi::call("clRetainMemObject", mem, || mem.retain())
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseMemObject(mem: Handle<'_, Mem>) -> cl_int {
    ffi::call("clReleaseMemObject", mem, || mem.release())
}

#[unsafe(no_mangle)]
pub extern "C" fn clSetMemObjectDestructorCallback(
    mem: Handle<'_, Mem>,
    callback: Option<ObjectCallback>,
    user_data: UserData,
) -> cl_int {
    ffi::call("clSetMemObjectDestructorCallback", mem, || {
        let mem = mem.get()?;
        add_destructor(mem, &mem.memory.destructors, callback, user_data)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetMemObjectInfo(
    mem: Handle<'_, Mem>,
    name: cl_mem_info,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: Out<'_, usize>,
) -> cl_int {
    // SAFETY: as specified.
    let sink = unsafe { InfoSink::new(param_value_size, param_value, param_value_size_ret) };
    ffi::call("clGetMemObjectInfo", mem, || mem_info(mem.get()?, name, sink))
}

fn mem_info(mem: &Object<Mem>, name: cl_mem_info, sink: InfoSink<'_>) -> ApiResult<Answered> {
    let address = mem.memory.address();
    let host_ptr = (mem.flags & CL_MEM_USE_HOST_PTR != 0).then_some(address);
    let parent = mem.parent.as_ref();
    match name {
        CL_MEM_TYPE => sink.value::<cl_mem_object_type>(match mem.kind {
            MemKind::Buffer => CL_MEM_OBJECT_BUFFER,
            MemKind::Image(image) => object_type(image.shape()),
        }),
        CL_MEM_FLAGS => sink.value::<cl_mem_flags>(mem.flags),
        CL_MEM_SIZE => sink.value::<usize>(mem.memory.size()),
        CL_MEM_HOST_PTR => sink.value::<usize>(host_ptr.unwrap_or(0)),
        CL_MEM_MAP_COUNT => sink.value(mem.mappings.count() as cl_uint),
        CL_MEM_REFERENCE_COUNT => sink.value::<cl_uint>(mem.api_references()),
        CL_MEM_CONTEXT => sink.value::<cl_context>(mem.context.raw()),
        CL_MEM_ASSOCIATED_MEMOBJECT => {
            sink.value::<cl_mem>(parent.map_or(ptr::null_mut(), |parent| parent.raw()))
        }
        CL_MEM_OFFSET => {
            sink.value::<usize>(parent.map_or(0, |parent| address - parent.memory.address()))
        }
        CL_MEM_USES_SVM_POINTER => {
            sink.flag(host_ptr.and_then(|at| mem.context.core.shared_allocation_at(at)).is_some())
        }
        CL_MEM_PROPERTIES => sink.slice::<cl_mem_properties>(&mem.properties),
        _ => bail!(CL_INVALID_VALUE, "unknown memory query {name:#x}"),
    }
}

/// All devices use the host's memory, so nothing moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clEnqueueMigrateMemObjects(
    queue: Handle<'_, Queue>,
    num_mem_objects: cl_uint,
    mem_objects: *const Handle<'_, Mem>,
    flags: cl_mem_migration_flags,
    num_events: cl_uint,
    wait_list: *const Handle<'_, Event>,
    event: Out<'_, cl_event>,
) -> cl_int {
    // SAFETY: as specified.
    let enqueue = unsafe { Enqueue::new(queue, num_events, wait_list, event) };
    // SAFETY: as specified.
    let mem_objects = unsafe { List::new(num_mem_objects, mem_objects) };
    enqueue.call("clEnqueueMigrateMemObjects", CL_COMMAND_MIGRATE_MEM_OBJECTS, |queue| {
        for &mem in mem_objects.required("mem_objects")? {
            queue.context.mem(mem)?;
        }
        check_migration_flags(flags)?;
        Ok(Work::nothing())
    })
}
