//! Internal to Ophan: machine code through Cranelift.
