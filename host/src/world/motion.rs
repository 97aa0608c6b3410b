//! What a scene says about things that move: parents, and the clips to play and to keep.

/// What carries an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent {
    /// An earlier object.
    pub object: usize,
    /// A node of that object's rig.
    pub node: Option<usize>,
}

/// What a scene says about a model's rig.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    /// The clip that it plays.
    pub animation: Option<usize>,
    /// The clips to keep besides that one. `None` keeps all.
    pub clips: Option<Vec<usize>>,
    /// The furthest that dropping keys may move a vertex, as a share of the model's size. `None` is 1/1,000.
    pub clip_error: Option<f64>,
    /// Whether the pack keeps no parts or clips of it. `None` keeps them if they are small and fit.
    pub merge: Option<bool>,
}

impl Motion {
    /// Whether the scene says that the model will leave its rest pose.
    pub fn moves(&self) -> bool {
        self.animation.is_some()
            || self.clips.as_ref().is_some_and(|clips| !clips.is_empty())
            || self.merge == Some(false)
    }
}
