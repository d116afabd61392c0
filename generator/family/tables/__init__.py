"""Tables: rows of a data file, checked against declared columns and filled in for templates."""
