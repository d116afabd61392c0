"""The Jinja dialect: its syntax, sandbox and filters, and the source map."""
