//! Encodes a model's parts as meshes on one grid.

use fixel::asset::{Grid, Mesh, MeshBuilder, Vertex};
use fixel::error::Buffer;
use fixel::math::{Fx, Vec3};
use fixel::{Error, Precision};
use glam::{DVec3, Vec2};

use super::animation::BoundVertex;
use super::cluster::cluster;
use super::split::{EdgeLimit, split};
use crate::Result;
use crate::model::Part;
use crate::topology::first_equal;
use crate::world::Object;

/// Splitting may add this many triangles to a part, and a quarter of those that it has.
const MOST_ADDED: usize = 4096;

/// The attributes that some object uses. The others are left out, and their vertices welded.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// The part is blended, so the order of its faces shows.
    pub keeps_order: bool,
    pub normals: bool,
    pub face_normals: bool,
    pub uvs: bool,
    pub alphas: bool,
    /// The pack keeps its model's rig.
    pub bindings: bool,
    /// The scene says that its model will leave the rest pose.
    pub is_posed: bool,
    /// Its meshlets are worth a longer search.
    pub regroups: bool,
}

/// Where a model's positions were rounded to.
#[derive(Clone, Copy, Debug)]
pub(super) struct ModelGrid {
    /// The model point at the meshes' origin.
    pub origin: DVec3,
    /// In model units.
    pub step: f64,
}

pub(super) struct EncodedModel {
    pub grid: ModelGrid,
    pub bounds: [DVec3; 2],
    /// The meshes are 2^this times the model's size.
    pub doublings: i32,
    pub parts: Vec<EncodedPart>,
}

pub(super) struct EncodedPart {
    /// The mesh's first word.
    pub start: usize,
    /// The furthest that a texture coordinate may have moved, in repeats.
    pub uv_error: f64,
    /// The vertices of its meshlets, if its model can move.
    pub bound_vertices: Vec<BoundVertex>,
}

/// A part as the core's builder takes it.
pub(super) struct Source {
    pub vertices: Vec<Vertex>,
    alphas: Vec<u8>,
    pub triangles: Vec<[u32; 3]>,
    breaks: Vec<u32>,
    uv_bits: u8,
    face_normals: bool,
    /// One for each vertex, if it can move.
    bound: Vec<BoundVertex>,
}

impl Source {
    /// `bound`, in the order of the `mesh` that was built from it.
    fn bound_vertices(&self, mesh: &Mesh<'_>) -> Vec<BoundVertex> {
        let mut ordered = Vec::new();
        for (at, &index) in mesh.corners().zip(self.triangles.as_flattened()) {
            let Some(&vertex) = self.bound.get(index as usize) else { break };
            ordered.resize(ordered.len().max(at + 1), vertex);
            ordered[at] = vertex;
        }
        ordered
    }

    pub fn builder(&self) -> MeshBuilder<'_> {
        MeshBuilder::new(&self.vertices, &self.triangles)
            .with_alphas(&self.alphas)
            .with_breaks(&self.breaks)
            .with_uv_bits(self.uv_bits)
            .with_face_normals(self.face_normals)
    }

    /// Appends its mesh to `words`.
    pub fn build<P: Precision>(&self, grid: Grid, words: &mut Vec<u32>) -> Result<()> {
        let (builder, start) = (self.builder().on_grid(grid), words.len());
        // Enough for nearly every mesh; the builder says how much any other takes.
        words.resize(start + 16 + 6 * self.breaks.len() + 8 * self.triangles.len(), 0);
        let mut built = builder.build::<P>(&mut words[start..]).map(|mesh| mesh.words().len());
        if let Err(Error::TooSmall { buffer: Buffer::Storage, needed }) = built {
            words.resize(start + needed, 0);
            built = builder.build::<P>(&mut words[start..]).map(|mesh| mesh.words().len());
        }
        words.truncate(start + built?);
        Ok(())
    }

    /// Fast meshes keep 16 bits of the texture coordinates' span in each meshlet, and 20 of their size.
    pub fn uv_error<P: Precision>(&self) -> f64 {
        let span = |triangles: &[[u32; 3]], axis: usize| {
            let values = triangles
                .as_flattened()
                .iter()
                .map(|&index| self.vertices[index as usize].uv[axis].to_bits());
            let (low, high) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
            high.abs_diff(low).max(low.unsigned_abs().max(high.unsigned_abs()) / 16)
        };
        let ends = self.breaks.iter().skip(1).map(|&end| end as usize).chain([self.triangles.len()]);
        let meshlets = self.breaks.iter().zip(ends).map(|(&start, end)| &self.triangles[start as usize..end]);
        let widest = if P::FINE {
            0
        } else {
            meshlets.map(|meshlet| span(meshlet, 0).max(span(meshlet, 1))).max().unwrap_or(0)
        };
        f64::from((widest >> 16).max(1)) / f64::from(1 << self.uv_bits)
    }
}

