//! Works out the normals that a file lacks.

use glam::{DVec3, Vec3};

use super::soup::{Corner, Smoothing, Soup, Triangle};
use crate::topology::{Buckets, DisjointSets};

/// The cosine of 40°. Faces that meet at a sharper angle, such as a chamfer's 45°, keep a hard edge.
const CREASE_COSINE: f64 = 0.766;
/// The cosine of 0.1°, so that the flat triangles of a plane share vertices though rounding tilts them.
const PLANE_COSINE: f64 = 0.999_998_5;

/// The least cosine between neighbours that share a normal. In a smoothing group, all do.
fn least_cosine(smoothing: Smoothing) -> Option<f64> {
    match smoothing {
        Smoothing::BY_ANGLE => Some(CREASE_COSINE),
        Smoothing::FLAT => Some(PLANE_COSINE),
        _ => None,
    }
}

/// Gives each corner without a usable normal the area-weighted mean of the faces that it is smooth
/// with. `places` gives equal positions one number. Below, a "place" is such a welded position.
pub(super) fn fill_in(soup: &mut Soup, places: &[u32]) {
    let is_missing =
        |corner: &Corner| soup.normals.get(corner.normal as usize).is_none_or(|&n| n == Vec3::ZERO);
    if !soup.triangles().any(|triangle| triangle.corners.iter().any(is_missing)) {
        return;
    }
    let place_of = |corner: &Corner| places[corner.position as usize];

    // Most places are smooth all round, and their normal needs no adjacency.
    let mut made = shared_normals(soup, places);
    let given = soup.normals.len() as u32;
    let mut creased: Vec<&mut Triangle> = Vec::new();
    for triangle in soup.groups.iter_mut().flat_map(|group| &mut group.triangles) {
        for corner in triangle.corners.iter_mut().filter(|corner| is_missing(corner)) {
            corner.normal = given + place_of(corner);
        }
        if triangle.corners.iter().any(|corner| made[place_of(corner) as usize] == Vec3::ZERO) {
            creased.push(triangle);
        }
    }

    let corners = creased.iter().flat_map(|triangle| &triangle.corners).map(place_of).zip(0..);
    let corners_at =
        Buckets::new(places.len(), corners.filter(|&(place, _)| made[place as usize] == Vec3::ZERO));
    let (mut wedges, mut smoother) = (Vec::new(), Smoother::default());
    for place in 0..places.len() as u32 {
        wedges.clear();
        wedges.extend(corners_at.get(place).iter().map(|&corner| {
            let (triangle, corner) = (corner as usize / 3, corner as usize % 3);
            let Triangle { corners, smoothing } = *creased[triangle];
            let neighbours = [1, 2].map(|step| place_of(&corners[(corner + step) % 3]));
            let area_normal = creased[triangle].area_normal(&soup.positions);
            Wedge { triangle, corner, smoothing, neighbours, area_normal }
        }));
        wedges.sort_by_key(|wedge| wedge.smoothing);
        for wedges in wedges.chunk_by(|a, b| a.smoothing == b.smoothing) {
            for (wedge, normal) in wedges.iter().zip(smoother.normals(wedges)) {
                let corner = &mut creased[wedge.triangle].corners[wedge.corner];
                if corner.normal >= given {
                    if made.last() != Some(&normal) {
                        made.push(normal);
                    }
                    corner.normal = given + made.len() as u32 - 1;
                }
            }
        }
    }
    soup.normals.append(&mut made);
}

/// For each place, the normal that all its faces share, or zero if there may be a crease.
fn shared_normals(soup: &Soup, places: &[u32]) -> Vec<Vec3> {
    let mut means = vec![(DVec3::ZERO, Smoothing::default()); places.len()];
    soup.triangles().for_each(|triangle| {
        let area_normal = triangle.area_normal(&soup.positions);
        for place in triangle.look_up(places) {
            let (sum, smoothing) = &mut means[place as usize];
            (*sum, *smoothing) = (*sum + area_normal, triangle.smoothing);
        }
    });
    means.iter_mut().for_each(|(sum, _)| *sum = sum.normalize_or_zero());
    soup.triangles().for_each(|triangle| {
        let area_normal = triangle.area_normal(&soup.positions);
        // Faces within half the crease angle of their mean have no crease between them.
        let half_angle = |cosine| (f64::midpoint(1.0, cosine) * area_normal.length_squared()).sqrt();
        let least = least_cosine(triangle.smoothing).map_or(f64::MIN, half_angle);
        for place in triangle.look_up(places) {
            let (mean, smoothing) = &mut means[place as usize];
            if *smoothing != triangle.smoothing || mean.dot(area_normal) < least {
                *mean = DVec3::ZERO;
            }
        }
    });
    means.iter().map(|(mean, _)| mean.as_vec3()).collect()
}

/// A triangle's corner at the place being worked on.
struct Wedge {
    triangle: usize,
    corner: usize,
    smoothing: Smoothing,
    /// The places at the far ends of its two edges.
    neighbours: [u32; 2],
    area_normal: DVec3,
}

/// Buffers that are kept from one place to the next.
#[derive(Default)]
struct Smoother {
    /// Each edge's far place and its wedge.
    edges: Vec<(u32, u32)>,
    patches: DisjointSets,
    sums: Vec<DVec3>,
}

impl Smoother {
    /// The normal of each of `wedges`, which share a place and a smoothing.
    fn normals(&mut self, wedges: &[Wedge]) -> impl Iterator<Item = Vec3> {
        self.patches.reset(wedges.len());
        match least_cosine(wedges[0].smoothing) {
            Some(cosine) => self.join_across_soft_edges(wedges, cosine),
            None => (1..wedges.len() as u32).for_each(|at| self.patches.join(0, at)),
        }
        self.sums.clear();
        self.sums.resize(wedges.len(), DVec3::ZERO);
        for (wedge, at) in wedges.iter().zip(0..) {
            self.sums[self.patches.root(at) as usize] += wedge.area_normal;
        }
        wedges.iter().zip(0..).map(|(wedge, at)| {
            // The two sides of a sheet cancel out.
            let mean = self.sums[self.patches.root(at) as usize].try_normalize();
            mean.unwrap_or_else(|| wedge.area_normal.normalize_or(DVec3::Y)).as_vec3()
        })
    }

    fn join_across_soft_edges(&mut self, wedges: &[Wedge], least_cosine: f64) {
        self.edges.clear();
        self.edges
            .extend(wedges.iter().zip(0..).flat_map(|(wedge, at)| wedge.neighbours.map(|far| (far, at))));
        self.edges.sort_unstable();
        for sharing in self.edges.chunk_by(|a, b| a.0 == b.0) {
            for (rank, &(_, a)) in sharing.iter().enumerate() {
                // Two-sided surfaces put four faces on an edge. The bound keeps the work linear.
                for &(_, b) in sharing[rank + 1..].iter().take(3) {
                    let [one, other] = [a, b].map(|at| wedges[at as usize].area_normal);
                    if one.dot(other) > least_cosine * (one.length_squared() * other.length_squared()).sqrt()
                    {
                        self.patches.join(a, b);
                    }
                }
            }
        }
    }
}
