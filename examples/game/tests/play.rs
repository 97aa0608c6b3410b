//! Plays the game without a window. It leaves some frames in Cargo's `target/tmp`, as 240x240 little-endian RGB565.

use embedded_graphics::framebuffer::Framebuffer;
use embedded_graphics::image::GetPixel;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::pixelcolor::raw::{LittleEndian, RawU16};
use embedded_graphics::prelude::*;
use fetch::{Game, Input, Memory, kit};
use fixel::math::{Fx, Vec3, fx};
use fixel::scene::Ray;

type Screen = Framebuffer<Rgb565, RawU16, LittleEndian, 240, 240, { 240 * 240 * 2 }>;

const FRAME: Fx = fx(1.0 / 20.0);
/// Pixels of the first frame.
const ROAD: [i32; 2] = [84, 112];
const PUP: [i32; 2] = [120, 160];
const SKY: [i32; 2] = [120, 2];

fn click(game: &mut Game, cursor: [i32; 2]) {
    for button in [true, false] {
        game.update(Fx::ZERO, Input { cursor, button }).unwrap();
    }
}

fn wait(game: &mut Game, frames: u32) {
    (0..frames).for_each(|_| game.update(FRAME, Input { cursor: ROAD, button: false }).unwrap());
}

fn draw(game: &Game) -> Screen {
    let mut screen = Screen::new();
    game.draw(&mut Memory::new(), &mut screen).unwrap();
    screen
}

fn keep(name: &str, screen: Screen) -> Screen {
    std::fs::write(format!("{}/fetch-{name}.raw", env!("CARGO_TARGET_TMPDIR")), screen.data()).unwrap();
    screen
}

fn count(screen: &Screen, is_wanted: impl Fn(Point, Rgb565) -> bool) -> usize {
    screen.bounding_box().points().filter(|&at| is_wanted(at, screen.pixel(at).unwrap())).count()
}

fn balls(game: &Game) -> usize {
    game.scene.spawned().filter(|&copy| game.scene.model_of(copy) == Some(kit::model::BALL)).count()
}

#[test]
fn the_pup_fetches_a_ball_from_where_it_was_aimed() {
    let mut game = Game::new().unwrap();
    let start = keep("start", draw(&game));
    let is_fur = |at: Point, color: Rgb565| at.y > 120 && color.r() > color.b() + 8;
    assert!(count(&start, is_fur) > 600, "the pup shows");
    let aim = kit::RENDERER.pick(&game.scene, ROAD).unwrap().point;

    click(&mut game, ROAD);
    wait(&mut game, 11);
    assert!(game.pup.is_running() && balls(&game) == 1);
    keep("run", draw(&game));

    let frames = (0..100).take_while(|_| (wait(&mut game, 1), game.score).1 == 0).count();
    assert_eq!((game.score, balls(&game)), (1, 0), "after {frames} frames");
    assert!(game.pup.position.distance(aim) < 1.5);
    wait(&mut game, 4);
    let caught = keep("catch", draw(&game));
    wait(&mut game, 40);
    assert!(!game.pup.is_running());

    let later = draw(&game);
    let is_spark = |_, color: Rgb565| color.r() > 24 && color.g() > 40 && color.b() < color.r() - 6;
    assert!(count(&caught, is_spark) > count(&later, is_spark) + 100, "sparks show, and go out");
    let is_white = |screen: &Screen, at| screen.pixel(at) == Some(Rgb565::WHITE);
    let is_new_digit = |at: Point, _| at.y < 20 && is_white(&later, at) && !is_white(&start, at);
    assert!(count(&later, is_new_digit) > 5, "the score has changed");
}

#[test]
fn only_the_ground_takes_a_ball_and_the_oldest_makes_room() {
    let mut game = Game::new().unwrap();
    for pixel in [SKY, PUP, [2, 60]] {
        click(&mut game, pixel);
        assert_eq!(balls(&game), 0, "{pixel:?}");
    }
    for thrown in 1..=9 {
        click(&mut game, ROAD);
        assert_eq!(balls(&game), thrown.min(4));
    }
    draw(&game);
}

#[test]
fn in_a_long_game_the_pup_stays_outdoors_and_in_sight() {
    let (mut game, mut seed) = (Game::new().unwrap(), 1u32);
    for turn in 0..200 {
        seed = seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        click(&mut game, [(seed >> 24) as i32 % 240, 90 + (seed >> 16) as i32 % 60]);
        for _ in 0..30 {
            let chest = |game: &Game| game.pup.position + Vec3::of(0.0, 0.4, 0.0);
            let before = chest(&game);
            wait(&mut game, 1);
            let is_clear = |from, to| {
                let is_spawned = |object| game.scene.handle_of(object).is_some();
                game.scene.raycast_ignoring(Ray::between(from, to), is_spawned).is_none()
            };
            assert!(is_clear(before, chest(&game)), "it ran through a wall in turn {turn}");
            let target = game.pup.position + Vec3::of(0.0, 1.3, 0.0);
            assert!(is_clear(target, game.scene.camera.position), "it is hidden in turn {turn}");
        }
        draw(&game);
    }
    assert!(game.score > 40, "{}", game.score);
}
