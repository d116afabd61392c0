"""The commands that change sources. Each plans its edits and proves them by rendering."""
