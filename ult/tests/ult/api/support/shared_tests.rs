//! The tests that entry points of one kind share.

/// The tests of a `clRetain*`.
macro_rules! retain_tests {
    ($function:path, $object:expr, $code:ident) => {
        status_call!($function, |s| { handle: *mut c_void = s.valid($object), });

        refusals! { |s, call|
            $code {
                GivenInvalidHandleWhenRetainingThenItIsRefused: call.handle = s.invalid($object);
            }
        }

        #[test]
        fn GivenObjectWhenRetainingThenItsCountRisesByOne() {
            Call::test(|s, call| {
                call.status().expect_success();
                assert_eq!($object.references(s.own($object, call.handle)), 2);
            });
        }
    };
}

/// The tests of a `clRelease*`.
macro_rules! release_tests {
    ($retain:path, $object:expr, $code:ident) => {
        #[test]
        fn GivenInvalidHandleWhenReleasingThenItIsRefused() {
            Scene::explore(|s| assert_eq!($object.release(s.invalid($object)), Status($code)));
        }

        #[test]
        fn GivenTwoReferencesWhenReleasingThenOneRemains() {
            Scene::explore(|s| {
                let handle = s.valid($object);
                // SAFETY: the handle is valid.
                Status(unsafe { $retain(handle) }).expect_success();
                $object.release(handle).expect_success();
                assert_eq!($object.references(handle), 1);
            });
        }
    };
}

/// The tests of every `clEnqueue*`.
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
