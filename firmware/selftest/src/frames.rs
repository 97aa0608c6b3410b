//! Hashes frames. The build script runs this same file on the host.

use fixel::asset::{Mesh, Texture};
use fixel::math::{Angle, Rotation};
use fixel::parse::{load::Storage, scene};
use fixel::pixel::Format;
use fixel::scene::{Light, Object, Scene, SceneOf};
use fixel::{Error, Extent, Fast, Frame, Precision, Renderer, Scratch, Styles};

/// The frames of each turntable.
pub const FRAMES: u32 = 3;
/// The pixels in a band, outline included. With the scratch and the stack, they fit 16 KB.
const BAND_PIXELS: usize = 160;
const EXTENTS: usize = 24;

/// FNV-1a.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hash(pub u64);

impl Hash {
    /// The hash of no bytes.
    pub const EMPTY: Self = Self(0xCBF2_9CE4_8422_2325);

    pub fn add(&mut self, bytes: &[u8]) {
        self.0 =
            bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
    }

    /// Draws a frame in bands, and adds its bytes.
    #[inline(never)]
    pub fn draw<P: Precision>(
        &mut self,
        renderer: &Renderer<P>,
        scene: &Scene<&[Object<'_>], &[Light]>,
    ) -> Result<(), Error> {
        let mut scratch = const { Scratch::<P, [Extent; EXTENTS]>::new() };
        let (mut color, mut depth) = ([0; BAND_PIXELS * 3 / 2], [P::Depth::default(); BAND_PIXELS]);
        self.add_bands(
            renderer.frame(scene, &mut scratch).as_mut().map_err(|error| *error)?,
            &mut color,
            &mut depth,
        )
    }

    /// Draws all bands of a frame in these buffers, and adds their bytes.
    #[inline(always)]
    pub fn add_bands<P: Precision>(
        &mut self,
        frame: &mut Frame<'_, P>,
        color: &mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<(), Error> {
        while let Some(band) = frame.next_band(color, depth)? {
            self.add(band.into_bytes());
        }
        Ok(())
    }
}

/// The same scene with its lists as slices, so that one copy of the code draws any.
pub fn borrowed<'s, 'a>(
    scene: &'s Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
) -> Scene<&'s [Object<'a>], &'s [Light]> {
    Scene {
        camera: scene.camera,
        objects: scene.objects.as_ref(),
        lights: scene.lights.as_ref(),
        look: scene.look,
    }
}

/// Each step of loading is a function of its own, so that its stack is free again before drawing.
#[inline(never)]
fn load_assets(words: &mut [u32]) -> Option<(Mesh<'_>, Texture<'_>)> {
    let mut storage = Storage::new(words);
    let texture = storage.texture(include_bytes!("../../../fixtures/tiny/tiles.ppm")).ok()?;
    Some((storage.mesh::<Fast>(include_bytes!("../../../fixtures/tiny/cube.obj")).ok()?, texture))
}

type SceneFile = scene::BoundedScene<1, 2, 16>;

#[inline(never)]
fn read_scene() -> Result<SceneFile, scene::Error> {
    scene::parse(include_bytes!("../../../fixtures/tiny/scene.json"))
}

#[inline(never)]
fn load_scene<'a>(
    file: &SceneFile,
    mesh: Mesh<'a>,
    texture: Texture<'a>,
    scene: &mut Option<SceneOf<'a, 1, 2>>,
) {
    *scene = file
        .to_scene(
            |path| (path == "cube.obj").then_some(mesh),
            |path| (path == "tiles.ppm").then_some(texture),
        )
        .ok();
}

/// Parses a JSON scene, an OBJ and a PPM, and draws a turntable of them. `None` if a step fails.
pub fn parsed() -> Option<Hash> {
    // Reading JSON takes the most stack, so it comes before the assets take theirs.
    draw_parsed(read_scene().as_ref().ok()?)
}

#[inline(never)]
fn draw_parsed(file: &SceneFile) -> Option<Hash> {
    const STYLES: u64 = Styles::TEXTURED_GOURAUD.without(Styles::UNDITHERED).with(Styles::DITHERED).bits();

    let mut words = [0; 400];
    let ((mesh, texture), mut scene) = (load_assets(&mut words)?, None);
    load_scene(file, mesh, texture, &mut scene);
    let [width, height] = file.size().map(|side| side as u16);
    let scene = scene.as_mut()?;
    let (renderer, mut hash) =
        (Renderer::<Fast>::with_styles::<STYLES>(width, height, Format::Rgb565), Hash::EMPTY);
    for frame in 0..FRAMES {
        scene.objects[0].rotation = Rotation::about_y(Angle::of_turn(frame, FRAMES));
        hash.draw(&renderer, &borrowed(scene)).ok()?;
    }
    Some(hash)
}
