//! Declarations of a file's `Call`, one macro for each calling convention.
//!
//! Each takes the entry point and `|s| { name: type = value, ... }`, its parameters in order. A
//! value may use the scene `s` and earlier parameters. Fields after `with` are not passed.

macro_rules! call_struct {
    (|$s:ident| { $($field:ident: $type:ty = $value:expr,)* }) => {
        #[derive(Clone, Copy)]
        struct Call {
            $($field: $type,)*
        }

        impl Call {
            /// Runs `body` with a valid call, in each scene.
            fn test(body: impl Fn(&Scene, &mut Self)) {
                Scene::explore(|$s| {
                    $(let $field: $type = $value;)*
                    body($s, &mut Self { $($field,)* });
                });
            }
        }
    };
}

/// A test for each line: after the change, the call must give the error above the line.
macro_rules! refusals {
    (|$s:ident, $call:ident| $($code:ident { $($name:ident: $change:expr;)* })*) => {$($(
        #[test]
        #[allow(unused_variables, reason = "not every change needs the scene")]
        fn $name() {
            Call::test(|$s, $call| {
                $change;
                assert_eq!($call.status(), Status($code));
            });
        }
    )*)*};
}

/// An entry point that returns a status.
macro_rules! status_call {
    ($function:path, |$s:ident| { $($field:ident: $type:ty = $value:expr,)* }
     $(with { $($extra:tt)* })?) => {
        call_struct!(|$s| { $($($extra)*)? $($field: $type = $value,)* });

        impl Call {
            fn status(&self) -> Status {
                // SAFETY: each pointer is null or the scene's, and the driver checks each handle.
                Status(unsafe { $function($(self.$field),*) })
            }
        }
    };
}

/// An entry point that returns an object. Its last parameter, `errcode_ret`, is left out.
macro_rules! create_call {
    ($function:path => $object:expr, |$s:ident| { $($field:ident: $type:ty = $value:expr,)* }
     $(with { $($extra:tt)* })?) => {
        call_struct!(|$s| { $($($extra)*)? $($field: $type = $value,)* });

        impl Call {
            fn invoke(&self, errcode_ret: *mut cl_int) -> *mut c_void {
                // SAFETY: each pointer is null or the scene's, and the driver checks each handle.
                unsafe { $function($(self.$field,)* errcode_ret) }
            }

            fn status(&self) -> Status {
                create(|code| self.invoke(code))
                    .map_or_else(|error| error, |made| $object.release(made))
            }

            #[track_caller]
            fn create(&self, s: &Scene) -> *mut c_void {
                s.own($object, create(|code| self.invoke(code)).expect("the call succeeds"))
            }
        }

        #[test]
        fn GivenNoErrorPointerWhenCreatingThenTheObjectHasOneReference() {
            Call::test(|s, call| {
                assert_eq!($object.references(s.own($object, call.invoke(null_mut()))), 1);
            });
        }
    };
}

/// A `clGet*Info`, declared with one of its queries and its parameters up to the query's name.
macro_rules! query_call {
    ($function:path => $name:expr, |$s:ident| { $($field:ident: $type:ty = $value:expr,)* }) => {
        status_call!($function, |$s| {
            $($field: $type = $value,)*
            name: cl_uint = $name,
            size: usize = 4096,
            value: *mut c_void = $s.data([0usize; 512]),
            size_ret: *mut usize = null_mut(),
        });

        impl Call {
            /// The query `name`, in the form that the `info` functions take.
            fn ask(&self, name: cl_uint) -> impl Fn(usize, *mut c_void, *mut usize) -> cl_int {
                move |size, value, size_ret| {
                    Self { name, size, value, size_ret, ..*self }.status().0
                }
            }
        }

        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenUnknownNameWhenQueryingThenInvalidValue:
                    call.name = s.each([0, 0x4fff, cl_uint::MAX]);
                GivenTooLittleRoomWhenQueryingThenInvalidValue: call.size = s.each([0, 1]);
            }
        }
    };
}

/// A `clEnqueue*`, declared with its command type and without its queue, wait list and event.
macro_rules! enqueue_call {
    ($function:path => $command:expr, |$s:ident| { $($field:ident: $type:ty = $value:expr,)* }
     $(with { $($extra:tt)* })?) => {
        status_call!($function, |$s| {
            queue: cl_command_queue = $s.queue(),
            $($field: $type = $value,)*
            wait_count: cl_uint = 0,
            waits: *const cl_event = null(),
            event: *mut cl_event = null_mut(),
        } $(with { $($extra)* })?);

        impl Call {
            fn wait_for(&mut self, s: &Scene, event: cl_event) {
                (self.wait_count, self.waits) = (1, s.list([event]));
            }

            #[track_caller]
            fn enqueue(&self, s: &Scene) -> cl_event {
                let event = s.list([null_mut()]);
                Self { event, ..*self }.status().expect_success();
                s.own(Object::Event, peek(event))
            }

            #[track_caller]
            fn complete(&self, s: &Scene) -> cl_event {
                let event = self.enqueue(s);
                wait(event).expect_success();
                event
            }
        }

        enqueue_tests!($command);
    };
}

