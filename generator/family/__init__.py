"""From sources to text: the spec, tables, rendering, and what is on disk."""
