//! Materials, textures and samplers.

use fixel::scene::{Cull, Filter, Shading, Wrap};
use fixel_host::import::Importer;
use fixel_host::model::{AlphaMode, Lighting, Material};
use fixel_host::reference;
use fixel_host::world::{LoadOptions, World};
use glam::{DVec3, Vec2, Vec3};
use image::ImageFormat;
use serde_json::{Value, json};

use super::{add_floats, add_texture, data_uri, edited, import, primitive};
use crate::{Folder, encode};

fn material(source: Value) -> Material {
    import(|document| document["materials"][0] = source).parts.remove(0).material
}

/// Loads `scene`, whose objects may name the edited square as `a.gltf`.
fn world(scene: Value, edit: impl FnOnce(&mut Value)) -> World {
    let folder = Folder::new();
    folder.write("a.gltf", edited(edit));
    World::load(&folder.write("a.json", scene.to_string()), &mut Importer::default(), LoadOptions::default())
        .unwrap()
}

#[test]
fn linear_colours_become_srgb() {
    let model = import(|document| document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(3));
    assert!(model.parts[0].material.color.unwrap().abs_diff_eq(DVec3::new(1.0, 0.5, 0.0), 0.002));
    assert!(model.parts[0].colors[0].abs_diff_eq(Vec3::new(1.0, 0.0, 0.5), 0.002));
}

#[test]
fn the_alpha_mode_decides_what_alpha_means() {
    for (mode, given, alphas, opacity) in [
        ("OPAQUE", [100, 200], [255, 255], 1.0),
        ("MASK", [100, 200], [100, 200], 1.0),
        ("BLEND", [100, 255], [100, 255], 0.8),
        ("BLEND", [102, 102], [255, 255], 0.32),
    ] {
        let image = encode(&given.map(|alpha| [9, 9, 9, alpha]), ImageFormat::Png);
        let mut model = import(|document| {
            document["materials"][0]["alphaMode"] = json!(mode);
            document["images"][0]["uri"] = json!(data_uri(&image));
        });
        let material = model.parts.remove(0).material;
        assert_eq!(material.texture.unwrap().pixels, alphas.map(|alpha| [9, 9, 9, alpha]), "{mode}");
        assert_eq!(material.opacity as f32, opacity, "{mode}");
    }
}

#[test]
fn pixel_art_stays_sharp_unless_the_scene_says_otherwise() {
    let folder = Folder::new();
    folder.write(
        "a.gltf",
        edited(|document| {
            document["samplers"] = json!([{"magFilter": 9728}]);
            document["textures"][0]["sampler"] = json!(0);
        }),
    );
    for (style, filter) in [(json!({}), Filter::Nearest), (json!({"filter": "bilinear"}), Filter::Bilinear)] {
        let scene =
            folder.write("a.json", json!({"object": [{"path": "a.gltf"}], "render": style}).to_string());
        let world = World::load(&scene, &mut Importer::default(), LoadOptions::default()).unwrap();
        assert_eq!(world.objects[0].surfaces[0].filter, filter);
    }
}

