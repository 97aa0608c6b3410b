//! Soft alpha, from scene and model files to the picture.

use std::sync::Arc;

use fixel::asset::TexelFormat;
use fixel::pixel::Format;
use fixel::scene::{Filter, Wrap};
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::import::Importer;
use fixel_host::model::{AlphaMode, Image, Material, Model, Part};
use fixel_host::world::{Alpha, LoadOptions, Object, World};
use glam::{DVec3, Vec2};

use crate::canvas::{Mode, Picture, unpack};
use crate::shapes::{empty_world, floor, plain_object};
use crate::transparency::pane;
use crate::whole_scenes::Comparison;

const SIDE: u16 = 32;
const WHITE: [u8; 3] = [255; 3];
const ALL_MODES: [Mode; 4] = [
    Mode::FAST,
    Mode::FINE,
    Mode { format: Format::Rgb888, ..Mode::FAST },
    Mode { format: Format::Rgb565, ..Mode::FINE },
];

/// A card that fills the picture, before a white background.
fn card(part: Part, image: Option<Image>) -> World {
    let material = Material { texture: image.map(Arc::new), ..part.material.clone() };
    let uv = |at: &DVec3| Vec2::new(1.0 + at.x as f32, 1.0 - at.z as f32) / 2.0;
    let Object { model, surfaces, .. } =
        plain_object(vec![Part { uvs: part.positions.iter().map(uv).collect(), material, ..part }]);
    let objects = vec![Object { model, surfaces, ..pane(1.0, 1.0, DVec3::ONE, 1.0) }];
    World { background: DVec3::ONE, objects, ..empty_world([SIDE; 2], 90.0) }
}

fn blended(cells: u32) -> Part {
    Part { material: Material { alpha_mode: AlphaMode::Blend, ..Material::default() }, ..floor(cells) }
}

fn columns(width: usize, texel: impl Fn(usize) -> [u8; 4]) -> Image {
    Image { width, height: width, pixels: (0..width * width).map(|at| texel(at % width)).collect() }
}

#[track_caller]
fn assert_near(mode: Mode, picture: &Picture, x: u16, expected: [u8; 3]) {
    let (found, most) = (picture.color([x, SIDE / 2]), if mode.format.is_deep() { 3 } else { 12 });
    let is_near = (0..3).all(|c| found[c].abs_diff(expected[c]) <= most);
    assert!(is_near, "{mode:?}, column {x}: {found:?}, not {expected:?}");
}

#[test]
fn an_atlas_blends_only_its_glass_and_its_solid_faces_are_baked_as_opaque() {
    let atlas = columns(32, |x| if x < 20 { [255, 0, 0, 255] } else { [0, 0, 255, 128] });
    let mut world = card(blended(4), Some(atlas));
    world.objects[0].surfaces[0].wrap = [Wrap::Clamp; 2];
    for mode in ALL_MODES {
        let picture = mode.draw(&world);
        // Column 18 is solid, in a face that is partly glass.
        for (x, color) in [(4, [255, 0, 0]), (18, [255, 0, 0]), (28, [127, 127, 255])] {
            assert_near(mode, &picture, x, color);
            assert_eq!(picture.covers([x, SIDE / 2]), x < 20, "only solid texels write depth");
        }
    }
    for palette in [None, Some(4)] {
        let options = BakeOptions { format: Format::Rgb565, palette, ..BakeOptions::default() };
        let baked = bake(&world, &options).unwrap();
        let (canvas, scene) = unpack(&baked);
        assert_near(Mode::FAST, &canvas.draw(&scene, canvas.area()).unwrap(), 28, [127, 127, 255]);
        let soft = scene.objects.iter().filter(|object| object.material.soft_alpha);
        assert_eq!(Vec::from_iter(soft.map(|object| object.mesh.triangle_count())), [16]);
        assert_ne!(scene.objects[0].material.texture.unwrap().format(), TexelFormat::Rgba8888);
    }
}

#[test]
fn the_colour_under_clear_texels_leaves_no_fringe() {
    // White on white shows nothing, unless the black leaks. Larger textures are read from mipmaps, or shrunk.
    for (width, mipmaps, max_texture_side) in [(4, false, None), (100, true, None), (100, false, Some(7))] {
        let stripes = columns(width, |x| if x * 4 / width == 1 { [255; 4] } else { [0; 4] });
        let mut world = card(blended(1), Some(stripes));
        let surface = &mut world.objects[0].surfaces[0];
        (surface.filter, surface.mipmaps) = (Filter::Bilinear, mipmaps);
        for format in [Format::Rgb565, Format::Rgb888] {
            let baked =
                bake(&world, &BakeOptions { format, max_texture_side, ..BakeOptions::default() }).unwrap();
            let (canvas, scene) = unpack(&baked);
            let picture = canvas.draw(&scene, canvas.area()).unwrap();
            (0..SIDE).for_each(|x| assert_near(Mode { format, ..Mode::FAST }, &picture, x, WHITE));
        }
    }
}

