"""One module per section, each with a `section(review)`. `review/report.py` lists them."""
