//! Cores that share a frame draw each row once, and the same bytes as one core.

use std::sync::Mutex;

use fixel::pixel::Format;
use fixel::scene::Outline;
use fixel::{BandQueue, Rect, Renderer, Share};

use crate::{Panel, buffers, fixture, scene, scratch};

#[test]
fn threads_with_different_buffers_draw_each_row_once() {
    let (baked, queue) = (fixture("room"), BandQueue::new());
    let mut scene = scene(&baked);
    scene.look.outline = Some(Outline::DEFAULT);
    for format in Format::ALL {
        let (renderer, bands) = (Renderer::new(45, 37, format), Mutex::new(Vec::new()));
        let draw = |mut share: Share<'_, ()>, rows| {
            let ((mut color, mut depth), mut scratch) = (buffers(&renderer, rows), scratch(&scene));
            let mut frame = renderer.frame(&scene, &mut scratch).unwrap();
            while let Some(band) = share.next_band(&mut frame, &mut color, &mut depth).unwrap() {
                bands.lock().unwrap().push((band.area(), band.into_bytes().to_vec()));
            }
        };
        let shares = [queue.start(()), queue.join().unwrap(), queue.join().unwrap()];
        std::thread::scope(|cores| {
            for (share, rows) in shares.into_iter().zip([1, 3, 8]) {
                cores.spawn(move || draw(share, rows));
            }
        });
        assert!(queue.join().is_none() && !queue.is_drawing());

        let (mut panel, bands) = (Panel::blank(&renderer), bands.into_inner().unwrap());
        bands.iter().for_each(|(area, bytes)| panel.receive(*area, bytes));
        assert_eq!(bands.iter().map(|(area, _)| area.height()).sum::<u16>(), 37);
        assert!(panel == Panel::showing(&renderer, &scene), "{format:?}");
    }
}

#[test]
fn a_late_core_takes_nothing_from_the_next_frame() {
    let (baked, queue) = (fixture("room"), BandQueue::new());
    let (scene, renderer) = (scene(&baked), Renderer::new(48, 32, Format::Rgb565));
    let next_area = |share: &mut Share<'_, u8>| {
        let ((mut color, mut depth), mut scratch) = (buffers(&renderer, 8), scratch(&scene));
        let mut frame = renderer.frame(&scene, &mut scratch).unwrap();
        frame.select(Rect { left: 4, top: 6, right: 20, bottom: 30 });
        share.next_band(&mut frame, &mut color, &mut depth).unwrap().map(|band| band.area())
    };
    assert!(queue.join().is_none());
    drop(queue.start(1));
    let mut late = queue.join().unwrap();
    let mut current = queue.start(2);
    assert_eq!((next_area(&mut late), *late.message(), queue.is_drawing()), (None, 1, false));
    assert_eq!(next_area(&mut current).map(|area| (area.left, area.top)), Some((4, 6)));
    drop(late);
    assert!(queue.is_drawing());
    assert_eq!(queue.join().map(|share| *share.message()), Some(2));
    drop(current);
    assert!(!queue.is_drawing());
}
