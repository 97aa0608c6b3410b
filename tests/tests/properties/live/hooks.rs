//! Vertex hooks that look up their vertex in the program's data.

use fixel::asset::{MeshBuilder, Vertex};
use fixel::live::HeightField;
use fixel::math::{Fx, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Scene};
use fixel::shader::{Fragment, FragmentShader, LiveValue, Point, Shader, ShaderData, VertexHook};
use fixel::{Changes, Error, Extent, Fast, Fine, Precision, Renderer};
use fixel_host::model::Part;
use glam::DVec3;

use super::meshes::{RANGE, Stage, for_seeds, vertices};
use super::{fixed, picture};
use crate::runner::Noise;
use crate::shapes::floor;

/// Moves a vertex by its live value, or else takes its position and its normal from fixed data.
struct HeightMap;

impl VertexHook for HeightMap {
    fn vertex<P: Precision>(point: &mut Point<'_, P>) {
        let Some(index) = point.index() else { return };
        if let Some(height) = point.values().get(index) {
            point.position += Vec3::ONE * height.get();
        } else if let Some(&[position, normal]) = point.data::<[Vec3; 2]>().get(index) {
            (point.position, point.normal) = (position, normal);
        }
    }
}

#[test]
fn a_hook_moves_each_vertex_by_its_own_entry_in_any_meshlet() {
    fn test<P: Precision>(noise: &mut Noise) {
        let (stage, flat, mut words) = (Stage::new(noise), floor(9), vec![0; 4096]);
        let list = vertices(&flat);
        let mesh =
            MeshBuilder::new(&list, &flat.triangles).with_indices(true).build::<P>(&mut words).unwrap();
        assert!(mesh.meshlet_count() > 3);

        // The material is made before the values are set. Moves are clamped to the reach, and to the y axis.
        let heights = [const { LiveValue::new(Fx::ZERO) }; 100];
        let shader = Shader::vertex::<P, HeightMap>(fx(0.3));
        let along_y = Some(shader.along([false, true, false]));
        let material =
            Material { shader: along_y, shader_data: ShaderData::Live(&heights), ..stage.material };
        let mut part = flat.clone();
        for (position, height) in part.positions.iter_mut().zip(&heights) {
            height.set(fx(noise.within(-0.4..0.4)));
            position.y = height.get().to_num::<f64>().clamp(-0.3, 0.3);
        }
        stage.assert_shows::<P>(mesh, material, &part);

        let part = Part {
            positions: flat.positions.iter().map(|&at| at + noise.vector(-0.1..0.1)).collect(),
            normals: (0..100).map(|_| (DVec3::Y + noise.vector(-0.5..0.5)).normalize().as_vec3()).collect(),
            ..flat
        };
        let data = Vec::from_iter(
            part.positions.iter().zip(&part.normals).map(|(&at, normal)| [at, normal.as_dvec3()].map(fixed)),
        );
        let material =
            Material { shader: Some(shader), shader_data: ShaderData::of(&data), ..stage.material };
        stage.assert_shows::<P>(mesh, material, &part);
    }
    for_seeds(8, &[test::<Fast>, test::<Fine>]);
}

/// Shows the first entry of either kind of data as red or green.
struct FirstEntry;

impl FragmentShader for FirstEntry {
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
        let red = fragment.data().first().copied().unwrap_or_default();
        Color::new(red, fragment.values().first().map_or(Fx::ZERO, LiveValue::get), Fx::ZERO)
    }
}

#[test]
fn a_fragment_reads_data_and_changes_sees_it() {
    let (corners, mut words) = ([-Vec3::X, Vec3::X, Vec3::Y].map(Vertex::at), [0; 32]);
    let mesh = MeshBuilder::new(&corners, &[[0, 1, 2]]).build::<Fast>(&mut words).unwrap();
    let material = Material { shader: Some(Shader::fragment::<Fast, FirstEntry>()), ..Material::default() };
    let (fixed, live) = ([fx(100.0)], [LiveValue::new(fx(100.0))]);
    let camera = Camera::looking_at(Vec3::of(0.0, 0.3, 4.0), Vec3::of(0.0, 0.3, 0.0));
    let mut scene = Scene::new(camera, [Object::new(mesh, material)], [] as [Light; 0]);
    let (renderer, mut changes) = (Renderer::<Fast>::new(32, 32, Format::Rgb565), Changes::<1, 0>::new());
    let cases = [
        (ShaderData::NONE, [0; 3]),
        (ShaderData::of(&fixed), [255, 0, 0]),
        (ShaderData::Live(&live), [0, 255, 0]),
    ];
    for (data, color) in cases {
        scene.objects[0].material.shader_data = data;
        assert_eq!(picture(&renderer, &scene, &mut |_| ())[16 * 32 + 16], color);
        let has_changed = [(); 2].map(|()| {
            !changes
                .update(&scene, &renderer.plan(&scene, &mut [Extent::EMPTY; 2]).unwrap())
                .unwrap()
                .is_empty()
        });
        assert_eq!(has_changed, [true, matches!(data, ShaderData::Live(_))]);
    }
}

#[test]
fn a_hook_on_a_live_mesh_and_too_many_indices_are_errors() {
    let mut words = [0; HeightField::words(2, 2)];
    let mut object = HeightField::new::<Fast>(2, 2, RANGE, &mut words).unwrap().object();
    object.material.shader = Some(Shader::vertex::<Fast, HeightMap>(Fx::ONE));
    let scene = Scene::new(Camera::DEFAULT, [object], [] as [Light; 0]);
    let error = Renderer::<Fast>::new(8, 8, Format::Rgb565).plan(&scene, &mut [Extent::EMPTY; 2]).err();
    assert_eq!(error, Some(Error::HookOnLiveMesh { object: 0 }));

    let list = vec![Vertex::at(Vec3::ZERO); 65_537];
    let built = |count: usize| {
        MeshBuilder::new(&list[..count], &[[0, 1, 2]]).with_indices(true).build::<Fast>(&mut [0; 32]).is_ok()
    };
    assert!(built(65_536) && !built(65_537));
}
