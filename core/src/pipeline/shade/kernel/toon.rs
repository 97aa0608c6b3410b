//! Toon shading under one directional light, for triangles that are only a few pixels across.
//!
//! On those, the cosine to the light can be interpolated in place of the normal: the edge of a step moves by a fraction
//! of a pixel. The top four bits of that one varying then pick the step's light from a table.

use super::{Light, Sample};
use crate::Precision;
use crate::asset::{Face, MeshletData};
use crate::math::{Ints, dot, each, same};
use crate::pipeline::geometry::Vertices;
use crate::pipeline::geometry::select::Selection;
use crate::pipeline::raster::Fragment;
use crate::pipeline::shade::MeshletContext;
use crate::pipeline::shade::lighting::{Lighting, Sun, VaryingScale};
use crate::pixel::Spread;
use crate::pixel::radiance::Radiance;
use crate::pixel::tone::LIGHT_BITS;
use crate::precision::Unit;

/// The entry for the shade. Those below it are for negative cosines, and repeat it.
const SHADE: usize = 8;
/// With more steps, the varying could overflow.
pub(crate) const MOST_STEPS: i32 = 6;

/// The sun and the number of steps, if this lighting is simple enough.
#[inline(always)]
pub(crate) fn toon_sun<'a>(lighting: &'a Lighting<'_>) -> Option<(&'a Sun, i32)> {
    let (sun, steps) = (lighting.sun.as_ref()?, lighting.toon.as_ref()?.count);
    (steps <= MOST_STEPS).then_some((sun, steps))
}

/// Whether the steps' edges stay within a pixel on a meshlet that covers this many `pixels`. An edge moves by about an
/// eighth of a triangle's side times the angle between its normals.
#[inline(never)]
pub(crate) fn cosines_suffice<P: Precision>(data: &MeshletData<'_, P>, pixels: usize) -> bool {
    let faces = data.faces.len();
    let is_gentle = |face: &Face| {
        let normal = |i: usize| data.normals.get(face.index(i)).map_or([0; 3], |n| each!(|c| n[c].into()));
        [(0, 1), (1, 2), (2, 0)].into_iter().all(|(from, to)| {
            // The square of the angle, with 14 fraction bits.
            let chord = each!(|c| normal(from)[c] - normal(to)[c]);
            (dot(chord, chord) as usize >> 4) * pixels <= (9 * faces) << 10
        })
    };
    // Mostly it is enough to share out the normal cone's angle, here in 64ths of a radian, among the faces.
    let cone = if data.meshlet.cone_sine < 128 { usize::from(data.meshlet.cone_sine) * 5 / 8 } else { 201 };
    !data.normals.is_empty()
        && pixels <= 128 * faces
        && (pixels * cone * cone <= (faces * faces) << 14 || data.faces.iter().all(is_gentle))
}

/// Sets each vertex's first varying to its cosine, in steps with 12 fraction bits. It is raised so that dropping the
/// fraction gives the entry of the table.
pub(crate) fn pass_cosines<P: Precision>(
    context: &MeshletContext<'_, P>,
    _: &Selection,
    vertices: &mut Vertices<P>,
) {
    let Some((sun, steps)) = toon_sun(&context.state.lighting) else { return };
    let raised = |cosine: i32| P::varying(cosine.wrapping_add(((SHADE as i32 + 1) << 12) - 1) & 0xFFFF);
    if !context.state.lighting.has_model_axes() {
        // Neighbours on a flat side have the same normal.
        let mut last = (Ints::default(), raised(0));
        for (index, vertex) in vertices.iter_mut().enumerate().take(context.data.normals.len()) {
            let normal = context.data.normal(index);
            if !same(&normal, &last.0) {
                last = (normal, raised(((dot(context.oriented(normal), sun.direction) >> 13) * steps) >> 3));
            }
            vertex.varyings[0] = last.1;
        }
        return;
    }
    let direction = sun.for_stored_normals::<P>(context.sign).direction.map(|part| (part * steps) >> 3);
    for (normal, vertex) in context.data.normals.iter().zip(vertices) {
        vertex.varyings[0] = raised(dot(each!(|i| normal[i].into()), direction) >> 13);
    }
}

/// The same, and sets the second varying to how far the vertex lies inside the highlight, plus half the range.
pub(crate) fn pass_cosines_and_highlights<P: Precision>(
    context: &MeshletContext<'_, P>,
    selection: &Selection,
    vertices: &mut Vertices<P>,
) {
    pass_cosines(context, selection, vertices);
    let (lighting, data, used) = (&context.state.lighting, context.data, selection.used_vertices());
    let (Some(sun), Some(toon)) = (&lighting.sun, &lighting.toon) else { return };
    let (wanted, halfway) = lighting.highlighted(data, &context.center(), context.sign);
    let linear = halfway.and_then(|halfway| halfway.linearized(lighting.grid_step, 0));
    for (index, vertex) in vertices.iter_mut().enumerate().filter(|(index, _)| used << index >> 31 != 0) {
        vertex.varyings[1] = P::varying(if wanted == 0 {
            0x4000
        } else {
            let halfway = match &linear {
                Some(linear) => linear.at(data.offset(index)),
                None => {
                    let from_eye =
                        Unit::of::<P>(lighting.position::<P>(&context.base, data.offset(index))).direction;
                    Unit::of::<P>(each!(|i| sun.direction[i] - from_eye[i])).direction
                }
            };
            0x8000 + (toon.highlight_margin(context.oriented(data.normal(index)), halfway) >> 16)
        });
    }
}

