//! Rasterises triangles: finds the point that each pixel's centre sees.

use std::ops::Range;
use std::sync::Arc;

use fixel::scene::{Cull, Wireframe};
use glam::{DMat3, DVec2, DVec3};

use super::Perturbation;
use super::texture::MipChain;
use crate::model::Part;
use crate::world::{Alpha, Surface, World};

/// One part of one object, posed.
pub(super) struct Mesh<'a> {
    pub part: &'a Part,
    pub surface: &'a Surface,
    texture: Arc<MipChain>,
    /// In world space.
    pub positions: Vec<DVec3>,
    /// Takes a normal from the model to the world.
    pub normal_matrix: DMat3,
    /// (x·z, y·z, z), for the screen position (x, y) in pixels and the depth z. With an orthographic
    /// camera, z is 1.
    pub projected: Vec<DVec3>,
    pub depths: Vec<f64>,
    /// -1 where the object's x or y is scaled by a negative factor, and otherwise 1.
    pub scale_signs: DVec2,
    pub perturbation: Perturbation,
}

/// A triangle that may show.
pub(super) struct Triangle<'a> {
    pub mesh: &'a Mesh<'a>,
    pub corners: [usize; 3],
    /// Whether the camera sees its front.
    pub front: bool,
    columns: Range<usize>,
    rows: Range<usize>,
}

/// The point that a pixel's centre sees.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub triangle: &'a Triangle<'a>,
    /// Perspective-correct barycentric coordinates.
    pub weights: DVec3,
    pub depth: f64,
    /// The texture's colour there, or white.
    pub texel: DVec3,
    /// How much it hides of what lies behind it, from 0 to 1.
    pub opacity: f64,
}

/// From this alpha on, a pixel of a surface with full opacity is opaque.
const OPAQUE_ALPHA: f64 = 63.0 / 64.0;

impl<'a> Mesh<'a> {
    /// Every part of every object, with the turntable at `turn` degrees.
    pub fn all(world: &'a World, turn: f64, perturbation: Perturbation) -> Vec<Self> {
        let (mut meshes, mut textures) = (Vec::new(), foldhash::HashMap::default());
        let copies = world
            .objects
            .iter()
            .enumerate()
            .filter(|(_, object)| !object.in_library)
            .flat_map(|(index, object)| object.placements().iter().map(move |&one| (index, object, one)));
        for (index, object, placement) in copies {
            let to_world = super::pose::to_world(&world.objects, index, turn) * placement;
            let normal_matrix = to_world.matrix3.inverse().transpose();
            for (part, surface) in object.model.parts.iter().zip(&object.surfaces) {
                let positions: Vec<DVec3> =
                    part.positions.iter().map(|&p| to_world.transform_point3(p)).collect();
                let (projected, depths) = project(world, &perturbation, &positions);
                let key = (surface.texture.as_ref().map(Arc::as_ptr), surface.mipmaps, surface.alpha);
                let texture =
                    Arc::clone(textures.entry(key).or_insert_with(|| Arc::new(MipChain::of(surface))));
                meshes.push(Self {
                    part,
                    surface,
                    texture,
                    positions,
                    normal_matrix,
                    projected,
                    depths,
                    scale_signs: object.scale.truncate().signum(),
                    perturbation,
                });
            }
        }
        meshes
    }

    /// The same with other `positions`.
    pub fn moved_to(&self, world: &World, positions: Vec<DVec3>) -> Self {
        let (projected, depths) = project(world, &self.perturbation, &positions);
        Self { texture: self.texture.clone(), positions, projected, depths, ..*self }
    }

    /// In world space. The front is the side from which the corners run counter-clockwise in model space.
    pub fn face_normal(&self, corners: [usize; 3]) -> DVec3 {
        let [a, b, c] = corners.map(|corner| self.part.positions[corner]);
        self.normal_matrix * (b - a).cross(c - a)
    }

    /// Positive if the camera sees the front of a face, negative if the back.
    pub fn facing(&self, world: &World, corners: [usize; 3]) -> f64 {
        self.face_normal(corners).dot(world.camera.toward_eye(self.positions[corners[0]]))
    }

