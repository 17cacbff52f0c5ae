//! `clRetainMemObject`.

use crate::api::support::*;

retain_tests!(cl::clRetainMemObject, Object::Buffer, CL_INVALID_MEM_OBJECT);
