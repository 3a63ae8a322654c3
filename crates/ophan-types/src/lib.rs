//! Internal to Ophan: types, signatures and declarations.
