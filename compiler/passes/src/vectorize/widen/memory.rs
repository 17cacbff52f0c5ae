//! Emits loads and stores.
//!
//! A store never writes a byte that no active lane writes. A load touches only memory that is
//! known to be there: what an active lane reads, what lies between two such addresses, or the
//! padding around the arena.

use gantry_ir::{Binary, Cast, Compare, Mem, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::access::Pattern;
use super::groups::describe;
use super::{Packets, Widener};

/// Loads, or stores, of one size at constant distances from one address.
#[derive(Clone)]
pub struct Accesses {
    pub mem: Mem,
    /// The packet type in which elements move.
    pub ty: Type,
    pub offsets: SmallVec<[i64; 4]>,
    /// For stores, what each member writes.
    pub data: Vec<Packets>,
    /// The address operand, in the item code.
    pub address: Value,
    /// The instructions, if each has the offset and the data at its index.
    pub members: SmallVec<[Value; 4]>,
}

impl Accesses {
    pub fn size(&self) -> i64 {
        self.ty.bytes().into()
    }

    pub fn is_store(&self) -> bool {
        !self.data.is_empty()
    }

    pub fn at(&self, offset: i64) -> Mem {
        self.mem.at(offset as i32)
    }
}

/// An address as a scalar plus an offset for each lane.
pub struct Scattered {
    pub base: Value,
    pub offsets: Packets,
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

        let lane = func.ty(func.moved(members[0]));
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
            address,
            members: members.into(),
        };
        let loaded = match self.shape(address).offsets() {
            Some(offsets) => {
                let base = self.base(address);
                self.indexed(&accesses, base, &self.shapes.table.list(offsets).clone())
            }
            None => self.varying(&accesses),
        };
        for (&member, packets) in members.iter().zip(loaded) {
            let packets = self
                .each_packet(|this, at| this.b.cast(Cast::Bitcast, func.ty(member), packets[at]));
            self.define(member, packets);
        }
    }

    pub(super) fn remark_access(&mut self, accesses: &Accesses, how: Option<&str>) {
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
    fn varying(&mut self, accesses: &Accesses) -> Vec<Packets> {
        let address = accesses.address;
        let scattered = self.scattered(address);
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
            _ if let Some(loaded) = self.look_up(accesses, &scattered) => loaded,
            _ if self.is_nearby(accesses, &scattered) => {
                self.remark_access(accesses, Some("from nearby registers"));
                self.scatter_all(accesses, &scattered)
            }
            _ => self.scattered_pieces(accesses, &scattered).unwrap_or_else(|| {
                self.remark_access(accesses, None);
                self.scatter_all(accesses, &scattered)
            }),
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
        let usual = |this: &mut Self| {
            let base = this.b.push(Op::PtrNear, Type::PTR, &[scattered.base, first]);
            // What is loaded on this side cannot be looked into after the two have met.
            let accesses = Accesses { members: SmallVec::new(), ..accesses.clone() };
            this.indexed(&accesses, base, likely).into_iter().flatten().collect()
        };
        let rare =
            |this: &mut Self| this.scatter_all(accesses, scattered).into_iter().flatten().collect();
        let loaded = self.either(any_stray, rare, usual);
        loaded.chunks(self.gang.packet_count()).map(Packets::from_slice).collect()
    }

    fn scatter_all(&mut self, accesses: &Accesses, scattered: &Scattered) -> Vec<Packets> {
        let is_nearby = self.is_nearby(accesses, scattered);
        self.by_packet(accesses, |this, packet| {
            if is_nearby {
                return this.look_nearby(accesses, scattered, packet);
            }
            this.scatter(accesses, scattered.base, scattered.offsets[packet], packet)
        })
    }

    /// Collects, for each member, what `emit` loads for it in each packet.
    pub(super) fn by_packet(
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

    pub(super) fn scatter(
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
}
