//! Rays, picking and bounds, against a plain `f64` ray caster and against drawn pictures.

use std::cell::Cell;

use fixel::live::{ColorRamp, HeightField};
use fixel::math::{Bounds, Fx, Vec3, fx};
use fixel::pack::Units;
use fixel::pixel::Format;
use fixel::scene::{Camera, Cull, Object, Overlap, Ray, Scene};
use fixel::{Extent, Fast, Fine, Rect, Renderer, Workspace};
use fixel_host::render::{HeapScene, scene_of};
use fixel_host::world::World;
use glam::{DMat3, DVec3};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::canvas::Mode;
use crate::extreme_scene::{ExtremeScene, bits};
use crate::levels::random_level;
use crate::math::{fixed, floats};
use crate::random_scene::RandomScene;
use crate::runner::{Bound, Noise, check, magnitude};
use crate::shapes::{empty_world, floor, focal_length, plain_object, rounded_cube};

/// A triangle in a pack's units, counter-clockwise from its front.
struct Triangle {
    object: usize,
    corners: [DVec3; 3],
    two_sided: bool,
    /// How far rounding may move it.
    tolerance: f64,
}

impl Triangle {
    fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize()
    }

    /// How far `point` lies inside each edge, at the least.
    fn inset(&self, point: DVec3) -> f64 {
        let of_edge = |i: usize| {
            let (from, to) = (self.corners[i], self.corners[(i + 1) % 3]);
            self.normal().cross((to - from).normalize()).dot(point - from)
        };
        (0..3).map(of_edge).fold(f64::MAX, f64::min)
    }

    fn distance(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal()).abs().max(-self.inset(point))
    }

    /// The least and the most distance of a hit that no rounding can turn into a miss.
    fn sure_hit(&self, origin: DVec3, direction: DVec3) -> Option<[f64; 2]> {
        let cosine = -self.normal().dot(direction);
        let distance = (origin - self.corners[0]).dot(self.normal()) / cosine;
        let doubt = self.tolerance / cosine.abs();
        let is_sure = (self.two_sided || cosine > 0.0) && self.inset(origin + direction * distance) > doubt;
        (is_sure && distance > doubt).then_some([distance - doubt, distance + doubt])
    }
}

/// Vertices may move by `share` of their object's size, and a few steps of `Fx`.
fn triangles(world: &World, units: Units, share: f64) -> Vec<Triangle> {
    let (mut all, factor) = (Vec::new(), 2f64.powi(units.doublings));
    let objects = world.objects.iter().enumerate();
    for (index, object, placement) in
        objects.flat_map(|(index, own)| own.placements().iter().map(move |one| (index, own, one)))
    {
        let to_world = object.to_world(0.0) * *placement;
        let place = |point: DVec3| (to_world.transform_point3(point) - DVec3::from(units.origin)) * factor;
        let reach = object
            .model
            .parts
            .iter()
            .flat_map(|part| &part.positions)
            .fold(0.0, |most, at| at.length().max(most));
        let stretch = to_world
            .matrix3
            .to_cols_array_2d()
            .map(|axis| DVec3::from(axis).length())
            .into_iter()
            .fold(0.0, f64::max);
        let tolerance = share * reach * stretch * factor + 4.0 / 65536.0;
        for (part, surface) in object.model.parts.iter().zip(&object.surfaces) {
            all.extend(part.triangles.iter().map(|corners| {
                let [a, b, c] = corners.map(|corner| place(part.positions[corner as usize]));
                let corners = if to_world.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
                Triangle { object: index, corners, two_sided: surface.cull == Cull::None, tolerance }
            }));
        }
    }
    all
}

/// Casts rays between random triangles and their surroundings, and counts misses and hits.
struct RayCheck {
    point: Bound,
    normal: Bound,
    outcomes: [Cell<u32>; 2],
}

impl RayCheck {
    fn new(name: &str) -> Self {
        Self {
            point: Bound::new(format!("{name}: a hit's distance from its triangle, in tolerances"), 1.0),
            normal: Bound::new(
                format!("{name}: a hit's normal, in tolerances over the triangle's width"),
                2.0,
            ),
            outcomes: Default::default(),
        }
    }

