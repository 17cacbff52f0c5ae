//! Tables of instructions. `INVALID` marks a form that the legaliser never asks for.

use gantry_ir::Cast;
use iced_x86::Code::{self, *};

use super::machine::Condition::{self, *};

/// For AVX2, then for AVX-512.
pub type Pair = [Code; 2];
/// For AVX2 with 32- and with 64-bit lanes, then the same for AVX-512.
pub type Forms = [Code; 4];
/// The [`Forms`] for scalars, then those for packets.
pub type FloatForms = [Code; 8];

// Integer packets.
pub const ADD: Forms = [
    VEX_Vpaddd_ymm_ymm_ymmm256,
    VEX_Vpaddq_ymm_ymm_ymmm256,
    EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64,
];
pub const SUB: Forms = [
    VEX_Vpsubd_ymm_ymm_ymmm256,
    VEX_Vpsubq_ymm_ymm_ymmm256,
    EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64,
];
pub const MUL: Forms = [
    VEX_Vpmulld_ymm_ymm_ymmm256,
    INVALID,
    EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64,
];
pub const AND: Forms = [
    VEX_Vpand_ymm_ymm_ymmm256,
    VEX_Vpand_ymm_ymm_ymmm256,
    EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64,
];
pub const AND_NOT: Forms = [
    VEX_Vpandn_ymm_ymm_ymmm256,
    VEX_Vpandn_ymm_ymm_ymmm256,
    EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64,
];
pub const OR: Forms = [
    VEX_Vpor_ymm_ymm_ymmm256,
    VEX_Vpor_ymm_ymm_ymmm256,
    EVEX_Vpord_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vporq_zmm_k1z_zmm_zmmm512b64,
];
pub const XOR: Forms = [
    VEX_Vpxor_ymm_ymm_ymmm256,
    VEX_Vpxor_ymm_ymm_ymmm256,
    EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64,
];
pub const MIN_S: Forms = [
    VEX_Vpminsd_ymm_ymm_ymmm256,
    INVALID,
    EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpminsq_zmm_k1z_zmm_zmmm512b64,
];
pub const MIN_U: Forms = [
    VEX_Vpminud_ymm_ymm_ymmm256,
    INVALID,
    EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpminuq_zmm_k1z_zmm_zmmm512b64,
];
pub const MAX_S: Forms = [
    VEX_Vpmaxsd_ymm_ymm_ymmm256,
    INVALID,
    EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64,
];
pub const MAX_U: Forms = [
    VEX_Vpmaxud_ymm_ymm_ymmm256,
    INVALID,
    EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64,
];
pub const SHL: Forms = [
    VEX_Vpsllvd_ymm_ymm_ymmm256,
    VEX_Vpsllvq_ymm_ymm_ymmm256,
    EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpsllvq_zmm_k1z_zmm_zmmm512b64,
];
pub const SHR_U: Forms = [
    VEX_Vpsrlvd_ymm_ymm_ymmm256,
    VEX_Vpsrlvq_ymm_ymm_ymmm256,
    EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpsrlvq_zmm_k1z_zmm_zmmm512b64,
];
pub const SHR_S: Forms = [
    VEX_Vpsravd_ymm_ymm_ymmm256,
    INVALID,
    EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpsravq_zmm_k1z_zmm_zmmm512b64,
];
pub const ROTL: Forms =
    [INVALID, INVALID, EVEX_Vprolvd_zmm_k1z_zmm_zmmm512b32, EVEX_Vprolvq_zmm_k1z_zmm_zmmm512b64];
pub const SHL_BY: Forms = [
    VEX_Vpslld_ymm_ymm_imm8,
    VEX_Vpsllq_ymm_ymm_imm8,
    EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8,
    EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8,
];
pub const SHR_U_BY: Forms = [
    VEX_Vpsrld_ymm_ymm_imm8,
    VEX_Vpsrlq_ymm_ymm_imm8,
    EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8,
    EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8,
];
pub const SHR_S_BY: Forms = [
    VEX_Vpsrad_ymm_ymm_imm8,
    INVALID,
    EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8,
    EVEX_Vpsraq_zmm_k1z_zmmm512b64_imm8,
];
pub const ROTL_BY: Forms =
    [INVALID, INVALID, EVEX_Vprold_zmm_k1z_zmmm512b32_imm8, EVEX_Vprolq_zmm_k1z_zmmm512b64_imm8];
