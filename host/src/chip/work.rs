//! Counts the work in a frame. `costs.tsv` has the cycles that one unit of each term takes on each chip.

use fixel::Styles;
use fixel::asset::TexelFormat;
use fixel::pack::Pack;
use fixel::pixel::{Color, Format};
use fixel::scene::{Filter, Light, Look, Object, Shading, ToneMap, Wireframe, Wrap};

use super::Cause;
use super::survey::{Batch, batches};
use crate::Result;
use crate::render::scene_of;

/// Triangles whose spans are this many pixels long count half as small and half as large. The two are drawn in
/// different ways.
const MIDDLING_SPAN: f64 = 20.0;
/// Toon meshlets with triangles of this many pixels count half as dense.
const DENSE_TRIANGLE: f64 = 100.0;
/// A texture of this many bytes counts as missing the flash cache half of the time.
const CACHED_TEXTURE: f64 = 16.0 * 1024.0;

/// The words that a triangle of a level takes.
const LEVEL_WORDS: f64 = 4.0;
/// A frame sets up about this many pieces of a level, times the root of its triangles: distant ones have few.
const PIECES_A_ROOT: f64 = 1.8;

/// An amount of one kind of work.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub name: &'static str,
    pub amount: f64,
    pub cause: Cause,
    /// The object that it is for, unless it is for the whole picture.
    pub object: Option<usize>,
}

/// What decides how a surface is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    lines: bool,
    lit: bool,
    /// Light changes across a face.
    smooth: bool,
    per_pixel: bool,
    toon: bool,
    highlights: bool,
    vertex_colors: bool,
    textured: bool,
    bilinear: bool,
    mipmaps: bool,
    /// The texture has a palette, holes, or edges that clamp.
    special_texture: bool,
    cutout: bool,
    translucent: bool,
}

impl Kind {
    /// Whether colour changes across a face.
    fn varies(self) -> bool {
        self.smooth || self.vertex_colors || self.textured
    }

    fn of(Object { material, mesh, .. }: &Object<'_>) -> Self {
        let (shading, texture) = (material.shading, material.texture);
        let repeats =
            material.wrap == Wrap::Repeat && material.wrap_v.is_none_or(|wrap| wrap == Wrap::Repeat);
        Self {
            lines: material.wireframe != Wireframe::None,
            lit: shading != Shading::Unlit,
            smooth: shading != Shading::Unlit && !shading.is_flat(),
            per_pixel: matches!(shading, Shading::Phong | Shading::Toon),
            toon: matches!(shading, Shading::Toon | Shading::GouraudToon),
            highlights: shading != Shading::Unlit && material.specular != Color::BLACK,
            vertex_colors: mesh.has_colors(),
            textured: texture.is_some(),
            bilinear: texture.is_some() && material.filter == Filter::Bilinear,
            mipmaps: texture.is_some_and(|texture| texture.has_mipmaps()),
            special_texture: texture.is_some_and(|texture| {
                material.cutout || !repeats || texture.format() != TexelFormat::Rgb565
            }),
            cutout: texture.is_some() && material.cutout,
            translucent: material.opacity < 1 || material.soft_alpha,
        }
    }
}

/// What all of a pack's objects share.
struct Setting {
    look: Look,
    rows: f64,
    /// Lights other than ambient ones, and how many of those are point or spot lights.
    lights: f64,
    lamps: f64,
    /// Whether it is drawn with 8 bits a channel or in the fine precision, for which chips have no fast code.
    general: Option<Cause>,
    fine: bool,
    /// Whether depth has 32 bits.
    wide: bool,
    /// Whether textures are lit by white light of at most 1, for which there are quicker kernels.
    white: bool,
}

/// 1 if `holds`, and otherwise 0.
fn when(holds: bool) -> f64 {
    holds.into()
}

