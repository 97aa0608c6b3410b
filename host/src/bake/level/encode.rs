//! Writes a level in the form that the core reads.

use fixel::Precision;
use fixel::asset::level::{self, Axes, Counts, DetailRecord, Node, PieceRecord};
use fixel::asset::{Grid, Mesh};
use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3};

use super::Level;
use super::cells::cells;
use super::chain::Lod;
use super::tree::Tree;
use crate::Result;
use crate::bake::meshes::{Needs, Source, source};
use crate::bake::placement::{rounded, vector};
use crate::model::Aabb;
use crate::topology::longest_axis;

/// A shape's meshes have its point `p` at `(p - origin) · factor`.
type Frame = (DVec3, f64);

/// The tables and meshes so far. The bounds of details count from the first mesh.
#[derive(Default)]
struct Writer {
    details: Vec<DetailRecord>,
    axes: Vec<Axes>,
    known_axes: HashMap<Vec<u8>, u32>,
    meshes: Vec<u32>,
    has_paint: bool,
    uv_error: f64,
}

/// Appends `level` to `words`, and returns the furthest that a texture coordinate may have moved. In `frame`, all of it
/// lies within the reach of a level's grid.
pub(in crate::bake) fn encode<P: Precision>(
    level: &Level,
    needs: Needs,
    (origin, factor): Frame,
    words: &mut Vec<u32>,
) -> Result<f64> {
    let (mut writer, mut pieces, mut triangles) = (Writer::default(), Vec::new(), 0);
    let to_grid = DAffine3::from_scale(DVec3::splat(factor)) * DAffine3::from_translation(-origin);
    for (chain, placements) in &level.shapes {
        let bounds = Aabb::of(&chain[0].smooth);
        let size = bounds.size().max_element().max(1e-100);
        let frame = (rounded(bounds.center(), size), 2f64.powi(13 - size.log2().ceil() as i32));
        let most_stretch =
            placements.iter().map(|placement| longest_axis(placement.matrix3)).fold(0.0, f64::max);
        let detail = writer.details.len() as u32;
        writer.add_chain::<P>(chain, needs, frame, most_stretch * factor / level.tolerance)?;
        for placement in placements.iter() {
            let share = longest_axis(placement.matrix3) / most_stretch;
            let placed = to_grid * DAffine3 { matrix3: without_noise(placement.matrix3), ..*placement };
            let position = vector(placed.transform_point3(frame.0)).to_bits();
            let axes = writer.add_axes(placed.matrix3 / frame.1, share);
            // The margin covers the rounding of its vertices.
            pieces.push((bounds.grown(size / 8192.0).moved(&placed), PieceRecord { position, axes, detail }));
        }
        triangles += chain[0].smooth.triangles.len() * placements.len();
    }
    let Tree { items, nodes } = Tree::new(pieces);
    let mut tables: Vec<u32> = bytemuck::pod_collect_to_vec(&Vec::from_iter(nodes.into_iter().map(node)));
    tables.extend(bytemuck::must_cast_slice(&Vec::from_iter(items.iter().map(|item| item.1))));
    tables.extend(bytemuck::must_cast_slice(&writer.axes));

    let Writer { mut details, meshes, axes, has_paint, uv_error, .. } = writer;
    let mesh_at = |start: u32| Mesh::new(&meshes[start as usize..]);
    let smooth =
        details.iter().map(|detail| mesh_at(detail.bounds[0])).collect::<std::result::Result<Vec<_>, _>>()?;
    let first_mesh = level::HEAD_WORDS + tables.len() + size_of_val(&details[..]) / 4;
    details.iter_mut().flat_map(|detail| &mut detail.bounds).for_each(|bound| *bound += first_mesh as u32);
    let counts = Counts {
        words: (first_mesh + meshes.len()) as u32,
        pieces: items.len() as u32,
        axes: axes.len() as u32,
        details: details.len() as u32,
        triangles: triangles.try_into().unwrap_or(u32::MAX),
    };
    words.extend(level::head(smooth.into_iter(), has_paint, 0, counts));
    words.extend(tables.iter().chain(bytemuck::must_cast_slice(&details)).chain(&meshes));
    Ok(uv_error)
}

