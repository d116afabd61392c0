"""Takes later copies into a family, as more overlays."""