/// The work in a frame of the pack's turntable, drawn in bands of `rows`.
pub(super) fn terms(pack: &Pack<'_>, rows: f64) -> Result<Vec<Term>> {
    let scene = scene_of(pack)?;
    let count = |wanted: fn(&&Light) -> bool| scene.lights.iter().filter(wanted).count() as f64;
    let setting = Setting {
        look: scene.look,
        rows,
        lights: count(|light| !matches!(light, Light::Ambient { .. })),
        lamps: count(|light| matches!(light, Light::Point { .. } | Light::Spot { .. })),
        general: [(pack.format().is_deep(), Cause::Format), (pack.is_fine(), Cause::Precision)]
            .into_iter()
            .find_map(|(holds, cause)| holds.then_some(cause)),
        fine: pack.is_fine(),
        wide: pack.is_wide(),
        white: pack.styles().contains(Styles::WHITE_LIGHT),
    };
    let mut terms = of_picture(pack, &setting);
    // An outline draws some rows above and below each band as well.
    let margin =
        scene.look.outline.map_or(0.0, |outline| 2.0 * f64::from(outline.width) + when(outline.creases));
    let redrawn = 1.0 + margin / setting.rows;
    for batch in batches(pack, Kind::of)? {
        let batch = Batch { pixels: batch.pixels * redrawn, fragments: batch.fragments * redrawn, ..batch };
        terms.extend(of_batch(&batch, &setting));
    }
    if scene.look.antialias {
        // The picture is drawn four times.
        let again = |term: &Term| Term {
            amount: 3.0 * term.amount,
            cause: Cause::Antialiasing,
            object: None,
            ..*term
        };
        terms.extend(Vec::from_iter(terms.iter().filter(|term| term.cause != Cause::Format).map(again)));
    }
    terms.retain(|term| term.amount > 0.0);
    Ok(terms)
}

fn of_picture(pack: &Pack<'_>, Setting { look, rows, general, .. }: &Setting) -> Vec<Term> {
    let pixels = f64::from(pack.width()) * f64::from(pack.height());
    let (bands, format) = ((f64::from(pack.height()) / rows).ceil(), pack.format());
    let (objects, meshlets) = (pack.object_count() as f64, pack.extent_count() as f64);
    let outlined = pixels * when(look.outline.is_some());
    let is_fancy = look.outline.is_some_and(|outline| outline.creases || outline.width > 1);
    let packed = pixels * when(!matches!(format, Format::Rgb565 | Format::Rgb565Be | Format::Rgb888));
    let terms = [
        ("frame", 1.0, Cause::Picture),
        ("picture pixel", pixels, Cause::Picture),
        ("picture pixel, general", pixels * when(general.is_some()), general.unwrap_or(Cause::Picture)),
        ("picture pixel, swapped", pixels * when(format == Format::Rgb565Be), Cause::Picture),
        ("picture pixel, packed", packed, Cause::Picture),
        ("picture pixel, outline", outlined, Cause::Outline),
        ("picture pixel, wide outline or creases", outlined * when(is_fancy), Cause::Outline),
        ("picture pixel, fog", pixels * when(look.fog.is_some()), Cause::Fog),
        ("picture pixel, anti-aliasing", pixels * when(look.antialias), Cause::Antialiasing),
        ("band", bands, Cause::Bands),
        ("object", objects, Cause::Objects),
        ("object in a band", objects * bands, Cause::Bands),
        ("pose word", pack.pose_words() as f64 * when(pack.actor_count() > 0), Cause::Posing),
        ("meshlet", meshlets, Cause::Triangles),
        ("meshlet in a band", meshlets * bands, Cause::Bands),
    ];
    terms.map(|(name, amount, cause)| Term { name, amount, cause, object: None }).into()
}

