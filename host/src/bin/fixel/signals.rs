//! Keeps Ctrl-C, `kill` and a closed terminal from leaving temporary files behind.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fixel_host::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// Runs `write`, a command's last step, with signals held back. Its argument tells whether one asks to stop.
/// That signal then ends the process as it would have, so that a calling script stops too.
///
/// Before this step no temporary file has a name, and signals need no handling.
pub fn held_back(write: impl FnOnce(&dyn Fn() -> bool) -> Result<()>) -> Result<()> {
    let received = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, received.clone(), signal as usize).map_err(Error::new)?;
    }
    // A hang-up lets the step finish, since the user may have asked `nohup` to ignore it.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGHUP, Arc::default()).map_err(Error::new)?;
    let written = write(&|| received.load(Ordering::Relaxed) != 0);
    if let signal @ 1.. = received.load(Ordering::Relaxed) {
        _ = low_level::emulate_default_handler(signal as c_int);
    }
    written
}
