//! Connects a user's [`Shader`] to the pipeline.
//!
//! All of this is reached only through the shader's own [`Route`], so no other program links it.

use core::any::Any;
use core::marker::PhantomData;

use super::choice::Program;
use crate::Precision;
use crate::asset::MeshletData;
use crate::math::{Fx, Vec3, each};
pub use crate::pipeline::shade::batch::custom::{Fragment, FragmentShader};
use crate::pipeline::shade::batch::{self, custom};
use crate::pipeline::shade::lighting::{Environment, LightTotals, prepare};
use crate::pipeline::shade::vertices::{pass_face_normal, pass_normals};
use crate::pipeline::vertex::{CoarseGrid, Displaced, MoveVertices, VertexSource};
use crate::pixel::Color;
use crate::scene::shader::Shader;
use crate::scene::{Material, Object, Shading};

/// Moves a mesh's vertices as it is drawn.
pub trait VertexHook: 'static {
    /// Changes the position and the normal of `point`. It runs once in each band that the vertex can
    /// reach, and must give the same answer each time.
    fn vertex<P: Precision>(point: &mut Point<'_, P>);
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
    object: &'a Object<'a>,
    precision: PhantomData<P>,
}

impl<P: Precision> Point<'_, P> {
    /// Its texture coordinates.
    pub fn uv(&self) -> [Fx; 2] {
        custom::coordinates(&self.object.mesh, self.uv)
    }

    /// The material's texture at `uv`, or white if it has none.
    pub fn sample(&self, uv: [Fx; 2]) -> Color {
        custom::sample::<P>(&self.object.material, &self.object.mesh, uv)
    }
}

/// A shader's code, for one precision.
pub(crate) struct Route<P: Precision> {
    move_vertices: Option<MoveVertices<P>>,
    /// Without it, the material's own shading draws.
    program: Option<Program<P>>,
}

impl Shader {
    /// `None` if it was compiled for the other precision.
    pub(super) fn route<P: Precision>(&self) -> Option<&'static Route<P>> {
        (self.route as &dyn Any).downcast_ref()
    }
}

impl<P: Precision> Route<P> {
    pub const fn vertex<H: VertexHook>() -> Self {
        Self { move_vertices: Some(move_vertices::<P, H>), program: None }
    }

    /// Light per pixel, with all that a [`Fragment`] can ask for.
    pub const fn fragment<S: FragmentShader>() -> Self {
        let program = Program {
            prepare: |environment, material, pose, scale, room| {
                // As for a point light, positions and normals then have the world's axes.
                let totals = &LightTotals { any_point: true, ..*environment.totals };
                let shading = if material.shading.has_steps() { Shading::Toon } else { Shading::Phong };
                prepare::<P, true>(
                    &Environment { totals, ..*environment },
                    &Material { shading, ..*material },
                    pose,
                    scale,
                    room,
                )
            },
            vertex_shader: Some(pass_normals),
            face_shader: Some(|context, face, vertices| {
                if context.state.material.shading.is_flat() || !context.state.mesh.has_normals() {
                    pass_face_normal(context, face, vertices);
                }
            }),
            reads_uv: true,
            per_pixel: true,
            ..Program::drawing(batch::draw::<P, custom::Custom<S>>)
        };
        Self { move_vertices: None, program: Some(program) }
    }

    pub const fn both<H: VertexHook, S: FragmentShader>() -> Self {
        Self { program: Self::fragment::<S>().program, ..Self::vertex::<H>() }
    }
}

/// The program of an object's fragment shader, if it has one.
pub(super) fn program<P: Precision>(object: &Object<'_>) -> Option<Program<P>> {
    object.material.active_shader()?.route()?.program
}

/// Where an object's vertices come from.
#[inline(never)]
pub(super) fn vertex_source<P: Precision>(object: &Object<'_>) -> VertexSource<'static, P> {
    let moved = |shader: &Shader| {
        Some(VertexSource::Moved(
            CoarseGrid::new::<P>(&object.mesh, shader.reach),
            shader.route()?.move_vertices?,
        ))
    };
    object.material.active_shader().and_then(moved).unwrap_or(VertexSource::Stored)
}

/// A [`MoveVertices`] for the hook `H`.
fn move_vertices<P: Precision, H: VertexHook>(
    object: &Object<'_>,
    grid: &CoarseGrid,
    stored: &MeshletData<'_, P>,
    draw: &mut dyn FnMut(&MeshletData<'_, P>),
) {
    let params = object.material.shader.map_or([Fx::ZERO; 4], |shader| shader.params);
    let (base, shift) = stored.meshlet.uv_base_and_shift();
    let moved = Displaced::new(stored, grid, |vertex, [position, normal]| {
        let offset = stored.uvs.get(vertex).map_or([0; 2], |uv| uv.map(Into::into));
        let uv = each!(|axis in 0, 1| base[axis].wrapping_add(offset[axis] << shift));
        let mut point = Point { position, normal, params, uv, object, precision: PhantomData };
        H::vertex::<P>(&mut point);
        [point.position, point.normal]
    });
    draw(&moved.replace_in(stored));
}
