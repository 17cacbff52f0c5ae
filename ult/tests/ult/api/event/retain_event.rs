//! `clRetainEvent`.

use crate::api::support::*;

retain_tests!(cl::clRetainEvent, Object::Event, CL_INVALID_EVENT);
