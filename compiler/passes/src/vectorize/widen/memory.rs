//! Emits loads and stores.
//!
//! A store never writes a byte that no active lane writes. A load touches only memory that is
//! known to be there: what an active lane reads, what lies between two such addresses, or the
//! padding around the arena.

use gantry_ir::{Binary, Cast, Compare, Edge, Mem, Op, Space, Type, Unary, Value};
use smallvec::{SmallVec, smallvec};

use super::access::{Pattern, Wants, locate};
use super::groups::describe;
use super::route::{route, shuffle};
use super::{Packets, Widener};
use crate::launch::ARENA_PADDING_BYTES;

/// The most registers that a table may fill and still be looked up by permuting them.
const MAX_TABLE_PACKETS: u64 = 4;

/// Loads, or stores, of one size at constant distances from one address.
struct Accesses {
    mem: Mem,
    /// The packet type in which elements move.
    ty: Type,
    offsets: SmallVec<[i64; 4]>,
    /// For stores, what each member writes.
    data: Vec<Packets>,
}

impl Accesses {
    fn size(&self) -> i64 {
        self.ty.bytes().into()
    }

    fn is_store(&self) -> bool {
        !self.data.is_empty()
    }

    fn at(&self, offset: i64) -> Mem {
        self.mem.at(offset as i32)
    }
}

/// An address as a scalar plus an offset for each lane.
pub struct Scattered {
    pub base: Value,
    pub offsets: Packets,
}

/// One packet's part in some accesses.
#[derive(Clone, Copy)]
struct Part<'a> {
    accesses: &'a Accesses,
    base: Value,
    packet: usize,
    lanes: &'a [i64],
    mask: Value,
    /// Whether loads may ignore the mask.
    is_readable: bool,
}

impl Widener<'_, '_> {
    pub(super) fn emit_accesses(&mut self, members: &[Value]) {
        let func = self.func;
        let (first, address) = (&func[members[0]], func[members[0]].args[0]);
        let is_store = matches!(first.op, Op::Store(_));
        let is_uniform = |this: &Self, value| this.shape(value).is_uniform();
        if is_uniform(self, address) && (!is_store || is_uniform(self, first.args[1])) {
            self.remark(|| format!("{} uniform", if is_store { "store" } else { "load" }));
            let base = self.scalar(first);
            return self.define(members[0], smallvec![base]);
        }

        let lane = func.ty(if is_store { first.args[1] } else { members[0] });
        let stored = members.iter().filter(|_| is_store).map(|&member| {
            let packets = self.packets(func[member].args[1]);
            self.each_packet(|this, at| this.b.cast(Cast::Bitcast, lane, packets[at]))
        });
        let data = stored.collect();
        let aligned = members.iter().all(|&member| describe(func, member).0.aligned);
        let accesses = Accesses {
            mem: Mem { aligned, ..describe(func, members[0]).0 },
            ty: self.packet_type(lane),
            offsets: members.iter().map(|&member| describe(func, member).0.offset.into()).collect(),
            data,
        };
        let loaded = match self.shape(address).offsets() {
            Some(offsets) => {
                let base = self.base(address);
                self.indexed(&accesses, base, &self.shapes.table.list(offsets).clone())
            }
            None => self.varying(&accesses, address),
        };
        for (&member, packets) in members.iter().zip(loaded) {
            let packets = self
                .each_packet(|this, at| this.b.cast(Cast::Bitcast, func.ty(member), packets[at]));
            self.define(member, packets);
        }
    }

    fn remark_access(&mut self, accesses: &Accesses, how: Option<&str>) {
        let (plain, scattered) =
            if accesses.is_store() { ("store", "scatter") } else { ("load", "gather") };
        self.remark(|| how.map_or(scattered.into(), |how| format!("{plain} {how}")));
    }

    /// Splits a varying address so that its offsets stay narrow.
    pub(super) fn scattered(&mut self, address: Value) -> Scattered {
        let inst = &self.func[address];
        let is_at_hand =
            self.shapes.divergent_loops_left(self.flow, address, self.block).next().is_none();
        if is_at_hand
            && matches!(inst.op, Op::PtrAdd | Op::PtrNear)
            && self.shape(inst.args[0]).is_uniform()
        {
            return Scattered {
                base: self.base(inst.args[0]),
                offsets: self.packets(inst.args[1]),
            };
        }
        Scattered { base: self.b.int(Type::PTR, 0), offsets: self.packets(address) }
    }

