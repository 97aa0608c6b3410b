//! What a frame's time goes to, and what to do about each.

/// Something that takes time in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Picture,
    Bands,
    Objects,
    Posing,
    Triangles,
    Level,
    Pixels,
    Lines,
    Lights,
    PixelLighting,
    Highlights,
    Texture,
    Filter,
    Mipmaps,
    Dither,
    ToneMap,
    Translucency,
    Fog,
    Outline,
    Antialiasing,
    Format,
    Precision,
    CodeInFlash,
    PackInFlash,
}

impl Cause {
    /// Its name, and the advice.
    pub fn words(self) -> [&'static str; 2] {
        match self {
            Self::Picture => {
                ["clearing and packing the picture", "draw a smaller picture, or only what changed"]
            }
            Self::Bands => ["work that each band repeats", "allow more RAM, for taller bands"],
            Self::Objects => ["setting up objects", "merge the objects that never move into one model"],
            Self::Posing => ["posing", r#"simplify what moves, or set "shading": "flat" for it"#],
            Self::Triangles => ["triangles", "simplify with `--max-triangles N` or `.max_triangles(n)`"],
            Self::Level => {
                ["a level's pieces and triangles", r#"set "lod" to true or to more pixels, or set "far""#]
            }
            Self::Pixels => ["filling pixels", "show it smaller, or use flat shading if it is smooth"],
            Self::Lines => ["lines", "draw fewer edges"],
            Self::Lights => ["lighting vertices", "use fewer lights, and directional ones"],
            Self::PixelLighting => {
                ["lighting each pixel", r#"set "shading": "gouraud", or use fewer lights"#]
            }
            Self::Highlights => ["highlights", r#"set "specular": 0"#],
            Self::Texture => {
                ["reading textures", "use plain colours, or repeating textures without a palette"]
            }
            Self::Filter => ["bilinear filtering", r#"set "filter": "nearest""#],
            Self::Mipmaps => ["mipmaps", r#"set "mipmaps": false on all but the most distant surfaces"#],
            Self::Dither => ["dither", r#"set "dither": false"#],
            Self::ToneMap => ["tone mapping", r#"set "tonemap": "none""#],
            Self::Translucency => ["blending", "make it opaque, or show it smaller"],
            Self::Fog => ["fog", r#"remove "fog""#],
            Self::Outline => ["the outline", "make it one pixel wide and without creases, or remove it"],
            Self::Antialiasing => ["anti-aliasing", r#"set "antialias": false"#],
            Self::Format => ["drawing with 8 bits a channel", "bake for rgb565, rgb666 or gray4"],
            Self::Precision => ["the wide or fine precision", r#"set "precision": "fast""#],
            Self::CodeInFlash => ["waiting for code in flash", "allow more RAM, or a narrower picture"],
            Self::PackInFlash => {
                ["waiting for the pack in flash", "allow more RAM, or shrink meshes and textures"]
            }
        }
    }
}
