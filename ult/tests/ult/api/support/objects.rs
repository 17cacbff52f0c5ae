//! Ready-made objects, valid and invalid. The scene releases them.

use super::*;

/// The bytes in [`Scene::buffer`].
pub const SIZE: usize = 64;

/// The first contents of a buffer: 0, 1, 2 and so on.
pub fn counting(size: usize) -> Vec<u8> {
    (0..size).map(|index| index as u8).collect()
}

/// The contents of [`Scene::buffer`] after `bytes` are written at `offset`.
pub fn patched(offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut all = counting(SIZE);
    all[offset..][..bytes.len()].copy_from_slice(bytes);
    all
}

#[track_caller]
pub fn execution_status(event: cl_event) -> cl_int {
    get(cl::clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)
}

pub fn wait(event: cl_event) -> Status {
    // SAFETY: the list has one handle.
    Status(unsafe { cl::clWaitForEvents(1, &event) })
}

/// The two parameters that pass `events`.
pub fn wait_list(events: &[cl_event]) -> (cl_uint, *const cl_event) {
    (events.len() as cl_uint, if events.is_empty() { null() } else { events.as_ptr() })
}

/// The types of object that count references.
#[derive(Clone, Copy, PartialEq)]
pub enum Object {
    Device,
    Context,
    Queue,
    Buffer,
    Program,
    Kernel,
    Event,
}

impl Object {
    /// A new object, whose one reference is the caller's.
    pub fn create(self, s: &Scene) -> *mut c_void {
        match self {
            Self::Device => {
                let mut devices = s.partition_root();
                for spare in devices.drain(1..) {
                    s.own(self, spare);
                }
                devices[0]
            }
            Self::Context => s.new_context(&[s.device]),
            Self::Queue => s.queue_with(0).into_raw(),
            Self::Buffer => s.buffer_of(&counting(SIZE)).into_raw(),
            Self::Program => s.source(ADD).into_raw(),
            Self::Kernel => s.kernel(&s.program(ADD, ""), "add").into_raw(),
            Self::Event => s.user_event().into_raw(),
        }
    }

    pub fn release(self, handle: *mut c_void) -> Status {
        let release = match self {
            Self::Device => cl::clReleaseDevice,
            Self::Context => cl::clReleaseContext,
            Self::Queue => cl::clReleaseCommandQueue,
            Self::Buffer => cl::clReleaseMemObject,
            Self::Program => cl::clReleaseProgram,
            Self::Kernel => cl::clReleaseKernel,
            Self::Event => cl::clReleaseEvent,
        };
        // SAFETY: the driver checks the handle.
        Status(unsafe { release(handle) })
    }

    #[track_caller]
    pub fn references(self, handle: *mut c_void) -> cl_uint {
        match self {
            Self::Device => get(cl::clGetDeviceInfo, handle, CL_DEVICE_REFERENCE_COUNT),
            Self::Context => get(cl::clGetContextInfo, handle, CL_CONTEXT_REFERENCE_COUNT),
            Self::Queue => get(cl::clGetCommandQueueInfo, handle, CL_QUEUE_REFERENCE_COUNT),
            Self::Buffer => get(cl::clGetMemObjectInfo, handle, CL_MEM_REFERENCE_COUNT),
            Self::Program => get(cl::clGetProgramInfo, handle, CL_PROGRAM_REFERENCE_COUNT),
            Self::Kernel => get(cl::clGetKernelInfo, handle, CL_KERNEL_REFERENCE_COUNT),
            Self::Event => get(cl::clGetEventInfo, handle, CL_EVENT_REFERENCE_COUNT),
        }
    }
}

struct Reference(Object, *mut c_void);

impl Drop for Reference {
    fn drop(&mut self) {
        let status = self.0.release(self.1);
        if !std::thread::panicking() {
            status.expect_success();
        }
    }
}

impl Scene {
    /// Takes over one reference.
    pub fn own(&self, object: Object, handle: *mut c_void) -> *mut c_void {
        self.keep(Reference(object, handle));
        handle
    }

