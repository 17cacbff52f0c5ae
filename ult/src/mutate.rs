//! Damages text at random, to see that what reads it survives.

use std::ops::Range;

use fastrand::Rng;

/// Pieces that have a meaning to the preprocessor, the parser or the option parser.
const PIECES: &str = "\
    ( ) [ ] { } ; , . -> * & = ? : # ## ... \\ \" ' /* // < > - ++ ! 0 1 -1 0x 1e 1.f 4294967296 \
    18446744073709551616 'a' \"s\" L .x .s9 .lo .xyzw void char int long float half double bool \
    int3 float16 size_t event_t image2d_t sampler_t atomic_int unsigned struct union enum \
    typedef const volatile restrict static extern inline kernel global local constant private \
    generic sizeof vec_step __typeof__ _Static_assert __attribute__(( aligned( packed \
    overloadable ext_vector_type( if else for while do switch case default goto break continue \
    return ({ }) printf as_int defined __VA_ARGS__ __LINE__ _Pragma( \n#define \n#undef \n#if \
    \n#ifdef \n#elif \n#else \n#endif \n#line \n#pragma \n -D -U -cl-std=";

/// `text` with a few of its words or bytes removed, added, replaced or repeated.
pub fn mutate(text: &[u8], rng: &mut Rng) -> Vec<u8> {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut text = text.to_vec();
    for _ in 0..rng.usize(1..4) {
        let (place, other) = (words(&text, rng), words(&text, rng));
        let piece = format!(" {} ", pieces[rng.usize(..pieces.len())]).into_bytes();
        let new = match rng.u32(..16) {
            0..3 => Vec::new(),
            3..6 => piece,
            6..9 => [&piece, &text[place.clone()]].concat(),
            9..13 => text[other].to_vec(),
            13 => vec![rng.u8(..)],
            14 => text[place.clone()].repeat(2),
            _ => text[place.clone()].repeat((16 << rng.u32(..11)) / place.len().max(1)),
        };
        text = [&text[..place.start], &new, &text[place.end..]].concat();
    }
    text
}

/// A word or a sign, or sometimes a run of them.
fn words(text: &[u8], rng: &mut Rng) -> Range<usize> {
    let is_inside_word = |at: usize| {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        at > 0 && text.get(at - 1..=at).is_some_and(|pair| pair.iter().all(is_letter))
    };
    let at = rng.usize(..=text.len());
    let length = if rng.u32(..4) == 0 { rng.usize(..40) } else { 1 };
    let start = (0..=at).rfind(|&at| !is_inside_word(at)).unwrap_or(0);
    start..(at + length..text.len()).find(|&at| !is_inside_word(at)).unwrap_or(text.len())
}
