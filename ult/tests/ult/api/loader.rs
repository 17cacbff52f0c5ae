//! What an ICD loader needs of the library.

use gantry_ult::fixture::Library;
use opencl_sys::cl_icd::cl_icd_dispatch;

use crate::api::support::*;

/// The entry points of OpenCL 1.0 to 3.1.
const CORE: &str = "
    clBuildProgram clCloneKernel clCompileProgram clCreateBuffer clCreateBufferWithProperties
    clCreateCommandQueue clCreateCommandQueueWithProperties clCreateContext
    clCreateContextFromType clCreateImage clCreateImage2D clCreateImage3D
    clCreateImageWithProperties clCreateKernel clCreateKernelsInProgram clCreatePipe
    clCreateProgramWithBinary clCreateProgramWithBuiltInKernels clCreateProgramWithIL
    clCreateProgramWithSource clCreateSampler clCreateSamplerWithProperties clCreateSubBuffer
    clCreateSubDevices clCreateUserEvent clEnqueueBarrier clEnqueueBarrierWithWaitList
    clEnqueueCopyBuffer clEnqueueCopyBufferRect clEnqueueCopyBufferToImage clEnqueueCopyImage
    clEnqueueCopyImageToBuffer clEnqueueFillBuffer clEnqueueFillImage clEnqueueMapBuffer
    clEnqueueMapImage clEnqueueMarker clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects
    clEnqueueNDRangeKernel clEnqueueNativeKernel clEnqueueReadBuffer clEnqueueReadBufferRect
    clEnqueueReadImage clEnqueueSVMFree clEnqueueSVMMap clEnqueueSVMMemFill clEnqueueSVMMemcpy
    clEnqueueSVMMigrateMem clEnqueueSVMUnmap clEnqueueTask clEnqueueUnmapMemObject
    clEnqueueWaitForEvents clEnqueueWriteBuffer clEnqueueWriteBufferRect clEnqueueWriteImage
    clFinish clFlush clGetCommandQueueInfo clGetContextInfo clGetDeviceAndHostTimer clGetDeviceIDs
    clGetDeviceInfo clGetEventInfo clGetEventProfilingInfo clGetExtensionFunctionAddress
    clGetExtensionFunctionAddressForPlatform clGetHostTimer clGetImageInfo clGetKernelArgInfo
    clGetKernelInfo clGetKernelSubGroupInfo clGetKernelSuggestedLocalWorkSize
    clGetKernelWorkGroupInfo clGetMemObjectInfo
    clGetPipeInfo clGetPlatformIDs clGetPlatformInfo clGetProgramBuildInfo clGetProgramInfo
    clGetSamplerInfo clGetSupportedImageFormats clLinkProgram clReleaseCommandQueue
    clReleaseContext clReleaseDevice clReleaseEvent clReleaseKernel clReleaseMemObject
    clReleaseProgram clReleaseSampler clRetainCommandQueue clRetainContext clRetainDevice
    clRetainEvent clRetainKernel clRetainMemObject clRetainProgram clRetainSampler clSVMAlloc
    clSVMFree clSetCommandQueueProperty clSetContextDestructorCallback
    clSetDefaultDeviceCommandQueue clSetEventCallback clSetKernelArg clSetKernelArgSVMPointer
    clSetKernelExecInfo clSetMemObjectDestructorCallback clSetProgramReleaseCallback
    clSetProgramSpecializationConstant clSetUserEventStatus clUnloadCompiler
    clUnloadPlatformCompiler clWaitForEvents";

const SLOTS: usize = size_of::<cl_icd_dispatch>() / size_of::<usize>();

fn dispatch_table(handle: *mut c_void) -> Vec<usize> {
    peek_list(peek(handle.cast::<*const usize>()), SLOTS)
}

#[test]
fn GivenHandleOfEachTypeWhenReadingItsFirstWordThenItIsOneTableWithNoEmptySlot() {
    use Object::*;
    Scene::explore(|s| {
        let table = dispatch_table(s.platform);
        assert_eq!((table.len(), table.iter().position(|&slot| slot == 0)), (150, None));
        let handle = s.valid(s.each([Device, Context, Queue, Buffer, Program, Kernel, Event]));
        assert_eq!(dispatch_table(handle), table);
    });
}

#[test]
fn GivenReleasedHandleWhenALoaderCallsThroughItsTableThenItIsRefused() {
    Scene::explore(|s| {
        let buffer = Object::Buffer.create(s);
        Object::Buffer.release(buffer).expect_success();
        let retain = peek(peek(buffer.cast::<*const cl_icd_dispatch>())).clRetainMemObject.unwrap();
        // SAFETY: the driver checks the handle.
        assert_eq!(Status(unsafe { retain(buffer) }), Status(CL_INVALID_MEM_OBJECT));
    });
}

#[test]
fn GivenSlotOfAGraphicsExtensionWhenCallingItThenAnErrorIsReturned() {
    Scene::explore(|s| {
        let from_gl =
            peek(peek(s.context().cast::<*const cl_icd_dispatch>())).clCreateFromGLBuffer.unwrap();
        // SAFETY: `create` passes a valid pointer.
        assert!(create(|code| unsafe { from_gl(s.context(), 0, 1, code) }).is_err());
    });
}

#[test]
fn GivenTheSharedLibraryWhenLookingUpEachCoreEntryPointThenAllAreExported() {
    let library = Library::open();
    let is_missing = |name: &&str| library.symbol(name).is_null();
    assert_eq!(Vec::from_iter(CORE.split_whitespace().filter(is_missing)), [""; 0]);
}