impl Writer {
    /// `error_scale` takes an error to the level's grid.
    fn add_chain<P: Precision>(
        &mut self,
        chain: &[Lod],
        needs: Needs,
        frame: Frame,
        error_scale: f64,
    ) -> Result<()> {
        let sources = Vec::from_iter(chain.iter().map(|lod| {
            [(&lod.smooth, needs), (&lod.painted, Needs::default())]
                .map(|(part, needs)| source::<P>(part, needs, frame, f64::INFINITY))
        }));
        let grid = (sources.as_flattened().iter())
            .try_fold(Grid::default(), |grid, source| source.builder().grid().map(|own| grid.union(own)))?;
        for (number, (lod, [smooth, painted])) in chain.iter().zip(&sources).enumerate() {
            let start = self.meshes.len();
            smooth.build::<P>(grid, &mut self.meshes)?;
            let middle = self.meshes.len();
            painted.build::<P>(grid, &mut self.meshes)?;
            let end = self.meshes.len();
            self.meshes.extend(bytemuck::pod_collect_to_vec::<_, u32>(&paints(lod, painted)));
            let meshes = [Mesh::new(&self.meshes[start..])?, Mesh::new(&self.meshes[middle..])?];
            let cells: Vec<u32> = bytemuck::pod_collect_to_vec(&cells::<P>(meshes));
            self.meshes.extend(cells);
            self.has_paint |= !painted.triangles.is_empty();
            self.uv_error = self.uv_error.max(smooth.uv_error::<P>());
            self.details.push(DetailRecord {
                error: (lod.error * error_scale * 65536.0) as i32,
                flags: (u32::from(lod.is_one_sided) * DetailRecord::ONE_SIDED)
                    | (u32::from(number + 1 < chain.len()) * DetailRecord::HAS_COARSER),
                bounds: [start, middle, end, self.meshes.len()].map(|at| at as u32),
            });
        }
        Ok(())
    }

    fn add_axes(&mut self, linear: DMat3, stretch: f64) -> u32 {
        let longest = linear.to_cols_array().into_iter().fold(0.0, |most: f64, entry| most.max(entry.abs()));
        let exponent = longest.log2().floor() as i32 - 29;
        let rows = (linear.transpose() / 2f64.powi(exponent)).to_cols_array_2d();
        let axes = Axes {
            rows: rows.map(|row| row.map(|entry| entry.round() as i32)),
            exponent: exponent as i16,
            mirrors: (linear.determinant() < 0.0).into(),
            stretch: (stretch * 65536.0).ceil() as i32,
        };
        *self.known_axes.entry(bytemuck::bytes_of(&axes).to_vec()).or_insert_with(|| {
            self.axes.push(axes);
            self.axes.len() as u32 - 1
        })
    }
}

/// The colour and the normal of each painted face, in the order of the mesh.
fn paints(lod: &Lod, mesh: &Source) -> Vec<[[u8; 3]; 2]> {
    let key = |triangle: &[u32; 3]| triangle.map(|at| mesh.vertices[at as usize].position.to_bits());
    let by_corners: HashMap<_, _> = lod.painted.triangles.iter().map(key).zip(&lod.paints).collect();
    let bytes = |triangle| {
        let paint = by_corners[&key(triangle)];
        let [color, normal] = [paint.color, paint.normal].map(|vector| vector.to_array());
        [
            color.map(|level| (level * 255.0).round() as u8),
            normal.map(|part| (part * 127.0).round() as i8 as u8),
        ]
    };
    mesh.triangles.iter().map(bytes).collect()
}

/// A quarter turn that a file gives as a quaternion is off in its last digits. Neighbours need it exact.
fn without_noise(axes: DMat3) -> DMat3 {
    let step = 2f64.powi(longest_axis(axes).log2().round() as i32 - 10);
    let round = DMat3::from_cols_array(&axes.to_cols_array().map(|entry| (entry / step).round() * step));
    if axes.abs_diff_eq(round, step / 512.0) { round } else { axes }
}

fn node(bounds: Aabb) -> Node {
    let limit = f64::from((1 << level::REACH_BITS) - 1);
    let center = bounds.center().round().clamp(DVec3::splat(-limit), DVec3::splat(limit));
    let half = (bounds.high - center).max(center - bounds.low);
    let radius = (half.length() / 32.0).ceil().clamp(1.0, (limit / 16.0).floor()) * 32.0;
    let [x, y, z] = (half * 32.0 / radius).ceil().to_array().map(|side| (side as u32).clamp(1, 32) - 1);
    Node {
        center: center.to_array().map(|part| part as i16),
        radius: radius as u16,
        sides: x | y << 5 | z << 10,
    }
}
