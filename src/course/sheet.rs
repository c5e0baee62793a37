//! A small table, as a platform exports it or a spreadsheet saves it.

/// How far down the header may be, below a title or a `sep=` line.
const TITLE_ROWS: usize = 20;

#[derive(Clone)]
pub struct Sheet {
    pub header: Vec<String>,
    /// Each row with its line number. Blank rows are left out, and short ones padded to the header's width.
    pub rows: Vec<(u64, Vec<String>)>,
}

impl Sheet {
    /// Reads `text` with the first delimiter and header that `fits` accepts. `fits` sees only the header.
    pub fn find(text: &str, fits: impl Fn(&Sheet) -> bool) -> Option<Sheet> {
        b",;\t".iter().find_map(|delimiter| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(*delimiter);
            let mut rows =
                builder.from_reader(text.as_bytes()).into_records().flatten().map(|row| {
                    let line = row.position().map_or(0, csv::Position::line);
                    (line, Vec::from_iter(row.iter().map(String::from)))
                });
            let headers = rows.by_ref().take(TITLE_ROWS);
            let Sheet { mut header, .. } =
                headers.map(|(_, header)| Sheet { header, rows: Vec::new() }).find(&fits)?;
            while header.pop_if(|name| name.trim().is_empty()).is_some() {}
            let is_filled = |(_, cells): &(u64, Vec<String>)| !cells.concat().trim().is_empty();
            let mut rows: Vec<_> = rows.filter(is_filled).collect();
            for (_, cells) in &mut rows {
                cells.resize(cells.len().max(header.len()), String::new());
            }
            Some(Sheet { header, rows })
        })
    }

    /// The column for the first of `names` that the header has. `names` must be in lower case.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let plain = |own: &String| own.trim().to_lowercase().replace('_', " ");
        names.iter().find_map(|name| self.header.iter().position(|own| plain(own) == *name))
    }
}

/// A cell's text, without what keeps a spreadsheet from reading it as a formula or a number.
pub fn text(cells: &[String], column: Option<usize>) -> String {
    let cell = column.map_or("", |column| cells[column].trim());
    let quoted = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let guarded = cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@']));
    // A column of ids that has a blank may have been saved as decimals.
    let whole = cell.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok());
    quoted.or(guarded).or(whole).unwrap_or(cell).to_owned()
}

/// Reads a number that has a decimal point or a decimal comma, and may have its thousands set apart.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim().replace('\u{2212}', "-");
    let (whole, fraction) = text.rsplit_once([',', '.']).unwrap_or((&text, ""));
    let groups = Vec::from_iter(whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']));
    let has_two_points = whole.contains(|next| text[whole.len()..].starts_with(next));
    let is_grouped = groups[1..].iter().all(|group| group.len() == 3) && !has_two_points;
    let digits = if fraction.is_empty() {
        groups.concat()
    } else {
        format!("{}.{fraction}", groups.concat())
    };
    digits.parse::<f64>().ok().filter(|number| number.is_finite() && is_grouped)
}

/// The same for Canvas's points. They never have three decimals, so `1,000` is a thousand.
pub fn points(text: &str) -> Option<f64> {
    match text.trim().rsplit_once([',', '.']) {
        Some((_, last)) if last.len() == 3 => number(&text.replace([',', '.'], "")),
        _ => number(text),
    }
}
