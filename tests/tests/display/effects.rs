//! Sprites that a program adds to a frame, shadows and skies that move, and half resolution.

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use fixel::asset::Texture;
use fixel::error::Buffer;
use fixel::math::{Angle, Rotation, Vec3, fx};
use fixel::pixel::Format;
use fixel::scene::{Form, Object, Sheet, Sprite};
use fixel::{Changes, Error, Fast, Rect, Renderer, SpriteSlot, Styles};
use fixel_host::render::HeapScene;

use crate::{Panel, buffers, bytes_of, extents, fixture, places, scene, scratch, whole_bytes};

const RENDERER: Renderer<Fast> = Renderer::new(96, 80, Format::Rgb565);

/// Hides the objects that are sprites, and returns them.
fn take_sprites<'a>(scene: &mut HeapScene<'a>) -> Vec<Sprite<'a>> {
    let sprite = |Object { material, position, scale, .. }: &Object<'a>| {
        let Form::Sprite { frame, additive, .. } = material.form else { return None };
        let (size, color, opacity) = ([scale.x, scale.y], material.color, material.opacity);
        Some(Sprite {
            sheet: Sheet::of(material),
            position: *position,
            size,
            color,
            opacity,
            frame,
            additive,
        })
    };
    let sprites = scene.objects.iter().filter_map(sprite).collect();
    scene.objects.iter_mut().for_each(|object| object.visible = object.material.form == Form::Mesh);
    sprites
}

fn with_sprites(renderer: &Renderer<Fast>, scene: &HeapScene<'_>, sprites: &[Sprite<'_>]) -> Panel {
    let (mut scratch, mut slots, (mut color, mut depth)) =
        (scratch(scene), [SpriteSlot::EMPTY; 12], buffers(renderer, 7));
    let (mut frame, mut panel) = (renderer.frame(scene, &mut scratch).unwrap(), Panel::blank(renderer));
    frame.set_sprites(&mut slots, sprites.iter().copied()).unwrap();
    while let Some(band) = frame.next_band(&mut color, &mut depth).unwrap() {
        panel.receive(band.area(), band.into_bytes());
    }
    panel
}

#[test]
fn added_sprites_draw_as_objects_do_in_any_order() {
    let baked = fixture("sprites");
    for half_resolution in [false, true] {
        let mut scene = scene(&baked);
        scene.look.half_resolution = half_resolution;
        let expected = Panel::showing(&RENDERER, &scene);
        let mut sprites = take_sprites(&mut scene);
        assert!(Panel::showing(&RENDERER, &scene) != expected);
        assert!(with_sprites(&RENDERER, &scene, &sprites) == expected);
        sprites.reverse();
        assert!(with_sprites(&RENDERER, &scene, &sprites) == expected);
    }
}

