//! Form bodies as values, so that they are varied as JSON is. A name that is repeated holds a list.

use std::collections::HashMap;

use crate::labs::layer::bodies::{json, members};
use crate::labs::layer::changes::KEY;
use crate::value::data::Data;

pub fn read(text: &str) -> Data {
    let (mut fields, mut places) = (Vec::<(String, Vec<Data>)>::new(), HashMap::new());
    for (name, value) in form_urlencoded::parse(text.as_bytes()) {
        let place = *places.entry(name.clone()).or_insert(fields.len());
        fields.extend((place == fields.len()).then(|| (name.into_owned(), Vec::new())));
        fields[place].1.push(Data::text(value));
    }
    let member = |(name, mut values): (String, Vec<Data>)| match values.len() {
        1 => (name, values.remove(0)),
        _ => (name, Data::List(values)),
    };
    Data::Dict(fields.into_iter().map(member).collect())
}

pub fn write(form: &Data) -> String {
    let mut text = form_urlencoded::Serializer::new(String::new());
    for (name, field) in &members(form) {
        for value in if field.is_container() { field.children() } else { vec![*field] } {
            match value {
                Data::Str(value) => text.append_pair(name, value),
                other => text.append_pair(name, &json(other)),
            };
        }
    }
    text.finish().replace("%7Bkey%7D", KEY)
}

#[cfg(test)]
mod tests {
    use super::{read, write};
    use crate::labs::layer::changes::{self, reorderings};

    #[test]
    fn a_repeated_name_keeps_its_order_and_every_change_can_be_written() {
        let form = read("amount=5&tag=a&tag=b+c&card[cvc]=");
        assert_eq!(write(&reorderings(&form, 1)[0]), "card%5Bcvc%5D=&tag=a&tag=b+c&amount=5");
        let (changed, _) = changes::of(&form, Default::default(), 99).unwrap();
        let texts: Vec<_> = changed.iter().map(|change| write(&change.body)).collect();
        assert!(texts.contains(&"amount=1&tag=a&tag=b+c&card%5Bcvc%5D=".to_owned()), "{texts:?}");
    }
}