    pub fn valid(&self, object: Object) -> *mut c_void {
        self.own(object, object.create(self))
    }

    /// In turn: null, a handle of another type, and a released one.
    pub fn invalid(&self, object: Object) -> *mut c_void {
        if self.each([true, false]) { null_mut() } else { self.invalid_but_not_null(object) }
    }

    pub fn invalid_but_not_null(&self, object: Object) -> *mut c_void {
        if self.each([true, false]) {
            return if object == Object::Context { self.queue() } else { self.context() };
        }
        let handle = object.create(self);
        object.release(handle).expect_success();
        handle
    }

    fn partition_root(&self) -> Vec<cl_device_id> {
        let count: cl_uint =
            get(cl::clGetDeviceInfo, self.root, CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
        self.require(count >= 2);
        let how = [CL_DEVICE_PARTITION_EQUALLY, 1, 0];
        let mut devices = vec![null_mut(); count as usize];
        // SAFETY: the properties are terminated, and there is room for `count` devices.
        let code = unsafe {
            cl::clCreateSubDevices(self.root, how.as_ptr(), count, devices.as_mut_ptr(), null_mut())
        };
        Status(code).expect_success();
        devices
    }

    /// Two or more new devices, of one compute unit each.
    pub fn sub_devices(&self) -> Vec<cl_device_id> {
        self.partition_root().into_iter().map(|device| self.own(Object::Device, device)).collect()
    }

    /// In turn, each kind of invalid handle, and a device that is not in the context.
    pub fn unusable_device(&self) -> cl_device_id {
        if self.each([true, false]) { self.invalid(Object::Device) } else { self.sub_devices()[1] }
    }

    fn new_context(&self, devices: &[cl_device_id]) -> cl_context {
        let (count, devices) = (devices.len() as cl_uint, devices.as_ptr());
        // SAFETY: the list has `count` devices.
        create(|code| unsafe {
            cl::clCreateContext(null(), count, devices, None, null_mut(), code)
        })
        .expect("a context")
    }

    pub fn context_of(&self, devices: &[cl_device_id]) -> cl_context {
        self.own(Object::Context, self.new_context(devices))
    }

    pub fn other_queue(&self, properties: cl_command_queue_properties) -> cl_command_queue {
        self.own(Object::Queue, self.queue_with(properties).into_raw())
    }

    pub fn queue_in(&self, context: cl_context, device: cl_device_id) -> cl_command_queue {
        // SAFETY: the driver checks the handles.
        let queue = create(|code| unsafe { cl::clCreateCommandQueue(context, device, 0, code) });
        self.own(Object::Queue, queue.expect("a queue"))
    }

    /// [`SIZE`] counting bytes.
    pub fn buffer(&self) -> cl_mem {
        self.counting_buffer(0, SIZE)
    }

    pub fn buffer_with(&self, flags: cl_mem_flags) -> cl_mem {
        self.counting_buffer(flags, SIZE)
    }

    pub fn counting_buffer(&self, flags: cl_mem_flags, size: usize) -> cl_mem {
        self.buffer_over(flags | CL_MEM_COPY_HOST_PTR, size, self.data(counting(size)))
    }

    pub fn buffer_over(&self, flags: cl_mem_flags, size: usize, host: *mut c_void) -> cl_mem {
        self.buffer_in(self.context(), flags, size, host)
    }

    pub fn buffer_in(
        &self,
        context: cl_context,
        flags: cl_mem_flags,
        size: usize,
        host: *mut c_void,
    ) -> cl_mem {
        // SAFETY: tests pass `size` bytes that the scene owns.
        let buffer = create(|code| unsafe { cl::clCreateBuffer(context, flags, size, host, code) });
        self.own(Object::Buffer, buffer.expect("a buffer"))
    }

    pub fn region(&self, origin: usize, size: usize) -> *mut c_void {
        self.data([cl_buffer_region { origin, size }])
    }

    pub fn sub_buffer(&self, parent: cl_mem, origin: usize, size: usize) -> cl_mem {
        let (kind, region) = (CL_BUFFER_CREATE_TYPE_REGION, self.region(origin, size));
        // SAFETY: the region is of the kind named.
        let buffer = create(|code| unsafe { cl::clCreateSubBuffer(parent, 0, kind, region, code) });
        self.own(Object::Buffer, buffer.expect("a sub-buffer"))
    }

    /// All of a buffer, once the earlier commands of the scene's queue are done.
    #[track_caller]
    pub fn bytes(&self, buffer: cl_mem) -> Vec<u8> {
        self.contents(buffer)
    }

    #[track_caller]
    pub fn contents<T: bytemuck::Pod>(&self, buffer: cl_mem) -> Vec<T> {
        self.read(&std::mem::ManuallyDrop::new(gantry_ult::fixture::Buffer::own(buffer)))
    }

    /// Maps all of a [`Scene::buffer`] for reading and writing.
    pub fn map(&self, buffer: cl_mem) -> *mut c_void {
        self.map_for(CL_MAP_READ | CL_MAP_WRITE, buffer)
    }

    pub fn map_for(&self, flags: cl_map_flags, buffer: cl_mem) -> *mut c_void {
        let queue = self.queue();
        // SAFETY: there is no wait list.
        let mapped = create(|code| unsafe {
            cl::clEnqueueMapBuffer(
                queue,
                buffer,
                CL_TRUE,
                flags,
                0,
                SIZE,
                0,
                null(),
                null_mut(),
                code,
            )
        });
        mapped.expect("a mapping")
    }

    /// [`SIZE`] counting bytes of fine-grained shared memory, which the caller frees.
    pub fn new_shared(&self) -> *mut c_void {
        let flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
        // SAFETY: the driver checks the context.
        let shared = unsafe { cl::clSVMAlloc(self.context(), flags, SIZE, 0) };
        poke(shared, &counting(SIZE));
        shared
    }

    pub fn own_shared(&self, address: *mut c_void) -> *mut c_void {
        struct Shared(cl_context, *mut c_void);
        impl Drop for Shared {
            fn drop(&mut self) {
                // SAFETY: the scene has finished its queue, and its context is still alive.
                unsafe { cl::clSVMFree(self.0, self.1) };
            }
        }
        self.keep(Shared(self.context(), address));
        address
    }

    pub fn shared(&self) -> *mut c_void {
        self.own_shared(self.new_shared())
    }

    /// A marker on `queue`, after `earlier` if that is not empty.
    pub fn marker(&self, queue: cl_command_queue, earlier: &[cl_event]) -> cl_event {
        let ((count, list), mut event) = (wait_list(earlier), null_mut());
        // SAFETY: the list has `count` events.
        Status(unsafe { cl::clEnqueueMarkerWithWaitList(queue, count, list, &mut event) })
            .expect_success();
        self.own(Object::Event, event)
    }

    /// Enqueues a fill of a whole [`Scene::buffer`], after `earlier` if there is one.
    pub fn fill(
        &self,
        queue: cl_command_queue,
        buffer: cl_mem,
        byte: u8,
        earlier: Option<cl_event>,
    ) -> cl_event {
        let (count, list) = wait_list(earlier.as_slice());
        let (pattern, mut event) = (self.data([byte]), null_mut());
        // SAFETY: the pattern has one byte, and the list `count` events.
        let code = unsafe {
            cl::clEnqueueFillBuffer(queue, buffer, pattern, 1, 0, SIZE, count, list, &mut event)
        };
        Status(code).expect_success();
        self.own(Object::Event, event)
    }

    /// An event that has ended in an error.
    pub fn failed_event(&self) -> cl_event {
        let gate = self.gate();
        self.settle(gate, -1234);
        gate
    }

    pub fn max_allocation(&self) -> usize {
        self.device_info::<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) as usize
    }
}

/// Writes to memory that the scene or the driver gave.
pub fn poke(address: *mut c_void, bytes: &[u8]) {
    assert!(!address.is_null());
    // SAFETY: tests pass only memory that lives as long as their scene, and has room.
    unsafe { address.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
}
