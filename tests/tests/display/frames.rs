//! Every way of cutting a frame up gives the same pixels.

use fixel::error::{Buffer, Value};
use fixel::math::{Angle, Rotation, Vec3};
use fixel::pixel::Format;
use fixel::scene::Outline;
use fixel::{Counts, Error, Fast, Frame, Rect, Renderer, Styles, Workspace};

use crate::{HeapScene, Panel, buffers, bytes_of, extents, fixture, places, scene, scratch, whole_bytes};

/// Each format at an awkward size and a round one, plain, with an outline, and with every finish.
fn for_each_case(mut check: impl FnMut(&Renderer<Fast>, &HeapScene<'_>)) {
    let baked = fixture("room");
    let mut scene = scene(&baked);
    for outline in [None, Some(Outline::default())] {
        scene.look.outline = outline;
        for format in Format::ALL {
            check(&Renderer::new(45, 37, format), &scene);
            check(&Renderer::new(48, 32, format), &scene);
        }
    }
    scene.look.antialias = true;
    scene.look.outline = Some(Outline { width: 3, creases: true, ..Outline::DEFAULT });
    for format in Format::ALL {
        check(&Renderer::new(45, 37, format).with_room_for(Styles::ALL), &scene);
    }
}

/// Returns the areas that were sent.
fn send(frame: &mut Frame<'_, Fast>, renderer: &Renderer<Fast>, rows: u16, panel: &mut Panel) -> Vec<Rect> {
    let ((mut color, mut depth), mut areas) = (buffers(renderer, rows), Vec::new());
    while let Some(band) = frame.next_band(&mut color, &mut depth).unwrap() {
        areas.push(band.area());
        panel.receive(band.area(), band.into_bytes());
    }
    areas
}

#[test]
fn const_buffer_sizes_hold_bands_of_their_height() {
    for_each_case(|renderer, scene| {
        for rows in [1, 3, 8, 16, 500] {
            let (mut panel, mut scratch) = (Panel::blank(renderer), scratch(scene));
            let areas = send(&mut renderer.frame(scene, &mut scratch).unwrap(), renderer, rows, &mut panel);
            assert!(areas.iter().rev().skip(1).all(|area| area.height() >= rows));
            assert!(panel == Panel::showing(renderer, scene), "{:?} in {rows} rows", renderer.format());
        }
    });
}

#[test]
fn selected_rectangles_are_drawn_and_little_else() {
    for_each_case(|renderer, scene| {
        let (whole, mut scratch) = (Panel::showing(renderer, scene), scratch(scene));
        let mut frame = renderer.frame(scene, &mut scratch).unwrap();
        for [left, top, right, bottom] in [[11, 5, 30, 19], [40, 30, 999, 999], [0, 0, 1, 1], [9, 9, 9, 20]] {
            let (area, mut panel) = (Rect { left, top, right, bottom }, Panel::blank(renderer));
            frame.select(area);
            send(&mut frame, renderer, 4, &mut panel);
            let (columns, rows) = renderer.format().cell();
            for (x, y) in places(frame.plan().area()) {
                let (left, top) = (x as u16 / columns * columns, y as u16 / rows * rows);
                let cell = Rect { left, top, right: left + columns, bottom: top + rows };
                assert_eq!(panel.at(x, y), whole.at(x, y).filter(|_| !cell.intersection(&area).is_empty()));
            }
        }
    });
}

#[test]
fn a_whole_colour_frame_needs_only_a_band_of_depth() {
    for_each_case(|renderer, scene| {
        for rows in [2, 5, 16] {
            let (mut color, mut scratch) = (vec![0; renderer.whole_color_len()], scratch(scene));
            let (mut frame, mut depth) =
                (renderer.frame(scene, &mut scratch).unwrap(), buffers(renderer, rows).1);
            let bytes = frame.draw_whole(&mut color, &mut depth).unwrap().into_bytes();
            assert!(bytes == whole_bytes(renderer, scene), "{:?} in {rows} rows", renderer.format());
            assert!(frame.next_band(&mut color, &mut depth).unwrap().is_none());

            let part = Rect { left: 8, top: 8, right: 32, bottom: 24 };
            frame.select(part);
            assert!(
                frame.draw_whole(&mut color, &mut depth).unwrap().into_bytes()
                    == bytes_of(frame.plan(), part)
            );
        }
    });
}

#[test]
fn without_an_outline_a_whole_frame_takes_just_its_pixels() {
    let (baked, renderer) = (fixture("plane"), Renderer::<Fast>::with_styles::<0>(64, 48, Format::Rgb565));
    assert_eq!(renderer.whole_color_len(), 64 * 48);
    let (renderer, scene) = (Renderer::new(64, 48, Format::Rgb565), scene(&baked));
    let mut scratch = scratch(&scene);
    let mut frame = renderer.frame(&scene, &mut scratch).unwrap();
    let short = frame.draw_whole(&mut [0; 64 * 48 - 1], &mut [0; 64]).err();
    assert!(matches!(short, Some(Error::TooSmall { buffer: Buffer::Color, .. })));
    let shallow = frame.draw_whole(&mut [0; 64 * 48], &mut [0; 63]).err();
    assert_eq!(shallow, Some(Error::TooSmall { buffer: Buffer::Depth, needed: 64 }));
    assert!(
        frame.draw_whole(&mut [0; 64 * 48], &mut [0; 64]).unwrap().into_bytes()
            == whole_bytes(&renderer, &scene)
    );
}

#[test]
fn a_round_panel_gets_its_disc_and_few_corners() {
    let baked = fixture("room");
    let scene = scene(&baked);
    for (width, height, rows, format, most) in [
        (240, 240, 16, Format::Rgb565Be, 0.85),
        (240, 240, 1, Format::Rgb565, 0.80),
        (41, 67, 1, Format::Rgb888, 0.53),
        (67, 41, 8, Format::Mono, 0.70),
    ] {
        // With no room for a margin, bands are as low as they are asked to be.
        let renderer =
            Renderer::with_styles::<{ Styles::ALL.without(Styles::OUTLINE).bits() }>(width, height, format);
        let mut scratch = scratch(&scene);
        let (mut panel, whole) = (Panel::blank(&renderer), Panel::showing(&renderer, &scene));
        let mut frame = renderer.frame(&scene, &mut scratch).unwrap();
        frame.skip_corners();
        send(&mut frame, &renderer, rows, &mut panel);
        for (x, y) in places(frame.plan().area()) {
            let gap =
                |place: usize, side: u16| ((place as f64 + 0.5 - f64::from(side) / 2.0).abs() - 0.5).max(0.0);
            let touches = gap(x, width).hypot(gap(y, height)) < f64::from(width.min(height)) / 2.0 - 1e-9;
            assert!(panel.at(x, y) == whole.at(x, y) || (panel.at(x, y).is_none() && !touches), "({x}, {y})");
        }
        let share = panel.pixels.iter().flatten().count() as f64 / panel.pixels.len() as f64;
        assert!(share < most, "{share} of {width}x{height} in {rows} rows");
    }
}

#[test]
fn two_cores_share_a_plan() {
    let (baked, renderer) = (fixture("teapot-toon"), Renderer::new(64, 64, Format::Rgb565Be));
    let scene = scene(&baked);
    let mut extents = extents(&scene);
    let plan = &renderer.plan(&scene, &mut extents).unwrap();
    let halves = std::thread::scope(|threads| {
        [Rect::sized(64, 30), Rect { top: 30, ..plan.area() }]
            .map(|half| threads.spawn(move || bytes_of(plan, half)))
            .map(|thread| thread.join().unwrap())
    });
    assert!(halves.concat() == whole_bytes(&renderer, &scene));
}

#[test]
fn a_band_off_the_picture_or_its_pages_is_refused() {
    let (baked, renderer) = (fixture("plane"), Renderer::new(32, 32, Format::MonoPages));
    let (scene, (mut color, mut depth)) = (scene(&baked), buffers(&renderer, 32));
    let mut extents = extents(&scene);
    let plan = renderer.plan(&scene, &mut extents).unwrap();
    for area in [Rect::EMPTY, Rect::sized(33, 8), Rect { top: 4, ..plan.area() }] {
        let refusal = plan.draw(area, &mut Workspace::new(), &mut color, &mut depth).err();
        assert_eq!(refusal, Some(Error::OutOfRange(Value::BandArea)));
    }
}

#[test]
fn quarter_turns_turn_the_picture_clockwise() {
    let baked = fixture("plane");
    let (scene, (width, height)) = (scene(&baked), (96, 64));
    let upright = Panel::showing(&Renderer::new(96, 64, Format::Rgb888), &scene);
    for turns in 1..=4 {
        let [across, down] = if turns % 2 == 0 { [96, 64] } else { [64, 96] };
        let turned = Panel::showing(&Renderer::new(across, down, Format::Rgb888).turned(turns), &scene);
        let differing = places(Rect::sized(96, 64)).filter(|&(x, y)| {
            let (right, below) = (width - 1 - x, height - 1 - y);
            let (u, v) = [(x, y), (below, x), (right, below), (y, right)][usize::from(turns % 4)];
            upright.at(x, y) != turned.at(u, v)
        });
        // Only a pixel whose centre is on an edge may go to the other triangle.
        assert!(differing.count() < 30, "{turns} turns");
    }
    assert!(upright.pixels.iter().filter(|&&pixel| pixel != upright.at(0, 0)).count() > 300);
}

#[test]
fn counts_say_why_the_screen_is_blank() {
    let (baked, renderer) = (fixture("teapot"), Renderer::<Fast>::new(64, 64, Format::Rgb565));
    let counts = |degrees: f64, back: f64| {
        let mut scene = scene(&baked);
        scene.camera.position += scene.camera.rotation * Vec3::of(0.0, 0.0, back);
        scene.camera.rotation = scene.camera.rotation * Rotation::about_y(Angle::degrees(degrees));
        scene.camera.far = fixel::math::fx(1000.0);
        renderer.plan(&scene, &mut extents(&scene)).unwrap().counts()
    };
    let all = scene(&baked).objects.iter().map(|object| object.mesh.triangle_count()).sum();
    let seen = counts(0.0, 0.0);
    assert!(seen.drawn > all / 3 && seen.back_facing > 0 && seen.drawn + seen.back_facing == all, "{seen:?}");
    assert_eq!(counts(180.0, 0.0), Counts { behind: all, ..Counts::default() });
    assert_eq!(counts(60.0, 20.0), Counts { off_screen: all, ..Counts::default() });
    assert_eq!(counts(0.0, 2000.0), Counts { off_screen: all, ..Counts::default() });
}

#[test]
fn counts_leave_out_an_object_that_showed_in_the_frame_before() {
    let (baked, renderer) = (fixture("teapot"), Renderer::<Fast>::new(64, 64, Format::Rgb565));
    let mut scene = scene(&baked);
    let mut extents = extents(&scene);
    assert!(renderer.plan(&scene, &mut extents).unwrap().counts().drawn > 0);
    scene.objects.iter_mut().for_each(|object| object.visible = false);
    assert_eq!(renderer.plan(&scene, &mut extents).unwrap().counts(), Counts::default());
}
