//! Sorts a file's extensions into those that are read, those that are left out and those that stop the import.

use super::document::Document;
use crate::import::dropped::Dropped;
use crate::{Error, Result};

const SUPPORTED: [&str; 14] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Extensions with one of these words in their name leave the geometry as it is. Without them the
/// picture is only plainer, so a file that requires one is still drawn.
const COSMETIC: [&str; 6] = ["_materials_", "_texture_", "_lights_", "_animation_", "_xmp", "_interactivity"];

pub fn check(document: &Document, dropped: &mut Dropped) -> Result<()> {
    let is_unsupported = |name: &&String| !SUPPORTED.contains(&name.as_str());
    let required = document.extensions_required.iter().filter(is_unsupported);
    if let Some(name) = required.clone().find(|name| !COSMETIC.iter().any(|word| name.contains(word))) {
        return Err(Error::new(format!("the extension {name:?} is not supported; export without it")));
    }
    for name in required.chain(document.extensions_used.iter().filter(is_unsupported)) {
        dropped.add(name.escape_debug().to_string());
    }
    Ok(())
}
