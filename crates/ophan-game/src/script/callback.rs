//! The names under which a script receives its lifecycle.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callback {
    OnEnable,
    Start,
    FixedUpdate,
    Update,
    OnDisable,
    OnDestroy,
}

/// The callbacks that physics calls, in a build that has it.
pub(super) const COLLISION_NAMES: &[&str] = &[
    "OnCollision",
    "OnCollisionEnter",
    "OnCollisionStay",
    "OnCollisionExit",
    "on_collision",
    "on_collision_enter",
    "on_collision_stay",
    "on_collision_exit",
];

impl Callback {
    pub const ALL: [Callback; 6] =
        [Self::OnEnable, Self::Start, Self::FixedUpdate, Self::Update, Self::OnDisable, Self::OnDestroy];

    /// Its names. Of those that a class defines, the first wins.
    pub(super) fn names(self) -> &'static [&'static str] {
        match self {
            Self::OnEnable => &["OnEnable", "on_enable"],
            Self::Start => &["Start", "on_start", "start"],
            Self::FixedUpdate => &["FixedUpdate", "fixed_update"],
            Self::Update => &["Update", "update"],
            Self::OnDisable => &["OnDisable", "on_disable"],
            Self::OnDestroy => &["OnDestroy", "on_destroy"],
        }
    }

    pub(super) fn may_take_time(self) -> bool {
        matches!(self, Self::Start | Self::FixedUpdate | Self::Update)
    }

    /// How it is usually declared.
    pub(super) fn declaration(self) -> String {
        let parameter = if matches!(self, Self::FixedUpdate | Self::Update) { "float dt" } else { "" };
        format!("void {}({parameter})", self.names()[0])
    }

    /// Whether a method of this name was probably meant to be this callback.
    ///
    /// `Destroy` and `Enable` are common names for a script's own methods, and so is a longer word such as `Updates`.
    pub(super) fn resembles(self, name: &str) -> bool {
        let (name, own) = (name.replace('_', "").to_lowercase(), self.names()[0].to_lowercase());
        let is_slip = own.len() > "start".len() && name.len() <= own.len() && strsim::osa_distance(&name, &own) == 1;
        name == own || name.strip_prefix("on") == Some(&own) || is_slip
    }
}
