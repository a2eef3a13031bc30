"""The HTTP API and its page, the spamd protocol, and keeping models loaded."""
