//! Draws a pack with the core, on all of this computer's cores.

use std::borrow::Cow;
use std::sync::Mutex;

use fixel::animation::{Actor, pose};
use fixel::math::{Angle, fx};
use fixel::pack::Pack;
use fixel::pixel::Format;
use fixel::scene::{Light, Object, Scene};
use fixel::{Extent, Fast, Fine, Precision, Rect, Renderer, Wide, Workspace};

use crate::bake::Baked;
use crate::{Error, Result};

/// A pack's scene, with its lists on the heap.
pub type HeapScene<'a> = Scene<Vec<Object<'a>>, Vec<Light>>;

/// Reads a pack's whole scene.
///
/// # Errors
/// The pack is damaged.
pub fn scene_of<'a>(pack: &Pack<'a>) -> Result<HeapScene<'a>> {
    let objects = pack.objects().collect::<std::result::Result<_, _>>()?;
    Ok(pack.scene_with(objects, pack.lights().collect::<std::result::Result<_, _>>()?)?)
}

/// How the work is shared out. Neither choice changes the picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct RenderOptions {
    /// Rows in a band, or 0 for the whole picture. By default, what is fastest.
    pub band: Option<usize>,
    /// By default, one for each core.
    pub threads: Option<usize>,
}

/// Draws the frames of a pack's animation or turntable into memory.
pub struct Player<'a> {
    pack: Pack<'a>,
    /// May be changed between frames. The rotations of objects without a parent are the turntable's.
    pub scene: HeapScene<'a>,
    /// Those of the objects that play a clip. They too may be changed between frames.
    pub actors: Vec<Actor<'a>>,
    /// The time of the first frame, in seconds.
    pub start: f64,
    poses: Vec<u32>,
    painter: Box<dyn Paint + Send>,
    /// Wide enough for the core to draw into.
    frame: Vec<u16>,
}

impl<'a> Player<'a> {
    /// # Errors
    /// The pack is damaged, or the threads cannot be started.
    pub fn new(baked: &'a Baked, options: RenderOptions) -> Result<Self> {
        Self::with_depth(baked, options, baked.pack().is_wide())
    }

    /// With depth that is `wide` or not, whatever the pack was baked for, unless that is `Fine`.
    pub(crate) fn with_depth(baked: &'a Baked, options: RenderOptions, wide: bool) -> Result<Self> {
        let pack = baked.pack();
        let painter: Box<dyn Paint + Send> = if pack.is_fine() {
            Box::new(Painter::<Fine>::new(&pack, options)?)
        } else if wide {
            Box::new(Painter::<Wide>::new(&pack, options)?)
        } else {
            Box::new(Painter::<Fast>::new(&pack, options)?)
        };
        let bytes = pack.format().frame_bytes(pack.width().into(), pack.height().into());
        let actors = pack.actors().collect::<std::result::Result<_, _>>()?;
        Ok(Self {
            scene: scene_of(&pack)?,
            actors,
            start: 0.0,
            poses: Vec::new(),
            pack,
            painter,
            frame: vec![0; bytes.div_ceil(2)],
        })
    }

    /// The pack that it draws.
    pub fn pack(&self) -> &Pack<'a> {
        &self.pack
    }

    /// The bytes of frame number `frame` of `frames`. They run through the longest clip, or else make a turntable.
    ///
    /// # Errors
    /// A value in the scene is out of range.
    pub fn draw(&mut self, frame: u32, frames: u32) -> Result<&[u8]> {
        if self.actors.is_empty() {
            self.pack.turn(&mut self.scene.objects, Angle::of_turn(frame, frames));
        }
        for actor in &mut self.actors {
            let start = fx(self.start.rem_euclid(actor.duration().to_num()));
            actor.seek(start.saturating_add(self.pack.frame_time(frame, frames)));
        }
        self.draw_as_is()
    }

    /// The bytes of a frame that shows `scene` and `actors` as they are.
    ///
    /// # Errors
    /// A value in the scene is out of range.
    pub fn draw_as_is(&mut self) -> Result<&[u8]> {
        let mut scene = Cow::Borrowed(&self.scene);
        if !self.actors.is_empty() {
            let needed = self
                .actors
                .iter()
                .fold(0, |all: usize, actor| all.saturating_add(actor.pose_words(&scene.objects)));
            // Posing takes a few words for each that the pack holds for it, so only damage asks for more.
            self.poses.resize(needed.min(16 * self.actors.len() * self.pack.words().len()), 0);
            pose(&mut scene.to_mut().objects, &self.actors, &mut self.poses)?;
        }
        let len = self.pack.format().frame_bytes(self.pack.width().into(), self.pack.height().into());
        let bytes = &mut bytemuck::must_cast_slice_mut(&mut self.frame)[..len];
        self.painter.paint(&scene, bytes)?;
        Ok(bytes)
    }
}

/// The RGB888 pixels that a panel shows for a frame's `raw` bytes.
pub fn to_rgb(format: Format, width: usize, height: usize, raw: &[u8]) -> Cow<'_, [u8]> {
    if matches!(format, Format::Rgb888 | Format::Rgb666) {
        return Cow::Borrowed(raw);
    }
    let mut rgb = Vec::with_capacity(width * height);
    (0..height).for_each(|y| rgb.extend((0..width).map(|x| format.color_at(raw, width, x, y))));
    Cow::Owned(rgb.into_flattened())
}

