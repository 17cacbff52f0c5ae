//! Moves neighbouring elements at addresses that are far apart, as for `points[list[i]]`.
//!
//! Each lane's elements come in with one load of 16 bytes, four to a 512-bit register, and the
//! registers are then transposed. That takes a quarter of the loads that gathers would. Stores go the
//! other way, if they fill their pieces.

use gantry_ir::{Args, Op, Space, Type, Unary, Value};

use super::access::{Pattern, Wants, locate};
use super::lanes::Operand;
use super::memory::{Accesses, Scattered};
use super::route::route;
use super::{Packets, Widener};
use crate::scalar::zero_bits;

pub const PIECE_BYTES: i64 = 16;

/// Pieces of `lanes` elements that hold all the members.
struct Pieces {
    lanes: usize,
    starts: Vec<i64>,
}

impl Widener<'_, '_> {
    fn plan_pieces(&self, accesses: &Accesses) -> Option<Pieces> {
        let size = accesses.size();
        if accesses.mem.volatile || size < 4 || (accesses.is_store() && !self.mask.full) {
            return None;
        }
        let mut offsets = accesses.offsets.to_vec();
        offsets.sort_unstable();
        let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
        let cover = |bytes: i64| {
            let (lanes, mut starts) = ((bytes / size) as usize, Vec::new());
            for &offset in &offsets {
                if locate(&starts, offset, size, lanes).is_none() {
                    let inside =
                        Some(offset.min(last + size - bytes)).filter(|&start| start >= first);
                    starts
                        .push(inside.or_else(|| self.overhanging_piece(accesses, offset, bytes))?);
                }
            }
            (2 * starts.len() <= offsets.len() && lanes > 1).then_some(Pieces { lanes, starts })
        };
        if accesses.is_store() {
            let lanes = (PIECE_BYTES / size) as usize;
            let is_full = |piece: &[i64]| {
                piece.len() == lanes && piece.windows(2).all(|pair| pair[1] - pair[0] == size)
            };
            let starts = offsets.iter().copied().step_by(lanes).collect();
            let is_exact = offsets.chunks(lanes).all(is_full) && offsets.is_sorted_by(|a, b| a < b);
            return is_exact.then_some(Pieces { lanes, starts });
        }
        let bytes = if last - first < PIECE_BYTES / 2 { PIECE_BYTES / 2 } else { PIECE_BYTES };
        cover(bytes)
    }

    /// The start of a piece that holds `offset` and may be read though it reaches past the members:
    /// because the memory is padded, or because an aligned piece lies in one page.
    fn overhanging_piece(&self, accesses: &Accesses, offset: i64, bytes: i64) -> Option<i64> {
        let address = &self.func[accesses.address];
        if matches!(accesses.mem.space, Space::Local | Space::Private) {
            return Some(offset);
        }
        match (address.op, self.func[*address.args.first()?].op) {
            (Op::PtrNear, Op::GlobalAddr(_)) => Some(offset),
            (Op::PtrNear, Op::Arg(_))
                if self.context.facts.aligned_buffers && offset % accesses.size() == 0 =>
            {
                (zero_bits(self.func, address.args[1]) >= bytes.ilog2()).then_some(offset & -bytes)
            }
            _ => None,
        }
    }

    /// Moves one packet, whose lanes are all readable, if its elements are too sparse for windows.
    pub(super) fn indexed_pieces(
        &mut self,
        accesses: &Accesses,
        base: Value,
        lanes: &[i64],
        pattern: &Pattern,
        packet: usize,
    ) -> Option<Vec<Value>> {
        let is_sparse = match pattern {
            Pattern::Windows(windows) => {
                windows.len() >= lanes.len() && accesses.offsets.len() <= lanes.len() / 2
            }
            other => *other == Pattern::Scattered,
        };
        let pieces = self.plan_pieces(accesses).filter(|_| is_sparse)?;
        self.remark_access(accesses, Some("in pieces"));
        let address = |&offset: &i64| {
            let offset = self.b.int(Type::I64, offset);
            self.b.ptr_add(base, offset)
        };
        let addresses: Vec<Value> = lanes.iter().map(address).collect();
        Some(self.move_pieces(accesses, &pieces, &addresses, packet))
    }

