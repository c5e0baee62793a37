//! The texts that the contract asks for. Escapes and digits come from `serde_json`, which the
//! reference uses for neither, so that each side checks the other.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::value::data::Data;

/// `None` if JSON cannot hold `data`.
pub fn canonical(data: &Data) -> Option<String> {
    let mut out = String::new();
    write_canonical(data, &mut out).map(|()| out)
}

fn write_canonical(data: &Data, out: &mut String) -> Option<()> {
    match data {
        Data::Null => *out += "null",
        Data::Bool(truth) => *out += if *truth { "true" } else { "false" },
        Data::Int(digits) => *out += digits,
        Data::Float(number) => *out += &float(number.get())?,
        Data::Str(text) => *out += &quoted(text),
        Data::List(_) | Data::Twice(_) => {
            out.push('[');
            for (index, item) in data.children().into_iter().enumerate() {
                *out += if index == 0 { "" } else { "," };
                write_canonical(item, out)?;
            }
            out.push(']');
        }
        Data::Dict(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_unstable_by(|left, right| left.0.chars().cmp(right.0.chars()));
            out.push('{');
            for (index, (name, value)) in members.into_iter().enumerate() {
                *out += if index == 0 { "" } else { "," };
                *out += &quoted(name);
                out.push(':');
                write_canonical(value, out)?;
            }
            out.push('}');
        }
        Data::Cycle(_) | Data::Other(_) => return None,
    }
    Some(())
}

pub fn digest(text: &str) -> String {
    let mut digits = vec![0; 64];
    hex::encode_to_slice(Sha256::digest(text), &mut digits).expect("two digits for each byte");
    String::from_utf8(digits).expect("digits are text")
}

pub fn scope(parts: [&str; 4]) -> String {
    ascii_only(&format!("[{}]", parts.map(quoted).join(",")))
}

/// Escapes DEL and all that is not ASCII, as `json.dumps` does by default.
pub fn ascii_only(json: &str) -> String {
    if json.bytes().all(|byte| byte < 0x7f) {
        return json.to_owned();
    }
    let mut out = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => out.push(char::from(byte)),
            _ => write!(out, "\\u{unit:04x}").expect("a string takes any write"),
        }
    }
    out
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).expect("any text is JSON")
}

/// Python's `repr`, which leaves plain notation below 1e-4 and from 1e16 on.
pub fn float(number: f64) -> Option<String> {
    let spelled = serde_json::Number::from_f64(number.abs())?.to_string();
    let (mantissa, power) = spelled.split_once('e').unwrap_or((&spelled, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all_digits = format!("{whole}{fraction}");
    let digits = all_digits.trim_matches('0');
    let leading_zeros = all_digits.len() - all_digits.trim_start_matches('0').len();
    let before_point = whole.len() as i64 - leading_zeros as i64 + power.parse::<i64>().ok()?;
    let zeros = |count: i64| "0".repeat(count as usize);
    let magnitude = if digits.is_empty() {
        "0.0".to_owned()
    } else if !(1e-4..1e16).contains(&number.abs()) {
        let mantissa = format!("{}.{}", &digits[..1], &digits[1..]);
        format!("{}e{:+03}", mantissa.trim_end_matches('.'), before_point - 1)
    } else if before_point <= 0 {
        format!("0.{}{digits}", zeros(-before_point))
    } else if before_point >= digits.len() as i64 {
        format!("{digits}{}.0", zeros(before_point - digits.len() as i64))
    } else {
        let (whole, fraction) = digits.split_at(before_point as usize);
        format!("{whole}.{fraction}")
    };
    Some(if number.is_sign_negative() { format!("-{magnitude}") } else { magnitude })
}
