//! The dispatch table, through which loaders call the driver, and the look-up of functions by name.

use std::ffi::c_void;
use std::mem::offset_of;
use std::ptr;

use opencl_sys::cl_icd::cl_icd_dispatch;

use crate::api;

type Function = *const c_void;

const SLOTS: usize = size_of::<cl_icd_dispatch>() / size_of::<Function>();

/// In two slots that loaders never call, this says that the driver has `cl_khr_icd` 2.0.
const ICD2_TAG: Function = ptr::without_provenance(u64::from_be_bytes(*b"OPENCL31") as usize);

#[repr(transparent)]
pub struct Table([Function; SLOTS]);

// SAFETY: the table is constant, and points only to code.
unsafe impl Sync for Table {}

macro_rules! slot {
    ($name:ident) => {
        offset_of!(cl_icd_dispatch, $name) / size_of::<Function>()
    };
}

/// Defines `TABLE` and `function`, from the slots that have an entry point of the same name and
/// those that a stand-in fills.
macro_rules! dispatch {
    (own: [$($own:ident,)*] $($stand_in:ident: [$($other:ident,)*])*) => {
        pub static TABLE: Table = {
            let mut slots = [ptr::null(); SLOTS];
            $(slots[slot!($own)] = api::$own as Function;)*
            $($(slots[slot!($other)] = api::$stand_in as Function;)*)*
            slots[slot!(clGetPlatformIDs)] = ICD2_TAG;
            slots[slot!(clUnloadCompiler)] = ICD2_TAG;
            Table(slots)
        };

        /// Any function of the driver, by name.
        pub fn function(name: &[u8]) -> Option<Function> {
            match str::from_utf8(name).ok()? {
                $(stringify!($own) => Some(api::$own as Function),)*
                _ => extension_function(name),
            }
        }
    };
}