    /// Gives the packets that each member loads, or nothing for stores.
    fn varying(&mut self, accesses: &Accesses, address: Value) -> Vec<Packets> {
        let scattered = self.scattered(address);
        if let Some(loaded) = self.look_up(accesses, &scattered) {
            self.remark_access(accesses, Some("from a table in registers"));
            return loaded;
        }
        let likely =
            self.shape(address).likely().map(|offsets| self.shapes.table.list(offsets).clone());
        match likely {
            Some(likely)
                if self.b.ty(scattered.offsets[0]).lane() == Type::I32
                    && Pattern::new(
                        &likely[..self.lanes()],
                        &accesses.offsets,
                        accesses.size(),
                    ) != Pattern::Scattered =>
            {
                self.if_as_likely(accesses, &scattered, &likely)
            }
            _ => {
                self.remark_access(accesses, None);
                self.scatter_all(accesses, &scattered)
            }
        }
    }

    /// Tests whether the offsets are the likely ones, and gathers only if they are not.
    fn if_as_likely(
        &mut self,
        accesses: &Accesses,
        scattered: &Scattered,
        likely: &[i64],
    ) -> Vec<Packets> {
        let first = self.b.push(Op::Extract(0), Type::I32, &[scattered.offsets[0]]);
        let expected = self.spread(first, likely);
        let strays = self.each_packet(|this, at| {
            let differs = this.b.compare(Compare::Ne, scattered.offsets[at], expected[at]);
            this.b.binary(Binary::And, this.mask.packets[at], differs)
        });
        let any_stray = self.any(&strays);
        let [usual, rare, join] = [(); 3].map(|()| self.b.func.add_block());
        self.b.func[rare].cold = true;
        self.b.branch(any_stray, rare, usual);

        self.b.block = usual;
        let base = self.b.push(Op::PtrNear, Type::PTR, &[scattered.base, first]);
        let loaded = self.indexed(accesses, base, likely);
        self.b.jump(Edge { block: join, args: loaded.iter().flatten().copied().collect() });
        self.b.block = rare;
        let loaded = self.scatter_all(accesses, scattered);
        self.b.jump(Edge { block: join, args: loaded.iter().flatten().copied().collect() });
        self.b.block = join;
        loaded
            .iter()
            .map(|_| self.each_packet(|this, _| this.b.func.add_param(join, accesses.ty)))
            .collect()
    }

    /// Loads from a small array by permuting all of it.
    fn look_up(&mut self, accesses: &Accesses, scattered: &Scattered) -> Option<Vec<Packets>> {
        let Op::GlobalAddr(id) = self.b.func[scattered.base].op else { return None };
        let (table, lanes) = (&self.context.facts.module.globals[id], self.lanes() as i64);
        let packet_bytes = lanes * accesses.size();
        let count = table.size.div_ceil(packet_bytes as u64);
        let is_plain = accesses.mem.aligned && !accesses.mem.volatile && !accesses.is_store();
        if !is_plain || count > MAX_TABLE_PACKETS || lanes < 8 || table.space == Space::Global {
            return None;
        }
        let parts: Packets = (0..count.max(1) as i64)
            .map(|part| self.b.load(accesses.ty, accesses.at(part * packet_bytes), scattered.base))
            .collect();
        let member = |&offset: &i64| {
            self.each_packet(|this, at| {
                let bytes = this.b.resize(Type::I32, true, scattered.offsets[at]);
                let bytes = this.b.binary_imm(Binary::Add, bytes, offset);
                let index = this.b.binary_imm(Binary::ShrU, bytes, accesses.size().ilog2().into());
                let mut picked = this.b.push(Op::Permute, accesses.ty, &[parts[0], index]);
                for (number, &part) in parts.iter().enumerate().skip(1) {
                    let from_part = this.b.push(Op::Permute, accesses.ty, &[part, index]);
                    let is_earlier = this.b.compare_imm(Compare::LtS, index, number as i64 * lanes);
                    picked = this.b.select(is_earlier, picked, from_part);
                }
                picked
            })
        };
        Some(accesses.offsets.iter().map(member).collect())
    }

    fn scatter_all(&mut self, accesses: &Accesses, scattered: &Scattered) -> Vec<Packets> {
        self.by_packet(accesses, |this, packet| {
            this.scatter(accesses, scattered.base, scattered.offsets[packet], packet)
        })
    }

