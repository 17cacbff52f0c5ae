//! `gantry run --check`, on what only the runtime knows. File tests cover the checks themselves.

use std::ptr::null_mut;

use gantry_client::{Argument, Kernel, Memory, Session, call, call_raw, create, sys};

use crate::{Home, assert_outcome};

const SOURCE: &str = "#line 1 \"poke.cl\"
kernel void poke(global int *data, int at) { data[at] = 7; }
kernel void chase(global ulong *link, int at) { ((global int *)*link)[at] = 7; }
kernel void sloppy(global int *data, int at) {
    local int last;
    last = get_local_id(0);
    if (get_local_id(0) == 0) return;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[at] = last;
}";

fn kernel(session: &Session, name: &str) -> Kernel {
    session.build(SOURCE, "").unwrap().kernel(name).unwrap()
}

/// Whether the launch succeeds.
fn launch(session: &Session, kernel: &Kernel, at: i32) -> bool {
    let queue = session.queue(0).unwrap();
    kernel.set_argument(1, Argument::Value(&at.to_ne_bytes())).unwrap();
    queue.launch(kernel, &[2], &[2]).unwrap();
    queue.finish().is_ok()
}

fn poke(session: &Session, buffer: &Memory, at: i32) -> bool {
    let kernel = kernel(session, "poke");
    kernel.set_argument(0, Argument::Memory(buffer)).unwrap();
    launch(session, &kernel, at)
}

fn shared(session: &Session, flags: sys::cl_svm_mem_flags, bytes: usize) -> *mut u8 {
    // SAFETY: the context is live.
    unsafe { call_raw!(clSVMAlloc(session.context(), flags, bytes, 0)).cast() }
}

fn on_pointer(session: &Session, name: &str, pointer: *mut u8) -> Kernel {
    let kernel = kernel(session, name);
    // SAFETY: only the address is passed.
    unsafe { call!(clSetKernelArgSVMPointer(kernel.raw(), 0, pointer.cast())) }.unwrap();
    kernel
}

#[test]
fn GivenCorrectProgramWhenCheckedThenItSucceedsInSilence() {
    let output = Home::with_driver().run_application(&["--check"], |session| {
        assert!(poke(session, &session.buffer(16).unwrap(), 3));
    });
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn GivenWritePastASubBufferWhenCheckedThenTheParentKeepsItsDataAndBothCommandsFail() {
    let output = Home::with_driver().run_application(&["--check"], |session| {
        let (queue, whole) = (session.queue(0).unwrap(), session.buffer(1024).unwrap());
        queue.write(&whole, &[1; 1024]).unwrap();
        let region = sys::cl_buffer_region { origin: 256, size: 16 };
        let (kind, region) = (sys::CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
        // SAFETY: the region outlives the call, which gives a new reference.
        let part = unsafe {
            Memory::from_raw(create!(clCreateSubBuffer(whole.raw(), 0, kind, region)).unwrap())
        };
        assert!(!poke(session, &part, 4));
        let mut bytes = [0; 1024];
        queue.read(&whole, &mut bytes).unwrap();
        assert_eq!(bytes, [1; 1024]);
    });
    let report = "gantry: kernel \"poke\": poke.cl:1: out of bounds: work-item 0 writes 4 bytes at \
                  offset 16 of argument 0 \"data\", which has 16 bytes\ngantry: 1 launch failed a check\n";
    assert_outcome(&output, 1, report);
}

#[test]
fn GivenReadOnlyBufferAndAllocationWhenCheckedThenAWriteIsReported() {
    let output = Home::with_driver().run_application(&["--check"], |session| {
        // SAFETY: no host memory is involved, and the call gives a new reference.
        let buffer = unsafe {
            let buffer =
                create!(clCreateBuffer(session.context(), sys::CL_MEM_READ_ONLY, 16, null_mut()));
            Memory::from_raw(buffer.unwrap())
        };
        assert!(!poke(session, &buffer, 1));
        let kernel = on_pointer(session, "poke", shared(session, sys::CL_MEM_READ_ONLY, 16));
        assert!(!launch(session, &kernel, 2));
    });
    assert_outcome(
        &output,
        1,
        "read-only memory: work-item 0 writes 4 bytes at offset 4 of argument 0",
    );
    assert_outcome(
        &output,
        1,
        "read-only memory: work-item 0 writes 4 bytes at offset 8 of argument 0",
    );
}

#[test]
fn GivenPointerIntoSharedMemoryWhenCheckedThenAllOfItsAllocationIsInBoundsAndNoMore() {
    let output = Home::with_driver().run_application(&["--check"], |session| {
        let kernel = on_pointer(session, "poke", shared(session, 0, 64).wrapping_add(16));
        assert_eq!(
            [-5, -4, 11, 12].map(|at| launch(session, &kernel, at)),
            [false, true, true, false]
        );
    });
    assert_outcome(
        &output,
        1,
        "offset -20 of argument 0 \"data\", which points 16 bytes into an allocation of 64",
    );
    assert_outcome(&output, 1, "2 launches failed a check");
}

#[test]
fn GivenPointerStoredInMemoryWhenCheckedThenSharedAllocationsAreBoundedAndTheHostsOwnAreNot() {
    let output = Home::with_driver().run_application(&["--check"], |session| {
        let mut link = shared(session, 0, 32);
        let kernel = on_pointer(session, "chase", (&raw mut link).cast());
        assert_eq!([7, 8].map(|at| launch(session, &kernel, at)), [true, false]);
        let mut own = [0i32; 4];
        let mut link = own.as_mut_ptr();
        assert!(launch(session, &on_pointer(session, "chase", (&raw mut link).cast()), 2));
        assert_eq!(own, [0, 0, 7, 0]);
    });
    assert_outcome(
        &output,
        1,
        "poke.cl:2: out of bounds: work-item 0 writes 4 bytes at offset 32 of the SVM",
    );
    assert_outcome(&output, 1, "1 launch failed a check");
}

#[test]
fn GivenAllowedFaultsWhenCheckedThenOnlyTheOthersAreReported() {
    let application = |session: &Session| {
        launch(
            session,
            &on_pointer(session, "sloppy", shared(session, sys::CL_MEM_READ_ONLY, 4)),
            0,
        );
    };
    let allowing =
        |faults| Home::with_driver().run_application(&["--check", "--allow", faults], application);
    assert_outcome(&allowing("barriers,read-only"), 1, "data race");
    assert_outcome(&allowing("races,read-only"), 1, "divergent barrier");
    assert_outcome(&allowing("races,barriers"), 1, "read-only memory");
    assert_outcome(&allowing("races,barriers,read-only"), 0, "");
    assert_outcome(&allowing("bounds"), 2, "possible values: read-only");
}