#[test]
fn a_texture_transform_moves_the_uvs() {
    let model = import(|document| {
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
            json!({"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 2]}});
    });
    assert_eq!(model.parts[0].uvs[3], Vec2::new(2.5, 0.75));
}

#[test]
fn each_axis_has_its_own_wrap_mode() {
    let model = import(|document| {
        document["samplers"] = json!([{"wrapS": 33648, "wrapT": 33071}]);
        document["textures"][0]["sampler"] = json!(0);
    });
    assert_eq!(model.parts[0].material.wrap, [Wrap::Mirror, Wrap::Clamp]);
}

#[test]
fn vertex_alpha_counts_unless_the_material_is_opaque() {
    for (mode, alphas) in [("OPAQUE", &[][..]), ("BLEND", &[0.0, 0.25, 0.5, 1.0])] {
        let model = import(|document| {
            document["materials"][0] = json!({"alphaMode": mode});
            let colors = [0.0, 0.25, 0.5, 1.0].map(|alpha| [1.0, 1.0, 1.0, alpha]);
            primitive(document)["attributes"]["COLOR_0"] = add_floats(document, &colors);
        });
        assert_eq!(model.parts[0].alphas, alphas);
    }
}

#[test]
fn a_cutoff_without_a_texture_keeps_or_hides_the_whole_surface() {
    for (alpha, cutoff, opacity) in
        [(0.4, 0.5, 0.0), (0.5, 0.5, 1.0), (0.4, 0.25, 1.0), (0.0, 0.0, 1.0), (1.0, 1.1, 0.0)]
    {
        let base = json!({"baseColorFactor": [1, 1, 1, alpha]});
        let found =
            material(json!({"alphaMode": "MASK", "alphaCutoff": cutoff, "pbrMetallicRoughness": base}));
        assert_eq!(
            (found.opacity, found.alpha_mode),
            (opacity, AlphaMode::Opaque),
            "{alpha} against {cutoff}"
        );
    }
}

#[test]
fn a_texture_is_cut_at_its_materials_cutoff() {
    // The factor's alpha of 0.8 brings the texels to 0.31 and 0.63.
    for (cutoff, alphas) in [(0.3, [255, 255]), (0.35, [0, 255]), (0.7, [0, 0])] {
        let world = world(json!({"object": [{"path": "a.gltf"}]}), |document| {
            document["materials"][0]["alphaMode"] = json!("MASK");
            document["materials"][0]["alphaCutoff"] = json!(cutoff);
        });
        let texture = world.objects[0].surfaces[0].texture.clone().unwrap();
        assert_eq!(texture.pixels, alphas.map(|alpha| [9, 9, 9, alpha]), "{cutoff}");
    }
}

#[test]
fn the_material_decides_culling_unless_the_scene_does() {
    for (is_double_sided, style, cull) in [
        (false, json!({}), Cull::Back),
        (true, json!({}), Cull::None),
        (true, json!({"cull": "back"}), Cull::Back),
        (false, json!({"cull": "none"}), Cull::None),
    ] {
        let scene = json!({"object": [{"path": "a.gltf"}], "render": style});
        let world = world(scene, |document| document["materials"][0]["doubleSided"] = json!(is_double_sided));
        assert_eq!(world.objects[0].surfaces[0].cull, cull);
    }
}

#[test]
fn a_closed_bare_model_keeps_its_back_faces_only_if_they_can_show() {
    for (mode, cull) in [("OPAQUE", Cull::Back), ("MASK", Cull::None), ("BLEND", Cull::None)] {
        let text = edited(|document| {
            document["materials"][0]["doubleSided"] = json!(true);
            document["materials"][0]["alphaMode"] = json!(mode);
            // The square and its own back make a closed sheet.
            document["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "scale": [1, 1, -1]}]);
        });
        let mut folder = Folder::new();
        let world =
            World::load(&folder.write("a.gltf", text), &mut folder.importer, LoadOptions::default()).unwrap();
        assert_eq!(world.objects[0].surfaces[0].cull, cull, "{mode}");
    }
}

#[test]
fn an_unlit_material_yields_only_to_its_objects_own_shading() {
    let objects = json!([{"path": "a.gltf"}, {"path": "a.gltf", "render": {"shading": "flat"}}]);
    let world = world(json!({"object": objects, "render": {"shading": "toon"}}), |document| {
        document["materials"][0]["extensions"] = json!({"KHR_materials_unlit": {}});
    });
    assert_eq!([0, 1].map(|at| world.objects[at].surfaces[0].shading), [Shading::Unlit, Shading::Flat]);
}

#[test]
fn transmission_makes_glass_that_its_volume_tints() {
    let glass = |factor: f64, volume: Value| {
        let transmission = json!({"transmissionFactor": factor});
        material(
            json!({"extensions": {"KHR_materials_transmission": transmission, "KHR_materials_volume": volume}}),
        )
    };
    assert_eq!([0.0, 0.5, 1.0].map(|factor| glass(factor, json!({})).opacity as f32), [1.0, 0.6, 0.2]);
    let red =
        glass(1.0, json!({"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [1, 0, 0]}));
    assert_eq!((red.color, red.opacity), (Some(DVec3::X), 0.6));
}

#[test]
fn a_transmission_map_leaves_the_frame_of_a_window_opaque() {
    let model = import(|document| {
        let map = add_texture(document, &[[0, 0, 0, 255], [255, 0, 0, 255]]);
        document["materials"][0] = json!({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": map}}});
    });
    let material = &model.parts[0].material;
    assert_eq!((material.alpha_mode, material.opacity), (AlphaMode::Blend, 1.0));
    assert_eq!(material.texture.as_ref().unwrap().pixels, [[255; 4], [255, 255, 255, 51]]);
}

/// Draws the square at two pixels, one for each texel of its textures, under an ambient light.
fn glowing(base: [[u8; 3]; 2], emissive: [[u8; 3]; 2], light: f64, edit: fn(&mut Value)) -> Vec<[u8; 3]> {
    let scene = json!({
        "width": 2, "height": 1,
        "camera": {"position": [1, 0.4, 3], "look_at": [1, 0.4, 0], "orthographic": 1},
        "object": [{"path": "a.gltf", "scale": [2, 1, 1]}],
        "light": [{"type": "AmbientLight", "color": light}],
        "render": {"tonemap": "none", "filter": "nearest"},
    });
    let world = world(scene, |document| {
        let [base, emissive] =
            [base, emissive].map(|row| add_texture(document, &row.map(|[r, g, b]| [r, g, b, 255])));
        document["materials"][0] = json!({"pbrMetallicRoughness": {"baseColorTexture": base}, "emissiveFactor": [1, 1, 1], "emissiveTexture": emissive});
        edit(document);
    });
    reference::render(&world, 0, 1, None).as_chunks().0.to_vec()
}

#[test]
fn an_emissive_texture_shines_in_the_dark_while_the_rest_is_lit() {
    let (wall, lamp, black) = ([200, 100, 40], [250, 220, 30], [0; 3]);
    for (light, lit_wall) in [(0.0, black), (0.5, [100, 50, 20]), (1.0, wall)] {
        assert_eq!(glowing([wall, black], [black, lamp], light, |_| {}), [lit_wall, lamp]);
        assert_eq!(glowing([black; 2], [wall, lamp], light, |_| {}), [wall, lamp]);
    }
}

#[test]
fn emission_and_albedo_in_one_texel_add_up_in_average_light() {
    let found = glowing([[200, 0, 0], [20, 0, 0]], [[0, 26, 0], [0, 200, 0]], 0.65, |_| {});
    assert_eq!(found, [[130, 26, 0], [13, 200, 0]]);
}

#[test]
fn an_emissive_texture_may_have_its_own_coordinates() {
    let found = glowing([[0; 3]; 2], [[255, 0, 0], [0, 0, 255]], 1.0, |document| {
        document["materials"][0]["emissiveTexture"]["texCoord"] = json!(1);
        let mirrored = add_floats(document, &[[1., 1.], [0., 1.], [1., 0.], [0., 0.]]);
        primitive(document)["attributes"]["TEXCOORD_1"] = mirrored;
    });
    assert_eq!(found, [[0, 0, 255], [255, 0, 0]]);
}

#[test]
fn only_triangles_that_both_glow_and_reflect_are_drawn_twice() {
    let model = import(|document| {
        let emissive = add_texture(document, &[[0, 0, 0, 255], [255; 4]]);
        document["materials"][0] = json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": emissive});
        // The first triangle stays in the dark texel, and the second reaches the bright one.
        primitive(document)["attributes"]["TEXCOORD_0"] =
            add_floats(document, &[[0., 0.], [0.4, 0.], [0., 1.], [1., 1.]]);
    });
    let parts = model
        .parts
        .iter()
        .map(|part| (part.material.lighting, part.material.alpha_mode, part.triangles.len()));
    let mask = AlphaMode::Mask { cutoff: 0.5 };
    assert_eq!(
        Vec::from_iter(parts),
        [(Lighting::Emissive, mask, 1), (Lighting::Lit, mask, 1), (Lighting::Lit, AlphaMode::Opaque, 1)]
    );
}
