//! Results on standard output; errors, warnings and progress on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use fixel_host::import::Importer;
use fixel_host::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::SIGINT;
use signal_hook::{flag, low_level};

/// Work shorter than this gets no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Prints a result. A reader that has left, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{}", printable(text).trim_end()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a message with a `label` such as "error".
pub fn say(label: &str, message: impl Display) {
    // With standard error gone there is nobody left to tell.
    _ = writeln!(io::stderr(), "{label}: {}", printable(message));
}

/// Prints what the importer had to make do without.
pub fn warn_of(importer: &Importer) {
    importer.warnings().iter().for_each(|warning| say("warning", warning));
}

/// Names from users' files stay text, and cannot steer the terminal.
fn printable(text: impl Display) -> String {
    let escape =
        |c: char| if c.is_control() && c != '\n' { c.escape_default().collect() } else { String::from(c) };
    text.to_string().chars().map(escape).collect()
}

/// Does `work` for each frame, with a progress bar if that takes long and standard error is a terminal.
/// Ctrl-C becomes an error after the frame, so that staged files are removed. A second one stops at once.
pub fn for_each_frame(frames: u32, mut work: impl FnMut(u32) -> Result<()>) -> Result<()> {
    flag::register_conditional_default(SIGINT, INTERRUPTED.clone())
        .and_then(|_| flag::register(SIGINT, INTERRUPTED.clone()))
        .map_err(Error::new)?;
    let (start, mut bar) = (Instant::now(), None);
    for frame in 0..frames {
        if start.elapsed() > PATIENCE {
            bar.get_or_insert_with(|| progress_bar(frames)).set_position(frame.into());
        }
        work(frame)?;
        if INTERRUPTED.load(Ordering::Relaxed) {
            return Err(Error::new("interrupted; no file was changed"));
        }
    }
    Ok(())
}

/// Ends the process as Ctrl-C would have, if it was pressed, so that a calling script stops too.
pub fn pass_on_interrupt() {
    if INTERRUPTED.load(Ordering::Relaxed) {
        _ = low_level::emulate_default_handler(SIGINT);
    }
}

fn progress_bar(frames: u32) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(frames.into()).with_style(style).with_finish(ProgressFinish::AndClear)
}
