/// The index of each object that has a name.
#[allow(missing_docs, unused_parens)]
pub mod object {
    pub const PUP: usize = (0);
    pub const HAT: usize = (1);
}
/// The models of the library.
#[allow(missing_docs, unused_parens)]
pub mod model {
}
/// The parts of the models.
#[allow(missing_docs, unused_parens)]
pub mod part {
    pub const HIPS: super::PartName = super::PartName::numbered(3);
    pub const CHEST: super::PartName = super::PartName::numbered(4);
    pub const HEAD: super::PartName = super::PartName::numbered(5);
    pub const EAR_LEFT: super::PartName = super::PartName::numbered(6);
    pub const EAR_RIGHT: super::PartName = super::PartName::numbered(7);
    pub const BALL: super::PartName = super::PartName::numbered(8);
    pub const LEG_FRONT_LEFT: super::PartName = super::PartName::numbered(9);
    pub const PAW_FRONT_LEFT: super::PartName = super::PartName::numbered(10);
    pub const LEG_FRONT_RIGHT: super::PartName = super::PartName::numbered(11);
    pub const PAW_FRONT_RIGHT: super::PartName = super::PartName::numbered(12);
    pub const TAIL: super::PartName = super::PartName::numbered(13);
    pub const TAIL_TIP: super::PartName = super::PartName::numbered(14);
    pub const LEG_BACK_LEFT: super::PartName = super::PartName::numbered(15);
    pub const PAW_BACK_LEFT: super::PartName = super::PartName::numbered(16);
    pub const LEG_BACK_RIGHT: super::PartName = super::PartName::numbered(17);
    pub const PAW_BACK_RIGHT: super::PartName = super::PartName::numbered(18);
    pub const BODY: super::PartName = super::PartName::numbered(19);
}
/// The clips of the models.
#[allow(missing_docs, unused_parens)]
pub mod clip {
    pub const WALK: super::ClipName = super::ClipName::numbered(0);
    pub const RUN: super::ClipName = super::ClipName::numbered(1);
    pub const WAG: super::ClipName = super::ClipName::numbered(2);
}
