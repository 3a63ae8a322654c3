//! The names under which a script receives its lifecycle.

use crate::world::{Id, NO_ENTITY};

/// A function that a script may define for the scheduler to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Callback {
    /// The instance has been switched on, for the first time or again.
    OnEnable,
    /// Once, straight after the first `OnEnable`.
    Start,
    /// Before each step of physics.
    FixedUpdate,
    /// Once in each frame.
    Update,
    /// The entity has begun to touch another.
    OnCollisionEnter,
    /// Straight after `OnCollisionEnter`.
    OnCollision,
    /// The entity has touched another for one more step.
    OnCollisionStay,
    /// The entity has ceased to touch another.
    OnCollisionExit,
    /// The instance has been switched off, or is about to be destroyed.
    OnDisable,
    /// The last that an instance gets.
    OnDestroy,
    /// The script has been replaced by a newer version.
    OnReload,
}

/// One call of a callback.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Signal {
    /// What is called.
    pub callback: Callback,
    /// In seconds, for a callback that [takes it](Callback::takes_time).
    pub delta_time: f64,
    /// The other entity, for a callback that [takes one](Callback::takes_entity).
    pub other: Id,
}

impl Signal {
    pub(crate) fn new(callback: Callback, delta_time: f64) -> Self {
        Self { callback, delta_time, other: NO_ENTITY }
    }
}

impl Callback {
    /// All of them. Each stands at the index that `as usize` gives it.
    pub const ALL: &[Callback] = &[
        Self::OnEnable,
        Self::Start,
        Self::FixedUpdate,
        Self::Update,
        Self::OnCollisionEnter,
        Self::OnCollision,
        Self::OnCollisionStay,
        Self::OnCollisionExit,
        Self::OnDisable,
        Self::OnDestroy,
        Self::OnReload,
    ];

    /// Its names. Of those that a script defines, the first wins.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::OnEnable => &["OnEnable", "on_enable"],
            Self::Start => &["Start", "on_start", "start"],
            Self::FixedUpdate => &["FixedUpdate", "fixed_update", "on_fixed_update"],
            Self::Update => &["Update", "update", "on_update"],
            Self::OnCollisionEnter => &["OnCollisionEnter", "on_collision_enter"],
            Self::OnCollision => &["OnCollision", "on_collision"],
            Self::OnCollisionStay => &["OnCollisionStay", "on_collision_stay"],
            Self::OnCollisionExit => &["OnCollisionExit", "on_collision_exit"],
            Self::OnDisable => &["OnDisable", "on_disable"],
            Self::OnDestroy => &["OnDestroy", "on_destroy"],
            Self::OnReload => &["OnReload", "on_reload"],
        }
    }

    /// Whether it is given the seconds that have passed. A script may leave that parameter out.
    pub fn takes_time(self) -> bool {
        matches!(self, Self::Start | Self::FixedUpdate | Self::Update)
    }

    /// Whether it is given another entity.
    pub fn takes_entity(self) -> bool {
        matches!(self, Self::OnCollisionEnter | Self::OnCollision | Self::OnCollisionStay | Self::OnCollisionExit)
    }

    /// Whether it may wait, as a coroutine does. One that comes every frame would pile up, and the last have no time.
    pub fn may_wait(self) -> bool {
        !matches!(self, Self::FixedUpdate | Self::Update | Self::OnCollisionStay | Self::OnDisable | Self::OnDestroy)
    }

    /// How AngelScript usually declares it, such as `void Update(float dt)`.
    #[doc(hidden)]
    pub fn declaration(self) -> String {
        let parameter = match self {
            Self::FixedUpdate | Self::Update => "float dt",
            _ if self.takes_entity() => "uint other",
            _ => "",
        };
        format!("void {}({parameter})", self.names()[0])
    }

    /// Whether a function of this name was probably meant to be this callback.
    ///
    /// `Destroy` and `Enable` are common names for a script's own methods, and so is a longer word such as `Updates`.
    #[doc(hidden)]
    pub fn resembles(self, name: &str) -> bool {
        let (name, own) = (name.replace('_', "").to_lowercase(), self.names()[0].to_lowercase());
        let is_slip = own.len() > "start".len() && name.len() <= own.len() && strsim::osa_distance(&name, &own) == 1;
        name == own || name.strip_prefix("on") == Some(&own) || is_slip
    }
}
