//! Just enough JSON for the driver, which must build in a moment and so has no dependencies.

/// samekey sends no floats, and no object that is empty.
pub enum Json {
    Null,
    Bool(bool),
    Integer(i64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

type Input<'a> = std::iter::Peekable<std::str::Chars<'a>>;

impl Json {
    pub fn parse(line: &str) -> Json {
        value(&mut line.chars().peekable())
    }

    pub fn get(&self, name: &str) -> &Json {
        let members = if let Json::Object(members) = self { &members[..] } else { &[] };
        members.iter().find(|member| member.0 == name).map_or(&Json::Null, |member| &member.1)
    }

    /// Without the tag of a value such as `{"float": "0.5"}`.
    fn content(&self) -> &Json {
        if let Json::Object(members) = self { &members[0].1 } else { self }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Json::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Json::Bool(true))
    }

    pub fn integer(&self) -> i64 {
        if let Json::Integer(number) = self.content() { *number } else { 0 }
    }

    pub fn text(&self) -> &str {
        if let Json::Text(text) = self.content() { text } else { "" }
    }

    pub fn items(&self) -> &[Json] {
        if let Json::List(items) = self.content() { items } else { &[] }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (digits, places) = (self.text(), 0..self.text().len() / 2);
        places.filter_map(|at| u8::from_str_radix(&digits[2 * at..][..2], 16).ok()).collect()
    }

    /// The ordinary JSON that a tagged value stands for.
    pub fn plain(&self) -> String {
        let each = |one: &dyn Fn(&Json) -> String| {
            self.items().iter().map(one).collect::<Vec<_>>().join(",")
        };
        match (self, self.get("float").text().parse::<f64>()) {
            (_, Ok(number)) if number.is_finite() => format!("{number:?}"),
            (Json::Null, _) | (_, Ok(_)) => "null".to_owned(),
            (Json::Bool(truth), _) => truth.to_string(),
            (Json::Integer(number), _) => number.to_string(),
            (Json::Text(text), _) => quoted(text),
            (Json::List(_), _) => format!("[{}]", each(&Json::plain)),
            _ => format!(
                "{{{}}}",
                each(&|pair| format!("{}:{}", pair.items()[0].plain(), pair.items()[1].plain()))
            ),
        }
    }
}

pub fn quoted(text: &str) -> String {
    let mut out = String::from("\"");
    // A mutant may have made a string that is not UTF-8.
    for next in String::from_utf8_lossy(text.as_bytes()).chars() {
        match next {
            '\0'..='\x1f' | '"' | '\\' => out += &format!("\\u{:04x}", next as u32),
            _ => out.push(next),
        }
    }
    out + "\""
}

fn value(input: &mut Input) -> Json {
    match input.next() {
        Some('"') => Json::Text(text(input)),
        Some('[') => Json::List(until(']', input, value)),
        Some('{') => Json::Object(until('}', input, |input| {
            let name = value(input).text().to_owned();
            input.next();
            (name, value(input))
        })),
        first => {
            let rest = std::iter::from_fn(|| input.next_if(char::is_ascii_alphanumeric));
            match &*first.into_iter().chain(rest).collect::<String>() {
                word @ ("true" | "false") => Json::Bool(word == "true"),
                word => word.parse().map_or(Json::Null, Json::Integer),
            }
        }
    }
}

fn until<T>(end: char, input: &mut Input, item: fn(&mut Input) -> T) -> Vec<T> {
    let mut items = Vec::new();
    while input.next_if_eq(&end).is_none() && input.peek().is_some() {
        items.push(item(input));
        input.next_if_eq(&',');
    }
    items
}

fn text(input: &mut Input) -> String {
    let mut text = String::new();
    while let Some(next) = input.next().filter(|next| *next != '"') {
        text.extend(match if next == '\\' { input.next() } else { None } {
            None => Some(next),
            Some('u') => u32::from_str_radix(&input.take(4).collect::<String>(), 16)
                .ok()
                .and_then(char::from_u32),
            Some(letter) => {
                "bfnrt".find(letter).map_or(Some(letter), |at| "\x08\x0c\n\r\t".chars().nth(at))
            }
        });
    }
    text
}
