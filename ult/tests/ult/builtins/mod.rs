//! The built-in functions, but for math.

mod atomics;
mod common;
mod conversions;
mod geometric;
mod images;
mod integer;
mod lanewise;
mod memory;
mod printf;
mod relational;
mod work_group;
