//! Results on standard output; errors, warnings and progress on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use fixel_host::import::Importer;
use fixel_host::{Error, Result, one_line};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Work shorter than this gets no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Prints a result. A reader that has left, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    let lines: Vec<_> = text.to_string().trim_end().lines().map(one_line).collect();
    match writeln!(io::stdout(), "{}", lines.join("\n")) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a message on one line, after a `label` such as "error".
pub fn say(label: &str, message: impl Display) {
    // With standard error gone there is nobody left to tell.
    _ = writeln!(io::stderr(), "{label}: {}", one_line(message));
}

/// Prints what the importer had to make do without.
pub fn warn_of(importer: &Importer) {
    importer.warnings().iter().for_each(|warning| say("warning", warning));
}

/// Does `work` for each frame, with a progress bar if that takes long and standard error is a terminal.
pub fn for_each_frame(frames: u32, mut work: impl FnMut(u32) -> Result<()>) -> Result<()> {
    let (start, mut bar) = (Instant::now(), None);
    for frame in 0..frames {
        if start.elapsed() > PATIENCE {
            bar.get_or_insert_with(|| progress_bar(frames)).set_position(frame.into());
        }
        work(frame)?;
    }
    Ok(())
}

fn progress_bar(frames: u32) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} frame {pos} of {len}, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(frames.into()).with_style(style).with_finish(ProgressFinish::AndClear)
}
