#![no_main]

use std::cell::Cell;
use std::convert::Infallible;

use fixel::live::{Attributes, StreamStorage};
use fixel::math::{Fx, Vec3};
use fixel::parse::stl::{Coordinate, Error, Facet, Model, Reader, Single, Source};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Cull, Light, Material, Object, Scene, Shading, ToneMap};
use fixel::{Fast, Memory, Renderer, Styles};

const STYLES: Styles = Styles::LIVE
    .with(Styles::FLAT)
    .with(Styles::UNTEXTURED)
    .with(Styles::COLORED_LIGHT)
    .with(Styles::DITHERED);
const RENDERER: Renderer<Fast> = Renderer::with_styles::<{ STYLES.bits() }>(24, 16, Format::Rgb565);

fn facets<N: Coordinate>(file: &[u8], block: &mut [u8]) -> Result<Vec<Facet<N>>, Error<Infallible>> {
    let mut reader = Reader::new(file, block)?;
    std::iter::from_fn(|| reader.facet().transpose()).collect()
}

fn picture<S: Source, const PIXELS: usize>(model: &mut Model<'_, S>) -> Result<Vec<u8>, Error<S::Error>> {
    let (mut storage, mut memory) = (StreamStorage::new(), Memory::<Fast, 2, PIXELS, PIXELS>::new());
    let material = Material { shading: Shading::Flat, cull: Cull::None, ..Material::default() };
    let object = Object::new(storage.mesh::<Fast>(model.bounds(), Attributes::NONE)?, material);
    let sun = Light::Directional { direction: Vec3::of(-1.0, -2.0, -3.0), color: Color::WHITE };
    let mut scene = Scene::new(Camera::looking_at(Vec3::of(1.0, 1.5, 3.0), Vec3::ZERO), [object], [sun]);
    scene.camera.fit(model.bounds(), RENDERER.size());
    scene.look.tonemap = ToneMap::None;
    let (mut frame, mut bytes) = (RENDERER.frame(&scene, &mut memory.scratch)?, Vec::new());
    while let Some(band) =
        frame.next_band_with(&mut memory.color, &mut memory.depth, |stream| model.draw(stream))?
    {
        bytes.extend_from_slice(band.into_bytes());
    }
    Ok(bytes)
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // Neither the size of a block nor its alignment may change what is read.
    let (mut large, mut small) = ([0; 4096], [0; 128]);
    let small = &mut small[file.len() % 2..2 + file.len() % 127];
    let read = facets::<Single>(file, &mut large);
    assert_eq!(read, facets(file, small));
    assert_eq!(facets::<Fx>(file, &mut large), facets(file, small));
    if let Err(Error::Damaged { offset, .. }) = read {
        assert!(offset <= file.len() as u64);
    }

    let contents = Cell::new(file);
    let mut model = match Model::open(|offset, block: &mut [u8]| contents.get().read_at(offset, block), small)
    {
        Ok(model) => model,
        Err(error) => return assert!(read.map_or_else(|other| other == error, |facets| facets.is_empty())),
    };
    assert_eq!(read.map(|facets| facets.len()), Ok(model.triangle_count() as usize));
    let whole = picture::<_, { 24 * 16 }>(&mut model).expect("a file that opens is drawn");
    assert_eq!(picture::<_, { 24 * 5 }>(&mut model), Ok(whole));

    // The file changes on its card.
    contents.set(&file[1..]);
    let _ = picture::<_, { 24 * 8 }>(&mut model);
});