/// A term's name, its amount and its cause.
type Row = (&'static str, f64, Cause);

fn of_batch(batch: &Batch<'_>, setting: &Setting) -> Vec<Term> {
    let kind = Kind::of(&batch.object);
    // As in the core's `frame/choice.rs`: these have no fast kernel.
    let general = (setting.general)
        .or((kind.per_pixel && kind.vertex_colors).then_some(Cause::PixelLighting))
        .or((kind.translucent && setting.look.fog.is_some()).then_some(Cause::Translucency));
    let pixels = match general {
        _ if kind.lines => of_lines(batch, setting),
        Some(cause) => of_general_shader(batch, kind, setting, cause),
        None => of_kernel(batch, kind, setting),
    };
    let is_level = batch.object.mesh.is_level();
    let term = |(name, amount, cause): Row| {
        let cause = if is_level && cause == Cause::Triangles { Cause::Level } else { cause };
        Term { name, amount, cause, object: Some(batch.number) }
    };
    of_geometry(batch, kind, setting)
        .into_iter()
        .chain(pixels)
        .chain(of_pieces(batch, setting))
        .map(term)
        .collect()
}

/// A level's pieces are set up, and their meshlets culled, in each band that they meet.
fn of_pieces(batch: &Batch<'_>, setting: &Setting) -> [Row; 2] {
    let Batch { object: Object { mesh, .. }, triangles, pixels, extents, .. } = *batch;
    let bands = 1.0 + pixels.sqrt() / setting.rows;
    let visits = (PIECES_A_ROOT * triangles.sqrt()).min(mesh.piece_count() as f64 * bands);
    [
        ("object", visits, Cause::Level),
        ("meshlet, drawn again", extents * when(mesh.is_level()), Cause::Level),
    ]
}

/// The work before and after a surface's pixels are shaded.
fn of_geometry(batch: &Batch<'_>, kind: Kind, setting: &Setting) -> Vec<Row> {
    let (Batch { object: Object { mesh, .. }, triangles, pixels, .. }, look) = (*batch, setting.look);
    // Stands for the number of vertices.
    let own_words = mesh.words().len() as f64 / mesh.triangle_count() as f64;
    let mesh_words = triangles * if mesh.is_level() { LEVEL_WORDS } else { own_words };
    // A meshlet is projected again in each band that it meets.
    let visits = batch.extents + batch.extent_rows / setting.rows;
    let visited_words = mesh_words * visits / batch.extents.max(1.0);
    let lit = triangles * when(kind.lit && !kind.per_pixel);
    let is_full = setting.lamps > 0.0 || setting.lights > 1.0 || kind.highlights;
    vec![
        ("triangle", triangles, Cause::Triangles),
        ("triangle, wide", triangles * when(setting.wide), Cause::Precision),
        ("fragment, wide", batch.fragments * when(setting.wide), Cause::Precision),
        ("triangle, fine", triangles * when(setting.fine), Cause::Precision),
        ("meshlet, drawn", batch.extents, Cause::Triangles),
        ("meshlet, drawn again", visits - batch.extents, Cause::Bands),
        ("mesh word", mesh_words, Cause::Triangles),
        ("mesh word, read again", visited_words - mesh_words, Cause::Bands),
        ("span in a band", batch.spans() / setting.rows, Cause::Bands),
        ("vertex light", lit * setting.lights, Cause::Lights),
        ("vertex light, beyond one sun", lit * when(is_full), Cause::Lights),
        ("vertex light, lamp", lit * setting.lamps, Cause::Lights),
        ("vertex light, highlight", lit * setting.lights * when(kind.highlights), Cause::Highlights),
        ("pixel, fog", pixels * when(look.fog.is_some()), Cause::Fog),
        ("pixel, outline", pixels * when(look.outline.is_some()), Cause::Outline),
    ]
}

fn of_lines(batch: &Batch<'_>, setting: &Setting) -> Vec<Row> {
    let hidden_removed = when(batch.object.material.wireframe == Wireframe::Visible);
    vec![
        ("line", batch.triangles, Cause::Lines),
        ("line pixel", batch.spans(), Cause::Lines),
        ("line pixel, general", batch.spans() * when(setting.general.is_some()), Cause::Lines),
        ("line, hidden removed", batch.fragments * hidden_removed, Cause::Lines),
    ]
}

fn of_general_shader(batch: &Batch<'_>, kind: Kind, setting: &Setting, cause: Cause) -> Vec<Row> {
    let shaded = batch.shaded(kind.translucent || kind.cutout);
    vec![
        ("triangle, general", batch.triangles, cause),
        ("span, general", batch.spans(), cause),
        ("fragment, general", batch.fragments, cause),
        ("pixel, general", shaded, cause),
        ("pixel, general, varying", shaded * when(kind.varies()), cause),
        ("pixel, general, texture", shaded * when(kind.textured), cause),
        ("pixel, general, bilinear", shaded * when(kind.bilinear) * (1.0 + when(kind.mipmaps)), cause),
        ("pixel, general, lit", shaded * when(kind.per_pixel), cause),
        ("pixel, general, light", shaded * when(kind.per_pixel) * setting.lights, cause),
        (
            "pixel, general, highlight",
            shaded * when(kind.per_pixel && kind.highlights) * setting.lights,
            cause,
        ),
    ]
}

fn of_kernel(
    batch: &Batch<'_>,
    kind: Kind,
    &Setting { look, lights, lamps, white, .. }: &Setting,
) -> Vec<Row> {
    let (Batch { object, triangles, fragments, .. }, spans) = (*batch, batch.spans());
    let shaded = batch.shaded(kind.translucent || kind.cutout);
    let width = fragments / spans.max(1.0);
    let large = width.powi(2) / (width.powi(2) + MIDDLING_SPAN.powi(2));
    // Slivers take the way for large triangles too, which costs more for each row.
    let height = spans / triangles.max(1.0);
    let tall_spans = spans * height.powi(2) / (height.powi(2) + MIDDLING_SPAN.powi(2));
    let [varying, textured] = [kind.varies(), kind.textured].map(|is| shaded * when(is));
    // Large triangles are mostly flat. Their light is then the same all over, which takes a cheaper kernel.
    let is_even = !kind.vertex_colors && (!kind.smooth || lamps == 0.0 && !kind.highlights);
    let uneven = varying * (1.0 - large * when(is_even));
    let per_pixel = uneven * when(kind.per_pixel);
    // Only the commonest textures have a sampler that is compiled into the loop.
    let slow_mipmaps = kind.mipmaps && (kind.bilinear || kind.per_pixel || kind.highlights || !white);
    let called = kind.textured && (kind.special_texture || kind.translucent || slow_mipmaps);
    // Small toon triangles under one sun are lit at their vertices.
    let is_simple_toon = kind.toon && lights == 1.0 && lamps == 0.0 && !kind.highlights && !called;
    let dense_toon =
        per_pixel * when(is_simple_toon) * triangles / (triangles + fragments / DENSE_TRIANGLE).max(1.0);
    let per_pixel = per_pixel - dense_toon;
    let texture_bytes = object.material.texture.map_or(0.0, |texture| size_of_val(texture.words()) as f64);
    vec![
        ("triangle, varying", triangles * when(kind.varies()), Cause::Triangles),
        (
            "triangle, flat and varying",
            triangles * when(kind.varies() && kind.lit && !kind.smooth),
            Cause::Triangles,
        ),
        ("triangle, textured", triangles * when(kind.textured), Cause::Triangles),
        ("triangle, per pixel", triangles * when(kind.per_pixel), Cause::PixelLighting),
        ("triangle, mipmaps", triangles * when(kind.mipmaps), Cause::Mipmaps),
        ("span", spans, Cause::Triangles),
        ("span, tall", tall_spans, Cause::Triangles),
        ("span, tall, varying", tall_spans * when(kind.varies()), Cause::Triangles),
        ("span, varying", spans * when(kind.varies()), Cause::Triangles),
        ("span, textured", spans * when(kind.textured), Cause::Texture),
        ("span, called sampler", spans * when(called), Cause::Texture),
        ("span, per pixel", spans * when(kind.per_pixel), Cause::PixelLighting),
        ("fragment", fragments, Cause::Pixels),
        ("pixel, varying, small triangle", varying * (1.0 - large), Cause::Pixels),
        ("pixel, varying light", uneven, Cause::Pixels),
        ("pixel, texture, small triangle", textured * (1.0 - large), Cause::Texture),
        ("pixel, texture, varying light", uneven * when(kind.textured), Cause::Texture),
        ("pixel, one colour, dither", (shaded - uneven) * when(look.dither && !kind.textured), Cause::Dither),
        ("pixel, dither", uneven * when(look.dither), Cause::Dither),
        ("pixel, tone map", uneven * when(look.tonemap != ToneMap::None), Cause::ToneMap),
        ("pixel, bright light", uneven * when(lamps > 0.0 || look.tonemap != ToneMap::None), Cause::ToneMap),
        ("pixel, texture", textured, Cause::Texture),
        ("pixel, texture, coloured light", textured * when(!white), Cause::Texture),
        ("pixel, texture, dither", textured * when(look.dither), Cause::Dither),
        ("pixel, texture, tone map", textured * when(look.tonemap != ToneMap::None), Cause::ToneMap),
        ("pixel, texture with highlights", textured * when(kind.highlights), Cause::Highlights),
        ("pixel, large texture", textured * texture_bytes / (texture_bytes + CACHED_TEXTURE), Cause::Texture),
        ("pixel, called sampler", shaded * when(called), Cause::Texture),
        ("pixel, bilinear", shaded * when(kind.bilinear), Cause::Filter),
        ("pixel, bilinear cut-out", shaded * when(kind.bilinear && kind.cutout), Cause::Filter),
        ("pixel, mipmaps", shaded * when(kind.mipmaps), Cause::Mipmaps),
        ("pixel, bilinear mipmaps", shaded * when(kind.bilinear && kind.mipmaps), Cause::Filter),
        ("pixel, lit", per_pixel * when(!kind.toon), Cause::PixelLighting),
        ("pixel, lit, even", (varying - uneven) * when(kind.per_pixel), Cause::PixelLighting),
        ("pixel, toon", per_pixel * when(kind.toon), Cause::PixelLighting),
        ("pixel, dense toon", dense_toon, Cause::PixelLighting),
        ("pixel light", per_pixel * lights, Cause::PixelLighting),
        ("pixel light, lamp, large triangle", per_pixel * lamps.min(1.0) * large, Cause::PixelLighting),
        ("pixel light, lamp, small triangle", per_pixel * lamps * (1.0 - large), Cause::PixelLighting),
        ("pixel light, highlight", per_pixel * lights * when(kind.highlights), Cause::Highlights),
        ("pixel, translucent", shaded * when(kind.translucent), Cause::Translucency),
    ]
}
