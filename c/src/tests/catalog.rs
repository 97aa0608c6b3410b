//! The catalog of pieces follows the core's choice of programs by hand. This checks that it has kept up.

use std::process::Command;
use std::{env, fs, ptr};

use fixel_core::pack::Pack;
use fixel_core::pixel::Format;
use fixel_core::prebuilt::{Entry, Piece, catalog, entries_for};
use fixel_core::{Fast, Styles};

use crate::animation::{fixel_actor, fixel_begin_posed_frame, fixel_get_actors};
use crate::code::fixel_fast_code;
use crate::frame::{fixel_band, fixel_buffers, fixel_next_band};
use crate::scene::{fixel_open, fixel_pack};
use crate::status::fixel_status::{FIXEL_NONE, FIXEL_OK};

const PIECES: &[(&str, u64, &Piece<Fast>)] = include!(concat!(env!("OUT_DIR"), "/list.rs"));

fn piece(entry: Entry) -> &'static Piece<Fast> {
    PIECES.iter().find(|piece| (piece.0, piece.1) == (entry.name, entry.linked)).unwrap().2
}

/// Every set of styles that the faces of one object can have.
fn face_styles() -> Vec<Styles> {
    use Styles as S;
    let product = |lists: &[&[S]]| {
        lists.iter().fold(vec![S::NONE], |sets, list| {
            sets.iter().flat_map(|&set| list.iter().map(move |&choice| set | choice)).collect()
        })
    };
    let maybe = |style| [S::NONE, style];
    let per_pixel = product(&[&[S::PER_PIXEL], &maybe(S::TOON), &maybe(S::FLAT)]);
    let shading = [&per_pixel[..], &[S::GOURAUD, S::FLAT, S::FLAT | S::TOON]].concat();
    let ranges = [S::WHITE_LIGHT, S::COLORED_LIGHT, S::BRIGHT_LIGHT];
    let lamps = [&ranges[..], &[S::POINT_LIGHTS | S::BRIGHT_LIGHT]].concat();
    let lit = product(&[&shading, &lamps, &maybe(S::HIGHLIGHTS), &maybe(S::EMISSION)]);
    let textures = product(&[
        &[S::DIRECT, S::INDEXED, S::RGBA],
        &[S::NEAREST, S::BILINEAR],
        &maybe(S::CLAMP),
        &maybe(S::MIPMAPS),
        &maybe(S::CUTOUT),
    ]);
    let blended = S::TRANSLUCENT | S::SOFT_ALPHA;
    let mut sets = product(&[
        &[lit, product(&[&[S::UNLIT], &ranges])].concat(),
        &[&textures[..], &[S::UNTEXTURED, S::DIRECT | S::NEAREST | S::LARGE_TEXTURES]].concat(),
        &[S::NONE, S::TRANSLUCENT, blended, blended | S::VERTEX_ALPHA, S::TRANSLUCENT | S::FOG],
        &[S::DITHERED, S::UNDITHERED, S::DITHERED | S::VERTEX_COLORS, S::UNDITHERED | S::TRUE_COLOR],
    ]);
    let plain_textures = [S::UNTEXTURED, S::DIRECT | S::NEAREST, S::DIRECT | S::BILINEAR];
    let dither = [S::DITHERED, S::UNDITHERED];
    sets.extend(product(&[
        &[S::VERTEX_TOON | S::TOON],
        &ranges,
        &maybe(S::HIGHLIGHTS),
        &plain_textures,
        &dither,
    ]));
    sets.retain(|set| {
        !set.contains(S::WHITE_LIGHT | S::UNTEXTURED) && !set.contains(S::WHITE_LIGHT | S::VERTEX_COLORS)
    });
    sets
}

#[test]
fn the_listed_pieces_have_a_program_for_every_object() {
    let pieces = Vec::from_iter(catalog(false).map(|entry| (entry.needs.bits(), piece(entry))));
    let mut lacking = Vec::new();
    for styles in face_styles() {
        let absent = !styles.bits();
        // The opaque pixels of a translucent object are drawn first.
        let opaque = styles.contains(Styles::SOFT_ALPHA).then_some(styles.without(Styles::TRANSLUCENT));
        for used in opaque.into_iter().chain([styles]) {
            if !pieces.iter().any(|(needs, piece)| needs & absent == 0 && piece.draws(used)) {
                lacking.push(used);
            }
        }
    }
    lacking.sort_by_key(|styles| styles.bits().count_ones());
    assert!(
        lacking.is_empty(),
        "{} have none, such as {:#?}",
        lacking.len(),
        &lacking[..lacking.len().min(20)]
    );
}

