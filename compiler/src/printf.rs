//! The host side of `printf`.
//!
//! This parses OpenCL C's conversions, checks them against what the call passed, and has the C
//! library convert one lane at a time. A conversion that is invalid, or that has no fitting
//! argument, is printed as it was written and makes the call fail.

use std::ffi::{CStr, c_char, c_int};
use std::io::Write;
use std::{ptr, slice};

/// The largest field width or precision.
const MAX_FIELD_BYTES: usize = 1 << 20;

/// Appends the text of one call to `out`, and gives the call's result.
///
/// # Safety
/// `format` is null or a C string, and `arguments` is laid out as
/// [`Op::Printf`](gantry_ir::Op::Printf) describes. A 64-bit scalar that is passed for `%s` is null
/// or the address of a C string.
pub(crate) unsafe fn format(out: &mut Vec<u8>, format: *const u8, arguments: *const u8) -> i32 {
    if format.is_null() {
        return -1;
    }
    // SAFETY: the caller promises both layouts.
    let (mut text, mut arguments) =
        unsafe { (CStr::from_ptr(format.cast()).to_bytes(), read_arguments(arguments)) };
    let _locale = CLocale::enter();
    let mut result = 0;
    while let Some(percent) = text.iter().position(|&byte| byte == b'%') {
        out.extend_from_slice(&text[..percent]);
        let from_percent = &text[percent..];
        text = &from_percent[1..];
        let printed = Conversion::parse(&mut text).and_then(|conversion| match conversion.kind {
            b'%' => out.write_all(b"%").ok(),
            // SAFETY: the caller vouches for the strings.
            _ => unsafe { conversion.print(out, arguments.next()?) },
        });
        if printed.is_none() {
            out.extend_from_slice(&from_percent[..from_percent.len() - text.len()]);
            result = -1;
        }
    }
    out.extend_from_slice(text);
    result
}

struct Argument<'a> {
    lane_bytes: u32,
    lanes: &'a [[u8; 8]],
}

/// # Safety
/// `next` is a list of arguments that outlives the iterator.
unsafe fn read_arguments<'a>(mut next: *const u8) -> impl Iterator<Item = Argument<'a>> {
    std::iter::from_fn(move || {
        // SAFETY: `next` is at a header, which its lanes follow. It never passes the last header.
        unsafe {
            let [lane_bytes, count] = next.cast::<[u32; 2]>().read_unaligned();
            if count == 0 {
                return None;
            }
            let lanes = slice::from_raw_parts(next.add(8).cast(), count as usize);
            next = next.add(8 + size_of_val(lanes));
            Some(Argument { lane_bytes, lanes })
        }
    })
}

/// What follows a `%`.
struct Conversion<'a> {
    /// The flags, width and precision, which mean what they do in C.
    layout: &'a [u8],
    lanes: usize,
    /// The size of an integer, as the length modifier gives it.
    integer_bytes: u32,
    kind: u8,
}

impl<'a> Conversion<'a> {
    /// Advances `text` over the conversion, or as far as it is valid.
    fn parse(text: &mut &'a [u8]) -> Option<Self> {
        let start = *text;
        take_while(text, |byte| b"-+ #0".contains(&byte));
        take_number(text)?;
        if take(text, b".") {
            take_number(text)?;
        }
        let layout = &start[..start.len() - text.len()];
        let lanes = if take(text, b"v") { take_number(text)? } else { 1 };
        let integer_bytes = match take_while(text, |byte| b"hlzt".contains(&byte)) {
            b"hh" => 1,
            b"h" => 2,
            b"hl" => 4,
            b"" if lanes == 1 => 4,
            b"" | b"l" | b"ll" | b"z" | b"t" => 8,
            _ => return None,
        };
        let kind = *text.split_off_first()?;
        b"diouxXfFeEgGaAcsp%".contains(&kind).then_some(Self { layout, lanes, integer_bytes, kind })
    }

    /// # Safety
    /// As for [`format`].
    unsafe fn print(&self, out: &mut Vec<u8>, argument: Argument<'_>) -> Option<()> {
        let is_pointer = argument.lane_bytes == 8 && self.lanes == 1;
        if argument.lanes.len() != self.lanes || (self.kind == b's' && !is_pointer) {
            return None;
        }
        let length = if b"diouxX".contains(&self.kind) { &b"ll"[..] } else { b"" };
        let spec = [b"%", self.layout, length, &[self.kind, 0]].concat();
        let spec = spec.as_ptr().cast();
        let spare_bits = 64 - 8 * self.integer_bytes.min(argument.lane_bytes);
        for (index, &lane) in argument.lanes.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            let bits = u64::from_ne_bytes(lane);
            let high = bits << spare_bits;
            // SAFETY: `spec` holds one conversion, and each arm passes the type that it takes.
            append(out, |to, room| unsafe {
                match self.kind {
                    b'd' | b'i' => libc::snprintf(to, room, spec, high as i64 >> spare_bits),
                    b'o' | b'u' | b'x' | b'X' => libc::snprintf(to, room, spec, high >> spare_bits),
                    b'c' => libc::snprintf(to, room, spec, bits as c_int),
                    b's' if bits == 0 => libc::snprintf(to, room, spec, c"(null)".as_ptr()),
                    b's' | b'p' => libc::snprintf(to, room, spec, bits as *const c_char),
                    _ => libc::snprintf(to, room, spec, f64::from_bits(bits)),
                }
            })?;
        }
        Some(())
    }
}

/// Appends what `print` writes, when it is given a buffer and its size as `snprintf` is.
fn append(out: &mut Vec<u8>, print: impl Fn(*mut c_char, usize) -> c_int) -> Option<()> {
    let start = out.len();
    let mut room = 64;
    loop {
        out.resize(start + room, 0);
        let needed = usize::try_from(print(out[start..].as_mut_ptr().cast(), room)).ok();
        out.truncate(start + needed.unwrap_or(0));
        if needed? < room {
            return Some(());
        }
        room = needed? + 1;
    }
}

fn take(text: &mut &[u8], prefix: &[u8]) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|&&byte| wanted(byte)).count());
    taken
}

/// No digits give 0.
fn take_number(text: &mut &[u8]) -> Option<usize> {
    take_while(text, |byte| byte.is_ascii_digit()).iter().try_fold(0, |number, digit| {
        Some(number * 10 + usize::from(digit - b'0')).filter(|&number| number <= MAX_FIELD_BYTES)
    })
}

/// Keeps this thread in the "C" locale, whatever the host has chosen, until it is dropped.
struct CLocale {
    own: libc::locale_t,
    previous: libc::locale_t,
}

impl CLocale {
    fn enter() -> Option<Self> {
        // SAFETY: the name is a C string, and only a valid locale is put to use.
        unsafe {
            let own = libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut());
            (!own.is_null()).then(|| Self { own, previous: libc::uselocale(own) })
        }
    }
}

impl Drop for CLocale {
    fn drop(&mut self) {
        // SAFETY: this thread stops using the locale before it is freed.
        unsafe {
            libc::uselocale(self.previous);
            libc::freelocale(self.own);
        }
    }
}
