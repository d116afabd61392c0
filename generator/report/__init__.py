"""Turns results into text, Markdown, JSON and annotations. Computes nothing."""
