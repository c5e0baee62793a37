//! Faults in `load`.

use crate::engine::mutant::{Fragment, Mutant};
use crate::facts::Keep;
use crate::labs::loader::reference::Replacement::{self, Load};
use crate::labs::loader::reference::{key, load};
use crate::value::Value;

pub const MUTANTS: &[Mutant<Replacement>] = &[
    Mutant {
        id: "twins-in-batch",
        summary: "A row is checked against the table as it was, so twins in one batch are both kept.",
        python: Fragment { right: "            places[fact] = len(table)\n", broken: "" },
        rust: Load(|table, rows, keep| {
            let (known, new): (Vec<_>, Vec<_>) =
                rows.iter().cloned().partition(|row| holds(table, row));
            load(table, &known, keep, key)?;
            table.extend(new.iter().cloned());
            Ok(new.len())
        }),
    },
    Mutant {
        id: "seen-cannot-win",
        summary: "A row that was seen earlier in the batch is dropped, so it cannot win again.",
        python: Fragment {
            right: "for record in records:",
            broken: "for record in [r for i, r in enumerate(records) if r not in records[:i]]:",
        },
        rust: Load(|table, rows, keep| {
            let unseen =
                rows.iter().enumerate().filter(|(index, row)| !rows[..*index].contains(row));
            load(table, &unseen.map(|(_, row)| row.clone()).collect::<Vec<_>>(), keep, key)
        }),
    },
    Mutant {
        id: "retry-leaves-twins",
        summary: "Only a batch that was loaded whole is recognised, so a killed load, retried, leaves twins.",
        python: Fragment {
            right: "    for record in records:",
            broken: "    if not all(key(record) in places for record in records):\n        places = {}\n    for record in records:",
        },
        rust: Load(|table, rows, keep| {
            if rows.iter().all(|row| holds(table, row)) {
                return load(table, rows, keep, key);
            }
            let mut apart = Vec::new();
            load(&mut apart, rows, keep, key).inspect(|_| table.append(&mut apart))
        }),
    },
    Mutant {
        id: "last-for-first",
        summary: "The last copy stays where the first should.",
        python: Fragment { right: r#"return rule == "last""#, broken: "return True" },
        rust: Load(|table, rows, keep| {
            load(table, rows, if *keep == Keep::First { &Keep::Last } else { keep }, key)
        }),
    },
    Mutant {
        id: "latest-for-earliest",
        summary: "The latest copy stays where the earliest should.",
        python: Fragment {
            right: r#"new < old if rule == "min" else new > old"#,
            broken: "new > old",
        },
        rust: Load(|table, rows, keep| match keep {
            Keep::Min(column) => load(table, rows, &Keep::Max(column.clone()), key),
            _ => load(table, rows, keep, key),
        }),
    },
];

fn holds(table: &[Value], row: &Value) -> bool {
    table.iter().any(|stored| key(stored) == key(row))
}
