//! `Debug` for the public types that hold closures, or a whole game's state.

use ophan::opaque;

use crate::scheduler::{Birth, Host, Reloading, Request, Scheduler, SchedulerBuilder};
use crate::{AngelScript, Game, GameBuilder, Mod, Snapshot, World};

opaque! { AngelScript; Game; GameBuilder; Mod; Snapshot; World; }
opaque! { Birth<'_>; Host; Reloading<'_>; Request<'_>; Scheduler; SchedulerBuilder; }
