"""Reads, outlines and splices YAML, and never serialises a file anew."""
