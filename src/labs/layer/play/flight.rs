//! A request that has been sent, on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::labs::layer::endpoint::{Call, HangUp};
use crate::labs::layer::observation::Happening;
use crate::labs::layer::provider::Channel;
use crate::labs::layer::runner::Runner;

pub struct Flight {
    hang_up: Arc<HangUp>,
    is_over: AtomicBool,
    /// The client hung up or the layer was restarted, so a reply is not recorded.
    is_abandoned: AtomicBool,
}

impl Flight {
    /// Its reply is recorded on `channel`, as one to event `to`.
    pub fn launch(call: Call, to: usize, runner: &Runner, channel: &Channel) -> Arc<Flight> {
        let (hang_up, is_over, is_abandoned) = (call.hang_up.clone(), false.into(), false.into());
        let flight = Arc::new(Flight { hang_up, is_over, is_abandoned });
        let (endpoint, stop) = (runner.endpoint.clone(), runner.stop.clone());
        let (channel, own) = (channel.clone(), flight.clone());
        // Never joined: a layer that is stuck may not return.
        thread::spawn(move || {
            let result = endpoint.send(&call);
            channel.log(|log| {
                match result {
                    _ if own.is_abandoned() => {}
                    Ok(reply) => log.push(Happening::Reply { to, reply }),
                    Err(cause) => _ = stop.set(cause),
                }
                own.is_over.store(true, Ordering::SeqCst);
            });
        });
        flight
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(Ordering::SeqCst)
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::SeqCst)
    }

    pub fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::SeqCst);
    }

    pub fn hang_up(&self) {
        self.abandon();
        self.hang_up.happen();
    }
}
