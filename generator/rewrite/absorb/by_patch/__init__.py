"""Places an edit by changing the piece of template text that printed it."""
