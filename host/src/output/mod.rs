//! Writes pictures and turntables, a frame at a time. Nothing appears under its final name until every
//! frame is written, so a failure leaves existing files as they were.

mod encode;
mod spool;
mod staged;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use spool::Spool;
pub use staged::Staged;
use staged::unwritable;

use crate::{Error, Result};

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One RGB file a frame.
    Png,
    /// One binary (P6) file a frame.
    Ppm,
    /// A looping animation, with 256 colours a frame.
    Gif,
    /// The bytes as given, frames back to back.
    Raw,
}

impl Kind {
    /// The kind that the extension of `path` names.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("ppm") => Ok(Self::Ppm),
            Some("gif") => Ok(Self::Gif),
            Some("raw") => Ok(Self::Raw),
            _ => Err(Error::in_file(path, "the output's name must end in .png, .ppm, .gif or .raw")),
        }
    }
}

/// The files for one picture or turntable.
pub struct Output {
    path: PathBuf,
    inputs: Vec<PathBuf>,
    size: [u16; 2],
    frames: u32,
    seconds: Option<f64>,
    written: u32,
    sink: Sink,
    spool: Spool,
}

enum Sink {
    Stills(encode::Still),
    Gif(gif::Encoder<BufWriter<File>>),
    Raw(File),
}

impl Output {
    /// Prepares `frames` frames of `[width, height]` pixels. Several PNG or PPM frames are numbered, as
    /// in `turn-007.png`. None of `inputs` is ever replaced.
    pub fn create(path: &Path, size: [usize; 2], frames: u32, inputs: &[PathBuf]) -> Result<Self> {
        let [Ok(width @ 1..), Ok(height @ 1..)] = size.map(u16::try_from) else {
            return Err(Error::in_file(path, "a side of a picture must be from 1 to 65535 pixels"));
        };
        let kind = Kind::of(path)?;
        let files = if matches!(kind, Kind::Png | Kind::Ppm) { frames } else { 1 };
        // Refuse now rather than after the frames are drawn.
        (0..files)
            .try_for_each(|file| staged::destination(&numbered(path, file, files), inputs).map(drop))?;
        let spool = Spool::beside(&numbered(path, 0, files), inputs)?;
        let sink = match kind {
            Kind::Png => Ok(Sink::Stills(encode::png)),
            Kind::Ppm => Ok(Sink::Stills(encode::ppm)),
            Kind::Gif => spool.writer().and_then(|file| encode::gif(file, [width, height])).map(Sink::Gif),
            Kind::Raw => spool.writer().map(Sink::Raw),
        };
        let sink = sink.map_err(|error| unwritable(path, error))?;
        Ok(Self {
            path: path.into(),
            inputs: inputs.into(),
            size: [width, height],
            frames,
            seconds: None,
            written: 0,
            sink,
            spool,
        })
    }

    /// Makes a GIF play all of its frames in this many `seconds`. `None` is a turntable's pace.
    #[must_use]
    pub fn lasting(self, seconds: Option<f64>) -> Self {
        Self { seconds, ..self }
    }

    /// Adds the next frame: any bytes for [`Kind::Raw`], and RGB888 rows from the top down otherwise.
    pub fn write(&mut self, frame: &[u8]) -> Result<()> {
        let [width, height] = self.size.map(usize::from);
        let written = match &mut self.sink {
            Sink::Raw(file) => file.write_all(frame),
            _ if frame.len() != width * height * 3 => Err(io::Error::other("the frame has the wrong size")),
            Sink::Gif(encoder) => encode::gif_frame(
                encoder,
                self.size,
                encode::gif_delay(self.written, self.frames, self.seconds),
                frame,
            ),
            Sink::Stills(encode) => (self.spool.writer())
                .and_then(|file| encode(file, self.size, frame))
                .and_then(|()| self.spool.end_file(numbered(&self.path, self.written, self.frames))),
        };
        self.written += 1;
        written.map_err(|error| unwritable(&self.path, error))
    }

    /// Puts every file in place.
    pub fn finish(self) -> Result<()> {
        self.finish_unless(|| false)
    }

    /// As [`Output::finish`], but fails and changes no file if `interrupted` says so in time.
    pub fn finish_unless(mut self, interrupted: impl Fn() -> bool) -> Result<()> {
        let ended = match self.sink {
            Sink::Stills(_) => Ok(()),
            Sink::Gif(encoder) => {
                encode::gif_end(encoder).and_then(|()| self.spool.end_file(self.path.clone()))
            }
            Sink::Raw(_) => self.spool.end_file(self.path.clone()),
        };
        ended.map_err(|error| unwritable(&self.path, error))?;
        self.spool.stage(&self.inputs, interrupted)?.into_iter().try_for_each(Staged::replace)
    }
}

fn numbered(path: &Path, frame: u32, frames: u32) -> PathBuf {
    if frames <= 1 {
        return path.into();
    }
    let digits = (frames - 1).to_string().len().max(3);
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{frame:0digits$}."));
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}
