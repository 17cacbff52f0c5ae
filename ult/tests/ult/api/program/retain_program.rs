//! `clRetainProgram`.

use crate::api::support::*;

retain_tests!(cl::clRetainProgram, Object::Program, CL_INVALID_PROGRAM);
