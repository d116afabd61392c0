"""What would run, without running anything."""