    fn holds(&self, scene: &HeapScene<'_>, triangles: &[Triangle], noise: &mut Noise) -> TestCaseResult {
        let mut near_a_triangle = |spread: f64| {
            let triangle = &triangles[(noise.next() * triangles.len() as f64) as usize];
            let [a, b, c] = triangle.corners;
            fixed(
                a.lerp(b, noise.next()).lerp(c, noise.next()) + noise.vector(-spread..spread) * a.distance(b),
            )
        };
        let (from, to) = (near_a_triangle(6.0), near_a_triangle(0.5));
        let (ray, direction) = match from.x.to_bits() % 4 {
            0 => (Ray::down(from), DVec3::NEG_Y),
            1 => (Ray::between(from, to), floats(to - from).normalize()),
            _ => (Ray::new(from, to - from), floats(to - from).normalize()),
        };
        let sure_hits = triangles.iter().filter_map(|triangle| triangle.sure_hit(floats(from), direction));
        let (length, hit) = (ray.length.to_num::<f64>(), scene.raycast(ray));
        let furthest = sure_hits.map(|[_, most]| most).filter(|&most| most < length).reduce(f64::min);
        self.outcomes[usize::from(hit.is_some())].update(|count| count + 1);
        let Some(hit) = hit else {
            prop_assert_eq!(furthest, None, "{:?} missed", ray);
            return Ok(());
        };
        let (point, distance) = (floats(hit.point), hit.distance.to_num::<f64>());
        prop_assert!(distance <= furthest.unwrap_or(length), "{ray:?} passed a surface: {hit:?}");
        prop_assert!(point.distance(floats(from) + direction * distance) < 2e-5 + distance * 1e-8, "{hit:?}");
        prop_assert!(floats(hit.normal).dot(direction) < 1e-4, "{hit:?} faces away");
        let own = || triangles.iter().filter(|triangle| scene.is_part_of(hit.object, triangle.object));
        let error = |triangle: &Triangle| triangle.distance(point) / triangle.tolerance;
        self.point.holds(own().map(error).fold(f64::MAX, f64::min), (ray, hit))?;
        let normal_error = |triangle: &Triangle| {
            let turned = triangle.two_sided && triangle.normal().dot(floats(hit.normal)) < 0.0;
            let error = floats(if turned { -hit.normal } else { hit.normal }).distance(triangle.normal());
            let width = 3.0 * triangle.inset(triangle.corners.iter().sum::<DVec3>() / 3.0);
            (error - 2e-5).max(0.0) * width / triangle.tolerance
        };
        let touched = own().filter(|triangle| error(triangle) <= 1.0);
        self.normal.holds(touched.map(normal_error).fold(f64::MAX, f64::min), (ray, hit))
    }

    fn saw_both(&self) -> bool {
        self.outcomes.iter().all(|count| count.get() > 500)
    }
}

#[test]
fn a_ray_meets_the_first_surface_in_its_way() {
    for (mode, share) in [(Mode::FAST, 3e-4), (Mode::FINE, 1e-5)] {
        let rays = RayCheck::new(mode.name());
        check(100, (RandomScene::any(), any::<u32>()), |(random, seed)| {
            let (world, noise) = (random.world(), &mut Noise(seed));
            let baked = mode.bake(&world);
            let (scene, triangles) =
                (scene_of(&baked.pack()).unwrap(), triangles(&world, baked.pack().units(), share));
            (0..40).try_for_each(|_| rays.holds(&scene, &triangles, noise))
        });
        assert!(rays.saw_both());
    }
}

#[test]
fn bounds_hold_every_vertex_and_are_those_of_the_turned_box() {
    let bound = Bound::new("an object's bounds, in tolerances", 1.0);
    check(200, (RandomScene::any(), Mode::any(), any::<u32>()), |(random, mode, seed)| {
        let (world, noise) = (random.world(), &mut Noise(seed));
        let baked = mode.bake(&world);
        let (scene, units) = (scene_of(&baked.pack()).unwrap(), baked.pack().units());
        let all = triangles(&world, units, 3e-4);
        // The bake lets what lies past the far plane leave the range of `Fx`, where a box is cut off.
        prop_assume!(
            all.iter().flat_map(|triangle| triangle.corners).all(|at| at.abs().max_element() < 32_767.0)
        );
        let mut union = Bounds::EMPTY;
        for (index, object) in world.objects.iter().enumerate() {
            let (found, own) =
                (scene.bounds_of(index), || all.iter().filter(|triangle| triangle.object == index));
            let tolerance = own().next().unwrap().tolerance;
            for corner in own().flat_map(|triangle| triangle.corners) {
                let outside = (floats(found.min) - corner).max(corner - floats(found.max));
                bound.holds(outside.max_element() / tolerance, "a vertex")?;
            }
            // Both shapes lie evenly around their origin.
            let half = object.model.parts[0].positions.iter().fold(DVec3::ZERO, |most, at| most.max(*at));
            let size = object.to_world(0.0).matrix3.abs() * half * 2f64.powi(units.doublings + 1);
            let excess = floats(found.max) - floats(found.min) - size;
            bound.holds(excess.max_element() / 2.0 / tolerance, "the size")?;
            union = union.union(found);
        }
        prop_assert_eq!(scene.bounds(), union);
        for _ in 0..20 {
            let (center, size) = (floats(union.center()), floats(union.size()));
            let probe = Bounds::around(
                fixed(center + size * noise.vector(-0.7..0.7)),
                fixed(size * noise.next() / 4.0),
            );
            let expected = (0..scene.objects.len()).filter(|&index| scene.bounds_of(index).overlaps(probe));
            prop_assert_eq!(
                scene.overlapping(probe).map(|overlap| overlap.object).collect::<Vec<_>>(),
                expected.collect::<Vec<_>>()
            );
        }
        Ok(())
    });
}