#[test]
fn a_sheet_keeps_a_second_colour_however_small() {
    let (baked, mut storage) = (fixture("sprites"), [0; 128]);
    let texels = (0..16).map(|at| if at == 15 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let sheet = Sheet::new(Texture::build_deep([4, 4], texels, &mut storage).unwrap(), 1, 1);
    let panel =
        with_sprites(&RENDERER, &scene(&baked), &[Sprite::new(sheet, Vec3::of(0.0, 1.5, 2.0), fx(1.0))]);
    assert!([[255, 0, 0], [0, 0, 255]].iter().all(|&color| panel.pixels.contains(&Some(color))));
}

#[test]
fn only_sprites_that_show_need_slots_and_too_few_are_an_error() {
    let baked = fixture("sprites");
    let mut scene = scene(&baked);
    let (sprites, mut extents, mut slots) =
        (take_sprites(&mut scene), extents(&scene), [SpriteSlot::EMPTY; 4]);
    let added = RENDERER.plan(&scene, &mut extents).unwrap().set_sprites(&mut slots, sprites.iter().copied());
    assert_eq!(added, Err(Error::TooSmall { buffer: Buffer::Sprites, needed: 7 }));
    let behind = sprites.iter().map(|&sprite| Sprite { position: scene.camera.position * fx(2.0), ..sprite });
    assert_eq!(RENDERER.plan(&scene, &mut extents).unwrap().set_sprites(&mut slots, behind), Ok(()));
}

#[test]
fn a_renderer_without_an_effect_names_it() {
    const PLAIN: Renderer<Fast> =
        Renderer::with_styles::<{ Styles::TEXTURED_GOURAUD.bits() }>(8, 8, Format::Rgb565);
    for (name, style) in [
        ("shadows", Styles::SHADOWS),
        ("sprites", Styles::SPRITES),
        ("sky", Styles::SKY),
        ("panorama", Styles::PANORAMA),
        ("half-resolution", Styles::HALF_RESOLUTION),
    ] {
        let baked = fixture(name);
        let mut scene = scene(&baked);
        let mut extents = extents(&scene);
        let error = PLAIN.plan(&scene, &mut extents).err();
        assert!(
            matches!(error, Some(Error::StyleNotLinked(named)) if named.contains(style)),
            "{name}: {error:?}"
        );
        assert!(baked.pack().styles().contains(style));

        (scene.objects, scene.look) = Default::default();
        let added = PLAIN.plan(&scene, &mut extents).unwrap().set_sprites(&mut [], []);
        assert_eq!(added, Err(Error::StyleNotLinked(Styles::SPRITES)));
    }
}

#[test]
fn effects_turn_with_the_picture() {
    const SIDE: usize = 96;
    for name in ["shadows", "sprites", "sky", "panorama"] {
        let (baked, square) =
            (fixture(name), Renderer::<Fast>::new(SIDE as u16, SIDE as u16, Format::Rgb565));
        let mut scene = scene(&baked);
        scene.look.dither = false;
        let upright = Panel::showing(&square, &scene);
        for turns in 1..4 {
            let turned = Panel::showing(&square.turned(turns), &scene);
            let differs = |&(x, y): &(usize, usize)| {
                let [u, v] = (0..turns).fold([x, y], |[u, v], _| [SIDE - 1 - v, u]);
                upright
                    .at(x, y)
                    .unwrap()
                    .iter()
                    .zip(turned.at(u, v).unwrap())
                    .any(|(a, b)| a.abs_diff(b) > 17)
            };
            let wrong = places(Rect::sized(SIDE as u16, SIDE as u16)).filter(differs).count();
            assert!(wrong < 30, "{name} in {turns} turns: {wrong} pixels");
        }
    }
}

#[test]
fn changes_hold_all_that_an_effect_moves() {
    for (name, half_resolution) in
        ["shadows", "sprites", "panorama"].into_iter().flat_map(|name| [(name, false), (name, true)])
    {
        let baked = fixture(name);
        let (mut scene, mut changes) = (scene(&baked), Changes::<16, 2>::new());
        scene.look.half_resolution = half_resolution;
        let (mut extents, mut panel) = (extents(&scene), Panel::blank(&RENDERER));
        for step in 0..3 {
            let before = panel.clone();
            scene.objects[1].position.x += fx(0.3);
            scene.objects[1].rotation = Rotation::about_y(Angle::degrees(f64::from(20 * step)));
            // One more sprite is there in the first two frames.
            let spark = Sprite::new(Sheet::PLAIN, Vec3::of(f64::from(step) / 2.0, 1.0, 0.5), fx(0.2));
            let (sparks, mut slots) = (&[spark][..usize::from(step < 2)], [SpriteSlot::EMPTY]);
            let mut plan = RENDERER.plan(&scene, &mut extents).unwrap();
            plan.set_sprites(&mut slots, sparks.iter().copied()).unwrap();
            let area = changes.update(&scene, &plan).unwrap();
            panel.receive(area, &bytes_of(&plan, area));
            assert!(
                panel != before && panel == with_sprites(&RENDERER, &scene, sparks),
                "{name}, frame {step}"
            );
            assert_eq!(area == plan.area(), step == 0 || name == "panorama", "{name}, frame {step}");
        }
    }
}

#[test]
fn half_resolution_doubles_the_smaller_picture_and_leaves_overlays_sharp() {
    let (baked, odd) = (fixture("room"), Renderer::<Fast>::new(95, 79, Format::Rgb565));
    let mut scene = scene(&baked);
    let (small, full) =
        (Panel::showing(&Renderer::new(48, 40, Format::Rgb565), &scene), whole_bytes(&RENDERER, &scene));
    scene.look.half_resolution = true;
    let on_diagonal = |x: usize, y: usize| x == y + 1;
    for renderer in [RENDERER, odd] {
        let (mut scratch, (mut color, mut depth)) = (scratch(&scene), buffers(&renderer, 7));
        let (mut frame, mut panel) = (renderer.frame(&scene, &mut scratch).unwrap(), Panel::blank(&renderer));
        let area = frame.plan().area();
        while let Some(mut band) = frame.next_band(&mut color, &mut depth).unwrap() {
            let line = places(area).filter(|&(x, y)| on_diagonal(x, y));
            band.draw_iter(line.map(|(x, y)| Pixel(Point::new(x as i32, y as i32), Rgb565::MAGENTA)))
                .unwrap();
            panel.receive(band.area(), band.into_bytes());
        }
        for (x, y) in places(area) {
            let expected = if on_diagonal(x, y) { Some([255, 0, 255]) } else { small.at(x / 2, y / 2) };
            assert_eq!(panel.at(x, y), expected, "({x}, {y})");
        }
    }
    scene.look.half_resolution = false;
    assert!(whole_bytes(&RENDERER, &scene) == full);
}
