//! For each law: what its breach would do to a customer, and a hint.

use crate::engine::materials::{Advice, advice};

pub const ADVICE: &[Advice] = &[
    advice(
        "key-plain",
        "No customer could send a request, even with an ordinary key.",
        "For a good key, return the key itself, unchanged.",
    ),
    advice(
        "key-too-long",
        "A client could fill your storage with huge keys.",
        "Check the upper limit on the length, and try a key just over it.",
    ),
    advice(
        "key-accepted",
        "A customer with a good key would be turned away, or would have the key changed.",
        "Try the shortest and longest keys, and each allowed character. Return the key unchanged.",
    ),
    advice(
        "key-not-empty",
        "All customers who forgot their key would share one, and get each other's responses.",
        "A key needs at least one character.",
    ),
    advice(
        "key-alphabet",
        "A key with a stray character would be accepted, and a retry without it would charge again.",
        "Check every character, even the last and the invisible ones. In a regex, `$` also matches before a final newline.",
    ),
    advice(
        "key-is-text",
        "A missing or numeric key would crash the server or be accepted, when it should be refused.",
        "Check that the value is a string before you do anything else with it.",
    ),
    advice(
        "key-ascii",
        "Two keys that look the same could be different, so a retry could charge again.",
        "Many tests for \"letter or digit\" accept every alphabet. Allow only the English one.",
    ),
    advice(
        "key-punctuation",
        "Any text at all would pass for a key, such as an error message sent by mistake.",
        "Check the whole key against the allowed characters, and not only its start or its length.",
    ),
    advice(
        "canonical-is-json",
        "No two requests could be compared, because the body does not come out as JSON text.",
        "Return a string of JSON that holds the body's names and values.",
    ),
    advice(
        "canonical-sorted",
        "A retry that lists the same fields in another order would be refused as a different request.",
        "Sort the names in every dict, also in dicts inside other dicts and lists.",
    ),
    advice(
        "canonical-compact",
        "Another server would work out a different fingerprint for the same request, and refuse its retry.",
        "Look at what stands after each comma and colon.",
    ),
    advice(
        "canonical-array-order",
        "\"Withdraw, then deposit\" would pass for a retry of \"deposit, then withdraw\".",
        "Only the names in a dict are sorted. Leave lists in their order.",
    ),
    advice(
        "canonical-text",
        "A name or address would be changed, so two requests could be mixed up or a retry refused.",
        "Keep strings as they are. Look at spaces, backslashes and accents, which `json.dumps` escapes unless told not to.",
    ),
    advice(
        "canonical-scalars",
        "Two different amounts could look the same, so a changed payment would pass for a retry.",
        "Do not round or convert numbers. 1, 1.0 and True are three different values.",
    ),
    advice(
        "canonical-dict-only",
        "A malformed request would be carried out, when it should be refused.",
        "Check the type of the body first.",
    ),
    advice(
        "canonical-json-only",
        "A request with an impossible value, such as an amount of NaN, would go through or crash the server.",
        "Anything that JSON cannot hold must end in a ValueError: NaN, infinity, a set, a list that holds itself. Turn any other error into one.",
    ),
    advice(
        "canonical-leaves-body",
        "The customer's order would be changed before it is carried out.",
        "Do not sort, remove or add anything in the body that you were given.",
    ),
    advice(
        "canonical-exact",
        "For some unusual bodies, a retry would be refused or a changed request accepted.",
        "Think of empty, deep and large bodies, and of anything that you keep between calls.",
    ),
    advice(
        "canonical-error-type",
        "The caller looks for a ValueError, so the customer would get a server error and no explanation.",
        "Raise ValueError, and no other kind of error.",
    ),
    advice(
        "canonical-floats",
        "Another server would work out a different fingerprint for the same amount.",
        "Spell very large and very small floats as Python does.",
    ),
    advice(
        "canonical-tells-apart",
        "A request with a changed amount or item would pass for a retry, and get the old response.",
        "Every name and value of the body, at every depth, must be in the text.",
    ),
    advice(
        "fingerprint-sha256",
        "The stored fingerprints would not match those of other servers, so retries would be refused.",
        "Take the canonical text, encode it, hash it with SHA-256, and return the hex digits.",
    ),
    advice(
        "fingerprint-utf8",
        "A customer with an accent in their name would get an error, or a wrong fingerprint.",
        "Look at how the text is turned into bytes.",
    ),
    advice(
        "fingerprint-refuses",
        "A malformed request would be carried out, when it should be refused.",
        "Call canonical, and let its errors pass through.",
    ),
    advice(
        "fingerprint-leaves-body",
        "The customer's order would be changed before it is carried out.",
        "Do not remove or add anything in the body that you were given.",
    ),
    advice(
        "fingerprint-exact",
        "For some bodies, a retry would be refused or a changed request accepted.",
        "Hash exactly what canonical returns, all of it, and keep nothing between calls.",
    ),
    advice(
        "fingerprint-lower-case",
        "Another server would write the same fingerprint differently.",
        "Leave the hex digits in lower case.",
    ),
    advice(
        "fingerprint-error-type",
        "The caller looks for a ValueError, so the customer would get a server error and no explanation.",
        "Raise ValueError, and no other kind of error.",
    ),
    advice(
        "fingerprint-tells-apart",
        "A changed amount would pass for a retry, or a true retry would be refused.",
        "Hash the canonical text of the whole body, and not a part of it or another form of it.",
    ),
    advice(
        "scope-is-array",
        "Records could not be kept apart, so one customer could get another's response.",
        "Return a string: the JSON text of a list of the four parts.",
    ),
    advice(
        "scope-path-exact",
        "Two different addresses would share a record, so a request to one would get the other's response.",
        "Use the path exactly as it was given. Do not tidy it or change its case.",
    ),
    advice(
        "scope-method-upper",
        "A retry that spells the method in small letters would be charged again.",
        "Put the method into capitals.",
    ),
    advice(
        "scope-compact",
        "Another server would not find this record, and would charge the retry again.",
        "Look at what stands after each comma.",
    ),
    advice(
        "scope-tenant-checked",
        "Requests with a missing or bad customer name would share records.",
        "The tenant must pass the same check as a key.",
    ),
    advice(
        "scope-key-checked",
        "Requests with a missing or bad key would share a record.",
        "Pass the key through valid_key.",
    ),
    advice(
        "scope-path-checked",
        "A request with no proper address would be carried out and stored.",
        "A path must be a string, and must begin with a slash.",
    ),
    advice(
        "scope-exact",
        "For some names or paths, two requests would share a record or a retry would miss its own.",
        "Let a JSON writer join tenant, method, path and key, in that order. Keep nothing between calls.",
    ),
    advice(
        "scope-path-escaped",
        "Another server would write this path differently, and miss the record.",
        "Characters beyond ASCII are escaped in a scope.",
    ),
    advice(
        "scope-error-type",
        "The caller looks for a ValueError, so the customer would get a server error and no explanation.",
        "Raise ValueError, and no other kind of error.",
    ),
    advice(
        "scope-tells-apart",
        "Two customers, or two operations, that use the same key would get each other's responses.",
        "All four parts must be in the result.",
    ),
    advice(
        "classify-new",
        "A customer's first request would never be carried out.",
        "Deal first with the case in which there is no record.",
    ),
    advice(
        "classify-conflict",
        "A request with a changed amount would get the earlier success, and would never be carried out.",
        "Having a record is not enough. Compare its whole fingerprint with the digest.",
    ),
    advice(
        "classify-replay",
        "A true retry would be refused, or charged a second time.",
        "Compare the record's fingerprint with the digest by value. The response does not matter.",
    ),
    advice(
        "classify-only-reads",
        "Looking at a record would change it, so later retries would be judged wrongly.",
        "Do not change the record, and keep nothing between calls.",
    ),
    advice(
        "remember-stores",
        "Nothing usable would be stored, so every retry would be charged again.",
        "Put a record with \"fingerprint\" and \"response\" into the records that you were given. Store a deep copy of the response.",
    ),
    advice(
        "remember-copies",
        "If the server later changes its response object, a retry would get a different receipt.",
        "Store a copy of the response, with the lists and dicts inside it copied too.",
    ),
    advice(
        "remember-refuses-known",
        "A second request could overwrite the first one's receipt.",
        "Before you store, check whether the key is there already.",
    ),
    advice(
        "remember-keeps-first",
        "A refused request would still replace the first one's receipt.",
        "Check first, and store only afterwards.",
    ),
    advice(
        "remember-leaves-response",
        "The customer would get a response that was changed while it was stored.",
        "Do not change the response that you were given.",
    ),
    advice(
        "remember-never-forgets",
        "On a busy server old records would vanish, and a late retry would be charged again.",
        "Never remove a record, however many there are.",
    ),
    advice(
        "remember-any-record",
        "Some responses would be stored wrongly or under the wrong key, so a retry would get the wrong receipt.",
        "Use the key and the response exactly as given, even None or 0. Keep nothing outside records.",
    ),
    advice(
        "remember-two-fields",
        "Other code that reads the record would find fields that it does not expect.",
        "Store only the fingerprint and the response.",
    ),
    advice(
        "replay-returns",
        "A retry would not get its receipt.",
        "Return a deep copy of the response that is in the record, and not the record itself.",
    ),
    advice(
        "replay-copies",
        "If one caller changes its result, the next retry would get the changed receipt.",
        "Return a copy, with the lists and dicts inside it copied too.",
    ),
    advice(
        "replay-results-apart",
        "Two callers would share one result, and see each other's changes.",
        "Make a new, complete copy on every call.",
    ),
    advice(
        "replay-any-response",
        "Some retries would get a receipt that is not the original one.",
        "Return any response just as it is, even None or 0, and leave the record as it was.",
    ),
    advice(
        "replay-adds-no-field",
        "Other code that reads the record would find fields that it does not expect.",
        "Do not write to the record.",
    ),
    advice(
        "replay-again",
        "The first retry would get its receipt, and the second would not.",
        "Read the response from the record without taking it out.",
    ),
    advice(
        "execute-responds",
        "A customer's first request would get no proper response.",
        "For a new request, call the action, and return a deep copy of what it gave.",
    ),
    advice(
        "execute-replays",
        "A customer who retries after a timeout would be charged twice, or get a different receipt.",
        "For a retry, return the stored response and do not call the action.",
    ),
    advice(
        "execute-runs-once",
        "A single request would be charged twice, or not at all.",
        "Call the action in one place, and keep its result in a variable.",
    ),
    advice(
        "execute-conflict",
        "A request with a changed amount would get the earlier success, or be charged under a used key.",
        "Handle all three results of classify. A conflict must raise before the action runs.",
    ),
    advice(
        "execute-scopes-apart",
        "Two customers who choose the same key would get each other's responses.",
        "Look the record up by the whole scoped key, and not by the key alone.",
    ),
    advice(
        "execute-stores",
        "Another server would not find this request's record, and would charge the retry again.",
        "Store under what scoped_key returns, with the body's fingerprint and the action's response.",
    ),
    advice(
        "execute-checks-request",
        "A malformed request would be charged before it is refused, or not refused at all.",
        "Work out the scope and the fingerprint before you call the action.",
    ),
    advice(
        "execute-refusal-harmless",
        "A refused request would spoil a record, so the customer's true retry would fail.",
        "Do not write to records on any path that raises.",
    ),
    advice(
        "execute-error-passes",
        "A declined payment would look like a success, or like a different error.",
        "Do not catch or replace the action's error.",
    ),
    advice(
        "execute-failure-forgotten",
        "After one failed attempt, the customer could never retry the payment.",
        "Store the record only after the action has succeeded.",
    ),
    advice(
        "execute-gives-copies",
        "Two parts of the server would share one response, and see each other's changes.",
        "Return a fresh copy every time, on the first call too.",
    ),
    advice(
        "execute-leaves-arguments",
        "The customer's order, or its receipt, would be changed behind their back.",
        "Do not change the body or what the action returned.",
    ),
    advice(
        "execute-action-may-edit",
        "If the action changes the order while it works, a true retry would be refused.",
        "Work out the fingerprint once, before the action runs.",
    ),
    advice(
        "execute-stores-apart",
        "Two separate services would answer from each other's records.",
        "Keep everything in the records that you were given, and nothing in a global.",
    ),
    advice(
        "execute-never-forgets",
        "On a busy server old records would vanish, and a late retry would be charged again.",
        "Never remove a record, however many there are.",
    ),
    advice(
        "execute-any-history",
        "After a certain series of requests, a customer would be charged twice or get the wrong response.",
        "What execute does should depend only on the record under this request's scope.",
    ),
    advice(
        "execute-error-type",
        "The caller looks for a ValueError, so the customer would get a server error and no explanation.",
        "Raise ValueError, and no other kind of error.",
    ),
    advice(
        "execute-two-fields",
        "Other code that reads the record would find fields that it does not expect.",
        "Store only the fingerprint and the response.",
    ),
    advice(
        "execute-record-apart",
        "If one caller changes its result, the next retry would get the changed receipt.",
        "Never return the object that is in the record. Return a copy.",
    ),
];
