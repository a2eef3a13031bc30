"""Learning and scoring on arrays. Nothing here knows about text or files."""
