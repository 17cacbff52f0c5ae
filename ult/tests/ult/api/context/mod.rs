//! Contexts.

use crate::api::support::*;

type Notify = extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

/// The tests that both ways of making a context share.
macro_rules! context_tests {
    () => {
        const PLATFORM: isize = CL_CONTEXT_PLATFORM;
        const USER_SYNC: isize = CL_CONTEXT_INTEROP_USER_SYNC;

        refusals! { |s, call|
            CL_INVALID_PLATFORM {
                GivenInvalidPlatformWhenCreatingThenInvalidPlatform:
                    call.properties = s.list([PLATFORM, s.each([0, s.device as isize]), 0]);
            }
            CL_INVALID_PROPERTY {
                GivenUnknownPropertyWhenCreatingThenInvalidProperty:
                    call.properties = s.list([0x4fff, 1, 0]);
                GivenFlagThatIsNoBooleanWhenCreatingThenInvalidProperty:
                    call.properties = s.list([USER_SYNC, -1, 0]);
                GivenUnknownKindOfMemoryToInitializeWhenCreatingThenInvalidProperty:
                    call.properties = s.list([CL_CONTEXT_MEMORY_INITIALIZE_KHR as isize, 4, 0]);
                GivenPropertyTwiceWhenCreatingThenInvalidProperty:
                    call.properties =
                        s.list([PLATFORM, s.platform as isize, PLATFORM, s.platform as isize, 0]);
            }
            CL_INVALID_VALUE {
                GivenUserDataWithoutCallbackWhenCreatingThenInvalidValue:
                    call.user_data = s.data([0]);
            }
        }

        #[test]
        fn GivenPropertiesWhenCreatingThenTheContextReportsThemAsGiven() {
            Call::test(|s, call| {
                let list = s.each([vec![0], vec![USER_SYNC, 0, PLATFORM, s.platform as isize, 0]]);
                call.properties = s.list(list.clone());
                assert_eq!(
                    get_list::<isize>(cl::clGetContextInfo, call.create(s), CL_CONTEXT_PROPERTIES),
                    list
                );
            });
        }
    };
}

mod create_context;
mod create_context_from_type;
mod get_context_info;
mod release_context;
mod retain_context;
mod set_context_destructor_callback;
