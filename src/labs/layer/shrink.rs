//! Smaller scripts. A body is never changed, because the layer would mostly reject another.

use super::case::{Event, Manner, Request, Script, USUAL_KEY_LENGTH};
use crate::engine::shrink::{Shrink, Shrinker, Size};

impl Shrink for Script {
    fn size(&self) -> Size {
        let is_unusual = |event: &&Event| event.manner() != Some(Manner::Plain);
        Size {
            calls: self.0.len(),
            complications: self.0.iter().filter(is_unusual).count(),
            length: self.0.iter().map(Event::requests).sum(),
            tie_breaks: self
                .sends()
                .map(|request| (request.key_length + request.instance) as u64)
                .collect(),
        }
    }

    fn simplify(shrinker: &mut Shrinker<Script>) {
        // Of many requests under one key, mostly only the last matters.
        if shrinker.best().0.iter().all(|event| event.manner() == Some(Manner::Plain)) {
            shrinker.attempt_edit(|script| drop(script.0.drain(1..script.0.len().max(2) - 1)));
        }
        // Waits are removed first, since they would slow down every later attempt.
        shrinker.attempt(|script| script.without(|event| *event == Event::Wait));
        shrinker.attempt(|script| match script.0.iter().position(|event| *event == Event::Wait) {
            // Drop the retry just before a wait: whether it comes within the lease depends on timing.
            Some(wait @ 2..) if script.0[wait - 1].request().is_some() => {
                Script([&script.0[..wait - 1], &script.0[wait..]].concat())
            }
            _ => script.clone(),
        });
        shrinker.delete_runs(shrinker.best().0.len(), |shrinker, run| {
            shrinker.attempt_edit(|script| drop(script.0.drain(run)))
        });
        shrinker.attempt(Script::calm);
        shrinker.attempt(|script| {
            script.with_each(|event| match event {
                Event::Send(request, manner) => {
                    vec![Event::Send(Request { instance: 0, ..request.clone() }, *manner)]
                }
                other => vec![other.clone()],
            })
        });
        let with_count = |script: &mut Script, count: usize| {
            for event in &mut script.0 {
                if let Event::Send(_, Manner::Copies(own)) | Event::OtherKeys(own) = event {
                    *own = count;
                }
            }
        };
        // Trying a count costs that many requests, so the small counts come first.
        (1..=8).any(|power| shrinker.attempt_edit(|script| with_count(script, 1 << power)));
        shorten_keys(shrinker);
    }
}

fn shorten_keys(shrinker: &mut Shrinker<Script>) {
    let (mut low, mut high) = (USUAL_KEY_LENGTH, shrinker.best().request(0).key_length);
    while low < high {
        let middle = low.midpoint(high);
        let shorten = |script: &mut Script| {
            for event in &mut script.0 {
                if let Event::Send(request, _) = event {
                    request.key_length = request.key_length.min(middle);
                }
            }
        };
        if shrinker.attempt_edit(shorten) { high = middle } else { low = middle + 1 }
    }
}
