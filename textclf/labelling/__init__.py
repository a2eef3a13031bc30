"""A labelling job: its answers on disk, and what to ask next."""
