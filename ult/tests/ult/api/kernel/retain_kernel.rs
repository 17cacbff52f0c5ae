//! `clRetainKernel`.

use crate::api::support::*;

retain_tests!(cl::clRetainKernel, Object::Kernel, CL_INVALID_KERNEL);
