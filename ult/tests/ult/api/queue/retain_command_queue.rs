//! `clRetainCommandQueue`.

use crate::api::support::*;

retain_tests!(cl::clRetainCommandQueue, Object::Queue, CL_INVALID_COMMAND_QUEUE);
