//! The OpenCL C front end: source in, item code out.

#![forbid(unsafe_code)]
