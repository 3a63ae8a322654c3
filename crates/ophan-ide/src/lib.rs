//! Internal to Ophan: the language server and the debug adapter.