#[test]
fn picking_names_the_object_that_is_drawn_in_the_pixel() {
    let (wrong, covered) = (Bound::new("pixels that pick another object, as a share", 0.004), Cell::new(0));
    let height = prop::option::weighted(0.3, magnitude(2.0..8.0));
    check(60, (RandomScene::any(), height, 0..4u8), |(random, orthographic, quarter_turns)| {
        let mut world = random.unscaled_world();
        (world.camera.orthographic, world.background) = (orthographic, DVec3::ZERO);
        world.tonemap = fixel::scene::ToneMap::None;
        for (object, color) in world.objects.iter_mut().zip(DVec3::AXES) {
            let mut parts = object.model.parts.clone();
            parts[0].colors.clear();
            let (plain, cull) = (plain_object(parts), object.surfaces[0].cull);
            (object.model, object.surfaces) = (plain.model, plain.surfaces);
            (object.surfaces[0].color, object.surfaces[0].cull) = (color, cull);
        }
        let baked = Mode::FINE.bake(&random.units.apply(world));
        let scene = scene_of(&baked.pack()).unwrap();
        let renderer = Renderer::<Fine>::new(48, 36, Format::Rgb888).turned(quarter_turns);
        let mut extents = vec![Extent::EMPTY; scene.extent_count()];
        let plan = renderer.plan(&scene, &mut extents).unwrap();
        let (colors, depths) = plan.buffer_lens(Rect::sized(48, 36));
        let (mut color, mut depth) = (vec![0; colors], vec![0; depths]);
        let bytes =
            plan.draw(plan.area(), &mut Workspace::new(), &mut color, &mut depth).unwrap().into_bytes();
        let mut mistakes = 0;
        for (at, drawn) in (0..).zip(bytes.chunks(3)) {
            let (pixel, drawn) = ([at % 48, at / 48], drawn.iter().position(|&channel| channel > 127));
            let hit = plan.pick(pixel);
            prop_assert_eq!(hit, renderer.pick(&scene, pixel));
            mistakes += u32::from(hit.map(|hit| hit.object) != drawn);
            if let Some(shown_at) = hit.and_then(|hit| plan.project(hit.point)) {
                prop_assert_eq!(shown_at, pixel);
                covered.update(|count| count + 1);
            }
        }
        wrong.holds(f64::from(mistakes) / (48.0 * 36.0), quarter_turns)
    });
    assert!(covered.get() > 20_000);
}

#[test]
fn no_ray_falls_between_triangles_or_tiles() {
    check(60, (Mode::any(), magnitude(0.5..50.0), 1..9u32, 0.0..7.0), |(mode, half, cells, turn)| {
        let (mut world, axes) = (empty_world([64, 64], 60.0), DMat3::from_rotation_y(turn));
        world.camera.position = DVec3::new(0.0, half, 8.0 * half);
        for [x, z] in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
            let mut tile = plain_object(vec![floor(cells)]);
            (tile.position, tile.axes, tile.scale) =
                (axes * DVec3::new(x, 0.0, z) * half, axes, DVec3::splat(half));
            world.objects.push(tile);
        }
        let baked = mode.bake(&world);
        let (scene, units, reach) = (scene_of(&baked.pack()).unwrap(), baked.pack().units(), cells as i32);
        for (x, z) in (1 - reach..reach).flat_map(|x| (1 - reach..reach).map(move |z| (x, z))) {
            let corner = axes * DVec3::new(x.into(), 0.0, z.into()) * 2.0 * half / f64::from(cells);
            let level = units.point(corner.x, 0.0, corner.z);
            // From above, and from the very ground.
            for point in [level + units.offset(0.0, half, 0.0), level] {
                let height = scene.ground_height(point);
                prop_assert!(
                    height.is_some_and(|height| height.dist(level.y) <= 2 * Fx::DELTA),
                    "{x} {z} {height:?}"
                );
            }
        }
        Ok(())
    });
}