pub const ABS: Forms = [
    VEX_Vpabsd_ymm_ymmm256,
    INVALID,
    EVEX_Vpabsd_zmm_k1z_zmmm512b32,
    EVEX_Vpabsq_zmm_k1z_zmmm512b64,
];
pub const CLZ: Forms =
    [INVALID, INVALID, EVEX_Vplzcntd_zmm_k1z_zmmm512b32, EVEX_Vplzcntq_zmm_k1z_zmmm512b64];
pub const POPCOUNT: Forms =
    [INVALID, INVALID, EVEX_Vpopcntd_zmm_k1z_zmmm512b32, EVEX_Vpopcntq_zmm_k1z_zmmm512b64];
pub const TERNARY_LOGIC: Forms = [
    INVALID,
    INVALID,
    EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8,
    EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8,
];

// Conditions.
/// AVX2 has only "greater", and [`EQUAL`].
pub const COMPARE: Forms = [
    VEX_Vpcmpgtd_ymm_ymm_ymmm256,
    VEX_Vpcmpgtq_ymm_ymm_ymmm256,
    EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8,
    EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8,
];
pub const EQUAL: Forms =
    [VEX_Vpcmpeqd_ymm_ymm_ymmm256, VEX_Vpcmpeqq_ymm_ymm_ymmm256, INVALID, INVALID];
pub const COMPARE_U: Forms = [
    INVALID,
    INVALID,
    EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8,
    EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8,
];
pub const TEST_ANY: Forms =
    [INVALID, INVALID, EVEX_Vptestmd_kr_k1_zmm_zmmm512b32, EVEX_Vptestmq_kr_k1_zmm_zmmm512b64];
pub const TEST_NONE: Forms =
    [INVALID, INVALID, EVEX_Vptestnmd_kr_k1_zmm_zmmm512b32, EVEX_Vptestnmq_kr_k1_zmm_zmmm512b64];
pub const COMPARE_F: Forms = [
    VEX_Vcmpps_ymm_ymm_ymmm256_imm8,
    VEX_Vcmppd_ymm_ymm_ymmm256_imm8,
    EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae,
    EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae,
];
pub const BLEND: Forms = [
    VEX_Vblendvps_ymm_ymm_ymmm256_ymm,
    VEX_Vblendvps_ymm_ymm_ymmm256_ymm,
    EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32,
    EVEX_Vpblendmq_zmm_k1z_zmm_zmmm512b64,
];
pub const MASK_TO_LANES: Forms = [INVALID, INVALID, EVEX_Vpmovm2d_zmm_kr, EVEX_Vpmovm2q_zmm_kr];
pub const COMPARE_SCALARS: Forms = [
    VEX_Vucomiss_xmm_xmmm32,
    VEX_Vucomisd_xmm_xmmm64,
    EVEX_Vucomiss_xmm_xmmm32_sae,
    EVEX_Vucomisd_xmm_xmmm64_sae,
];

// Moves.
pub const MOVE: Forms = [
    VEX_Vmovdqu_ymm_ymmm256,
    VEX_Vmovdqu_ymm_ymmm256,
    EVEX_Vmovdqu32_zmm_k1z_zmmm512,
    EVEX_Vmovdqu64_zmm_k1z_zmmm512,
];
pub const STORE: Forms = [
    VEX_Vmovdqu_ymmm256_ymm,
    VEX_Vmovdqu_ymmm256_ymm,
    EVEX_Vmovdqu32_zmmm512_k1z_zmm,
    EVEX_Vmovdqu64_zmmm512_k1z_zmm,
];
pub const LOAD_FLOAT: Forms =
    [VEX_Vmovss_xmm_m32, VEX_Vmovsd_xmm_m64, EVEX_Vmovss_xmm_k1z_m32, EVEX_Vmovsd_xmm_k1z_m64];
