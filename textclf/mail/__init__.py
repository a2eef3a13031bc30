"""Standing where SpamAssassin does: scoring and marking a message."""
