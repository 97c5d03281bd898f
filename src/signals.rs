//! Keeps a signal from ending the process while it has a temporary file.

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering};

#[cfg(unix)]
const FATAL: &[c_int] = &[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXFSZ];
#[cfg(not(unix))]
const FATAL: &[c_int] = &[libc::SIGINT, libc::SIGTERM];

/// One bit for each of `FATAL`.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

extern "C" fn remember(signal: c_int) {
    if let Some(index) = FATAL.iter().position(|&fatal| fatal == signal) {
        CAUGHT.fetch_or(1 << index, Ordering::SeqCst);
    }
}

/// A signal that comes during `work` has its effect afterwards. For one thread at a time.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let handler = remember as extern "C" fn(c_int) as libc::sighandler_t;
    // SAFETY: the handler touches nothing but an atomic.
    let before: Vec<_> = FATAL.iter().map(|&it| unsafe { libc::signal(it, handler) }).collect();
    let result = work();
    for (index, (&signal, before)) in FATAL.iter().zip(before).enumerate() {
        // SAFETY: this puts back what `signal` gave, so one that was ignored is ignored again.
        unsafe {
            libc::signal(signal, before);
            if CAUGHT.fetch_and(!(1 << index), Ordering::SeqCst) & (1 << index) != 0 {
                libc::raise(signal);
            }
        }
    }
    result
}
