//! Python's spelling of floats.

/// Spells a float as Python's `repr` does: `1.0`, `0.0001`, `1e-05`, `1e+16`.
///
/// Gives `None` for NaN and the infinities, which JSON cannot hold.
pub fn spell_float(number: f64) -> Option<String> {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let (digits, exponent) = shortest_digits(number.abs())?;
    let magnitude = match exponent {
        -4..0 => format!("0.{}{digits}", "0".repeat(exponent.unsigned_abs() as usize - 1)),
        0..16 => {
            let point = exponent as usize + 1;
            let padded = format!("{digits:0<point$}");
            let (whole, fraction) = padded.split_at(point);
            format!("{whole}.{fraction:0<1}")
        }
        _ => match digits.split_at(1) {
            (first, "") => format!("{first}e{exponent:+03}"),
            (first, rest) => format!("{first}.{rest}e{exponent:+03}"),
        },
    };
    Some(format!("{sign}{magnitude}"))
}

/// The fewest digits that read back as `number`, and the power of ten of the first.
fn shortest_digits(number: f64) -> Option<(String, i32)> {
    let shortest = split(&format!("{number:e}"))?;
    // Between two equally near candidates `{:e}` rounds up, and Python rounds to the even one,
    // as Rust does when it is given a precision.
    let even = format!("{number:.*e}", shortest.0.len() - 1);
    if even.parse() == Ok(number) { split(&even) } else { Some(shortest) }
}

fn split(scientific: &str) -> Option<(String, i32)> {
    let (mantissa, exponent) = scientific.split_once('e')?;
    Some((mantissa.replace('.', ""), exponent.parse().ok()?))
}
