//! `load_floor EVENTS.csv OUT`: the least that a load of the benchmark's events must do.
//!
//! It prints the seconds that it takes to read the file, to hash the keys on every core, and to write
//! the result to disk. Finding copies, sorting and laying the result out are done off the clock.

use std::fs::{self, File};
use std::io::Write;
use std::time::Instant;
use std::{env, thread};

use anyhow::Result;
use rusqlite::{Connection, params_from_iter};
use sha2::{Digest, Sha256};

const WIDTH: usize = 7;
const ROWS_A_STATEMENT: usize = 128;

type Row<'a> = ([u8; 64], &'a str);

fn keyed(lines: &str) -> Vec<Row<'_>> {
    let mut text = String::new();
    let row = |line| {
        let mut cells = str::split(line, ',').skip(1);
        let [user, kind, at] = [(); 3].map(|()| cells.next().unwrap_or_default());
        text.clear();
        text.extend([
            r#"{"event_ts":""#,
            at,
            r#"","event_type":""#,
            kind,
            r#"","user_id":""#,
            user,
            r#""}"#,
        ]);
        let (hash, digits) = (Sha256::digest(&text), b"0123456789abcdef");
        (std::array::from_fn(|at| digits[usize::from(hash[at / 2] >> (4 - at % 2 * 4) & 15)]), line)
    };
    lines.lines().map(row).collect()
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    let result = work()?;
    println!("{}", began.elapsed().as_secs_f64());
    Ok(result)
}

fn all_keyed(mut lines: &str) -> Result<Vec<Vec<Row<'_>>>> {
    let parts = (1..=thread::available_parallelism()?.get()).rev().map(|left| {
        let share = lines.len() / left;
        let part;
        (part, lines) =
            lines.split_at(lines[share..].find('\n').map_or(lines.len(), |end| share + end + 1));
        part
    });
    Ok(thread::scope(|scope| {
        let threads = Vec::from_iter(parts.map(|part| scope.spawn(move || keyed(part))));
        threads.into_iter().map(|thread| thread.join().expect("hashing does not panic")).collect()
    }))
}

fn write_table(cells: &[&str], path: &str) -> Result<()> {
    let table = Connection::open(path)?;
    table.execute_batch(
        "PRAGMA page_size = 16384; BEGIN; CREATE TABLE facts (fact_key TEXT PRIMARY KEY, a, b, c, d, e, f) WITHOUT ROWID",
    )?;
    for some in cells.chunks(WIDTH * ROWS_A_STATEMENT) {
        let tuples = vec!["(?,?,?,?,?,?,?)"; some.len() / WIDTH].join(",");
        table
            .prepare_cached(&format!("INSERT OR ROLLBACK INTO facts VALUES {tuples}"))?
            .execute(params_from_iter(some))?;
    }
    Ok(table.execute_batch("COMMIT")?)
}

fn main() -> Result<()> {
    let [_, events, out] = &Vec::from_iter(env::args())[..] else {
        anyhow::bail!("give EVENTS.csv and OUT")
    };
    let text = timed(|| Ok(fs::read_to_string(events)?))?;
    let mut rows = timed(|| all_keyed(text.split_once('\n').unwrap_or_default().1))?.concat();
    rows.sort_unstable();
    rows.dedup_by_key(|(key, _)| *key);
    let result = String::from_iter(
        rows.iter()
            .flat_map(|(key, line)| [str::from_utf8(key).unwrap_or_default(), ",", line, "\n"]),
    );
    if out.ends_with(".csv") {
        let mut file = File::create(out)?;
        return timed(|| Ok(file.write_all(result.as_bytes()).and_then(|()| file.sync_all())?));
    }
    let cells = Vec::from_iter(result.split_terminator([',', '\n']));
    timed(|| write_table(&cells, out))
}