/// What `entry` makes of each step's light.
#[inline(always)]
fn table<T: Copy + Default>(lighting: &Lighting<'_>, entry: impl Fn(Ints) -> T) -> [T; 16] {
    let mut table = [T::default(); 16];
    let Some((sun, steps)) = toon_sun(lighting) else { return table };
    let size = lighting.toon.as_ref().map_or(0, |toon| toon.size);
    let mut found = entry(sun.at_cosine(0));
    for (step, place) in (-(SHADE as i32)..).zip(&mut table) {
        if (1..=steps).contains(&step) {
            found = entry(sun.at_cosine((step * size) << 13));
        }
        *place = found;
    }
    table
}

#[inline(always)]
fn step(fragment: &Fragment) -> usize {
    fragment.varyings[0] as usize >> 12 & 15
}

macro_rules! toon_light {
    () => {
        const VARYINGS: usize = 1;
        const COARSE_VARYINGS: bool = true;
        const SCALE: &'static VaryingScale = &VaryingScale::LIGHT;
        type Uniform = Self;
    };
}

/// Without a texture, each step is one finished colour.
#[derive(Clone, Copy)]
pub(crate) struct ToonColors([u32; 16]);

impl Light<'_> for ToonColors {
    toon_light!();

    #[inline(never)]
    fn new<P: Precision>(context: &MeshletContext<'_, P>) -> Self {
        Self(table(&context.state.lighting, |light| {
            Radiance::NONE.plus(Spread::WHITE, light).displayed(context.state.aces).0
        }))
    }

    #[inline(always)]
    fn apply(&self, _texel: Spread, fragment: &Fragment) -> Spread {
        Spread(self.0[step(fragment)])
    }
}

/// Under grey light from 0 to 1, each step is a weight for the sampler.
#[derive(Clone, Copy)]
pub(crate) struct ToonWeights([u8; 16]);

impl<'a> Light<'a> for ToonWeights {
    toon_light!();

    #[inline(never)]
    fn new<P: Precision>(context: &MeshletContext<'_, P>) -> Self {
        Self(table(&context.state.lighting, |[light, ..]| {
            (((light >> (LIGHT_BITS - 6)) + 1) >> 1).min(32) as u8
        }))
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, _: &Fragment) -> Spread {
        texel
    }

    #[inline(always)]
    fn weight(&self, fragment: &Fragment, _dithers: bool) -> u32 {
        self.0[step(fragment)].into()
    }

    #[inline(always)]
    fn opaque(&self, sampler: &impl Sample<'a>, fragment: &Fragment, dithers: bool) -> Option<u16> {
        (!dithers).then(|| sampler.rounded(fragment, self.weight(fragment, false)))
    }
}

/// For a texture under any other light.
#[derive(Clone, Copy)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct ToonLights {
    aces: bool,
    lights: [[u16; 4]; 16],
}

impl Light<'_> for ToonLights {
    toon_light!();

    #[inline(never)]
    fn new<P: Precision>(context: &MeshletContext<'_, P>) -> Self {
        let lights =
            table(&context.state.lighting, |[red, green, blue]| [red as u16, green as u16, blue as u16, 0]);
        Self { aces: context.state.aces, lights }
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, fragment: &Fragment) -> Spread {
        Radiance::NONE.plus(texel, each!(|c| self.lights[step(fragment)][c].into())).displayed(self.aces)
    }
}

/// For a highlight too, whose edge is where the second varying passes the middle of its range.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct ToonShiny {
    highlight: Radiance,
    matt: ToonLights,
}

impl Light<'_> for ToonShiny {
    const VARYINGS: usize = 2;
    const SCALE: &'static VaryingScale = &VaryingScale::LIGHT;
    type Uniform = Self;

    #[inline(always)]
    fn new<P: Precision>(context: &MeshletContext<'_, P>) -> Self {
        let specular = context.state.lighting.sun.as_ref().map_or([0; 3], |sun| sun.specular);
        Self { highlight: Radiance::NONE.plus(Spread::WHITE, specular), matt: ToonLights::new(context) }
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, fragment: &Fragment) -> Spread {
        let step = step(fragment);
        let added =
            if fragment.varyings[1] >= 0x8000 && step > SHADE { self.highlight } else { Radiance::NONE };
        added.plus(texel, each!(|c| self.matt.lights[step][c].into())).displayed(self.matt.aces)
    }
}
