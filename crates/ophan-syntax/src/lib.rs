//! Internal to Ophan: sources, preprocessor, lexer, parser and diagnostics.