#[test]
fn pieces_draw_every_style_that_c_can_use() {
    // No pack has these, and no C function makes them.
    let rust_only = Styles::SHADERS | Styles::FACETS;
    let of_passes = catalog(false).filter(|entry| !["program", "batch", "packer"].contains(&entry.name));
    let without_code = Styles::PACKING | Styles::WIDE_OUTLINE | rust_only;
    let tested = of_passes.map(|entry| entry.needs).chain(face_styles()).fold(without_code, Styles::with);
    for (style, name) in Styles::all_named() {
        assert!(tested.contains(style), "{name} needs a pass, or a place in `face_styles`");
        let is_drawn = entries_for(style, Format::Rgb565, false).is_some();
        assert_eq!(
            is_drawn,
            !rust_only.contains(style),
            "{name}: see core/src/pipeline/frame/prebuilt/catalog.rs"
        );
    }
}

/// `FIXEL` names the command. A look that the catalog lacks fails here, as each has a scene in `fixtures/`.
#[test]
fn pieces_draw_the_bytes_of_the_command_for_every_fixture() {
    let command = env::var_os("FIXEL").expect("FIXEL must name the `fixel` command");
    let folder = env::temp_dir().join(format!("fixel-pieces-{}", std::process::id()));
    let (pack, picture) = (folder.join("scene.fxl"), folder.join("scene.raw"));
    fs::create_dir_all(&folder).unwrap();
    let scenes = fs::read_dir("../fixtures").unwrap().map(|entry| entry.unwrap().path());
    let mut drawn = 0;
    for scene in scenes.filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
        let options = ["--format", "rgb565be", "--size", "96x72"];
        for (action, input, output) in [("bake", &scene, &pack), ("render", &pack, &picture)] {
            let run =
                Command::new(&command).arg(action).arg(input).arg("-o").arg(output).args(options).output();
            assert!(run.as_ref().unwrap().status.success(), "{run:?}");
        }
        let bytes = fs::read(&pack).unwrap();
        let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        let pack = Pack::new(&words).unwrap();
        if !pack.is_wide() && !pack.is_fine() {
            println!("{}", scene.display());
            assert!(unsafe { draw_with_pieces(&pack) } == fs::read(&picture).unwrap());
            drawn += 1;
        } else {
            println!("{} is skipped, as it is not `Fast`", scene.display());
        }
    }
    fs::remove_dir_all(folder).unwrap();
    assert!(drawn >= 15, "only {drawn} fixtures are in the precision whose pieces are built here");
}

unsafe fn draw_with_pieces(pack: &Pack<'_>) -> Vec<u8> {
    const BYTES: usize = 1 << 20;
    let pieces = Vec::from_iter(entries_for(pack.styles(), pack.format(), false).unwrap().map(piece));
    let source = fixel_pack {
        data: pack.words().as_ptr().cast(),
        bytes: size_of_val(pack.words()),
        code: &fixel_fast_code,
        pieces: pieces.as_ptr().cast(),
        piece_count: pieces.len(),
        styles: pack.styles().bits(),
    };
    let mut memory = [(); 5].map(|()| vec![0_u64; BYTES / 8]);
    let [own, poses, actors, color, depth] = memory.each_mut().map(|words| words.as_mut_ptr().cast());
    let (mut scene, mut count, actors) = (ptr::null_mut(), 0, <*mut _>::cast::<fixel_actor>(actors));
    assert_eq!(fixel_open(&source, ptr::null(), own, BYTES, &mut scene), FIXEL_OK);
    assert_eq!(fixel_get_actors(scene, actors, 16, &mut count), FIXEL_OK);
    assert_eq!(fixel_begin_posed_frame(scene, actors, count, poses, BYTES), FIXEL_OK);
    let buffers = fixel_buffers { color, color_bytes: BYTES, depth, depth_bytes: 96 * 20 * 2 };
    let (mut band, mut picture): (fixel_band, _) = (std::mem::zeroed(), Vec::new());
    loop {
        match fixel_next_band(scene, &buffers, &mut band) {
            FIXEL_NONE => return picture,
            status => assert_eq!(status, FIXEL_OK),
        }
        picture.extend_from_slice(std::slice::from_raw_parts(band.pixels, band.bytes));
    }
}
