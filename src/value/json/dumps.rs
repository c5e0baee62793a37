//! Python's `json.dumps`, compact and with `allow_nan=False`.

use super::ancestors::Ancestors;
use crate::value::{Error, Value, spell_float};

/// The two options of `json.dumps` that the lab sets both ways.
#[derive(Clone, Copy)]
pub struct Dumps {
    pub sort_keys: bool,
    pub ensure_ascii: bool,
}

impl Dumps {
    pub fn text(self, value: &Value) -> Result<String, Error> {
        let mut out = String::new();
        self.write(value, &mut Ancestors::default(), &mut out)?;
        Ok(out)
    }

    fn write(self, value: &Value, above: &mut Ancestors, out: &mut String) -> Result<(), Error> {
        let not_json = || Error::NotJson(value.brief());
        match value {
            Value::Null => out.push_str("null"),
            Value::Bool(true) => out.push_str("true"),
            Value::Bool(false) => out.push_str("false"),
            Value::Int(number) => out.push_str(number.as_str()),
            Value::Float(number) => out.push_str(&spell_float(*number).ok_or_else(not_json)?),
            Value::Str(text) => self.quote(text, out),
            Value::Other(_) => return Err(not_json()),
            Value::List(list) => above.inside(value, |above| {
                joined(['[', ']'], list.items(), out, |item, out| self.write(&item, above, out))
            })?,
            Value::Dict(dict) => above.inside(value, |above| {
                let mut members = dict.members();
                if self.sort_keys {
                    // UTF-8 sorts by code point, as Python's strings do.
                    members.sort_by(|(left, _), (right, _)| left.cmp(right));
                }
                joined(['{', '}'], members, out, |(name, member), out| {
                    self.quote(&name, out);
                    out.push(':');
                    self.write(&member, above, out)
                })
            })?,
        }
        Ok(())
    }

    pub fn quote(self, text: &str, out: &mut String) {
        out.push('"');
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') & (*byte != b'"') & (*byte != b'\\');
        // With no branch for each byte, the compiler does many at once.
        let is_all_plain = text.bytes().fold(true, |all, byte| all & is_plain(&byte));
        let (plain, rest) = if is_all_plain { (text, "") } else { ("", text) };
        out.push_str(plain);
        for character in rest.chars() {
            match character {
                '"' => out.push_str("\\\""),
                '\\' => out.push_str("\\\\"),
                '\u{8}' => out.push_str("\\b"),
                '\u{c}' => out.push_str("\\f"),
                '\n' => out.push_str("\\n"),
                '\r' => out.push_str("\\r"),
                '\t' => out.push_str("\\t"),
                ' '..='~' => out.push(character),
                '\u{7f}'.. if !self.ensure_ascii => out.push(character),
                _ => {
                    for unit in character.encode_utf16(&mut [0; 2]) {
                        out.push_str(&format!("\\u{unit:04x}"));
                    }
                }
            }
        }
        out.push('"');
    }
}

fn joined<T>(
    [open, close]: [char; 2],
    parts: Vec<T>,
    out: &mut String,
    mut write: impl FnMut(T, &mut String) -> Result<(), Error>,
) -> Result<(), Error> {
    out.push(open);
    for (index, part) in parts.into_iter().enumerate() {
        if index != 0 {
            out.push(',');
        }
        write(part, out)?;
    }
    out.push(close);
    Ok(())
}
