//! Measures how much of a pack shows, by drawing its turntable on this computer.

use fixel::asset::Mesh;
use fixel::math::{Angle, fx};
use fixel::pack::Pack;
use fixel::pixel::{Color, Format};
use fixel::scene::{Look, Material, Object, Shading, ToneMap, Wireframe};
use fixel::{Extent, Fast, Fine, Precision, Renderer, Scratch, Wide, Workspace};

use crate::Result;
use crate::render::{HeapScene, scene_of};

/// The steps of the turntable that are averaged.
const FRAMES: u32 = 4;
/// Pictures are scaled down to at most this many pixels a side.
const LONGEST_SIDE: u16 = 160;
/// Surfaces are drawn white with this opacity over black, so that a pixel's brightness counts its layers.
const OPACITY: f64 = 1.0 / 16.0;

/// Objects that are drawn alike, and how much of them shows in a frame.
#[derive(Clone, Copy)]
pub(super) struct Batch<'a> {
    /// The one with the most triangles.
    pub object: Object<'a>,
    /// Its number in the scene file.
    pub number: usize,
    /// Those in meshlets that are not culled.
    pub triangles: f64,
    /// The objects and meshlets that are not culled, and the sum of their heights in pixels.
    pub extents: f64,
    pub extent_rows: f64,
    /// How often a row of pixels crosses an edge. Too few are counted where edges lie close together.
    pub crossings: f64,
    /// The pixels that the objects cover, were they alone.
    pub pixels: f64,
    /// The same, with a pixel counted once for each face that covers it.
    pub fragments: f64,
}

impl Batch<'_> {
    /// For a level, whose meshlets have no extents and are skipped where they are hidden. The constants are fitted to
    /// the meter's counts on a racetrack and a town.
    fn of_level(self) -> Self {
        const TRIANGLES_A_MESHLET: f64 = 16.0;
        let unhidden = (self.pixels / self.fragments.max(1.0)).powf(0.6);
        let (triangles, fragments) = (self.triangles * unhidden, self.fragments * unhidden);
        let extents = triangles / TRIANGLES_A_MESHLET;
        let extent_rows = 2.0 * (fragments * extents).sqrt();
        Self { triangles, fragments, extents, extent_rows, ..self }
    }

    /// In proportion to the rows of pixels in all its triangles. Those that are not slivers are about 1.3 times as high
    /// as the root of their area.
    pub fn spans(&self) -> f64 {
        (self.fragments * self.triangles).sqrt().max(self.crossings / 1.3)
    }

    /// The fragments that pass the depth test. About half of the opaque ones that end up hidden do.
    pub fn shaded(&self, see_through: bool) -> f64 {
        if see_through { self.fragments } else { self.pixels.midpoint(self.fragments) }
    }
}

/// The height of the band that a row is in, in the mean, with colour and depth in one buffer for `rows`.
pub(super) fn rows_in_one_buffer(pack: &Pack<'_>, rows: u16) -> Result<f64> {
    fn sum_of_squares<P: Precision>(pack: &Pack<'_>, rows: u16) -> Result<f64> {
        let renderer =
            Renderer::<P>::new(pack.width(), pack.height(), pack.format()).with_room_for(pack.styles());
        let (mut scene, mut buffer, mut sum) = (scene_of(pack)?, vec![0; renderer.one_buffer_len(rows)], 0.0);
        let mut scratch = Box::new(Scratch::with_extents(vec![Extent::EMPTY; scene.extent_count()]));
        for frame in 0..FRAMES {
            pack.turn(&mut scene.objects, Angle::of_turn(frame, FRAMES));
            let mut frame = renderer.frame(&scene, &mut scratch)?;
            while let Some(band) = frame.next_band(&mut buffer, &mut [])? {
                sum += f64::from(band.area().height()).powi(2);
            }
        }
        Ok(sum)
    }
    let sum = match (pack.is_fine(), pack.is_wide()) {
        (true, _) => sum_of_squares::<Fine>(pack, rows),
        (_, true) => sum_of_squares::<Wide>(pack, rows),
        _ => sum_of_squares::<Fast>(pack, rows),
    }?;
    Ok(sum / f64::from(FRAMES) / f64::from(pack.height()))
}

