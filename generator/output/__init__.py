"""Blocks and problems as text, Markdown and annotations. Knows no feature."""
