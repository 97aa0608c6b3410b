//! Works out the normals that a file lacks.

use glam::{DVec3, Vec3};

use super::soup::{Smoothing, Soup};
use crate::topology::{Buckets, DisjointSets};

/// Faces that meet at a sharper angle keep a hard edge. It is below the 45° of a chamfer.
const CREASE_DEGREES: f64 = 40.0;

/// A triangle's corner at the place being worked on.
#[derive(Clone, Copy)]
struct Wedge {
    /// Three times the triangle's number, plus the corner's.
    corner: u32,
    smoothing: Smoothing,
    /// The places at the far ends of its two edges.
    neighbours: [u32; 2],
    area_normal: DVec3,
    /// Zero if the triangle has no area.
    direction: DVec3,
}

/// Gives each corner without a usable normal the area-weighted mean of the faces that it is smooth
/// with. `places` maps positions that are equal to the same number.
pub(super) fn fill_in(soup: &mut Soup, places: &[u32]) {
    let given = soup.normals.len();
    let is_missing =
        |normals: &[Vec3], index: u32| index as usize >= given || normals[index as usize] == Vec3::ZERO;
    if !soup
        .triangles()
        .flat_map(|triangle| &triangle.corners)
        .any(|corner| is_missing(&soup.normals, corner.normal))
    {
        return;
    }
    let mut triangles: Vec<_> = soup.groups.iter_mut().flat_map(|group| &mut group.triangles).collect();
    let corners = triangles.iter().flat_map(|triangle| &triangle.corners);
    let corners_at =
        Buckets::new(places.len(), corners.map(|corner| places[corner.position as usize]).zip(0..));

    let (mut wedges, mut smoother) = (Vec::new(), Smoother::default());
    for place in 0..places.len() as u32 {
        wedges.clear();
        wedges.extend(corners_at.get(place).iter().map(|&corner| {
            let triangle = &triangles[corner as usize / 3];
            let neighbours =
                [1, 2].map(|step| places[triangle.corners[(corner as usize + step) % 3].position as usize]);
            let area_normal = triangle.area_normal(&soup.positions);
            let direction = area_normal.normalize_or_zero();
            Wedge { corner, smoothing: triangle.smoothing, neighbours, area_normal, direction }
        }));
        wedges.sort_by_key(|wedge| wedge.smoothing);
        for wedges in wedges.chunk_by(|a, b| a.smoothing == b.smoothing) {
            smoother.smooth(wedges, |wedge, normal| {
                let corner = &mut triangles[wedge.corner as usize / 3].corners[wedge.corner as usize % 3];
                if is_missing(&soup.normals, corner.normal) {
                    if soup.normals[given..].last() != Some(&normal) {
                        soup.normals.push(normal);
                    }
                    corner.normal = soup.normals.len() as u32 - 1;
                }
            });
        }
    }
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
    /// Calls `assign` with the normal of each of `wedges`, which share a place and a smoothing.
    fn smooth(&mut self, wedges: &[Wedge], mut assign: impl FnMut(&Wedge, Vec3)) {
        let mean = wedges.iter().map(|wedge| wedge.area_normal).sum::<DVec3>().try_normalize();
        let (degrees, is_grouped) = match wedges[0].smoothing {
            Smoothing::BY_ANGLE => (CREASE_DEGREES, false),
            // The triangles of a plane still share vertices, though rounding tilts them.
            Smoothing::FLAT => (0.1, false),
            _ => (CREASE_DEGREES, true),
        };
        let cosine = degrees.to_radians().cos();
        // Faces within half the crease angle of their mean have no crease between them.
        let half_cosine = f64::midpoint(1.0, cosine).sqrt();
        if let Some(mean) = mean
            && (is_grouped || wedges.iter().all(|wedge| wedge.direction.dot(mean) >= half_cosine))
        {
            return wedges.iter().for_each(|wedge| assign(wedge, mean.as_vec3()));
        }

        self.edges.clear();
        self.edges
            .extend(wedges.iter().zip(0..).flat_map(|(wedge, at)| wedge.neighbours.map(|far| (far, at))));
        self.edges.sort_unstable();
        self.patches.reset(wedges.len());
        for sharing in self.edges.chunk_by(|a, b| a.0 == b.0) {
            for (rank, &(_, a)) in sharing.iter().enumerate() {
                // Two-sided surfaces put four faces on an edge. The bound keeps the work linear.
                for &(_, b) in sharing[rank + 1..].iter().take(3) {
                    if wedges[a as usize].direction.dot(wedges[b as usize].direction) >= cosine {
                        self.patches.join(a, b);
                    }
                }
            }
        }
        self.sums.clear();
        self.sums.resize(wedges.len(), DVec3::ZERO);
        for (wedge, at) in wedges.iter().zip(0..) {
            self.sums[self.patches.root(at) as usize] += wedge.area_normal;
        }
        for (wedge, at) in wedges.iter().zip(0..) {
            let normal = self.sums[self.patches.root(at) as usize].try_normalize();
            assign(wedge, normal.or(mean).unwrap_or(DVec3::Y).as_vec3());
        }
    }
}
