# Copy this file to add a variant, and delete it to retire one.
role: shadow
suffix: -next
python_version: 3.14
