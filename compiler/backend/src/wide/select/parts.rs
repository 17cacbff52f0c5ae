//! Arithmetic on the bytes and shorts within lanes.

use gantry_ir::{PartOp, Type, Value};
use iced_x86::Code::{self, *};
use iced_x86::Register;

use super::Selector;
use crate::wide::machine::Operand::{Fixed, Use};
use crate::wide::machine::Reg;

/// For AVX2 with bytes and with shorts, then the same for AVX-512.
fn codes(op: PartOp) -> [Code; 4] {
    match op {
        PartOp::Add => [
            VEX_Vpaddb_ymm_ymm_ymmm256,
            VEX_Vpaddw_ymm_ymm_ymmm256,
            EVEX_Vpaddb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpaddw_zmm_k1z_zmm_zmmm512,
        ],
        PartOp::Sub => [
            VEX_Vpsubb_ymm_ymm_ymmm256,
            VEX_Vpsubw_ymm_ymm_ymmm256,
            EVEX_Vpsubb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpsubw_zmm_k1z_zmm_zmmm512,
        ],
        PartOp::Mul => {
            [INVALID, VEX_Vpmullw_ymm_ymm_ymmm256, INVALID, EVEX_Vpmullw_zmm_k1z_zmm_zmmm512]
        }
        PartOp::MulHiU => {
            [INVALID, VEX_Vpmulhuw_ymm_ymm_ymmm256, INVALID, EVEX_Vpmulhuw_zmm_k1z_zmm_zmmm512]
        }
        PartOp::MinS => [
            VEX_Vpminsb_ymm_ymm_ymmm256,
            VEX_Vpminsw_ymm_ymm_ymmm256,
            EVEX_Vpminsb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpminsw_zmm_k1z_zmm_zmmm512,
        ],
        PartOp::MinU => [
            VEX_Vpminub_ymm_ymm_ymmm256,
            VEX_Vpminuw_ymm_ymm_ymmm256,
            EVEX_Vpminub_zmm_k1z_zmm_zmmm512,
            EVEX_Vpminuw_zmm_k1z_zmm_zmmm512,
        ],
        PartOp::MaxS => [
            VEX_Vpmaxsb_ymm_ymm_ymmm256,
            VEX_Vpmaxsw_ymm_ymm_ymmm256,
            EVEX_Vpmaxsb_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmaxsw_zmm_k1z_zmm_zmmm512,
        ],
        PartOp::MaxU => [
            VEX_Vpmaxub_ymm_ymm_ymmm256,
            VEX_Vpmaxuw_ymm_ymm_ymmm256,
            EVEX_Vpmaxub_zmm_k1z_zmm_zmmm512,
            EVEX_Vpmaxuw_zmm_k1z_zmm_zmmm512,
        ],
        PartOp::Eq => [
            VEX_Vpcmpeqb_ymm_ymm_ymmm256,
            VEX_Vpcmpeqw_ymm_ymm_ymmm256,
            EVEX_Vpcmpeqb_kr_k1_zmm_zmmm512,
            EVEX_Vpcmpeqw_kr_k1_zmm_zmmm512,
        ],
        PartOp::LtS => [
            VEX_Vpcmpgtb_ymm_ymm_ymmm256,
            VEX_Vpcmpgtw_ymm_ymm_ymmm256,
            EVEX_Vpcmpgtb_kr_k1_zmm_zmmm512,
            EVEX_Vpcmpgtw_kr_k1_zmm_zmmm512,
        ],
    }
}

impl Selector<'_> {
    pub(super) fn parts(&mut self, op: PartOp, part: Type, x: Value, y: Value) -> Reg {
        let is_short = usize::from(part.bits() == 16);
        let code = codes(op)[2 * usize::from(self.evex) + is_short];
        let (x, y) = match op {
            PartOp::Sub => (x, y),
            // The instruction tests for "greater".
            PartOp::LtS => (y, x),
            _ => self.memory_last(x, y),
        };
        let [x, y] = [Use(self.reg(x)), self.plain_source(y)];
        if !self.evex || !matches!(op, PartOp::Eq | PartOp::LtS) {
            return self.def(code, self.full(), [x, y]);
        }
        // The mask has more bits than a spill would keep, so it goes where the allocator never looks.
        self.flags(code, [Fixed(Register::K0), x, y]);
        let spread = [EVEX_Vpmovm2b_zmm_kr, EVEX_Vpmovm2w_zmm_kr][is_short];
        self.def(spread, self.full(), [Fixed(Register::K0)])
    }
}