/// A [`Painter`] of any precision.
trait Paint {
    fn paint(&mut self, scene: &HeapScene<'_>, frame: &mut [u8]) -> Result<()>;
}

struct Painter<P: Precision> {
    renderer: Renderer<P>,
    rows: u16,
    extents: Vec<Extent>,
    /// The calling thread is the first worker, and these threads are the others.
    helpers: Option<rayon_core::ThreadPool>,
    workers: Vec<Worker<P>>,
}

#[derive(Default)]
struct Worker<P: Precision> {
    workspace: Box<Workspace<P>>,
    color: Vec<u16>,
    depth: Vec<P::Depth>,
}

impl<P: Precision> Painter<P> {
    fn new(pack: &Pack<'_>, options: RenderOptions) -> Result<Self> {
        let (width, height) = (usize::from(pack.width()), usize::from(pack.height()));
        if !(1..=P::MAX_SIDE.into()).contains(&width.max(height)) || width * height == 0 {
            return Err(fixel::Error::OutOfRange(fixel::error::Value::PictureSize).into());
        }
        let threads = options
            .threads
            .unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
            .max(1);
        // Enough bands to keep every thread busy, each small enough to stay in its core's cache.
        // The more meshlets, the taller the bands, as one that meets two is drawn twice.
        let (per_thread, pixels) = match pack.extent_count() {
            ..=16 if pack.format().is_deep() => (6, 48 * 1024),
            ..=256 => (2, 48 * 1024),
            _ => (2, 192 * 1024),
        };
        let shares = if threads == 1 { 1 } else { per_thread * threads };
        let fastest = height.div_ceil(shares).min(pixels / width).max(16).next_multiple_of(2);
        let rows = options.band.map_or(fastest, |rows| if rows == 0 { height } else { rows }).min(height);
        let rows = rows.next_multiple_of(pack.format().cell().1.into());
        let threads = threads.min(height.div_ceil(rows));
        let helpers =
            (threads > 1).then(|| rayon_core::ThreadPoolBuilder::new().num_threads(threads - 1).build());
        Ok(Self {
            renderer: Renderer::new(pack.width(), pack.height(), pack.format()),
            rows: rows as u16,
            extents: Vec::new(),
            helpers: helpers
                .transpose()
                .map_err(|error| Error::new(format_args!("cannot start threads: {error}")))?,
            workers: std::iter::repeat_with(Worker::default).take(threads).collect(),
        })
    }
}

impl<P: Precision> Paint for Painter<P> {
    fn paint(&mut self, scene: &HeapScene<'_>, frame: &mut [u8]) -> Result<()> {
        self.extents.resize(scene.extent_count(), Extent::EMPTY);
        let plan = self.renderer.plan(scene, &mut self.extents)?;
        let (whole, rows) = (plan.area(), self.rows);
        let areas = (0..whole.bottom).step_by(rows.into()).map(|top| Rect {
            top,
            bottom: whole.bottom.min(top + rows),
            ..whole
        });
        let band_bytes = self.renderer.format().frame_bytes(whole.width().into(), rows.into());
        let (bands, failure) =
            (Mutex::new(areas.zip(frame.chunks_mut(band_bytes))), std::sync::OnceLock::new());
        let work = |worker: &mut Worker<P>| {
            while let Some((area, bytes)) = bands.lock().ok().and_then(|mut bands| bands.next()) {
                if let Err(error) = worker.draw(&plan, area, bytes) {
                    failure.get_or_init(|| error);
                }
            }
        };
        match (&self.helpers, self.workers.as_mut_slice()) {
            (Some(helpers), [first, others @ ..]) => helpers.in_place_scope(|scope| {
                others.iter_mut().for_each(|worker| scope.spawn(|_| work(worker)));
                work(first);
            }),
            (_, workers) => workers.iter_mut().for_each(work),
        }
        failure.into_inner().map_or(Ok(()), |error| Err(error.into()))
    }
}

impl<P: Precision> Worker<P> {
    fn draw(
        &mut self,
        plan: &fixel::Plan<'_, P>,
        area: Rect,
        bytes: &mut [u8],
    ) -> std::result::Result<(), fixel::Error> {
        let (colors, depths) = plan.buffer_lens(area);
        self.depth.resize(depths.max(self.depth.len()), P::Depth::default());
        // Most bands can be drawn where they belong.
        if let Ok(in_place) = bytemuck::try_cast_slice_mut::<u8, u16>(bytes)
            && in_place.len() >= colors
        {
            return plan
                .draw(area, &mut self.workspace, in_place, &mut self.depth)
                .map(|band| _ = band.into_bytes());
        }
        self.color.resize(colors.max(self.color.len()), 0);
        bytes.copy_from_slice(
            plan.draw(area, &mut self.workspace, &mut self.color, &mut self.depth)?.into_bytes(),
        );
        Ok(())
    }
}
