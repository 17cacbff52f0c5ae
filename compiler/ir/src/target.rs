//! The ways to generate code, and what each can do on this CPU.

use strum::{Display, EnumString};

/// A way to generate code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    /// 128-bit registers, on any CPU.
    Cranelift,
    Avx2,
    Avx512,
}

/// Whether this is an x86-64 CPU with all of these features.
macro_rules! x86_has {
    ($($feature:tt),+) => {{
        #[cfg(target_arch = "x86_64")]
        let found = $(std::arch::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(target_arch = "x86_64"))]
        let found = false;
        found
    }};
}

impl Target {
    /// From the narrowest to the widest.
    pub const ALL: [Self; 3] = [Self::Cranelift, Self::Avx2, Self::Avx512];

    /// The widest target that this CPU runs.
    pub fn best() -> Self {
        Self::ALL.into_iter().rfind(|target| target.is_available()).unwrap_or(Self::Cranelift)
    }

    /// Whether this CPU can run the target's code.
    pub fn is_available(self) -> bool {
        match self {
            Self::Cranelift => true,
            Self::Avx2 => x86_has!("avx2", "fma", "f16c", "bmi1", "bmi2", "lzcnt", "popcnt"),
            Self::Avx512 => {
                Self::Avx2.is_available()
                    && x86_has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
            }
        }
    }

    /// The lanes of a packet: as many as there are 32-bit lanes in a register.
    pub const fn lanes(self) -> u8 {
        match self {
            Self::Cranelift => 4,
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }

    pub const fn register_bytes(self) -> usize {
        4 * self.lanes() as usize
    }

    /// How many vector registers there are. A packet of 64-bit lanes takes two.
    pub const fn registers(self) -> u32 {
        match self {
            Self::Cranelift if cfg!(target_arch = "aarch64") => 32,
            Self::Cranelift | Self::Avx2 => 16,
            Self::Avx512 => 32,
        }
    }

    /// Whether conditions have registers of their own, rather than taking vector registers.
    pub const fn has_mask_registers(self) -> bool {
        matches!(self, Self::Avx512)
    }

    /// Whether one instruction adds the dot product of unsigned and signed bytes to each lane.
    pub fn has_dot_product(self) -> bool {
        match self {
            Self::Cranelift => false,
            Self::Avx2 => x86_has!("avxvnni"),
            Self::Avx512 => x86_has!("avx512vnni"),
        }
    }

    /// Whether one instruction counts the set bits of each lane.
    pub fn has_packet_popcount(self) -> bool {
        self == Self::Avx512 && x86_has!("avx512vpopcntdq")
    }
}
