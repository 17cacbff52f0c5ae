//! Turns legal code into machine code and loads it.