/// Appends the meshes of an object's model to `words`.
pub(super) fn encode<P: Precision>(
    Object { model, detail, .. }: &Object,
    needs: &[Needs],
    limit: Option<EdgeLimit>,
    words: &mut Vec<u32>,
) -> Result<EncodedModel> {
    let bounds @ [low, high] = model.bounds();
    let (center, size) = ((low + high) / 2.0, (high - low).max_element());
    // The model keeps its own origin, where users expect it, unless that would cost detail.
    let origin = if center.abs().max_element() > 2.0 * size {
        super::placement::rounded(center, size)
    } else {
        DVec3::ZERO
    };
    let reach = (low - origin).abs().max((high - origin).abs()).max_element().max(1e-100);
    let doublings = 13 - reach.log2().floor() as i32;
    let factor = 2f64.powi(doublings);
    let sources: Vec<Source> = model
        .parts
        .iter()
        .zip(needs)
        .enumerate()
        .map(|(number, (part, &needs))| {
            let is_level = matches!(detail.levels.get(number), Some(Some(_)));
            let needs = Needs { regroups: !P::FINE && !is_level, ..needs };
            match limit
                .and_then(|limit| Some((split(part, limit, MOST_ADDED + part.triangles.len() / 4)?, limit)))
            {
                Some((part, limit)) => source::<P>(&part, needs, (origin, factor), limit.length),
                None => source::<P>(part, needs, (origin, factor), f64::INFINITY),
            }
        })
        .collect();
    let grid = sources
        .iter()
        .try_fold(Grid::default(), |grid, source| source.builder().grid().map(|own| grid.union(own)))?;
    let mut parts = Vec::new();
    for (number, source) in sources.iter().enumerate() {
        let start = words.len();
        let uv_error = match detail.levels.get(number) {
            Some(Some(level)) => super::level::encode::<P>(level, needs[number], (origin, factor), words)?,
            _ => source.build::<P>(grid, words).map(|()| source.uv_error::<P>())?,
        };
        let bound_vertices = if source.bound.is_empty() {
            Vec::new()
        } else {
            source.bound_vertices(&Mesh::new(&words[start..])?)
        };
        parts.push(EncodedPart { start, uv_error, bound_vertices });
    }
    let step = 2f64.powi(grid.step_bits::<P>() - 16 - doublings);
    Ok(EncodedModel { grid: ModelGrid { origin, step }, bounds, doublings, parts })
}

pub(super) fn source<P: Precision>(
    part: &Part,
    needs: Needs,
    (origin, factor): (DVec3, f64),
    meshlet_radius: f64,
) -> Source {
    let uvs = if needs.uvs { &part.uvs[..] } else { &[] };
    let uv_reach = f64::from(uvs.iter().fold(1f32, |reach, uv| reach.max(uv.abs().max_element())));
    let uv_bits = if P::FINE { (26 - uv_reach.log2().floor() as i32).clamp(1, 26) as u8 } else { 16 };
    let uv_unit = f64::from(1 << uv_bits) / 65536.0;
    let vertex = |index: usize| Vertex {
        position: super::placement::vector((part.positions[index] - origin) * factor),
        normal: if needs.normals {
            super::placement::vector(part.normals[index].as_dvec3())
        } else {
            Vec3::ZERO
        },
        uv: uvs
            .get(index)
            .unwrap_or(&Vec2::ZERO)
            .to_array()
            .map(|uv| fixel::math::fx(f64::from(uv) * uv_unit)),
        color: part
            .colors
            .get(index)
            .map_or([255; 3], |color| color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)),
    };
    let vertices: Vec<Vertex> = (0..part.positions.len()).map(vertex).collect();
    let alphas = if needs.alphas { &part.alphas[..] } else { &[] };
    let alphas: Vec<u8> = alphas.iter().map(|alpha| (alpha * 255.0 + 0.5) as u8).collect();
    let bindings = if needs.bindings { &part.bindings[..] } else { &[] };
    let bound =
        bindings.iter().zip(&part.positions).zip(&part.normals).map(|((&binding, &position), normal)| {
            BoundVertex { position, normal: needs.normals.then(|| normal.as_dvec3()), binding }
        });
    let places = first_equal(vertices.len(), |index| vertices[index].position.to_bits());
    let mut triangles = part.triangles.clone();
    if !needs.normals || uvs.len() < part.uvs.len() {
        let welded = first_equal(vertices.len(), |index| {
            let Vertex { normal, uv, color, .. } = vertices[index];
            (
                places[index],
                normal.to_bits(),
                uv.map(Fx::to_bits),
                color,
                alphas.get(index).copied(),
                bindings.get(index).copied(),
            )
        });
        triangles.as_flattened_mut().iter_mut().for_each(|index| *index = welded[*index as usize]);
    }
    let (mut triangles, mut breaks) =
        cluster(&vertices, &places, &triangles, (meshlet_radius * factor) as f32, needs.is_posed);
    if needs.regroups {
        super::regroup::regroup(&vertices, needs.is_posed, &mut triangles, &mut breaks);
    }
    if !needs.keeps_order {
        super::overdraw::outermost_first(&vertices, &mut triangles, &mut breaks);
    }
    Source {
        vertices,
        alphas,
        triangles,
        breaks,
        uv_bits,
        face_normals: needs.face_normals,
        bound: bound.collect(),
    }
}
