//! Writes pictures and turntables, a frame at a time. Nothing appears under its final name until every
//! frame is written, so a failure leaves existing files as they were.

mod encode;
mod staged;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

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
    written: u32,
    sink: Sink,
    staged: Vec<Staged>,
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
        let mut staged = Vec::new();
        let mut single_file = || {
            let (stage, file) = Staged::create(path, inputs)?;
            staged.push(stage);
            Ok::<_, Error>(file)
        };
        let sink = match Kind::of(path)? {
            Kind::Png => Sink::Stills(encode::png),
            Kind::Ppm => Sink::Stills(encode::ppm),
            Kind::Gif => {
                Sink::Gif(encode::gif(single_file()?, [width, height]).map_err(|e| unwritable(path, e))?)
            }
            Kind::Raw => Sink::Raw(single_file()?),
        };
        if matches!(sink, Sink::Stills(_)) {
            // Refuse now rather than after the frames before it are drawn.
            (0..frames).try_for_each(|frame| {
                staged::destination(&numbered(path, frame, frames), inputs).map(drop)
            })?;
        }
        Ok(Self {
            path: path.into(),
            inputs: inputs.into(),
            size: [width, height],
            frames,
            written: 0,
            sink,
            staged,
        })
    }

    /// Adds the next frame: any bytes for [`Kind::Raw`], and RGB888 rows from the top down otherwise.
    pub fn write(&mut self, frame: &[u8]) -> Result<()> {
        let [width, height] = self.size.map(usize::from);
        let written = match &mut self.sink {
            Sink::Raw(file) => file.write_all(frame),
            _ if frame.len() != width * height * 3 => Err(io::Error::other("the frame has the wrong size")),
            Sink::Gif(encoder) => encode::gif_frame(encoder, self.size, self.frames, frame),
            Sink::Stills(encode) => {
                let (stage, file) =
                    Staged::create(&numbered(&self.path, self.written, self.frames), &self.inputs)?;
                self.staged.push(stage);
                encode(file, self.size, frame)
            }
        };
        self.written += 1;
        written.map_err(|error| unwritable(&self.path, error))
    }

    /// Puts every file in place.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Gif(encoder) => encode::gif_end(encoder).map_err(|error| unwritable(&self.path, error))?,
            // Closed first, because Windows may not rename an open file.
            other => drop(other),
        }
        self.staged.into_iter().try_for_each(Staged::replace)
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
