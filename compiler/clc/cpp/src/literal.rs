//! The values of numbers, characters and strings.

pub enum Number {
    Integer(Integer),
    /// The value is exact in the type that the suffix names, if that is `float` or `double`.
    Float(f64, FloatSuffix),
}

pub struct Integer {
    pub value: u64,
    pub decimal: bool,
    pub unsigned: bool,
    pub long: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FloatSuffix {
    Half,
    Single,
    Double,
}

/// Reads a number token. `plain` is the type of a floating constant that has no suffix.
pub fn number(text: &[u8], plain: FloatSuffix) -> Result<Number, String> {
    let (radix, body) = match text {
        [b'0', b'x' | b'X', body @ ..] if !body.is_empty() => (16, body),
        [b'0', b'b' | b'B', body @ ..] if !body.is_empty() => (2, body),
        _ => (10, text),
    };
    let (digits, rest) = split_digits(body, radix.max(10));
    match (radix, rest) {
        (10, [b'.' | b'e' | b'E', ..]) | (16, [b'.' | b'p' | b'P', ..]) => {
            float(body, radix, plain)
        }
        (10, _) if text[0] == b'0' => integer(digits, 8, rest),
        _ => integer(digits, radix, rest),
    }
}

fn split_digits(text: &[u8], radix: u32) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count())
}

fn bad_suffix(suffix: &[u8], kind: &str) -> String {
    format!("invalid suffix '{}' on {kind} constant", String::from_utf8_lossy(suffix))
}

fn integer(digits: &[u8], radix: u32, suffix: &[u8]) -> Result<Number, String> {
    let (unsigned, length) = match suffix {
        [b'u' | b'U', length @ ..] | [length @ .., b'u' | b'U'] => (true, length),
        _ => (false, suffix),
    };
    if digits.is_empty() || !matches!(length, b"" | b"l" | b"L" | b"ll" | b"LL") {
        return Err(bad_suffix(suffix, "integer"));
    }
    let mut value = 0u64;
    for digit in digits.iter().map(|&byte| char::from(byte)) {
        let Some(digit) = digit.to_digit(radix) else {
            return Err(format!("invalid digit '{digit}' in a base {radix} constant"));
        };
        value = (value.checked_mul(radix.into()).and_then(|it| it.checked_add(digit.into())))
            .ok_or("integer constant is too large for any integer type")?;
    }
    Ok(Number::Integer(Integer { value, decimal: radix == 10, unsigned, long: !length.is_empty() }))
}

fn float(text: &[u8], radix: u32, plain: FloatSuffix) -> Result<Number, String> {
    let (whole, rest) = split_digits(text, radix);
    let (fraction, rest) =
        rest.strip_prefix(b".").map_or((&[][..], rest), |rest| split_digits(rest, radix));
    let (exponent, suffix) = match (radix, rest) {
        (10, [b'e' | b'E', rest @ ..]) | (16, [b'p' | b'P', rest @ ..]) => exponent(rest)?,
        (10, _) => (0, rest),
        _ => return Err("a hexadecimal floating constant needs an exponent".into()),
    };
    let kind = match suffix {
        _ if whole.is_empty() && fraction.is_empty() => return Err("constant has no digits".into()),
        b"" => plain,
        b"f" | b"F" => FloatSuffix::Single,
        b"h" | b"H" => FloatSuffix::Half,
        b"l" | b"L" => FloatSuffix::Double,
        _ => return Err(bad_suffix(suffix, "floating")),
    };
    let single = kind == FloatSuffix::Single;
    let value = if radix == 16 {
        hexadecimal(whole, fraction, exponent, single)
    } else {
        let digits = String::from_utf8_lossy(&text[..text.len() - suffix.len()]);
        let parsed = if single { digits.parse::<f32>().map(f64::from) } else { digits.parse() };
        parsed.map_err(|error| error.to_string())?
    };
    Ok(Number::Float(value, kind))
}