macro_rules! enqueue_tests {
    ($command:expr) => {
        refusals! { |s, call|
            CL_INVALID_COMMAND_QUEUE {
                GivenInvalidQueueWhenEnqueueingThenInvalidCommandQueue:
                    call.queue = s.invalid(Object::Queue);
            }
            CL_INVALID_EVENT_WAIT_LIST {
                GivenCountWithoutWaitListWhenEnqueueingThenInvalidEventWaitList:
                    call.wait_count = 1;
                GivenWaitListWithoutCountWhenEnqueueingThenInvalidEventWaitList:
                    call.waits = s.list([s.gate()]);
                GivenInvalidEventWhenEnqueueingThenInvalidEventWaitList:
                    call.wait_for(s, s.invalid(Object::Event));
            }
            CL_INVALID_CONTEXT {
                GivenEventOfAnotherContextWhenEnqueueingThenInvalidContext:
                    call.wait_for(s, s.foreign().gate());
            }
        }

        #[test]
        fn GivenNoEventPointerWhenEnqueueingThenTheQueueFinishes() {
            Call::test(|s, call| {
                call.status().expect_success();
                s.finish();
            });
        }

        #[test]
        fn GivenEventPointerWhenEnqueueingThenTheEventDescribesTheCommand() {
            Call::test(|s, call| {
                let event = call.complete(s);
                let handle = |name| get::<*mut c_void>(cl::clGetEventInfo, event, name);
                assert_eq!(
                    get::<cl_uint>(cl::clGetEventInfo, event, CL_EVENT_COMMAND_TYPE),
                    $command
                );
                assert_eq!(handle(CL_EVENT_COMMAND_QUEUE), call.queue);
                assert_eq!(handle(CL_EVENT_CONTEXT), s.context());
                assert_eq!(execution_status(event), CL_COMPLETE);
            });
        }

        #[test]
        fn GivenUnsettledEventInWaitListWhenEnqueueingThenTheCommandWaitsForIt() {
            Call::test(|s, call| {
                let gate = s.gate();
                call.queue = s.other_queue(s.each([0, OUT_OF_ORDER]));
                call.wait_for(s, gate);
                let event = call.enqueue(s);
                assert!(execution_status(event) > CL_RUNNING);
                s.settle(gate, CL_COMPLETE);
                wait(event).expect_success();
            });
        }

        #[test]
        fn GivenEventInWaitListWhenItFailsThenTheCommandFails() {
            Call::test(|s, call| {
                let gate = s.gate();
                call.wait_for(s, gate);
                let event = call.enqueue(s);
                s.settle(gate, -1234);
                assert_eq!(wait(event), Status(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
                assert!(execution_status(event) < 0);
            });
        }

        #[test]
        fn GivenProfilingQueueWhenTheCommandEndsThenItsTimesAreInOrder() {
            Call::test(|s, call| {
                call.queue = s.other_queue(CL_QUEUE_PROFILING_ENABLE);
                let event = call.complete(s);
                let names = CL_PROFILING_COMMAND_QUEUED..=CL_PROFILING_COMMAND_COMPLETE;
                let times: Vec<cl_ulong> =
                    names.map(|name| get(cl::clGetEventProfilingInfo, event, name)).collect();
                assert!(times[0] > 0 && times.is_sorted(), "{times:?}");
            });
        }
    };
}

/// The tests of a `clEnqueue*` whose `Call` has a field `blocking`.
macro_rules! blocking_tests {
    () => {
        #[test]
        fn GivenBlockingWhenEnqueueingThenTheCommandAndEarlierOnesAreCompleteOnReturn() {
            Call::test(|s, call| {
                let earlier = s.fill(call.queue, s.buffer(), 0, None);
                call.blocking = CL_TRUE;
                assert_eq!([call.enqueue(s), earlier].map(execution_status), [CL_COMPLETE; 2]);
            });
        }

        refusals! { |s, call|
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST {
                GivenFailedEventWhenBlockingThenExecStatusError: {
                    call.blocking = CL_TRUE;
                    call.wait_for(s, s.failed_event());
                };
            }
        }
    };
}

/// The tests of a `clEnqueue*` whose `Call` has a field `buffer`.
macro_rules! buffer_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_MEM_OBJECT {
                GivenInvalidBufferWhenEnqueueingThenInvalidMemObject:
                    call.buffer = s.invalid(Object::Buffer);
            }
            CL_INVALID_CONTEXT {
                GivenBufferOfAnotherContextWhenEnqueueingThenInvalidContext:
                    call.buffer = s.foreign().buffer();
            }
        }
    };
}

