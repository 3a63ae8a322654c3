//! Internal to Ophan: the register virtual machine.