#[test]
fn mipmaps_average_alpha_and_weigh_colours_by_it() {
    let stripes = columns(256, |x| if x % 2 == 0 { [255, 0, 0, 192] } else { [0, 0, 255, 64] });
    let mut world = card(blended(1), Some(stripes));
    world.objects[0].surfaces[0].mipmaps = true;
    for mode in ALL_MODES {
        // Half of (191, 0, 64), over white.
        assert_near(mode, &mode.draw(&world), 16, [223, 127, 159]);
    }
}

/// A black card whose alpha rises from 0 on the left to 1 on the right.
fn fading(cells: u32, alpha_mode: AlphaMode) -> World {
    let mut part = floor(cells);
    part.alphas = part.positions.iter().map(|at| (1.0 + at.x as f32) / 2.0).collect();
    part.material.alpha_mode = alpha_mode;
    let mut world = card(part, None);
    world.objects[0].surfaces[0].color = DVec3::ZERO;
    world
}

#[test]
fn vertex_alpha_fades_across_a_face() {
    for mode in ALL_MODES {
        let picture = mode.draw(&fading(1, AlphaMode::Blend));
        (0..SIDE).for_each(|x| assert_near(mode, &picture, x, [251 - 8 * x as u8; 3]));
    }
}

#[test]
fn simplifying_keeps_the_vertices_that_shape_the_alpha() {
    let mut world = fading(16, AlphaMode::Blend);
    let Model { parts, .. } = Arc::make_mut(&mut world.objects[0].model);
    parts[0].alphas = parts[0].positions.iter().map(|at| at.x.abs() as f32).collect();
    parts[0].uvs.clear();
    let options = BakeOptions { format: Format::Rgb888, max_triangles: Some(16), ..BakeOptions::default() };
    let baked = bake(&world, &options).unwrap();
    let (canvas, scene) = unpack(&baked);
    let picture = canvas.draw(&scene, canvas.area()).unwrap();
    (0..16).for_each(|x| assert_near(Mode::FINE, &picture, x, [8 + 16 * x as u8; 3]));
}

#[test]
fn a_mask_cuts_where_vertex_alpha_meets_its_cutoff() {
    for (cutoff, first_solid) in [(0.25, 8), (0.75, 24), (2.0, SIDE)] {
        let world = fading(3, AlphaMode::Mask { cutoff });
        for mode in ALL_MODES {
            let picture = mode.draw(&world);
            assert!(picture.pixels().all(|at| picture.covers(at) == (at[0] >= first_solid)), "{mode:?}");
        }
    }
}

#[test]
fn a_scenes_own_texture_blends_or_cuts_as_suits_it_unless_the_scene_says() {
    let folder = tempfile::tempdir().unwrap();
    let load = |alphas: [u8; 2], keys: &str| {
        // An uncompressed TGA of 2 by 1 pixels, with 8 bits of alpha.
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, 8];
        let pixels = alphas.map(|alpha| [0, 0, 200, alpha]);
        std::fs::write(folder.path().join("card.tga"), [&header, pixels.as_flattened()].concat()).unwrap();
        let object = format!(r#"{{"shape": "cube", "texture": "card.tga"{keys}}}"#);
        let path = folder.path().join("scene.json");
        std::fs::write(&path, format!(r#"{{"width": 64, "object": [{object}]}}"#)).unwrap();
        World::load(&path, &mut Importer::default(), LoadOptions::default())
    };
    let comparison = Comparison::new("a scene's texture", 2.0);
    for (alphas, keys, alpha) in [
        ([255, 255], "", Alpha::Opaque),
        ([0, 255], "", Alpha::Mask),
        ([60, 200], "", Alpha::Blend),
        ([0, 255], r#", "alpha": "blend""#, Alpha::Blend),
        ([60, 200], r#", "alpha": "mask""#, Alpha::Mask),
        ([60, 200], r#", "cutout": true"#, Alpha::Mask),
        ([60, 200], r#", "cutout": false"#, Alpha::Opaque),
    ] {
        let world = load(alphas, keys).unwrap();
        assert_eq!(world.objects[0].surfaces[0].alpha, alpha, "{alphas:?}{keys}");
        comparison.holds(&world).unwrap();
    }
    let error = load([0, 255], r#", "alpha": "mask", "cutout": true"#).unwrap_err();
    assert!(error.to_string().contains("beside `alpha`"), "{error}");
}
