"""Keep near-identical GitHub Actions workflows in step, and say why they differ."""
