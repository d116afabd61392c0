"""From sources to text: configuration, Jinja, the source map, and what is on disk."""