    pub(super) fn scattered_pieces(
        &mut self,
        accesses: &Accesses,
        scattered: &Scattered,
    ) -> Option<Vec<Packets>> {
        let pieces =
            self.plan_pieces(accesses).filter(|_| self.mask.full || self.gang.lanes() <= 64)?;
        self.remark_access(accesses, Some("in pieces"));
        let mut buffer = 0;
        let ty = self.spill(buffer, &scattered.offsets);
        if !self.mask.full {
            // Lanes that are off read what the first active one does.
            let mask = self.mask.packets.clone();
            let active = self.mask_word(&mask);
            let first = self.b.unary(Unary::Ctz, active);
            let valid = self.pick(&Operand::Lanes(buffer, ty), first);
            let valid = self.splat(valid);
            let offsets =
                self.each_packet(|this, at| this.b.select(mask[at], scattered.offsets[at], valid));
            buffer += 1;
            self.spill(buffer, &offsets);
        }
        Some(self.by_packet(accesses, |this, packet| {
            let lanes = packet * this.lanes()..(packet + 1) * this.lanes();
            let address = |lane| {
                let lane = this.b.int(Type::I64, lane as i64);
                this.pick(&Operand::Offset(scattered.base, buffer, ty), lane)
            };
            let addresses: Vec<Value> = lanes.map(address).collect();
            this.move_pieces(accesses, &pieces, &addresses, packet)
        }))
    }

    fn move_pieces(
        &mut self,
        accesses: &Accesses,
        pieces: &Pieces,
        addresses: &[Value],
        packet: usize,
    ) -> Vec<Value> {
        if !accesses.is_store() {
            return self.load_pieces(accesses, pieces, addresses);
        }
        let (size, count) = (accesses.size(), pieces.lanes);
        for &start in &pieces.starts {
            let member =
                |place| accesses.offsets.iter().position(|&it| it == start + place as i64 * size);
            let sources: Vec<Value> =
                (0..count).filter_map(member).map(|member| accesses.data[member][packet]).collect();
            let registers = route(&mut self.b, &sources, &transposition(count, addresses.len()));
            for (lane, &address) in addresses.iter().enumerate() {
                // The lowerings store a piece under such a mask without using the mask.
                let mask = self.constant_mask(|place| place / count == lane / count);
                let mem = accesses.at(start - (lane / count) as i64 * PIECE_BYTES);
                self.b.push(Op::Store(mem), Type::VOID, &[address, registers[lane % count], mask]);
            }
        }
        Vec::new()
    }

    /// Gives each member's packet, from an address for each lane.
    fn load_pieces(
        &mut self,
        accesses: &Accesses,
        pieces: &Pieces,
        addresses: &[Value],
    ) -> Vec<Value> {
        let mut loaded = vec![None; accesses.offsets.len()];
        for (number, &start) in pieces.starts.iter().enumerate() {
            // Register `r` holds lanes `r`, `r + n`, ..., so each block transposes within itself.
            let register = |first: usize| match addresses[first..]
                .iter()
                .copied()
                .step_by(pieces.lanes)
                .collect::<Args>()[..]
            {
                [only] => self.b.load(accesses.ty, accesses.at(start), only),
                ref several => {
                    self.b.push(Op::LoadPieces(accesses.at(start)), accesses.ty, several)
                }
            };
            let sources: Vec<Value> = (0..pieces.lanes).map(register).collect();
            let routed =
                route(&mut self.b, &sources, &transposition(pieces.lanes, addresses.len()));
            for (member, &offset) in loaded.iter_mut().zip(&accesses.offsets) {
                let found = locate(&pieces.starts, offset, accesses.size(), pieces.lanes);
                *member = found
                    .filter(|&(piece, _)| piece == number)
                    .map(|(_, place)| routed[place])
                    .or(*member);
            }
        }
        loaded.into_iter().map(|member| member.expect("the pieces hold every member")).collect()
    }
}

/// Transposes each block of `count` lanes across as many registers.
fn transposition(count: usize, lanes: usize) -> Vec<Wants> {
    let wants =
        |place| (0..lanes).map(|lane| Some((lane % count, lane / count * count + place))).collect();
    (0..count).map(wants).collect()
}