    /// Collects, for each member, what `emit` loads for it in each packet.
    fn by_packet(
        &mut self,
        accesses: &Accesses,
        mut emit: impl FnMut(&mut Self, usize) -> Vec<Value>,
    ) -> Vec<Packets> {
        let mut loaded =
            vec![Packets::new(); if accesses.is_store() { 0 } else { accesses.offsets.len() }];
        for packet in 0..self.gang.packet_count() {
            for (value, member) in emit(self, packet).into_iter().zip(&mut loaded) {
                member.push(value);
            }
        }
        loaded
    }

    fn scatter(
        &mut self,
        accesses: &Accesses,
        base: Value,
        offsets: Value,
        packet: usize,
    ) -> Vec<Value> {
        let mask = self.mask.packets[packet];
        let member = |(member, &offset)| match accesses.data.get(member) {
            Some::<&Packets>(data) => self.b.push(
                Op::Scatter(accesses.at(offset)),
                Type::VOID,
                &[base, offsets, data[packet], mask],
            ),
            None => {
                self.b.push(Op::Gather(accesses.at(offset)), accesses.ty, &[base, offsets, mask])
            }
        };
        accesses.offsets.iter().enumerate().map(member).collect()
    }

    fn indexed(&mut self, accesses: &Accesses, base: Value, offsets: &[i64]) -> Vec<Packets> {
        // Some lane is on and has an address in the arena, so all the others are in its padding.
        let is_padded = matches!(accesses.mem.space, Space::Local | Space::Private)
            && offsets.iter().all(|offset| offset.unsigned_abs() < ARENA_PADDING_BYTES as u64 / 4);
        let is_readable = self.mask.full || is_padded;
        self.by_packet(accesses, |this, packet| {
            let lanes = &offsets[packet * this.lanes()..][..this.lanes()];
            let part = Part {
                accesses,
                base,
                packet,
                lanes,
                mask: this.mask.packets[packet],
                is_readable,
            };
            let pattern = Pattern::new(lanes, &accesses.offsets, accesses.size());
            let result = match &pattern {
                Pattern::Uniform => Some(this.one_element(part)),
                Pattern::Runs(runs) => Some(this.runs(part, runs, is_padded)),
                Pattern::Windows(windows) if accesses.is_store() => {
                    this.store_windows(part, windows)
                }
                Pattern::Windows(windows) => this.load_windows(part, windows, is_padded),
                Pattern::Scattered => None,
            };
            if packet == 0 {
                let how = pattern.describe(lanes, accesses.size());
                this.remark_access(accesses, how.filter(|_| result.is_some()));
            }
            result.unwrap_or_else(|| {
                let is_narrow = lanes.iter().all(|&lane| i32::try_from(lane).is_ok());
                let ty = this.packet_type(if is_narrow { Type::I32 } else { Type::I64 });
                let lanes: SmallVec<[u64; 16]> = lanes.iter().map(|&lane| lane as u64).collect();
                let lanes = this.b.func.constant_lanes(ty, &lanes);
                this.scatter(accesses, base, lanes, packet)
            })
        })
    }

    fn one_element(&mut self, part: Part) -> Vec<Value> {
        let Part { accesses, base, mask, .. } = part;
        let lane = accesses.ty.lane();
        let unmasked = part.is_readable && !accesses.is_store();
        let wanted = if unmasked { self.b.int(Type::BOOL, 1) } else { self.any(&[mask]) };
        let member = |(member, &offset): (usize, &i64)| {
            let mem = accesses.at(offset + part.lanes[0]);
            let Some(data) = accesses.data.get(member) else {
                let element = self.b.push(Op::Load(mem), lane, &[base, wanted]);
                return self.splat(element);
            };
            // The lanes race, so any active one may win.
            let bits = self.b.push(Op::MaskBits, Type::I32, &[mask]);
            let winner = self.b.unary(Unary::Ctz, bits);
            let winner = self.splat(winner);
            let picked = self.b.push(Op::Permute, accesses.ty, &[data[part.packet], winner]);
            let element = self.b.push(Op::Extract(0), lane, &[picked]);
            self.b.push(Op::Store(mem), Type::VOID, &[base, element, wanted])
        };
        accesses.offsets.iter().enumerate().map(member).collect()
    }

    fn constant_mask(&mut self, is_on: impl Fn(usize) -> bool) -> Value {
        let lanes: SmallVec<[u64; 16]> = (0..self.lanes()).map(|lane| is_on(lane).into()).collect();
        self.b.func.constant_lanes(self.packet_type(Type::BOOL), &lanes)
    }

