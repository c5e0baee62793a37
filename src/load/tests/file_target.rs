//! A file target beside a plain list of rows. Under test, it remembers only four keys at a time.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use csv::{QuoteStyle, Terminator, WriterBuilder};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

use crate::facts::Recipe;
use crate::load::Load;

/// Blank cells are left out.
type Row = BTreeMap<String, String>;

#[derive(Clone, Debug)]
struct Source {
    /// The first is the header.
    records: Vec<Vec<String>>,
    has_crlf: bool,
}

impl Source {
    fn save(&self, path: &Path, quoting: QuoteStyle) {
        let ending = if self.has_crlf { Terminator::CRLF } else { Terminator::Any(b'\n') };
        let mut builder = WriterBuilder::new();
        builder.flexible(true).quote_style(quoting).terminator(ending);
        let mut out = builder.from_path(path).unwrap();
        self.records.iter().for_each(|record| out.write_record(record).unwrap());
    }

    fn rows(&self) -> impl Iterator<Item = Row> {
        let named = |record: &Vec<String>| self.records[0].clone().into_iter().zip(record.clone());
        self.records[1..].iter().map(move |record| without_blanks(named(record)))
    }
}

fn without_blanks(cells: impl IntoIterator<Item = (String, String)>) -> Row {
    cells.into_iter().filter(|(name, text)| !text.is_empty() && name != "fact_key").collect()
}

fn source() -> impl Strategy<Value = Source> {
    let long = "long ".repeat(100);
    let texts = ["", "x", "x", "y", "é", "a,b", "a\tb", "\"", "a\nb", "\r\n", &long];
    let text = select(texts.map(String::from).to_vec());
    let row = (0..12_u8, 0..3_u8, vec(text, 3));
    (subsequence(vec!["a", "b", "c"], 0..=3), vec(row, 0..20), any::<bool>(), any::<bool>())
        .prop_map(|(others, rows, has_crlf, is_reversed)| {
            let header = ["k", "rank"].iter().chain(&others).map(|name| name.to_string()).collect();
            let records = rows.into_iter().map(|(key, rank, texts)| {
                let cells = [key.to_string(), rank.to_string()].into_iter().chain(texts);
                cells.take(2 + others.len()).collect()
            });
            let mut records: Vec<Vec<String>> = [header].into_iter().chain(records).collect();
            records.iter_mut().filter(|_| is_reversed).for_each(|record| record.reverse());
            Source { records, has_crlf }
        })
}

fn stored(path: &Path) -> Vec<Row> {
    let text = fs::read_to_string(path).unwrap();
    let rows: Vec<Row> = match path.extension().unwrap().to_str().unwrap() {
        "jsonl" => text.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
        kind => csv::ReaderBuilder::new()
            .delimiter(if kind == "tsv" { b'\t' } else { b',' })
            .from_reader(text.as_bytes())
            .into_deserialize()
            .map(Result::unwrap)
            .collect(),
    };
    rows.into_iter().map(without_blanks).collect()
}

fn keep_in(table: &mut Vec<Row>, row: Row, keep: &str) {
    let Some(kept) = table.iter_mut().find(|kept| kept["k"] == row["k"]) else {
        return table.push(row);
    };
    let wins = match keep {
        "min:rank" => row["rank"] < kept["rank"],
        "max:rank" => row["rank"] > kept["rank"],
        _ => keep == "last",
    };
    if wins {
        *kept = row;
    }
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_fact_s_winner_lies_where_its_first_copy_stood(
        target in select(vec!["t.csv", "t.tsv", "t.jsonl"]),
        runs in vec((vec(source(), 1..3), select(vec!["first", "last", "min:rank", "max:rank"])), 1..4),
    ) {
        let (folder, mut table) = (TempDir::new().unwrap(), Vec::new());
        let target = folder.path().join(target);
        for (sources, keep) in runs {
            let before = table.clone();
            let paths: Vec<_> = (0..sources.len()).map(|index| folder.path().join(format!("{index}.csv"))).collect();
            for (source, path) in sources.iter().zip(&paths) {
                source.save(path, QuoteStyle::Necessary);
                source.rows().for_each(|row| keep_in(&mut table, row, keep));
            }
            let load = Load::new(Recipe::new(["k"])).keep(keep.parse().unwrap());
            let summary = load.run(&paths, &target).unwrap();
            let updated = before.iter().zip(&table).filter(|(old, new)| old != new).count();
            prop_assert_eq!(&stored(&target), &table);
            prop_assert_eq!(
                [summary.inserted, summary.updated, summary.total],
                [table.len() - before.len(), updated, table.len()].map(|count| count as u64)
            );
        }
    }

    /// A row with no quotes goes past the parser.
    #[test]
    fn quotes_that_are_not_needed_change_nothing(
        rows in vec(vec(select(vec!["1", "2", "03", "", " ", "k", "v", "é", "\u{feff}1", "a\nb"]), 1..4), 0..12),
        has_crlf: bool,
    ) {
        let records = [vec!["k", "v"]].into_iter().chain(rows);
        let records = records.map(|record| record.into_iter().map(String::from).collect());
        let source = Source { records: records.collect(), has_crlf };
        let [plain, quoted] = [QuoteStyle::Necessary, QuoteStyle::Always].map(|quoting| {
            let folder = TempDir::new().unwrap();
            let [path, target, rejects] = ["e.csv", "t.csv", "bad.jsonl"].map(|name| folder.path().join(name));
            source.save(&path, quoting);
            let load = Load::new(Recipe::new(["k"]).number("k")).rejects(&rejects, 100).exact(true);
            let mut summary = load.run([&path], &target).unwrap();
            summary.warnings.iter_mut().for_each(|text| *text = text.replace(path.to_str().unwrap(), ""));
            let rejects = fs::read_to_string(rejects).unwrap_or_default();
            let places = rejects.lines().map(|line| {
                let reject: serde_json::Value = serde_json::from_str(line).unwrap();
                ["line", "column", "cause"].map(|name| reject[name].clone())
            });
            (summary, fs::read_to_string(target).unwrap(), places.collect::<Vec<_>>())
        });
        prop_assert_eq!(plain, quoted);
    }
}
