"""`adopt --tidy`: rewrites copies towards each other, until only their meanings differ."""