    fn runs(&mut self, part: Part, runs: &[(i64, u32)], is_padded: bool) -> Vec<Value> {
        let Part { accesses, base, .. } = part;
        let mut merged: Vec<Value> = Vec::new();
        for &(start, bits) in runs {
            let own = self.constant_mask(|lane| bits >> lane & 1 != 0);
            let active = self.b.binary(Binary::And, part.mask, own);
            for (member, &offset) in accesses.offsets.iter().enumerate() {
                let mem = accesses.at(start + offset);
                if let Some(data) = accesses.data.get(member) {
                    self.b.push(Op::Store(mem), Type::VOID, &[base, data[part.packet], active]);
                    continue;
                }
                let mask = if is_padded { self.constant_mask(|_| true) } else { active };
                let piece = self.b.push(Op::Load(mem), accesses.ty, &[base, mask]);
                match merged.get_mut(member) {
                    Some(earlier) => *earlier = self.b.select(own, piece, *earlier),
                    None => merged.push(piece),
                }
            }
        }
        merged
    }

    /// For each lane of each window, the member and lane that it is for. There is none if two
    /// lanes share an element and may not both be on.
    fn window_owners(&self, part: Part, windows: &[i64]) -> Option<Vec<Wants>> {
        let mut owners: Vec<Wants> = vec![smallvec![None; self.lanes()]; windows.len()];
        for (member, offset) in part.accesses.offsets.iter().enumerate() {
            for (lane, own) in part.lanes.iter().enumerate() {
                let (window, place) =
                    locate(windows, offset + own, part.accesses.size(), self.lanes())?;
                let earlier = owners[window][place].replace((member, lane));
                if !self.mask.full && earlier.is_some_and(|(_, other)| other != lane) {
                    return None;
                }
            }
        }
        Some(owners)
    }

    /// The lanes of a window whose owners are on.
    fn window_mask(&mut self, part: Part, owners: &Wants) -> Value {
        let owned = self.constant_mask(|place| owners[place].is_some());
        if self.mask.full {
            return owned;
        }
        let lanes = owners.iter().map(|owner| owner.map(|(_, lane)| lane));
        let active = shuffle(&mut self.b, [part.mask; 2], lanes);
        self.b.binary(Binary::And, active, owned)
    }

    fn load_windows(&mut self, part: Part, windows: &[i64], is_padded: bool) -> Option<Vec<Value>> {
        let (accesses, size, width) = (part.accesses, part.accesses.size(), self.lanes());
        let owners = if part.is_readable { None } else { Some(self.window_owners(part, windows)?) };
        let last = part.lanes.iter().max()? + accesses.offsets.iter().max()?;
        let load = |(window, &start): (usize, &i64)| {
            let mask = match &owners {
                Some(owners) => self.window_mask(part, &owners[window]),
                None => {
                    self.constant_mask(|place| is_padded || start + place as i64 * size <= last)
                }
            };
            self.b.push(Op::Load(accesses.at(start)), accesses.ty, &[part.base, mask])
        };
        let sources: Vec<Value> = windows.iter().enumerate().map(load).collect();
        // Members are routed in the order of their addresses, which keeps neighbours together.
        let mut order: Vec<i64> = accesses.offsets.to_vec();
        order.sort_unstable();
        let wants = |offset: &i64| {
            part.lanes.iter().map(|own| locate(windows, offset + own, size, width)).collect()
        };
        let routed = route(&mut self.b, &sources, &order.iter().map(wants).collect::<Vec<Wants>>());
        Some(
            accesses
                .offsets
                .iter()
                .map(|offset| routed[order.partition_point(|other| other < offset)])
                .collect(),
        )
    }

    fn store_windows(&mut self, part: Part, windows: &[i64]) -> Option<Vec<Value>> {
        let owners = self.window_owners(part, windows)?;
        let sources: Vec<Value> = part.accesses.data.iter().map(|data| data[part.packet]).collect();
        let routed = route(&mut self.b, &sources, &owners);
        for ((&start, owners), value) in windows.iter().zip(&owners).zip(routed) {
            let mask = self.window_mask(part, owners);
            self.b.push(Op::Store(part.accesses.at(start)), Type::VOID, &[part.base, value, mask]);
        }
        Some(Vec::new())
    }
}
