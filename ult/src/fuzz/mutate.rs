//! Damages text and bytes at random.
//!
//! Most changes put like for like, such as a type for a type or a line for a line. The result then
//! often still builds, and so reaches what lies behind the parser.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;

/// What has a meaning to the preprocessor, the parser or the option parser. The words of a class
/// can often stand for one another.
const CLASSES: &[&str] = &[
    "void bool char uchar short ushort int uint long ulong half float double size_t char2 uchar4 \
     short8 int2 int3 int4 uint8 long2 ulong16 half4 float2 float3 float4 float16 double3 event_t \
     image2d_t sampler_t atomic_int unsigned signed",
    "const volatile restrict static extern inline typedef kernel global local constant private \
     generic __global __local __constant __kernel read_only write_only",
    "struct union enum",
    "if while switch for else do case default goto break continue return",
    "+ - * / % << >> & | ^ && || < > <= >= == != , = += -= *= /= %= <<= >>= &= |= ^=",
    "! ~ - + * & ++ -- sizeof",
    "x y w xy wzyx xyzw s0 s9 sF s0123 lo hi even odd",
    "0 1 2 3 7 16 31 32 33 64 255 4096 65536 2147483647 0x80000000 4294967296 0xffffffffffffffff \
     9223372036854775807 18446744073709551616 1u 1L 08 0x 1e 0.f 1.f 0.5 1e38f 1e-45f 1e999 0x1p-3 \
     1.5h NAN INFINITY 'a' '\\0' '\\xff' 'ab'",
    "min max pow fmod hypot dot cross rotate mul_hi add_sat step shuffle upsample ldexp atomic_add \
     atomic_max atomic_xchg vload2 vload3 vload_half",
    "abs sqrt sin exp log floor clz popcount length any all isnan as_int as_float4 convert_int \
     convert_char_sat convert_float4_rtz atomic_inc work_group_reduce_add printf vec_step",
    "mad fma clamp mix select bitselect mad24 shuffle2 vstore4 vstore_half atomic_cmpxchg",
    "get_global_id get_local_id get_group_id get_local_size get_global_size get_num_groups barrier",
    "aligned packed overloadable ext_vector_type reqd_work_group_size always_inline noinline \
     opencl_unroll_hint",
    "define undef if ifdef ifndef elif else endif include line pragma error warning",
    "defined __VA_ARGS__ __VA_OPT__ __LINE__ __FILE__ __COUNTER__ _Pragma __has_include \
     __has_builtin __typeof__ _Static_assert __attribute__ __builtin_expect",
    "( ) [ ] { } ; . -> ? : # ## ... \\ \" ' /* */ // ({ }) \"s\" L ??/ ??= <: %: %:%: \\\n \n \r \
     \n# \0 \u{feff}",
    "-D -U -I -w -Werror -g -cl-std= -cl-std=CL1.0 -cl-std=CL2.0 -cl-std=CL3.0 -create-library \
     -enable-link-options -cl-fast-relaxed-math -cl-single-precision-constant \\\"",
];

static WORDS: LazyLock<Vec<Vec<&[u8]>>> = LazyLock::new(|| {
    CLASSES.iter().map(|class| class.split(' ').map(str::as_bytes).collect()).collect()
});

/// `text` with a few of its words or lines removed, added, replaced or repeated. Some of what is
/// added comes from `donor`.
pub fn mutate(text: &[u8], donor: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut text = text.to_vec();
    for _ in 0..[1, 1, 1, 2, 3][rng.usize(..5)] {
        let (place, new) = match rng.u32(..8) {
            0..4 => swap_word(&text, rng),
            4..6 => change_lines(&text, donor, rng),
            _ => damage(&text, donor, rng),
        };
        text = [&text[..place.start], &new, &text[place.end..]].concat();
    }
    text
}

/// Overwrites a few of `bytes`, mostly near the ends, where a format keeps its lengths and kinds.
pub fn corrupt(bytes: &mut [u8], rng: &mut Rng) {
    for _ in 0..rng.usize(1..4).min(bytes.len()) {
        let span = bytes.len().min(1 << rng.u32(2..12));
        let reach = rng.usize(..span);
        let at = if rng.bool() { reach } else { bytes.len() - 1 - reach };
        let byte = bytes[at];
        let values = [0, 1, 0x7f, 0xff, byte.wrapping_add(1), byte.wrapping_sub(1), rng.u8(..)];
        let run = if rng.u32(..8) == 0 { rng.usize(1..10) } else { 1 };
        let value = values[rng.usize(..values.len())];
        bytes[at..].iter_mut().take(run).for_each(|byte| *byte = value);
    }
}

