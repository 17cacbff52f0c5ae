//! Which work-items run together, and in which lanes.

/// A rectangle of work-items that one pass through vectorised code runs.
///
/// A *packet* fills the lanes of one register with a small rectangle, row by row. A *gang* is a
/// rectangle of packets, so each value takes that many registers. Gang lanes count through the
/// first packet, then the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gang {
    /// The width and height of a packet, in work-items. Both are powers of two.
    pub packet: [u32; 2],
    /// The width and height of the gang, in packets.
    pub packets: [u32; 2],
}

impl Gang {
    /// One work-item at a time.
    pub const SCALAR: Self = Self::single([1, 1]);

    pub const fn single(packet: [u32; 2]) -> Self {
        Self { packet, packets: [1, 1] }
    }

    pub fn packet_lanes(self) -> usize {
        (self.packet[0] * self.packet[1]) as usize
    }

    pub fn packet_count(self) -> usize {
        (self.packets[0] * self.packets[1]) as usize
    }

    pub fn lanes(self) -> usize {
        self.packet_lanes() * self.packet_count()
    }

    /// The work-items along dimension 0 or 1.
    pub fn extent(self, dimension: usize) -> u32 {
        self.packet[dimension] * self.packets[dimension]
    }

    /// Where the packet that holds `lane` stands in the gang, in packets.
    pub fn packet_position(self, lane: usize) -> [u32; 2] {
        let packet = (lane / self.packet_lanes()) as u32;
        [packet % self.packets[0], packet / self.packets[0]]
    }

    /// Where the work-item of `lane` stands in the gang.
    pub fn position(self, lane: usize) -> [u32; 2] {
        let [column, row] = self.packet_position(lane);
        let ([width, height], inner) = (self.packet, (lane % self.packet_lanes()) as u32);
        [column * width + inner % width, row * height + inner / width]
    }
}
