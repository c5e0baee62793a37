//! What a student is told of a broken law, by its topic.

use super::topic::Topic;
use crate::engine::materials::{Advice, advice};

pub const fn of(law: &'static str, topic: Topic) -> Advice {
    let (harm, hint) = match topic {
        Topic::Writes => (
            "A record would be wrong or missing, so a retry could be charged again or get the wrong answer.",
            "Check every column that you write, the time at which the row expires, and each condition of your WHERE.",
        ),
        Topic::Replay => (
            "A customer who retries would be charged again, or would not get the receipt.",
            "A live row with the same fingerprint and a response is a replay. The response is stored as JSON text.",
        ),
        Topic::Conflict => (
            "A changed request would be taken for a retry.",
            "Compare the fingerprint before you look at the response.",
        ),
        Topic::Busy => (
            "A double click would charge twice.",
            "A live row with no response belongs to a worker that is still running. Leave it as it is.",
        ),
        Topic::Fenced => (
            "A slow worker would spoil the claim of the worker that took over from it.",
            "Put the owner in the WHERE, and tell from the number of changed rows whether it matched.",
        ),
        Topic::Unheld => (
            "A stored receipt would be replaced or deleted, so a retry would charge again.",
            "A row is held only while its response is NULL.",
        ),
        Topic::Live => (
            "A record would go too early, so a retry would charge again.",
            "A row is live while `expires_at > now`, whether or not it has a response.",
        ),
        Topic::CommitsFirst => (
            "A crash after the charge would roll the claim back, and every other request would wait on a slow payment.",
            "Finish the claim's transaction before you call the action.",
        ),
        Topic::Transaction => (
            "Every other worker would wait for the lock for ever.",
            "Commit or roll back on every path, also on an early return and on an exception.",
        ),
        Topic::Takeover => (
            "A slow worker would report a response that no retry will get, or delete another's claim.",
            "After the action, touch the row only if you still hold it, and look at whether you did.",
        ),
        Topic::Crash => (
            "A crash would leave half of a change, so a retry could charge again or never get through.",
            "Writes that belong together need one statement, or one transaction.",
        ),
        Topic::Race => (
            "Two workers that get one request at once could both charge, or one could fail with \"database is locked\".",
            "Another worker can act between any two of your statements. Use one statement, or BEGIN IMMEDIATE before you read.",
        ),
        Topic::Values => (
            "A customer with an unusual key or an empty response would get the wrong answer.",
            "Pass values as parameters and compare them with `=`. `None`, `0` and `\"\"` are responses like any other.",
        ),
        Topic::History => (
            "A worker would answer from what it remembers, after another worker has changed the row.",
            "Workers share nothing but the file. Keep nothing between calls, in the module or on the connection.",
        ),
        Topic::Simplest => (
            "No request could be handled.",
            "Write the plain case first, as the contract's first sentence for this step has it.",
        ),
        Topic::Expired => (
            "A key would stay busy for ever after a crash, or a slow worker would lose its response.",
            "A row is live while `expires_at > now`. One that is not live can be claimed, but its owner holds it until then.",
        ),
        Topic::Failure => (
            "After one error the customer could not retry, or would be charged for a request that failed.",
            "Undo what the call has written, and then raise the very same exception.",
        ),
    };
    advice(law, harm, hint)
}