#[test]
fn a_ray_follows_parents_and_passes_what_is_hidden_or_ignored() {
    let mut world = empty_world([64, 64], 60.0);
    (world.objects, world.camera.position) = (vec![plain_object(vec![rounded_cube(2, 0.0)])], DVec3::Z * 9.0);
    let baked = Mode::FAST.bake(&world);
    let mut scene = scene_of(&baked.pack()).unwrap();
    let cube = scene.objects[0];
    scene.objects.push(Object { position: Vec3::of(0.0, 3.0, 0.0), scale: Vec3::ONE * fx(2.0), ..cube });
    scene.objects.push(Object { position: Vec3::of(0.0, 5.0, 0.0), parent: Some(1), ..cube });
    let ray = Ray::down(Vec3::of(0.5, 100.0, 0.5));
    let top = |hit: Option<fixel::scene::Hit>| hit.map(|hit| (hit.object, hit.point.y));
    assert_eq!(top(scene.raycast(ray)), Some((2, fx(15.0))));
    assert_eq!(top(scene.raycast_ignoring(ray, |object| object == 2)), Some((1, fx(5.0))));
    assert_eq!(top(scene.raycast_ignoring(ray, |object| object == 1)), Some((0, fx(1.0))));
    assert_eq!(scene.raycast(ray.within(fx(84.9))), None);
    assert_eq!(scene.raycast(Ray::new(ray.origin, Vec3::ZERO)), None);
    assert_eq!(scene.bounds_of(1), Bounds { min: Vec3::of(-2.0, 1.0, -2.0), max: Vec3::of(2.0, 15.0, 2.0) });
    assert!(scene.is_part_of(2, 1) && !scene.is_part_of(2, 0));
    scene.objects[1].visible = false;
    assert_eq!(top(scene.raycast(ray)), Some((0, fx(1.0))));
    assert_eq!((scene.bounds(), scene.bounds_of(1)), (cube.mesh.bounds(), Bounds::EMPTY));
}

#[test]
fn any_values_give_an_answer_and_never_an_overflow() {
    let hits = Cell::new(0);
    let vector = || prop::array::uniform3(bits()).prop_map(Vec3::from_bits);
    let questions = (vector(), vector(), [bits(), bits()]);
    check(3_000, (ExtremeScene::any(), Mode::any(), questions), |(extreme, mode, (a, b, pixel))| {
        let words = &mut Default::default();
        let Ok(mut scene) = extreme.build(mode, words) else { return Ok(()) };
        let renderer = Renderer::<Fast>::new(64, 48, Format::Rgb565);
        let inside = scene.bounds().center();
        let rays = [pixel, [32, 24]].map(|pixel| renderer.ray_through(&scene.camera, pixel));
        for ray in rays.into_iter().chain([Ray::new(a, b), Ray::between(a, inside), Ray::down(inside)]) {
            if let Some(hit) = scene.raycast(ray) {
                prop_assert!(
                    (Fx::ZERO..=ray.length).contains(&hit.distance) && hit.object < scene.objects.len()
                );
                hits.update(|count| count + 1);
            }
        }
        prop_assert!(scene.overlapping(Bounds::around(a, b)).count() <= scene.objects.len());
        scene.camera.fit(scene.bounds(), pixel.map(|side| side as u16));
        Ok(())
    });
    assert!(hits.get() > 500, "{hits:?}");
}

#[test]
fn a_ray_meets_the_first_piece_of_a_level() {
    for (mode, share) in [(Mode::FAST, 4e-4), (Mode::FINE, 4e-4)] {
        let rays = RayCheck::new(mode.name());
        check(20, (random_level(), any::<u32>()), |(world, seed)| {
            let (baked, noise) = (mode.bake(&world), &mut Noise(seed));
            let (scene, triangles) =
                (scene_of(&baked.pack()).unwrap(), triangles(&world, baked.pack().units(), share));
            prop_assert!(scene.objects[0].mesh.is_level());
            (0..100).try_for_each(|_| rays.holds(&scene, &triangles, noise))
        });
        assert!(rays.saw_both());
    }
}