    pub fn visible_triangles(&'a self, world: &World) -> impl Iterator<Item = Triangle<'a>> {
        self.triangles(world, |facing| facing > 0.0 || (facing < 0.0 && self.surface.cull == Cull::None))
    }

    /// Whichever way they face.
    pub fn all_triangles(&'a self, world: &World) -> impl Iterator<Item = Triangle<'a>> {
        self.triangles(world, |_| true)
    }

    /// Those in view for whose [`Mesh::facing`] it `shows`.
    fn triangles(&'a self, world: &World, shows: impl Fn(f64) -> bool) -> impl Iterator<Item = Triangle<'a>> {
        let faces = if self.surface.wireframe == Wireframe::All { &[][..] } else { &self.part.triangles };
        faces.iter().filter_map(move |corners| {
            let corners = corners.map(|corner| corner as usize);
            let facing = self.facing(world, corners);
            let [columns, rows] = screen_box(
                world,
                corners.map(|corner| self.projected[corner]),
                corners.map(|corner| self.depths[corner]),
            )?;
            shows(facing).then_some(Triangle { mesh: self, corners, front: facing > 0.0, columns, rows })
        })
    }
}

/// [`Mesh::projected`] and [`Mesh::depths`] for these positions.
fn project(world: &World, perturbation: &Perturbation, positions: &[DVec3]) -> (Vec<DVec3>, Vec<f64>) {
    let camera = &world.camera;
    let centre = DVec2::new(world.width as f64, world.height as f64) / 2.0 - perturbation.pixels;
    let focal = 1.0 / world.pixel_size(1.0);
    let project = |position: &DVec3| {
        let [x, y, z] =
            [camera.right, camera.up, camera.forward].map(|axis| axis.dot(position - camera.position));
        let z = if camera.orthographic.is_some() { 1.0 } else { z };
        let screen = centre * z + focal * DVec2::new(x, -y);
        let snapped = |steps: f64| (screen / z * steps).round() / steps * z;
        perturbation.subpixels.filter(|_| z > 0.0).map_or(screen, snapped).extend(z)
    };
    positions
        .iter()
        .map(|position| (project(position), camera.forward.dot(position - camera.position)))
        .unzip()
}

/// The columns and rows that hold all of a triangle's pixels, unless it is wholly out of view.
fn screen_box(world: &World, corners: [DVec3; 3], depths: [f64; 3]) -> Option<[Range<usize>; 2]> {
    if depths.iter().all(|&z| z < world.camera.clip_range()[0])
        || depths.iter().all(|&z| z > world.camera.clip_range()[1])
    {
        return None;
    }
    let span = |axis: usize, side: usize| {
        if corners.iter().all(|p| p[axis] < 0.0) || corners.iter().all(|p| p[axis] > side as f64 * p.z) {
            return None;
        }
        if corners.iter().any(|p| p.z <= 0.0) {
            // It reaches behind the eye, so its corners do not bound it.
            return Some(0..side);
        }
        let at = DVec3::from(corners.map(|p| p[axis] / p.z));
        Some(at.min_element() as usize..side.min(at.max_element().ceil() as usize))
    };
    Some([span(0, world.width)?, span(1, world.height)?])
}

/// The opaque surface that each pixel of `rows` sees, row by row. Of two surfaces at equal depth, the first stays.
pub(super) fn nearest_hits<'a>(
    world: &World,
    triangles: &'a [Triangle],
    rows: Range<usize>,
) -> Vec<Option<Hit<'a>>> {
    let mut hits: Vec<Option<Hit>> = vec![None; rows.len() * world.width];
    let opaque = triangles.iter().filter(|triangle| triangle.mesh.surface.opacity >= 1.0);
    each_hit(world, opaque, rows, |at, hit| {
        if hit.opacity >= OPAQUE_ALPHA && hits[at].is_none_or(|nearest| hit.depth < nearest.depth) {
            hits[at] = Some(hit);
        }
    });
    hits
}

/// The translucent surfaces at each pixel of `rows`, from far to near. Empty if there are none.
pub(super) fn translucent_hits<'a>(
    world: &World,
    triangles: &'a [Triangle],
    rows: Range<usize>,
) -> Vec<Vec<Hit<'a>>> {
    let (mut hits, pixels) = (Vec::<Vec<Hit>>::new(), rows.len() * world.width);
    let translucent = triangles
        .iter()
        .filter(|Triangle { mesh, .. }| mesh.surface.opacity < 1.0 || mesh.surface.alpha == Alpha::Blend);
    each_hit(world, translucent, rows, |at, hit| {
        if hit.opacity < OPAQUE_ALPHA || hit.triangle.mesh.surface.opacity < 1.0 {
            hits.resize_with(pixels, Vec::new);
            hits[at].push(hit);
        }
    });
    hits.iter_mut().for_each(|layers| layers.sort_by(|a, b| b.depth.total_cmp(&a.depth)));
    hits
}

