//! Draws an object that has a [`Shader`].
//!
//! All of this is reached only through the shader's own [`Route`], so no other program links it.

use core::any::Any;

use super::draw::{Geometry, Pass};
use super::geometry::project::ProjectAll;
use super::geometry::view::Pose;
use super::program::{Program, projection};
use super::shade::Paint;
use super::shade::fused::lit::describe_and_map;
use super::shade::lighting::{LaneScale, LightTotals, Surroundings, prepare};
pub use super::shade::staged::custom::Fragment;
use super::shade::staged::{self, custom};
use super::shade::vertices::{self, map_texture};
use super::target::Target;
use super::{Extent, Plan, Styles};
use crate::asset::{Moved, Slack};
use crate::math::scaled::Vector;
use crate::math::{Fx, Vec3};
use crate::pixel::Color;
use crate::scene::shader::Shader;
use crate::scene::{Material, Object, Shading};
use crate::{Error, Precision};

/// Moves a mesh's vertices as it is drawn.
pub trait VertexHook: 'static {
    /// Changes the position and the normal of `point`. It runs once in each band that the vertex can
    /// reach, and must give the same answer each time.
    fn vertex<P: Precision>(point: &mut Point<'_, P>);
}

/// Colours the pixels of a surface.
pub trait FragmentShader: 'static {
    /// The light that leaves a pixel. Tone map, fog, opacity and dither follow as usual.
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color;
}

/// A vertex, as a [`VertexHook`] sees it.
pub struct Point<'a, P: Precision> {
    /// In the model's own space.
    pub position: Vec3,
    /// Of unit length, or zero if the mesh has none. It may be left at any length.
    pub normal: Vec3,
    /// The shader's [`params`](Shader::params).
    pub params: [Fx; 4],
    uv: [i32; 2],
    paint: &'a Paint<'a>,
    precision: core::marker::PhantomData<P>,
}

impl<P: Precision> Point<'_, P> {
    /// Its texture coordinates.
    pub fn uv(&self) -> [Fx; 2] {
        custom::coordinates(self.paint, self.uv)
    }

    /// The material's texture at `uv`, or white if it has none.
    pub fn sample(&self, uv: [Fx; 2]) -> Color {
        custom::sample::<P>(self.paint, uv)
    }
}

type CullObject<P> = fn(&mut Plan<'_, P>, usize, &mut Extent, &mut [Extent]) -> Result<(), Error>;
type DrawObject<P> = fn(&Plan<'_, P>, usize, &[Extent], &mut Geometry<P>, &mut Target<'_, P>) -> Option<()>;

/// What stands in for `Plan::cull` and `draw_object`.
pub(crate) struct Route<P: Precision> {
    pub(super) cull: CullObject<P>,
    pub(super) draw: DrawObject<P>,
}

impl Shader {
    /// `None` if it was compiled for the other precision.
    pub(super) fn route<P: Precision>(&self) -> Option<&'static Route<P>> {
        (self.route as &dyn Any).downcast_ref()
    }
}

/// A renderer's code that a route needs, as that is compiled without knowing the renderer's styles.
pub(super) struct Shared<P: Precision> {
    program: FindProgram<P>,
    projection: fn(&Plan<'_, P>) -> ProjectAll<P>,
}

/// [`Program::of`].
type FindProgram<P> = fn(&Plan<'_, P>, &Object<'_>) -> Option<(Styles, Program<P>)>;

impl<P: Precision> Shared<P> {
    pub const fn link<const LINKED: u32>() -> Self {
        Self { program: Program::of::<LINKED>, projection: projection::<P, LINKED> }
    }
}

/// The hook of a shader that has none.
struct Still;

impl VertexHook for Still {
    fn vertex<P: Precision>(_: &mut Point<'_, P>) {}
}

impl<P: Precision> Route<P> {
    pub const fn vertex<H: VertexHook>() -> Self {
        Self {
            cull: cull::<P, true>,
            draw: |plan, index, extents, geometry, target| {
                draw::<P, H, true>(plan, index, extents, None, geometry, target)
            },
        }
    }

    pub const fn fragment<S: FragmentShader>() -> Self {
        Self::coloring::<Still, S, false>()
    }

    pub const fn both<H: VertexHook, S: FragmentShader>() -> Self {
        Self::coloring::<H, S, true>()
    }

