//! The 64-bit signed and unsigned arithmetic of `#if` expressions.

use std::fmt;

use crate::frontend::expr::Comparison;

/// A value of type `intmax_t` or `uintmax_t`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CInteger {
    /// The two's complement representation.
    pub bits: i64,
    pub is_unsigned: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum COperator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Compare(Comparison),
    BitAnd,
    BitXor,
    BitOr,
}

impl CInteger {
    pub const fn from_signed(bits: i64) -> Self {
        Self { bits, is_unsigned: false }
    }

    /// Parses an integer constant such as `0x1F`, `017`, `1'000` or `201103UL`.
    pub fn parse_number(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase().replace('\'', "");
        let number = text.trim_end_matches(['u', 'l', 'z']);
        let (radix, digits) = match number.as_bytes() {
            [b'0', b'x', ..] => (16, &number[2..]),
            [b'0', b'b', ..] => (2, &number[2..]),
            [b'0', ..] => (8, number),
            _ => (10, number),
        };
        let bits = u64::from_str_radix(digits, radix).ok()?.cast_signed();
        Some(Self { bits, is_unsigned: bits < 0 || text.contains('u') })
    }

    /// Parses a character constant. Returns `None` if its value depends on the compiler, as for
    /// `'\xff'` and `'ab'`.
    pub fn parse_character(text: &str) -> Option<Self> {
        let (prefix, rest) = text.split_once('\'')?;
        let content = rest.strip_suffix('\'')?;
        let bits = match content.as_bytes() {
            [b'\\', b'x', ..] => i64::from_str_radix(&content[2..], 16).ok()?,
            [b'\\', b'0'..=b'7', rest @ ..] if rest.len() < 3 => {
                i64::from_str_radix(&content[1..], 8).ok()?
            }
            &[b'\\', escape @ (b'\\' | b'\'' | b'"' | b'?')] => escape.into(),
            [b'\\', escape] => 7 + b"abtnvfr".iter().position(|known| known == escape)? as i64,
            &[character] => character.into(),
            _ => return None,
        };
        (0..128).contains(&bits).then(|| Self { bits, is_unsigned: prefix.starts_with(['u', 'U']) })
    }

    pub fn to_i128(self) -> i128 {
        if self.is_unsigned { self.bits.cast_unsigned().into() } else { self.bits.into() }
    }

    /// Computes `self operator right`, wrapping on overflow. Returns `None` on division by zero.
    pub fn apply_operator(self, operator: COperator, right: Self) -> Option<Self> {
        let is_unsigned = self.is_unsigned || right.is_unsigned;
        let [x, y] = [self, right].map(|operand| Self { is_unsigned, ..operand }.to_i128());
        let result = match operator {
            COperator::ShiftLeft => return Some(self.shift_left(right.to_i128())),
            COperator::ShiftRight => return Some(self.shift_left(-right.to_i128())),
            COperator::Compare(comparison) => {
                return Some(Self::from_signed(comparison.is_satisfied_by(x.cmp(&y)).into()));
            }
            COperator::Multiply => x.wrapping_mul(y),
            COperator::Divide => x.checked_div(y)?,
            COperator::Remainder => x.checked_rem(y)?,
            COperator::Add => x + y,
            COperator::Subtract => x - y,
            COperator::BitAnd => x & y,
            COperator::BitXor => x ^ y,
            COperator::BitOr => x | y,
        };
        Some(Self { bits: result as i64, is_unsigned })
    }

    /// Shifts the value left by `count` bits. A negative `count` shifts to the right, as in GCC and
    /// Clang.
    fn shift_left(self, count: i128) -> Self {
        let (value, distance) = (self.to_i128(), count.abs().min(64));
        Self {
            bits: (if count < 0 { value >> distance } else { value << distance }) as i64,
            ..self
        }
    }
}

/// Writes a C constant with the same value and signedness.
impl fmt::Display for CInteger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.to_i128(), if self.is_unsigned { "U" } else { "" })
    }
}