pub const STORE_FLOAT: Forms =
    [VEX_Vmovss_m32_xmm, VEX_Vmovsd_m64_xmm, EVEX_Vmovss_m32_k1_xmm, EVEX_Vmovsd_m64_k1_xmm];
pub const FROM_INTEGER: Forms =
    [VEX_Vmovd_xmm_rm32, VEX_Vmovq_xmm_rm64, EVEX_Vmovd_xmm_rm32, EVEX_Vmovq_xmm_rm64];
pub const TO_INTEGER: Forms =
    [VEX_Vmovd_rm32_xmm, VEX_Vmovq_rm64_xmm, EVEX_Vmovd_rm32_xmm, EVEX_Vmovq_rm64_xmm];
pub const INSERT: Forms = [
    VEX_Vpinsrd_xmm_xmm_rm32_imm8,
    VEX_Vpinsrq_xmm_xmm_rm64_imm8,
    EVEX_Vpinsrd_xmm_xmm_rm32_imm8,
    EVEX_Vpinsrq_xmm_xmm_rm64_imm8,
];
pub const EXTRACT: Forms = [
    VEX_Vpextrd_rm32_xmm_imm8,
    VEX_Vpextrq_rm64_xmm_imm8,
    EVEX_Vpextrd_rm32_xmm_imm8,
    EVEX_Vpextrq_rm64_xmm_imm8,
];
pub const BROADCAST: Forms = [
    VEX_Vpbroadcastd_ymm_xmmm32,
    VEX_Vpbroadcastq_ymm_xmmm64,
    EVEX_Vpbroadcastd_zmm_k1z_xmmm32,
    EVEX_Vpbroadcastq_zmm_k1z_xmmm64,
];
pub const BROADCAST_INTEGER: Forms =
    [INVALID, INVALID, EVEX_Vpbroadcastd_zmm_k1z_r32, EVEX_Vpbroadcastq_zmm_k1z_r64];
pub const GATHER: Forms = [
    VEX_Vpgatherdd_ymm_vm32y_ymm,
    VEX_Vpgatherdq_ymm_vm32x_ymm,
    EVEX_Vpgatherdd_zmm_k1_vm32z,
    EVEX_Vpgatherdq_zmm_k1_vm32y,
];
/// With 64-bit offsets.
pub const GATHER_FAR: Forms = [
    VEX_Vpgatherqd_xmm_vm64y_xmm,
    VEX_Vpgatherqq_ymm_vm64y_ymm,
    EVEX_Vpgatherqd_ymm_k1_vm64z,
    EVEX_Vpgatherqq_zmm_k1_vm64z,
];
pub const SCATTER: Forms =
    [INVALID, INVALID, EVEX_Vpscatterdd_vm32z_k1_zmm, EVEX_Vpscatterdq_vm32y_k1_zmm];
pub const SCATTER_FAR: Forms =
    [INVALID, INVALID, EVEX_Vpscatterqd_vm64z_k1_ymm, EVEX_Vpscatterqq_vm64z_k1_zmm];

// Instructions that serve one lane size.
pub const ZERO: Pair = [VEX_Vpxor_xmm_xmm_xmmm128, EVEX_Vpxord_xmm_k1z_xmm_xmmm128b32];
pub const MUL_WORDS_U: Pair = [VEX_Vpmuludq_ymm_ymm_ymmm256, EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64];
pub const ADD_DOT_PRODUCT: Pair =
    [VEX_Vpdpbusd_ymm_ymm_ymmm256, EVEX_Vpdpbusd_zmm_k1z_zmm_zmmm512b32];