#[test]
fn a_box_finds_the_pieces_of_a_level_that_it_overlaps() {
    let found = Cell::new(0);
    check(20, (random_level(), any::<u32>()), |(world, seed)| {
        let (baked, noise) = (Mode::FAST.bake(&world), &mut Noise(seed));
        let (scene, triangles) =
            (scene_of(&baked.pack()).unwrap(), triangles(&world, baked.pack().units(), 4e-4));
        let everywhere = Bounds { min: Vec3::splat(Fx::MIN), max: Vec3::splat(Fx::MAX) };
        let pieces = Vec::from_iter(scene.overlapping(everywhere));
        prop_assert_eq!(
            pieces.len(),
            world.objects.iter().map(|object| object.placements().len()).sum::<usize>()
        );
        for _ in 0..30 {
            let triangle = &triangles[(noise.next() * triangles.len() as f64) as usize];
            let half = triangle.tolerance
                + triangle.corners[0].distance(triangle.corners[1]) * noise.within(0.0..2.0);
            let probe = Bounds::around(fixed(triangle.corners[0]), fixed(DVec3::splat(half)));
            let overlaps = Vec::from_iter(scene.overlapping(probe));
            prop_assert!(overlaps.iter().any(|overlap| overlap.object == triangle.object));
            prop_assert!(
                overlaps.iter().all(|overlap| pieces.contains(overlap) && overlap.bounds.overlaps(probe))
            );
            // A turned level's boxes along the world's axes have corners that no piece fills.
            let holds_vertex =
                |piece: &&Overlap| piece.bounds.contains(probe.center()) && piece.object == triangle.object;
            prop_assert!(pieces.iter().filter(holds_vertex).any(|piece| overlaps.contains(piece)));
            found.update(|count| count + pieces.len() - overlaps.len());
        }
        Ok(())
    });
    assert!(found.get() > 5_000, "most pieces are left out: {found:?}");
}

#[test]
fn picking_meets_a_level_of_detail_within_a_pixel_of_the_true_surface() {
    let (bound, coarse) =
        (Bound::new("a picked point's distance from the surface, in pixels", 1.0), Cell::new(0));
    check(12, (magnitude(4.0..60.0), 0.3..1.0), |(distance, roundness)| {
        let mut world = empty_world([64, 64], 60.0);
        world.objects.push(plain_object(vec![rounded_cube(12, roundness)]));
        (world.objects[0].position, world.objects[0].detail.lod) = (DVec3::NEG_Z * distance, Some(0.5));
        let (baked, renderer) = (Mode::FAST.bake(&world), Renderer::<Fast>::new(64, 64, Format::Rgb565));
        let (scene, units) = (scene_of(&baked.pack()).unwrap(), baked.pack().units());
        let triangles = triangles(&world, units, 0.0);
        let pixel_size = units.length(distance / focal_length(&world)).to_num::<f64>();
        for pixel in (24..40).flat_map(|x| (24..40).map(move |y| [x, y])) {
            let Some(hit) = renderer.pick(&scene, pixel) else { continue };
            let gap = triangles
                .iter()
                .map(|triangle| triangle.distance(floats(hit.point)))
                .fold(f64::MAX, f64::min);
            bound.holds(gap / pixel_size, pixel)?;
            let exact = scene.raycast(renderer.ray_through(&scene.camera, pixel).with_spread(Fx::ZERO));
            coarse.update(|count| count + u32::from(exact != Some(hit)));
        }
        Ok(())
    });
    assert!(coarse.get() > 100);
}

#[test]
fn the_ground_of_a_live_mesh_is_that_of_its_last_update() {
    let (mut storage, space) =
        ([0; HeightField::words(17, 17)], Bounds::around(Vec3::ZERO, Vec3::of(8.0, 4.0, 8.0)));
    let mut field = HeightField::new::<Fast>(17, 17, space, &mut storage).unwrap();
    let scene = Scene::new(Camera::DEFAULT, [field.object()], ());
    for slope in [0.25, -0.125] {
        let ramp = ColorRamp::THERMAL.over(fx(-4.0), fx(4.0));
        field.update(&ramp, |column, row| fx(slope * (column + row) as f64 - 16.0 * slope));
        for [x, z] in [[0.0, 0.0], [-7.3, 2.0], [5.5, 6.1]] {
            let height = scene.ground_height(Vec3::of(x, 9.0, z)).unwrap();
            assert!(height.dist(fx(slope * (x + z))) < fx(0.002), "{height} at {x}, {z}");
        }
    }
}
