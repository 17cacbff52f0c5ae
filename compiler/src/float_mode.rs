//! Keeps the host's rounding and flush-to-zero modes away from kernels and from the compiler.

use std::arch::asm;

/// While this lives, the thread rounds to nearest, keeps denormals and raises no exception.
/// Afterwards its mode and its exception flags are as they were.
pub struct DefaultFloatMode(Register);

impl DefaultFloatMode {
    pub fn enter() -> Self {
        let saved = read();
        if saved & !FLAGS != DEFAULT {
            write(DEFAULT);
        }
        Self(saved)
    }

    /// From here on, results that would be denormal are zero.
    pub(crate) fn flush_denormals(&self) {
        write(DEFAULT | FLUSH);
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        if read() != self.0 {
            write(self.0);
        }
    }
}

#[cfg(target_arch = "x86_64")]
use x86::*;

/// MXCSR holds the mode and the exception flags.
#[cfg(target_arch = "x86_64")]
mod x86 {
    pub type Register = u32;
    pub const DEFAULT: Register = 0x1f80;
    pub const FLAGS: Register = 0x3f;
    pub const FLUSH: Register = 1 << 15;

    pub fn read() -> Register {
        let mut value = 0;
        // SAFETY: this only stores the register to `value`.
        unsafe { super::asm!("stmxcsr [{}]", in(reg) &raw mut value, options(nostack)) };
        value
    }

    pub fn write(value: Register) {
        // SAFETY: the value is a valid mode, or one that the register held.
        unsafe { super::asm!("ldmxcsr [{}]", in(reg) &raw const value, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
use arm::*;

/// FPCR, the mode, is the low half here; FPSR, the exception flags, the high half.
#[cfg(target_arch = "aarch64")]
mod arm {
    pub type Register = u64;
    pub const DEFAULT: Register = 0;
    pub const FLAGS: Register = 0xffff_ffff << 32;
    pub const FLUSH: Register = 1 << 24;

    pub fn read() -> Register {
        let (mode, flags): (u64, u64);
        // SAFETY: this only reads the two registers.
        unsafe {
            super::asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) mode, out(reg) flags, options(nostack))
        };
        mode | flags << 32
    }

    pub fn write(value: Register) {
        // SAFETY: the values are a valid mode, or ones that the registers held.
        unsafe {
            super::asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) value & !FLAGS, in(reg) value >> 32, options(nostack))
        };
    }
}
