//! The mutation testing report schema, version 2, which `mutation-testing-elements` displays.

use serde_json::{Map, Value, json};

use super::{Board, Card};

pub fn report(board: &Board) -> String {
    let mut files = Map::new();
    for cards in board.cards.chunk_by(|left, right| left.edit.file == right.edit.file) {
        let edit = &cards[0].edit;
        let file = files.entry(&edit.file).or_insert_with(
            || json!({"language": board.language, "source": *edit.original, "mutants": []}),
        );
        if let Value::Array(mutants) = &mut file["mutants"] {
            mutants.extend(cards.iter().map(|card| mutant(board, card)));
        }
    }
    let tests: Vec<_> =
        board.killers.iter().map(|name| json!({"id": name, "name": name})).collect();
    let report = json!({
        "schemaVersion": "2",
        "thresholds": {"high": 100, "low": 80},
        "framework": {"name": "samekey", "version": env!("CARGO_PKG_VERSION")},
        "files": files,
        "testFiles": {"": {"tests": tests}},
    });
    format!("{report:#}\n")
}

fn mutant(board: &Board, card: &Card) -> Value {
    let edit = &card.edit;
    let last_column = edit.removed.last().map_or(0, |line| line.encode_utf16().count());
    json!({
        "id": card.id,
        "mutatorName": card.id,
        "description": card.summary,
        "location": {
            "start": {"line": edit.line + 1, "column": 1},
            "end": {"line": edit.line + edit.removed.len().max(1), "column": last_column + 1},
        },
        "replacement": edit.added.join("\n"),
        "status": format!("{:?}", card.verdict),
        "statusReason": card.evidence.as_ref().map_or_else(|| card.status.to_owned(), |evidence| evidence.plain()),
        "killedBy": board.killers_of(card).collect::<Vec<_>>(),
    })
}
