//! Node graphs for Ophan: the model, its validation, and a compiler to AngelScript.
