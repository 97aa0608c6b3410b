//! `fixel view`.

mod controls;
mod watch;

use std::path::{Path, PathBuf};

use clap::value_parser;
use controls::{Controls, Pose, TURNTABLE_FRAMES};
use fixel::pack::Pack;
use fixel_host::bake::Baked;
use fixel_host::render::{Player, to_rgb};
use fixel_host::{Error, Result};
use minifb::{Key, ScaleMode, Window, WindowOptions};
use watch::Watch;

use crate::pack::{PackArgs, WorkArgs, blame, label, picture_size};
use crate::terminal;

/// The window that a picture is magnified to fit, at first.
const ROOM: [usize; 2] = [1280, 800];

/// Show a scene in a window as the display will, and reload it on every save
#[derive(clap::Args)]
#[command(after_help = "\
Drag to orbit and scroll to zoom. Space starts and stops the clips or the turntable, R resets the view, and Esc or Q quits.

Example:
  fixel view ship.obj --size 128x64 --format mono")]
pub struct Args {
    /// A scene (.json), a model (.obj, .stl, .gltf, .glb) or a pack (.fxl)
    input: PathBuf,
    /// Window pixels for each pixel of the picture, at first [default: what fits 1280x800]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=32))]
    magnify: Option<u8>,
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let mut files = Vec::new();
    let mut baked = args.pack.baked(&args.input, &mut files)?;
    let (watch, window) = (Watch::new(files), open(&baked.pack(), args)?);
    let mut viewer = Viewer { args, window, watch, controls: Controls::default(), canvas: Canvas::default() };
    while let Some(reloaded) = viewer.show(&baked)? {
        baked = reloaded;
    }
    Ok(())
}

/// What outlasts a reload.
struct Viewer<'a> {
    args: &'a Args,
    window: Window,
    watch: Watch,
    controls: Controls,
    canvas: Canvas,
}

impl Viewer<'_> {
    /// Shows `baked` until the user quits, or saves a change that bakes to another pack.
    fn show(&mut self, baked: &Baked) -> Result<Option<Baked>> {
        let Args { input, pack, work, .. } = self.args;
        let mut player = work.player(baked, input)?;
        let (home, mut drawn) = (player.scene.camera, None);
        self.window.set_title(&title(input, player.pack()));
        self.controls.has_clips = !player.actors.is_empty();
        while self.window.is_open() && ![Key::Escape, Key::Q].iter().any(|&key| self.window.is_key_down(key))
        {
            if self.watch.saved() {
                let mut files = Vec::new();
                let reloaded = pack.baked(input, &mut files);
                self.watch.renew(files);
                match reloaded {
                    Ok(baked) => return Ok(Some(baked)),
                    Err(error) => self.complain(error),
                }
            }
            let wanted @ (pose, room) = (self.controls.update(&self.window), self.window.get_size());
            if drawn.replace(wanted) != Some(wanted) {
                player.scene.camera = pose.camera(home, &player.scene.objects);
                if let Err(error) = self.canvas.draw(&mut player, pose, room) {
                    self.complain(blame(input)(error));
                }
            }
            self.canvas.show(&mut self.window)?;
        }
        Ok(None)
    }

    /// The last good picture stays, so that a half-made edit does not close the window.
    fn complain(&mut self, error: Error) {
        self.window.set_title("error (see the terminal) - Fixel");
        terminal::say("error", error);
    }
}

fn open(pack: &Pack, args: &Args) -> Result<Window> {
    let [width, height] = picture_size(pack);
    let room = args
        .magnify
        .map_or(ROOM, |factor| [width, height].map(|side| (side * usize::from(factor)).min(8192)));
    let [width, height] = magnified([width, height], room);
    let options = WindowOptions { resize: true, scale_mode: ScaleMode::Center, ..WindowOptions::default() };
    let mut window = Window::new(&title(&args.input, pack), width, height, options).map_err(|error| {
        Error::new(format!("cannot open a window ({error}); without a display, use `fixel render`"))
    })?;
    window.set_target_fps(60);
    Ok(window)
}

/// The size at which a picture fits `room`. A whole factor keeps dither free of moiré.
fn magnified(size: [usize; 2], room: [usize; 2]) -> [usize; 2] {
    let fitting = (room[0] as f64 / size[0] as f64).min(room[1] as f64 / size[1] as f64);
    let factor = if fitting < 1.0 { fitting } else { fitting.floor() };
    size.map(|side| ((side as f64 * factor) as usize).max(1))
}

fn title(input: &Path, pack: &Pack) -> String {
    let name = input.file_name().unwrap_or_default().display();
    format!("{name} {} - Fixel", label(pack))
}

/// The magnified picture, as 0RGB.
#[derive(Default)]
struct Canvas {
    pixels: Vec<u32>,
    size: [usize; 2],
}

impl Canvas {
    fn draw(&mut self, player: &mut Player, pose: Pose, window: (usize, usize)) -> Result<()> {
        let ([width, height], format) = (picture_size(player.pack()), player.pack().format());
        player.start = pose.seconds;
        let rgb = to_rgb(format, width, height, player.draw(pose.frame, TURNTABLE_FRAMES)?);
        let [columns, rows] = magnified([width, height], window.into());
        self.size = [columns, rows];
        self.pixels.clear();
        for y in 0..rows {
            let row = &rgb.as_chunks::<3>().0[y * height / rows * width..];
            let colors = (0..columns).map(|x| row[x * width / columns]);
            self.pixels.extend(colors.map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue])));
        }
        Ok(())
    }

    fn show(&self, window: &mut Window) -> Result<()> {
        if self.pixels.is_empty() {
            window.update();
            return Ok(());
        }
        window.update_with_buffer(&self.pixels, self.size[0], self.size[1]).map_err(Error::new)
    }
}
