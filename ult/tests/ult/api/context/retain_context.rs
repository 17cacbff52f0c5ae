//! `clRetainContext`.

use crate::api::support::*;

retain_tests!(cl::clRetainContext, Object::Context, CL_INVALID_CONTEXT);