pub const MUL_WORDS_S: Pair = [VEX_Vpmuldq_ymm_ymm_ymmm256, EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64];
pub const SHUFFLE_BYTES: Pair = [VEX_Vpshufb_ymm_ymm_ymmm256, EVEX_Vpshufb_zmm_k1z_zmm_zmmm512];
pub const SHUFFLE_PAIRS: Pair =
    [VEX_Vshufps_ymm_ymm_ymmm256_imm8, EVEX_Vshufps_zmm_k1z_zmm_zmmm512b32_imm8];
pub const UNPACK_LOW: Pair =
    [VEX_Vpunpckldq_ymm_ymm_ymmm256, EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32];
pub const UNPACK_HIGH: Pair =
    [VEX_Vpunpckhdq_ymm_ymm_ymmm256, EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32];
pub const PERMUTE: Pair = [VEX_Vpermd_ymm_ymm_ymmm256, EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32];
pub const SHUFFLE_WORDS: Pair =
    [VEX_Vpshufd_ymm_ymmm256_imm8, EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8];
pub const EXTRACT_128: Pair =
    [VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti32x4_xmmm128_k1z_zmm_imm8];
pub const EXTRACT_HALF: Pair =
    [VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8];
pub const LOAD_128: Pair = [VEX_Vmovdqu_xmm_xmmm128, EVEX_Vmovdqu32_xmm_k1z_xmmm128];
pub const LOAD_HIGH_64: Pair = [VEX_Vmovhps_xmm_xmm_m64, EVEX_Vmovhps_xmm_xmm_m64];
pub const STREAM: Pair = [VEX_Vmovntdq_m256_ymm, EVEX_Vmovntdq_m512_zmm];
pub const INSERT_128: Pair =
    [VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti32x4_zmm_k1z_zmm_xmmm128_imm8];
pub const INSERT_HALF: Pair =
    [VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8];
pub const FROM_HALF: Pair = [VEX_Vcvtph2ps_ymm_xmmm128, EVEX_Vcvtph2ps_zmm_k1z_ymmm256_sae];
pub const TO_HALF: Pair = [VEX_Vcvtps2ph_xmmm128_ymm_imm8, EVEX_Vcvtps2ph_ymmm256_k1z_zmm_imm8_sae];

