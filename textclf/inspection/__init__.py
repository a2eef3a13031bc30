"""What a model has learned, and why it answers as it does, as plain result objects."""