fn exponent(text: &[u8]) -> Result<(i64, &[u8]), String> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] => (1, rest),
        _ => (1, text),
    };
    let (digits, rest) = split_digits(text, 10);
    if digits.is_empty() {
        return Err("exponent has no digits".into());
    }
    let size =
        digits.iter().fold(0, |size, &digit| (size * 10 + i64::from(digit - b'0')).min(1 << 40));
    Ok((sign * size, rest))
}

/// Rounds once, to nearest with ties to even.
fn hexadecimal(whole: &[u8], fraction: &[u8], exponent: i64, single: bool) -> f64 {
    let (mut mantissa, mut exponent) = (0u128, exponent - 4 * fraction.len() as i64);
    for digit in whole.iter().chain(fraction).filter_map(|&byte| char::from(byte).to_digit(16)) {
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | u128::from(digit);
        } else {
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    if mantissa == 0 {
        return 0.0;
    }
    let (precision, lowest, all_ones) = if single { (24, -149, 255) } else { (53, -1074, 2047) };
    let length = i64::from(128 - mantissa.leading_zeros());
    // The weight of the last bit that is kept.
    let unit = (exponent + length - precision).max(lowest);
    let kept = match unit - exponent {
        ..=0 => mantissa << (exponent - unit),
        dropped @ 1..120 => {
            (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped
        }
        _ => 0,
    };
    // The leading bit of `kept` carries into the exponent field.
    let bits =
        ((((unit - lowest) as u128) << (precision - 1)) + kept).min(all_ones << (precision - 1));
    if single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// The bytes that a string or character token stands for, without a terminator.
pub fn unescape(token: &[u8]) -> Result<Vec<u8>, String> {
    if token[0] == b'L' {
        return Err("OpenCL C has no wide characters".into());
    }
    let (mut rest, mut bytes) = (&token[1..token.len() - 1], Vec::new());
    while let Some(found) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..found]);
        rest = escape(&rest[found + 1..], &mut bytes)?;
    }
    bytes.extend_from_slice(rest);
    Ok(bytes)
}

/// Decodes what follows a backslash, and gives what is left.
fn escape<'a>(text: &'a [u8], bytes: &mut Vec<u8>) -> Result<&'a [u8], String> {
    let (skip, radix, most) = match text[0] {
        b'0'..=b'7' => (0, 8, 3),
        b'x' => (1, 16, usize::MAX),
        b'u' => (1, 16, 4),
        b'U' => (1, 16, 8),
        letter => {
            let known = memchr::memchr(letter, b"abefnrtv");
            bytes.push(known.map_or(letter, |index| b"\x07\x08\x1B\x0C\n\r\t\x0B"[index]));
            return Ok(&text[1..]);
        }
    };
    let length = split_digits(&text[skip..], radix).0.len().min(most);
    let digits = String::from_utf8_lossy(&text[skip..skip + length]);
    let invalid =
        || format!("invalid escape sequence '\\{}'", text[..skip + length].escape_ascii());
    let value = u32::from_str_radix(&digits, radix).map_err(|_| invalid())?;
    if text[0].eq_ignore_ascii_case(&b'u') {
        let character = char::from_u32(value).filter(|_| length == most).ok_or_else(invalid)?;
        bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    } else {
        bytes.push(u8::try_from(value).map_err(|_| invalid())?);
    }
    Ok(&text[skip + length..])
}

/// The value of a character token.
pub fn character(token: &[u8]) -> Result<i32, String> {
    match unescape(token)?[..] {
        [] => Err("empty character constant".into()),
        [byte] => Ok((byte as i8).into()),
        ref bytes => Ok(bytes.iter().fold(0, |value, &byte| value << 8 | i32::from(byte))),
    }
}

/// A string token that stands for `bytes`.
pub fn quote(bytes: &[u8]) -> Vec<u8> {
    let mut token = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' | b'?' => token.extend([b'\\', byte]),
            ..b' ' => token.extend(format!("\\{byte:03o}").bytes()),
            _ => token.push(byte),
        }
    }
    token.push(b'"');
    token
}
