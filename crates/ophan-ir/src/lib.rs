//! Internal to Ophan: lowering, verifier and optimiser.