// Floats.
pub const F_ADD: FloatForms = [
    VEX_Vaddss_xmm_xmm_xmmm32,
    VEX_Vaddsd_xmm_xmm_xmmm64,
    EVEX_Vaddss_xmm_k1z_xmm_xmmm32_er,
    EVEX_Vaddsd_xmm_k1z_xmm_xmmm64_er,
    VEX_Vaddps_ymm_ymm_ymmm256,
    VEX_Vaddpd_ymm_ymm_ymmm256,
    EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er,
    EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er,
];
pub const F_SUB: FloatForms = [
    VEX_Vsubss_xmm_xmm_xmmm32,
    VEX_Vsubsd_xmm_xmm_xmmm64,
    EVEX_Vsubss_xmm_k1z_xmm_xmmm32_er,
    EVEX_Vsubsd_xmm_k1z_xmm_xmmm64_er,
    VEX_Vsubps_ymm_ymm_ymmm256,
    VEX_Vsubpd_ymm_ymm_ymmm256,
    EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er,
    EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er,
];
pub const F_MUL: FloatForms = [
    VEX_Vmulss_xmm_xmm_xmmm32,
    VEX_Vmulsd_xmm_xmm_xmmm64,
    EVEX_Vmulss_xmm_k1z_xmm_xmmm32_er,
    EVEX_Vmulsd_xmm_k1z_xmm_xmmm64_er,
    VEX_Vmulps_ymm_ymm_ymmm256,
    VEX_Vmulpd_ymm_ymm_ymmm256,
    EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er,
    EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er,
];
pub const F_DIV: FloatForms = [
    VEX_Vdivss_xmm_xmm_xmmm32,
    VEX_Vdivsd_xmm_xmm_xmmm64,
    EVEX_Vdivss_xmm_k1z_xmm_xmmm32_er,
    EVEX_Vdivsd_xmm_k1z_xmm_xmmm64_er,
    VEX_Vdivps_ymm_ymm_ymmm256,
    VEX_Vdivpd_ymm_ymm_ymmm256,
    EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er,
    EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er,
];
pub const F_MIN: FloatForms = [
    VEX_Vminss_xmm_xmm_xmmm32,
    VEX_Vminsd_xmm_xmm_xmmm64,
    EVEX_Vminss_xmm_k1z_xmm_xmmm32_sae,
    EVEX_Vminsd_xmm_k1z_xmm_xmmm64_sae,
    VEX_Vminps_ymm_ymm_ymmm256,
    VEX_Vminpd_ymm_ymm_ymmm256,
    EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae,
    EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae,
];
pub const F_MAX: FloatForms = [
    VEX_Vmaxss_xmm_xmm_xmmm32,
    VEX_Vmaxsd_xmm_xmm_xmmm64,
    EVEX_Vmaxss_xmm_k1z_xmm_xmmm32_sae,
    EVEX_Vmaxsd_xmm_k1z_xmm_xmmm64_sae,
    VEX_Vmaxps_ymm_ymm_ymmm256,
    VEX_Vmaxpd_ymm_ymm_ymmm256,
    EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae,
    EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae,
];
pub const F_SQRT: FloatForms = [
    VEX_Vsqrtss_xmm_xmm_xmmm32,
    VEX_Vsqrtsd_xmm_xmm_xmmm64,
    EVEX_Vsqrtss_xmm_k1z_xmm_xmmm32_er,
    EVEX_Vsqrtsd_xmm_k1z_xmm_xmmm64_er,
    VEX_Vsqrtps_ymm_ymmm256,
    VEX_Vsqrtpd_ymm_ymmm256,
    EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er,
    EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er,
];
pub const F_ROUND: FloatForms = [
    VEX_Vroundss_xmm_xmm_xmmm32_imm8,
    VEX_Vroundsd_xmm_xmm_xmmm64_imm8,
    EVEX_Vrndscaless_xmm_k1z_xmm_xmmm32_imm8_sae,
    EVEX_Vrndscalesd_xmm_k1z_xmm_xmmm64_imm8_sae,
    VEX_Vroundps_ymm_ymmm256_imm8,
    VEX_Vroundpd_ymm_ymmm256_imm8,
    EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae,
    EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae,
];
/// By whether the product is negated, then the addend, then the operand order: 132, 213, 231.
pub const FMA: [[[FloatForms; 3]; 2]; 2] = [
    [
        [
            [
                VEX_Vfmadd132ss_xmm_xmm_xmmm32,
                VEX_Vfmadd132sd_xmm_xmm_xmmm64,
                EVEX_Vfmadd132ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfmadd132sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfmadd132ps_ymm_ymm_ymmm256,
                VEX_Vfmadd132pd_ymm_ymm_ymmm256,
                EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfmadd213ss_xmm_xmm_xmmm32,
                VEX_Vfmadd213sd_xmm_xmm_xmmm64,
                EVEX_Vfmadd213ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfmadd213sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfmadd213ps_ymm_ymm_ymmm256,
                VEX_Vfmadd213pd_ymm_ymm_ymmm256,
                EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfmadd231ss_xmm_xmm_xmmm32,
                VEX_Vfmadd231sd_xmm_xmm_xmmm64,
                EVEX_Vfmadd231ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfmadd231sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfmadd231ps_ymm_ymm_ymmm256,
                VEX_Vfmadd231pd_ymm_ymm_ymmm256,
                EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
        ],
        [
            [
                VEX_Vfmsub132ss_xmm_xmm_xmmm32,
                VEX_Vfmsub132sd_xmm_xmm_xmmm64,
                EVEX_Vfmsub132ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfmsub132sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfmsub132ps_ymm_ymm_ymmm256,
                VEX_Vfmsub132pd_ymm_ymm_ymmm256,
                EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfmsub132pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfmsub213ss_xmm_xmm_xmmm32,
                VEX_Vfmsub213sd_xmm_xmm_xmmm64,
                EVEX_Vfmsub213ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfmsub213sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfmsub213ps_ymm_ymm_ymmm256,
                VEX_Vfmsub213pd_ymm_ymm_ymmm256,
                EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfmsub231ss_xmm_xmm_xmmm32,
                VEX_Vfmsub231sd_xmm_xmm_xmmm64,
                EVEX_Vfmsub231ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfmsub231sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfmsub231ps_ymm_ymm_ymmm256,
                VEX_Vfmsub231pd_ymm_ymm_ymmm256,
                EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
        ],
    ],
    [
        [
            [
                VEX_Vfnmadd132ss_xmm_xmm_xmmm32,
                VEX_Vfnmadd132sd_xmm_xmm_xmmm64,
                EVEX_Vfnmadd132ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfnmadd132sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfnmadd132ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd132pd_ymm_ymm_ymmm256,
                EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfnmadd213ss_xmm_xmm_xmmm32,
                VEX_Vfnmadd213sd_xmm_xmm_xmmm64,
                EVEX_Vfnmadd213ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfnmadd213sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfnmadd213ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd213pd_ymm_ymm_ymmm256,
                EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfnmadd231ss_xmm_xmm_xmmm32,
                VEX_Vfnmadd231sd_xmm_xmm_xmmm64,
                EVEX_Vfnmadd231ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfnmadd231sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfnmadd231ps_ymm_ymm_ymmm256,
                VEX_Vfnmadd231pd_ymm_ymm_ymmm256,
                EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
        ],
        [
            [
                VEX_Vfnmsub132ss_xmm_xmm_xmmm32,
                VEX_Vfnmsub132sd_xmm_xmm_xmmm64,
                EVEX_Vfnmsub132ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfnmsub132sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfnmsub132ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub132pd_ymm_ymm_ymmm256,
                EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfnmsub132pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfnmsub213ss_xmm_xmm_xmmm32,
                VEX_Vfnmsub213sd_xmm_xmm_xmmm64,
                EVEX_Vfnmsub213ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfnmsub213sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfnmsub213ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub213pd_ymm_ymm_ymmm256,
                EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfnmsub213pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
            [
                VEX_Vfnmsub231ss_xmm_xmm_xmmm32,
                VEX_Vfnmsub231sd_xmm_xmm_xmmm64,
                EVEX_Vfnmsub231ss_xmm_k1z_xmm_xmmm32_er,
                EVEX_Vfnmsub231sd_xmm_k1z_xmm_xmmm64_er,
                VEX_Vfnmsub231ps_ymm_ymm_ymmm256,
                VEX_Vfnmsub231pd_ymm_ymm_ymmm256,
                EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er,
                EVEX_Vfnmsub231pd_zmm_k1z_zmm_zmmm512b64_er,
            ],
        ],
    ],
];

/// The conversion between lanes of these sizes: for a scalar, then for a packet.
pub fn conversion(op: Cast, from_bits: u32, to_bits: u32) -> [Pair; 2] {
    match (op, from_bits, to_bits) {
        (Cast::Sext, 8, 32) => [
            [Movsx_r32_rm8, Movsx_r32_rm8],
            [VEX_Vpmovsxbd_ymm_xmmm64, EVEX_Vpmovsxbd_zmm_k1z_xmmm128],
        ],
        (Cast::Sext, 16, 32) => [
            [Movsx_r32_rm16, Movsx_r32_rm16],
            [VEX_Vpmovsxwd_ymm_xmmm128, EVEX_Vpmovsxwd_zmm_k1z_ymmm256],
        ],
        (Cast::Sext, 32, 64) => [
            [Movsxd_r64_rm32, Movsxd_r64_rm32],
            [VEX_Vpmovsxdq_ymm_xmmm128, EVEX_Vpmovsxdq_zmm_k1z_ymmm256],
        ],
        (Cast::Zext, 8, 32) => [
            [Movzx_r32_rm8, Movzx_r32_rm8],
            [VEX_Vpmovzxbd_ymm_xmmm64, EVEX_Vpmovzxbd_zmm_k1z_xmmm128],
        ],
        (Cast::Zext, 16, 32) => [
            [Movzx_r32_rm16, Movzx_r32_rm16],
            [VEX_Vpmovzxwd_ymm_xmmm128, EVEX_Vpmovzxwd_zmm_k1z_ymmm256],
        ],
        (Cast::Zext, 32, 64) => [
            [Mov_r32_rm32, Mov_r32_rm32],
            [VEX_Vpmovzxdq_ymm_xmmm128, EVEX_Vpmovzxdq_zmm_k1z_ymmm256],
        ],
        (Cast::Trunc, 32, 8) => [[INVALID; 2], [INVALID, EVEX_Vpmovdb_xmmm128_k1z_zmm]],
        (Cast::Trunc, 32, 16) => [[INVALID; 2], [INVALID, EVEX_Vpmovdw_ymmm256_k1z_zmm]],
        (Cast::Trunc, 64, 32) => [[INVALID; 2], [INVALID, EVEX_Vpmovqd_ymmm256_k1z_zmm]],
        (Cast::SToF, 32, 32) => [
            [VEX_Vcvtsi2ss_xmm_xmm_rm32, EVEX_Vcvtsi2ss_xmm_xmm_rm32_er],
            [VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er],
        ],
        (Cast::SToF, 32, 64) => [
            [VEX_Vcvtsi2sd_xmm_xmm_rm32, EVEX_Vcvtsi2sd_xmm_xmm_rm32_er],
            [VEX_Vcvtdq2pd_ymm_xmmm128, EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er],
        ],
        (Cast::SToF, 64, 32) => [
            [VEX_Vcvtsi2ss_xmm_xmm_rm64, EVEX_Vcvtsi2ss_xmm_xmm_rm64_er],
            [INVALID, EVEX_Vcvtqq2ps_ymm_k1z_zmmm512b64_er],
        ],
        (Cast::SToF, 64, 64) => [
            [VEX_Vcvtsi2sd_xmm_xmm_rm64, EVEX_Vcvtsi2sd_xmm_xmm_rm64_er],
            [INVALID, EVEX_Vcvtqq2pd_zmm_k1z_zmmm512b64_er],
        ],
        (Cast::UToF, 32, 32) => [
            [INVALID, EVEX_Vcvtusi2ss_xmm_xmm_rm32_er],
            [INVALID, EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er],
        ],
        (Cast::UToF, 32, 64) => [
            [INVALID, EVEX_Vcvtusi2sd_xmm_xmm_rm32_er],
            [INVALID, EVEX_Vcvtudq2pd_zmm_k1z_ymmm256b32_er],
        ],
        (Cast::UToF, 64, 32) => [
            [INVALID, EVEX_Vcvtusi2ss_xmm_xmm_rm64_er],
            [INVALID, EVEX_Vcvtuqq2ps_ymm_k1z_zmmm512b64_er],
        ],
        (Cast::UToF, 64, 64) => [
            [INVALID, EVEX_Vcvtusi2sd_xmm_xmm_rm64_er],
            [INVALID, EVEX_Vcvtuqq2pd_zmm_k1z_zmmm512b64_er],
        ],
        (Cast::FToS, 32, 32) => [
            [VEX_Vcvttss2si_r32_xmmm32, EVEX_Vcvttss2si_r32_xmmm32_sae],
            [VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae],
        ],
        (Cast::FToS, 32, 64) => [
            [VEX_Vcvttss2si_r64_xmmm32, EVEX_Vcvttss2si_r64_xmmm32_sae],
            [INVALID, EVEX_Vcvttps2qq_zmm_k1z_ymmm256b32_sae],
        ],
        (Cast::FToS, 64, 32) => [
            [VEX_Vcvttsd2si_r32_xmmm64, EVEX_Vcvttsd2si_r32_xmmm64_sae],
            [VEX_Vcvttpd2dq_xmm_ymmm256, EVEX_Vcvttpd2dq_ymm_k1z_zmmm512b64_sae],
        ],
        (Cast::FToS, 64, 64) => [
            [VEX_Vcvttsd2si_r64_xmmm64, EVEX_Vcvttsd2si_r64_xmmm64_sae],
            [INVALID, EVEX_Vcvttpd2qq_zmm_k1z_zmmm512b64_sae],
        ],
        (Cast::FToU, 32, 32) => [
            [INVALID, EVEX_Vcvttss2usi_r32_xmmm32_sae],
            [INVALID, EVEX_Vcvttps2udq_zmm_k1z_zmmm512b32_sae],
        ],
        (Cast::FToU, 32, 64) => [
            [INVALID, EVEX_Vcvttss2usi_r64_xmmm32_sae],
            [INVALID, EVEX_Vcvttps2uqq_zmm_k1z_ymmm256b32_sae],
        ],
        (Cast::FToU, 64, 32) => [
            [INVALID, EVEX_Vcvttsd2usi_r32_xmmm64_sae],
            [INVALID, EVEX_Vcvttpd2udq_ymm_k1z_zmmm512b64_sae],
        ],
        (Cast::FToU, 64, 64) => [
            [INVALID, EVEX_Vcvttsd2usi_r64_xmmm64_sae],
            [INVALID, EVEX_Vcvttpd2uqq_zmm_k1z_zmmm512b64_sae],
        ],
        (Cast::FConvert, 32, 64) => [
            [VEX_Vcvtss2sd_xmm_xmm_xmmm32, EVEX_Vcvtss2sd_xmm_k1z_xmm_xmmm32_sae],
            [VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae],
        ],
        (Cast::FConvert, 64, 32) => [
            [VEX_Vcvtsd2ss_xmm_xmm_xmmm64, EVEX_Vcvtsd2ss_xmm_k1z_xmm_xmmm64_er],
            [VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er],
        ],
        _ => unreachable!("{op:?} from {from_bits} to {to_bits} bits is not legal"),
    }
}

/// The short jump, the near jump, the set and the two conditional moves of a condition.
pub fn conditional(condition: Condition) -> [Code; 5] {
    match condition {
        Equal => [Je_rel8_64, Je_rel32_64, Sete_rm8, Cmove_r32_rm32, Cmove_r64_rm64],
        NotEqual => [Jne_rel8_64, Jne_rel32_64, Setne_rm8, Cmovne_r32_rm32, Cmovne_r64_rm64],
        Less => [Jl_rel8_64, Jl_rel32_64, Setl_rm8, Cmovl_r32_rm32, Cmovl_r64_rm64],
        GreaterOrEqual => [Jge_rel8_64, Jge_rel32_64, Setge_rm8, Cmovge_r32_rm32, Cmovge_r64_rm64],
        LessOrEqual => [Jle_rel8_64, Jle_rel32_64, Setle_rm8, Cmovle_r32_rm32, Cmovle_r64_rm64],
        Greater => [Jg_rel8_64, Jg_rel32_64, Setg_rm8, Cmovg_r32_rm32, Cmovg_r64_rm64],
        Below => [Jb_rel8_64, Jb_rel32_64, Setb_rm8, Cmovb_r32_rm32, Cmovb_r64_rm64],
        AboveOrEqual => [Jae_rel8_64, Jae_rel32_64, Setae_rm8, Cmovae_r32_rm32, Cmovae_r64_rm64],
        BelowOrEqual => [Jbe_rel8_64, Jbe_rel32_64, Setbe_rm8, Cmovbe_r32_rm32, Cmovbe_r64_rm64],
        Above => [Ja_rel8_64, Ja_rel32_64, Seta_rm8, Cmova_r32_rm32, Cmova_r64_rm64],
        Parity => [Jp_rel8_64, Jp_rel32_64, Setp_rm8, Cmovp_r32_rm32, Cmovp_r64_rm64],
        NoParity => [Jnp_rel8_64, Jnp_rel32_64, Setnp_rm8, Cmovnp_r32_rm32, Cmovnp_r64_rm64],
    }
}