dispatch! {
    own: [
        clGetPlatformIDs, clGetPlatformInfo, clGetDeviceIDs, clGetDeviceInfo, clCreateContext,
        clCreateContextFromType, clRetainContext, clReleaseContext, clGetContextInfo,
        clCreateCommandQueue, clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo,
        clSetCommandQueueProperty, clCreateBuffer, clCreateImage2D, clCreateImage3D,
        clRetainMemObject, clReleaseMemObject, clGetSupportedImageFormats, clGetMemObjectInfo,
        clGetImageInfo, clCreateSampler, clRetainSampler, clReleaseSampler, clGetSamplerInfo,
        clCreateProgramWithSource, clCreateProgramWithBinary, clRetainProgram, clReleaseProgram,
        clBuildProgram, clUnloadCompiler, clGetProgramInfo, clGetProgramBuildInfo, clCreateKernel,
        clCreateKernelsInProgram, clRetainKernel, clReleaseKernel, clSetKernelArg, clGetKernelInfo,
        clGetKernelWorkGroupInfo, clWaitForEvents, clGetEventInfo, clRetainEvent, clReleaseEvent,
        clGetEventProfilingInfo, clFlush, clFinish, clEnqueueReadBuffer, clEnqueueWriteBuffer,
        clEnqueueCopyBuffer, clEnqueueReadImage, clEnqueueWriteImage, clEnqueueCopyImage,
        clEnqueueCopyImageToBuffer, clEnqueueCopyBufferToImage, clEnqueueMapBuffer,
        clEnqueueMapImage, clEnqueueUnmapMemObject, clEnqueueNDRangeKernel, clEnqueueTask,
        clEnqueueNativeKernel, clEnqueueMarker, clEnqueueWaitForEvents, clEnqueueBarrier,
        clGetExtensionFunctionAddress, clSetEventCallback, clCreateSubBuffer,
        clSetMemObjectDestructorCallback, clCreateUserEvent, clSetUserEventStatus,
        clEnqueueReadBufferRect, clEnqueueWriteBufferRect, clEnqueueCopyBufferRect,
        clCreateSubDevices, clRetainDevice, clReleaseDevice, clCreateImage,
        clCreateProgramWithBuiltInKernels, clCompileProgram, clLinkProgram,
        clUnloadPlatformCompiler, clGetKernelArgInfo, clEnqueueFillBuffer, clEnqueueFillImage,
        clEnqueueMigrateMemObjects, clEnqueueMarkerWithWaitList, clEnqueueBarrierWithWaitList,
        clGetExtensionFunctionAddressForPlatform, clCreateCommandQueueWithProperties, clCreatePipe,
        clGetPipeInfo, clSVMAlloc, clSVMFree, clEnqueueSVMFree, clEnqueueSVMMemcpy,
        clEnqueueSVMMemFill, clEnqueueSVMMap, clEnqueueSVMUnmap, clCreateSamplerWithProperties,
        clSetKernelArgSVMPointer, clSetKernelExecInfo, clCloneKernel, clCreateProgramWithIL,
        clEnqueueSVMMigrateMem, clGetDeviceAndHostTimer, clGetHostTimer, clGetKernelSubGroupInfo,
        clSetDefaultDeviceCommandQueue, clSetProgramReleaseCallback,
        clSetProgramSpecializationConstant, clCreateBufferWithProperties,
        clCreateImageWithProperties, clSetContextDestructorCallback,
        clGetKernelSuggestedLocalWorkSize,
    ]
    clGetKernelSubGroupInfo: [
        clGetKernelSubGroupInfoKHR,
    ]
    unsupported: [
        clGetGLObjectInfo, clGetGLTextureInfo, clEnqueueAcquireGLObjects, clEnqueueReleaseGLObjects,
        clGetGLContextInfoKHR, clGetDeviceIDsFromD3D10KHR, clEnqueueAcquireD3D10ObjectsKHR,
        clEnqueueReleaseD3D10ObjectsKHR, clCreateSubDevicesEXT, clRetainDeviceEXT,
        clReleaseDeviceEXT, clGetDeviceIDsFromD3D11KHR, clEnqueueAcquireD3D11ObjectsKHR,
        clEnqueueReleaseD3D11ObjectsKHR, clGetDeviceIDsFromDX9MediaAdapterKHR,
        clEnqueueAcquireDX9MediaSurfacesKHR, clEnqueueReleaseDX9MediaSurfacesKHR,
        clEnqueueAcquireEGLObjectsKHR, clEnqueueReleaseEGLObjectsKHR,
    ]
    unsupported_after_2: [
        clCreateEventFromGLsyncKHR,
    ]
    unsupported_after_3: [
        clCreateFromGLBuffer, clCreateFromGLRenderbuffer, clCreateFromD3D10BufferKHR,
        clCreateFromD3D11BufferKHR, clCreateEventFromEGLSyncKHR,
    ]
    unsupported_after_4: [
        clCreateFromD3D10Texture2DKHR, clCreateFromD3D10Texture3DKHR, clCreateFromD3D11Texture2DKHR,
        clCreateFromD3D11Texture3DKHR,
    ]
    unsupported_after_5: [
        clCreateFromGLTexture2D, clCreateFromGLTexture3D, clCreateFromGLTexture,
        clCreateFromDX9MediaSurfaceKHR, clCreateFromEGLImageKHR,
    ]
}

/// The functions that `clGetExtensionFunctionAddress` gives.
pub fn extension_function(name: &[u8]) -> Option<Function> {
    Some(match name {
        b"clIcdGetPlatformIDsKHR" => api::clIcdGetPlatformIDsKHR as Function,
        b"clIcdGetFunctionAddressForPlatformKHR" => {
            api::clIcdGetFunctionAddressForPlatformKHR as Function
        }
        b"clIcdSetPlatformDispatchDataKHR" => api::clIcdSetPlatformDispatchDataKHR as Function,
        b"clCreateCommandQueueWithPropertiesKHR" => {
            api::clCreateCommandQueueWithProperties as Function
        }
        b"clCreateProgramWithILKHR" => api::clCreateProgramWithIL as Function,
        b"clGetKernelSubGroupInfoKHR" => api::clGetKernelSubGroupInfo as Function,
        b"clGetKernelSuggestedLocalWorkSizeKHR" => {
            api::clGetKernelSuggestedLocalWorkSize as Function
        }
        // ocl-icd asks for this one here, and skips a driver that does not give it.
        b"clGetPlatformInfo" => api::clGetPlatformInfo as Function,
        _ => return None,
    })
}
