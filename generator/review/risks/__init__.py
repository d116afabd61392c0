"""One module per risk, each with a `check(review)`. `review/sections/risks.py` lists them."""
