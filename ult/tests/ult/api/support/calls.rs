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
