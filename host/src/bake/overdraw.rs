//! Orders a mesh's meshlets so that the depth test rejects more pixels before they are shaded.

use fixel::asset::Vertex;
use glam::DVec3;

use crate::topology::area_normal;

/// Puts first the meshlets that lie furthest out from the mesh's centre, along their own normals. From any side, those
/// tend to hide the others. `breaks` are where the meshlets start, before and after.
pub(super) fn outermost_first(vertices: &[Vertex], triangles: &mut Vec<[u32; 3]>, breaks: &mut Vec<u32>) {
    let point = |index: u32| DVec3::from(vertices[index as usize].position.to_bits().map(f64::from));
    let center = triangles.iter().map(|triangle| point(triangle[0])).sum::<DVec3>() / triangles.len() as f64;
    // The mean distance of the faces' planes from the centre, weighted by area.
    let distance = |meshlet: &[[u32; 3]]| {
        let (mut sum, mut area) = (0.0, f64::MIN_POSITIVE);
        for corners in meshlet.iter().map(|triangle| triangle.map(point)) {
            let normal = area_normal(corners);
            (sum, area) = (sum + normal.dot(corners[0] - center), area + normal.length());
        }
        // Rounded, so that meshlets in one plane keep their order: of two equal depths, the later shows.
        (sum / area / 65536.0).round() as i64
    };
    let ends = breaks.iter().skip(1).map(|&end| end as usize).chain([triangles.len()]);
    let mut meshlets: Vec<_> =
        breaks.iter().zip(ends).map(|(&start, end)| &triangles[start as usize..end]).collect();
    meshlets.sort_by_cached_key(|meshlet| -distance(meshlet));
    let starts =
        meshlets.iter().scan(0, |next, meshlet| Some(std::mem::replace(next, *next + meshlet.len() as u32)));
    *breaks = starts.collect();
    *triangles = meshlets.concat();
}
