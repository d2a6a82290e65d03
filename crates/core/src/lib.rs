//! Sessions, the bus, workspaces and commands of sessmux.