/// Visits each fragment of `triangles` in `rows` that passes the alpha test, with its pixel's index.
pub(super) fn each_hit<'a>(
    world: &World,
    triangles: impl Iterator<Item = &'a Triangle<'a>>,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, Hit<'a>),
) {
    for triangle in triangles.filter(|t| t.rows.start < rows.end && rows.start < t.rows.end) {
        let [a, b, c] = triangle.corners.map(|corner| triangle.mesh.projected[corner]);
        let volume = (b - a).cross(c - a).dot(a);
        // Each is positive on the inner side of one edge. Swapping an edge's ends negates it exactly, so
        // two triangles never disagree about a pixel on the edge that they share.
        let edges = [b.cross(c), c.cross(a), a.cross(b)].map(|edge| edge * volume.signum());
        let mesh = triangle.mesh;
        let uvs =
            triangle.corners.map(|corner| mesh.part.uvs.get(corner).copied().unwrap_or_default().as_dvec2());
        let alphas = if mesh.surface.alpha == Alpha::Blend { &mesh.part.alphas[..] } else { &[] };
        let alphas = triangle.corners.map(|corner| alphas.get(corner).map_or(1.0, |&alpha| alpha.into()));
        let interpolate = |weights: DVec3| uvs[0] * weights.x + uvs[1] * weights.y + uvs[2] * weights.z;
        for y in triangle.rows.start.max(rows.start)..triangle.rows.end.min(rows.end) {
            for x in triangle.columns.clone() {
                let centre = DVec3::new(x as f64 + 0.5, y as f64 + 0.5, 1.0);
                if !edges.iter().all(|&edge| covers(edge, centre)) {
                    continue;
                }
                let edge_values = DVec3::from(edges.map(|edge| edge.dot(centre)));
                let weights = edge_values / edge_values.element_sum();
                let depth = weights.dot(triangle.corners.map(|corner| triangle.mesh.depths[corner]).into());
                let derivatives = [0, 1].map(|axis| {
                    let steps = DVec3::from(edges.map(|edge| edge[axis]));
                    interpolate((steps - weights * steps.element_sum()) / edge_values.element_sum())
                });
                if (world.camera.clip_range()[0]..=world.camera.clip_range()[1]).contains(&depth)
                    && let Some(texel) = mesh.texture.sample(
                        mesh.surface,
                        interpolate(weights),
                        derivatives,
                        &mesh.perturbation,
                    )
                {
                    let opacity = mesh.surface.opacity * texel.w * weights.dot(alphas.into());
                    visit(
                        (y - rows.start) * world.width + x,
                        Hit { triangle, weights, depth, texel: texel.truncate(), opacity },
                    );
                }
            }
        }
    }
}

/// The top-left rule: a centre exactly on an edge is inside if the triangle lies to its right or, for a
/// horizontal edge, below it.
fn covers(edge: DVec3, centre: DVec3) -> bool {
    (edge.dot(centre), edge.x, edge.y) > (0.0, 0.0, 0.0)
}