/// Groups the pack's objects by `kind` and by the size of their meshes, and measures each group.
pub(super) fn batches<'a, Kind: Ord>(
    pack: &Pack<'a>,
    kind: impl Fn(&Object<'a>) -> Kind,
) -> Result<Vec<Batch<'a>>> {
    let scene = scene_of(pack)?;
    let mut groups = std::collections::BTreeMap::<_, Vec<usize>>::new();
    for (index, object) in
        scene.objects.iter().enumerate().filter(|(_, object)| object.mesh.triangle_count() > 0)
    {
        let size = (object.mesh.is_level(), object.mesh.triangle_count().ilog(8));
        groups.entry((kind(object), size)).or_default().push(index);
    }
    let measure = if pack.is_fine() { measure::<Fine> } else { measure::<Fast> };
    groups.values().map(|members| measure(pack, &scene, members)).collect()
}

fn measure<'a, P: Precision>(pack: &Pack<'a>, whole: &HeapScene<'a>, members: &[usize]) -> Result<Batch<'a>> {
    let largest = members.iter().rev().max_by_key(|&&index| whole.objects[index].mesh.triangle_count());
    let index = largest.copied().unwrap_or_default();
    let object = whole.objects[index];
    let number = object.parent.map_or(index, |parent| parent as usize);
    let mut batch = Batch {
        object,
        number,
        triangles: 0.0,
        extents: 0.0,
        extent_rows: 0.0,
        crossings: 0.0,
        pixels: 0.0,
        fragments: 0.0,
    };

    let shrink = pack.width().max(pack.height()).div_ceil(LONGEST_SIDE).max(1);
    let [width, height] = [pack.width(), pack.height()].map(|side| side.div_ceil(shrink));
    let renderer = Renderer::<P>::new(width, height, Format::Rgb888);
    let pixel_area =
        f64::from(pack.width()) * f64::from(pack.height()) / (f64::from(width) * f64::from(height));
    let [mut scene, mut wires] = [Wireframe::None, Wireframe::All].map(|how| alone(whole, members, how));
    let (mut extents, mut workspace) =
        (vec![Extent::EMPTY; scene.extent_count()], Box::new(Workspace::new()));
    let (mut color, mut depth) =
        (vec![0; renderer.color_len(height)], vec![P::Depth::default(); renderer.depth_len(height)]);
    for frame in 0..FRAMES {
        pack.turn(&mut scene.objects, Angle::of_turn(frame, FRAMES));
        let plan = renderer.plan(&scene, &mut extents)?;
        batch.triangles += plan.counts().drawn as f64 / f64::from(FRAMES);
        let bytes = plan.draw(plan.area(), &mut workspace, &mut color, &mut depth)?.into_bytes();
        for &level in bytes.iter().step_by(3).filter(|&&level| level > 0) {
            let layers = (1.0 - f64::from(level.min(254)) / 255.0).log(1.0 - OPACITY);
            batch.pixels += pixel_area / f64::from(FRAMES);
            batch.fragments += layers.round().max(1.0) * pixel_area / f64::from(FRAMES);
        }
        for area in extents.iter().map(Extent::area).filter(|area| !area.is_empty()) {
            batch.extents += 1.0 / f64::from(FRAMES);
            // Rounding outward adds about a row, at either scale.
            batch.extent_rows += f64::from((area.height() - 1) * shrink + 1) / f64::from(FRAMES);
        }

        pack.turn(&mut wires.objects, Angle::of_turn(frame, FRAMES));
        let plan = renderer.plan(&wires, &mut extents)?;
        let bytes = plan.draw(plan.area(), &mut workspace, &mut color, &mut depth)?.into_bytes();
        let starts = bytes.windows(4).step_by(3).filter(|pair| pair[0] == 0 && pair[3] > 0).count();
        batch.crossings += starts as f64 * f64::from(shrink) / f64::from(FRAMES);
    }
    Ok(if object.mesh.is_level() { batch.of_level() } else { batch })
}

/// The scene with only `members`, as faint white layers or as white edges. The others stay as empty parents.
fn alone<'a>(whole: &HeapScene<'a>, members: &[usize], wireframe: Wireframe) -> HeapScene<'a> {
    let mut scene = whole.clone();
    scene
        .objects
        .iter_mut()
        .for_each(|object| (object.mesh, object.material) = (Mesh::EMPTY, Material::default()));
    for &index in members {
        let Object { mesh, material: Material { cull, .. }, .. } = whole.objects[index];
        let material = Material {
            shading: Shading::Unlit,
            cull,
            wireframe,
            opacity: fx(OPACITY),
            ..Material::colored(Color::WHITE)
        };
        (scene.objects[index].mesh, scene.objects[index].material) = (mesh, material);
    }
    let (background, tonemap) = (Color::BLACK, ToneMap::None);
    scene.look =
        Look { background, tonemap, outline: None, antialias: false, fog: None, sky: None, ..scene.look };
    scene
}