/// The same, with fields `offset` and `size` too.
macro_rules! buffer_range_tests {
    () => {
        buffer_tests!();

        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenRangePastTheEndWhenEnqueueingThenInvalidValue:
                    (call.offset, call.size) = s.each([(0, SIZE + 4), (SIZE, 4), (SIZE - 4, 8)]);
                GivenRangeWhoseEndOverflowsWhenEnqueueingThenInvalidValue:
                    (call.offset, call.size) = (8, 8usize.wrapping_neg());
                GivenRangePastTheEndOfSubBufferWhenEnqueueingThenInvalidValue:
                    (call.buffer, call.offset, call.size) =
                        (s.sub_buffer(call.buffer, 0, 16), 12, 8);
            }
        }
    };
}

/// The tests of the parameters that describe one side of a rectangular transfer, whose region is
/// 2 by 2 by 2.
macro_rules! rectangle_tests {
    ($side:ident: $origin:ident, $row_pitch:ident, $slice_pitch:ident) => {
        mod $side {
            use super::*;

            refusals! { |s, call|
                CL_INVALID_VALUE {
                    GivenNoOriginWhenEnqueueingThenInvalidValue: call.$origin = null();
                    GivenRowPitchBelowWidthWhenEnqueueingThenInvalidValue: call.$row_pitch = 1;
                    GivenSlicePitchBelowItsRowsWhenEnqueueingThenInvalidValue:
                        (call.$row_pitch, call.$slice_pitch) = (4, 4);
                    GivenSlicePitchThatIsNotWholeRowsWhenEnqueueingThenInvalidValue:
                        (call.$row_pitch, call.$slice_pitch) = (4, 9);
                    GivenOriginWhoseOffsetOverflowsWhenEnqueueingThenInvalidValue: {
                        (call.$row_pitch, call.$slice_pitch) = (4, 16);
                        call.$origin = s.list([0, 0, 1 << 60]);
                    };
                }
            }
        }
    };
}

/// The tests of a `Call` with a field `region`, on buffers of `SIZE` bytes.
macro_rules! region_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenNoRegionWhenEnqueueingThenInvalidValue: call.region = null();
                GivenEmptyRegionWhenEnqueueingThenInvalidValue:
                    call.region = s.list(s.each([[0, 1, 1], [1, 0, 1], [1, 1, 0]]));
                GivenRegionPastTheEndWhenEnqueueingThenInvalidValue:
                    call.region = s.list([2, 2, s.each([SIZE, 1 << 62])]);
            }
        }
    };
}

/// The tests of a `Call` with fields `pattern`, `pattern_size` and `size`.
macro_rules! pattern_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenNoPatternWhenFillingThenInvalidValue: call.pattern = null();
                GivenPatternSizeThatNoTypeHasWhenFillingThenInvalidValue: {
                    call.pattern = s.data([0u8; 256]);
                    call.pattern_size = s.each([0, 3, 12, 256]);
                    call.size = call.pattern_size;
                };
                GivenSizeThatIsNotWholePatternsWhenFillingThenInvalidValue: call.size += 1;
            }
        }
    };
}

/// The tests that building, compiling and linking share.
macro_rules! build_tests {
    () => {
        refusals! { |s, call|
            CL_INVALID_VALUE {
                GivenCountWithoutDevicesWhenBuildingThenInvalidValue: call.device_count = 1;
                GivenDevicesWithoutCountWhenBuildingThenInvalidValue:
                    call.devices = s.list([s.device]);
                GivenUserDataWithoutCallbackWhenBuildingThenInvalidValue:
                    call.user_data = s.data([0]);
            }
            CL_INVALID_DEVICE {
                GivenDeviceOutsideTheContextWhenBuildingThenInvalidDevice:
                    (call.device_count, call.devices) = (1, s.list([s.unusable_device()]));
            }
        }

        #[test]
        fn GivenListOfDevicesWhenBuildingThenItSucceeds() {
            Call::test(|s, call| {
                (call.device_count, call.devices) = (1, s.list([s.device]));
                call.status().expect_success();
            });
        }
    };
}
