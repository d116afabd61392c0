"""Writes files all or none, and remembers what it needs between runs."""
