"""What every part needs: errors, limits, text, git, snapshots and alignment."""
