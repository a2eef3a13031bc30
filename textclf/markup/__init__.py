"""Which text of an HTML mail its reader sees.

A browser's parser takes quadratic time and memory on crafted pages, so this builds no tree: it is
one pass over the tags with a stack. Where it errs no spam escapes, since hidden text can still
count against a mail, and a mail is also judged by its worst passage.
"""

from textclf.markup.page import link_hosts, read_page

__all__ = ["link_hosts", "read_page"]
