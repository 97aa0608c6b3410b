//! More translucent layers than one search for the furthest finds.

use glam::{DMat3, DVec3};

use crate::canvas::Mode;
use crate::shapes::{empty_world, floor, focal_length, plain_object};

#[test]
fn thousands_of_panes_are_drawn_from_far_to_near() {
    const PANES: usize = 2003;
    let mut world = empty_world([4 * PANES as u16, 1], 0.02);
    let color = |number: usize| [1, 2, 4].map(|bit| (number % 7 + 1) & bit != 0);
    // Each is almost opaque, and two pixels wider on either side than the one in front of it.
    for number in (0..PANES).map(|place| place * 787 % PANES) {
        let (mut pane, distance) = (plain_object(vec![floor(2)]), 1.0 + number as f64 / 256.0);
        pane.position = DVec3::NEG_Z * distance;
        pane.scale = DVec3::splat(2.0 * (number + 1) as f64 * distance / focal_length(&world));
        pane.axes = DMat3::from_rotation_x(90f64.to_radians());
        (pane.surfaces[0].color, pane.surfaces[0].opacity) = (color(number).map(f64::from).into(), 0.9);
        world.objects.push(pane);
    }
    let picture = Mode::FINE.draw(&world);
    for number in 0..PANES {
        let levels = picture.color([2 * (PANES + number) as u16, 0]);
        assert_eq!(levels.map(|level| level > 128), color(number), "pane {number}");
    }
}
