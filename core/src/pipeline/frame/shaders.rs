//! Connects a user's [`Shader`] to the pipeline.
//!
//! All of this is reached only through the shader's own [`Route`], so no other program links it.

use core::any::Any;

use bytemuck::Pod;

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
use crate::scene::shader::{LiveValue, Shader};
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
    /// Its place in its meshlet.
    vertex: usize,
    around: &'a Surroundings<'a, P>,
}

/// What the vertices of one meshlet share.
struct Surroundings<'a, P: Precision> {
    object: &'a Object<'a>,
    stored: &'a MeshletData<'a, P>,
    indices: &'a [u16],
    sampler: custom::VertexSampler<'a>,
}

impl<'a, P: Precision> Point<'a, P> {
    /// Its index in the list that its mesh was built from. `None` unless that was built
    /// [`with_indices`](crate::asset::MeshBuilder::with_indices).
    #[inline(always)]
    pub fn index(&self) -> Option<usize> {
        self.around.indices.get(self.vertex).map(|&index| index.into())
    }

    /// The material's [`ShaderData::of`](crate::shader::ShaderData::of), as the type that it was given in.
    #[inline(always)]
    pub fn data<T: Pod>(&self) -> &'a [T] {
        self.around.object.material.shader_data.fixed()
    }

    /// The material's [`ShaderData::Live`](crate::shader::ShaderData::Live), or an empty slice.
    #[inline(always)]
    pub fn values(&self) -> &'a [LiveValue] {
        self.around.object.material.shader_data.live()
    }

    /// Its texture coordinates.
    #[inline(always)]
    pub fn uv(&self) -> [Fx; 2] {
        let Surroundings { object, stored, .. } = self.around;
        let (base, shift) = stored.meshlet.uv_base_and_shift();
        let offset = stored.uvs.get(self.vertex).map_or([0; 2], |uv| uv.map(Into::<i32>::into));
        custom::coordinates(
            &object.mesh,
            each!(|axis in 0, 1| base[axis].wrapping_add(offset[axis] << shift)),
        )
    }

    /// The material's texture at `uv`, or white if it has none.
    #[inline(always)]
    pub fn sample(&self, uv: [Fx; 2]) -> Color {
        let Surroundings { object, sampler, .. } = self.around;
        sampler.at::<P>(&object.material, &object.mesh, uv)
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
pub(super) fn vertex_source<'a, P: Precision>(object: &Object<'a>) -> VertexSource<'a, P> {
    let moved = |shader: &Shader| {
        Some(VertexSource::Moved(
            CoarseGrid::new::<P>(&object.mesh, shader.reach, shader.axes),
            shader.route()?.move_vertices?,
            object.mesh.indices(),
        ))
    };
    object.material.active_shader().and_then(moved).unwrap_or(VertexSource::Stored)
}

/// A [`MoveVertices`] for the hook `H`.
fn move_vertices<P: Precision, H: VertexHook>(
    object: &Object<'_>,
    grid: &CoarseGrid,
    (stored, indices): (&MeshletData<'_, P>, &[u16]),
    draw: &mut dyn FnMut(&MeshletData<'_, P>),
) {
    let params = object.material.shader.map_or([Fx::ZERO; 4], |shader| shader.params);
    let sampler = custom::VertexSampler::of(&object.material, &object.mesh);
    let (around, mut moved) =
        (&Surroundings { object, stored, indices, sampler }, Displaced::new(stored, grid));
    moved.fill(stored, grid, |vertex, [position, normal]| {
        let mut point = Point { position, normal, params, vertex, around };
        H::vertex::<P>(&mut point);
        [point.position, point.normal]
    });
    draw(&moved.replace_in(stored));
}
