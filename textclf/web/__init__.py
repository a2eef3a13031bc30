"""The server: the HTTP API and its page, beside the spamd protocol."""
