"""Places an edit by inferring a plain part of the template anew."""
