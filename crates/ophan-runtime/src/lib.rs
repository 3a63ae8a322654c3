//! Internal to Ophan: object layout, heap, collector and calling convention.
