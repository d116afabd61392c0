"""How two workflows differ in meaning, and which knob is behind each difference."""
