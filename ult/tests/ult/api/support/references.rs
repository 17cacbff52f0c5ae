//! The tests that every `clRetain*` and every `clRelease*` share.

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
