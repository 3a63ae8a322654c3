//! Internal to Ophan: name resolution and type checking.
