"""The parts of `absorb`: from edits of rendered files to edits of their sources."""
