//! A second copy of a pack's meshes, which a linker script puts in RAM. Not part of the API.
//!
//! Each frame reads every mesh that shows, but only a few texels. So where the whole pack does not fit in RAM, the
//! build script names a run of its words that holds meshes.

use super::Pack;
use crate::scene::Object;

/// A number that the build script gave, or 0.
pub const fn number(digits: Option<&str>) -> usize {
    match digits {
        Some(digits) if let Ok(number) = usize::from_str_radix(digits, 10) => number,
        _ => 0,
    }
}

/// `LEN` words of `pack`, from `start`.
pub const fn words<const LEN: usize>(pack: &Pack<'_>, start: usize) -> [u32; LEN] {
    match pack.words().split_at(start).1.first_chunk() {
        Some(words) => *words,
        None => panic!("the words to copy lie outside the pack"),
    }
}

/// Points each mesh that lies within `copy` at that. `copy` holds the words of `pack` from `start`.
#[inline(never)]
pub fn use_copy<'a>(objects: &mut [Object<'a>], pack: &Pack<'a>, start: usize, copy: &'a [u32]) {
    for Object { mesh, .. } in objects {
        let offset =
            mesh.words().as_ptr().addr().wrapping_sub(pack.words().as_ptr().addr()) / size_of::<u32>();
        *mesh = copy.get(offset.wrapping_sub(start)..).and_then(|words| mesh.in_copy(words)).unwrap_or(*mesh);
    }
}
