//! The built-in functions, but for math.

mod atomics;
mod clock;
mod common;
mod conversions;
mod geometric;
mod halves;
mod images;
mod integer;
mod lanewise;
mod memory;
mod printf;
mod relational;
mod work_group;