    const fn coloring<H: VertexHook, S: FragmentShader, const MOVES: bool>() -> Self {
        Self {
            cull: cull::<P, MOVES>,
            draw: |plan, index, extents, geometry, target| {
                draw::<P, H, MOVES>(plan, index, extents, Some(program::<P, S>()), geometry, target)
            },
        }
    }
}

/// Lighting per pixel, with all that a [`Fragment`] can ask for.
fn program<P: Precision, S: FragmentShader>() -> Program<P> {
    Program {
        scale: &LaneScale::LIGHT,
        prepare: |around, material, pose, scale, room| {
            // As for a point light, positions and normals then have the world's axes.
            let totals = LightTotals { any_point: true, ..*around.totals };
            let shading = if material.shading == Shading::Toon { Shading::Toon } else { Shading::Phong };
            let around = Surroundings { totals: &totals, ..*around };
            prepare::<P, true, true>(&around, &Material { shading, ..*material }, pose, scale, room)
        },
        corners: Some(describe_and_map),
        face: Some(|patch, face, corners| {
            if patch.paint.material.shading == Shading::Flat || !patch.paint.mesh.has_normals() {
                vertices::describe_face(patch, face, corners);
            }
        }),
        draw: staged::draw::<P, custom::Custom<S>>,
    }
}

fn slack<P: Precision>(object: &Object<'_>) -> Slack {
    Slack::new::<P>(&object.mesh, object.material.shader.map_or(Fx::ZERO, |shader| shader.reach))
}

fn cull<P: Precision, const MOVES: bool>(
    plan: &mut Plan<'_, P>,
    index: usize,
    own: &mut Extent,
    meshlets: &mut [Extent],
) -> Result<(), Error> {
    let slack = plan.objects.get(index).filter(|_| MOVES).map(slack::<P>);
    plan.cull::<{ Styles::ALL.bits() }>(index, slack.as_ref(), own, meshlets)
}

/// Without a `program`, the material's own draws.
#[inline(always)]
fn draw<P: Precision, H: VertexHook, const MOVES: bool>(
    plan: &Plan<'_, P>,
    index: usize,
    extents: &[Extent],
    program: Option<Program<P>>,
    geometry: &mut Geometry<P>,
    target: &mut Target<'_, P>,
) -> Option<()> {
    let (object, mut pose) = (plan.objects.get(index)?, Pose::of(plan.objects, index, &plan.view).ok()??);
    let (slack, params) = (slack::<P>(object), object.material.shader?.params);
    if MOVES {
        pose.coarsen(&slack);
    }
    let shared = plan.renderer.code.for_shaders.as_ref()?;
    let (styles, program) = match program {
        Some(program) => (Styles::PER_PIXEL | Styles::STAGED, program),
        None => (shared.program)(plan, object)?,
    };
    let mut pass = Pass::new(
        plan,
        object,
        &pose,
        (styles, program, (shared.projection)(plan)),
        &mut geometry.object,
        target,
    );
    let camera = Vector::from(&plan.camera.position).plus(&plan.view.origin);
    pass.paint.camera.1 = camera.in_units(pass.paint.lighting.place.exponent);
    let (arrays, room, paint) = (object.mesh.arrays::<P>()?, &mut geometry.meshlet, &pass.paint);
    for (data, extent) in arrays.shares().zip(extents) {
        if !extent.area.meets(&target.area) {
            continue;
        }
        if !MOVES {
            pass.draw_meshlet::<{ Styles::ALL.bits() }>(data, extent, room, target);
            continue;
        }
        let corners = room.corners.first_chunk_mut()?;
        map_texture(paint, &data, corners);
        let moved = Moved::new(&data, &slack, |vertex, [position, normal]| {
            let uv = [0, 1].map(|axis| corners[vertex % 32].uv[axis].wrapping_sub(paint.uv_offset[axis]));
            let mut point =
                Point { position, normal, params, uv, paint, precision: core::marker::PhantomData };
            H::vertex::<P>(&mut point);
            [point.position, point.normal]
        });
        pass.draw_meshlet::<{ Styles::ALL.bits() }>(
            moved.arrays(&data).shares().next()?,
            extent,
            room,
            target,
        );
    }
    Some(())
}
