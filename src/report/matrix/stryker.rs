//! The mutation testing report schema, version 2, which `mutation-testing-elements` displays.

use serde_json::{Map, Value, json};

use super::{KillMatrix, MutantRow};

pub fn report(matrix: &KillMatrix) -> String {
    let mut files = Map::new();
    for rows in matrix.rows.chunk_by(|left, right| left.edit.file == right.edit.file) {
        let edit = &rows[0].edit;
        let file = files.entry(&edit.file).or_insert_with(
            || json!({"language": if edit.file.ends_with(".rs") { "rust" } else { "python" }, "source": *edit.original, "mutants": []}),
        );
        if let Value::Array(mutants) = &mut file["mutants"] {
            mutants.extend(rows.iter().map(|row| mutant(matrix, row)));
        }
    }
    let tests: Vec<_> =
        matrix.killers.iter().map(|name| json!({"id": name, "name": name})).collect();
    let report = json!({
        "schemaVersion": "2",
        "thresholds": {"high": 100, "low": 80},
        "framework": {"name": "samekey", "version": env!("CARGO_PKG_VERSION")},
        "files": files,
        "testFiles": {"": {"tests": tests}},
    });
    format!("{report:#}\n")
}

fn mutant(matrix: &KillMatrix, row: &MutantRow) -> Value {
    let edit = &row.edit;
    let last_column = edit.removed.last().map_or(0, |line| line.encode_utf16().count());
    json!({
        "id": row.id,
        "mutatorName": row.id,
        "description": row.summary,
        "location": {
            "start": {"line": edit.line + 1, "column": 1},
            "end": {"line": edit.line + edit.removed.len().max(1), "column": last_column + 1},
        },
        "replacement": edit.added.join("\n"),
        "status": format!("{:?}", row.verdict),
        "statusReason": row.evidence.as_ref().map_or_else(|| row.status.to_owned(), |evidence| evidence.plain()),
        "killedBy": matrix.killers_of(row).collect::<Vec<_>>(),
    })
}
