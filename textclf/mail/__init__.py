"""Standing where SpamAssassin does: marking a message, and the spamd protocol."""
