//! Where texture coordinates outside 0..1 fall on a texture.

use fixel::scene::Wrap;

/// The texel that number `at` stands for, along a side of `side` texels.
pub(crate) fn texel_index(at: i64, side: usize, wrap: Wrap) -> usize {
    match wrap {
        Wrap::Repeat => at.rem_euclid(side as i64) as usize,
        Wrap::Clamp => at.clamp(0, side as i64 - 1) as usize,
        Wrap::Mirror => {
            let place = at.rem_euclid(2 * side as i64) as usize;
            place.min(2 * side - 1 - place)
        }
    }
}

/// A range of coordinates, measured in the tile that holds its middle. A clamped texture has only one tile.
pub(crate) fn within_tile([low, high]: [f32; 2], wrap: Wrap) -> [f32; 2] {
    let tile = low.midpoint(high).floor();
    match wrap {
        Wrap::Clamp => [low, high],
        Wrap::Mirror if tile % 2.0 != 0.0 => [tile + 1.0 - high, tile + 1.0 - low],
        _ => [low - tile, high - tile],
    }
}