/// Where to change a text, and what to put there.
type Edit = (Range<usize>, Vec<u8>);

/// Replaces a word with another of its class, or a name with a name from nearby.
fn swap_word(text: &[u8], rng: &mut Rng) -> Edit {
    for _ in 0..8 {
        let place = word_at(text, rng.usize(..=text.len()));
        let word = &text[place.clone()];
        let like = if word.first().is_some_and(u8::is_ascii_digit) { b"0" } else { word };
        if let Some(class) = WORDS.iter().find(|class| class.contains(&like)) {
            return (place, class[rng.usize(..class.len())].to_vec());
        }
        let nearby = rng.usize(place.start.saturating_sub(200)..=text.len().min(place.end + 100));
        let other = &text[word_at(text, nearby)];
        if [word, other].iter().all(|it| it.first().is_some_and(is_letter)) && word != other {
            return (place, other.to_vec());
        }
    }
    (0..0, Vec::new())
}

fn change_lines(text: &[u8], donor: &[u8], rng: &mut Rng) -> Edit {
    let place = lines(text, rng);
    let source = if rng.u32(..4) == 0 { donor } else { text };
    let other = source[lines(source, rng)].to_vec();
    let around = |open: &str| [open.as_bytes(), &text[place.clone()], b"}\n"].concat();
    match rng.u32(..10) {
        0..3 => (place, Vec::new()),
        3..6 => (place.start..place.start, other),
        6..8 => (place, other),
        8 => (place.clone(), around("if (get_local_id(0) & 1) {\n")),
        _ => (place.clone(), around("for (int z = 0; z < get_global_id(0); z++) {\n")),
    }
}

/// A change with no regard for syntax.
fn damage(text: &[u8], donor: &[u8], rng: &mut Rng) -> Edit {
    let place = words(text, rng);
    let class = &WORDS[rng.usize(..WORDS.len())];
    let piece = [b" ", class[rng.usize(..class.len())], b" "].concat();
    let own = &text[place.clone()];
    let new = match rng.u32(..16) {
        0..3 => Vec::new(),
        3..5 => piece,
        5..8 => [&piece, own].concat(),
        8..10 => text[words(text, rng)].to_vec(),
        10..13 => donor[words(donor, rng)].to_vec(),
        13 => vec![rng.u8(..)],
        14 => own.repeat(2),
        _ => own.repeat((16 << rng.u32(..11)) / own.len().max(1)),
    };
    (place, new)
}

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The word or the operator that has the byte at `at`.
fn word_at(text: &[u8], at: usize) -> Range<usize> {
    let is_operator = |byte: &u8| b"+-<>=!&|".contains(byte);
    let joins = |at: usize| {
        let pair = at.checked_sub(1).and_then(|before| text.get(before..=at));
        pair.is_some_and(|pair| pair.iter().all(is_letter) || pair.iter().all(is_operator))
    };
    let start = (0..=at).rfind(|&at| !joins(at)).unwrap_or(0);
    start..(at + 1..text.len()).find(|&at| !joins(at)).unwrap_or(text.len())
}

/// A word or a sign, or sometimes a run of them.
fn words(text: &[u8], rng: &mut Rng) -> Range<usize> {
    let at = rng.usize(..=text.len());
    let length = if rng.u32(..4) == 0 { rng.usize(..40) } else { 0 };
    word_at(text, at).start..word_at(text, text.len().min(at + length)).end
}

/// A whole line, or sometimes a few.
fn lines(text: &[u8], rng: &mut Rng) -> Range<usize> {
    let at = rng.usize(..=text.len());
    let start = text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let count = if rng.u32(..4) == 0 { rng.usize(2..6) } else { 1 };
    let lines = text[start..].split_inclusive(|&byte| byte == b'\n').take(count);
    start..start + lines.map(<[u8]>::len).sum::<usize>()
}
