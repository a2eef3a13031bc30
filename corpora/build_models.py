"""Rebuild the built-in models from the public corpora, and print the figures on their cards."""

import sys

import sentiment
import spam

from textclf.loading import BUILT_IN, locate

BUILDERS = {
    "sentiment": (sentiment.sentiment, sentiment.print_figures),
    "sentiment3": (sentiment.sentiment3, sentiment.print_three_way_figures),
    "spam": (spam.spam, spam.print_figures),
}

for name in sys.argv[1:] or BUILT_IN:
    make, print_figures = BUILDERS[name]
    make().save(locate(name))
    print(f"\n{name}: {locate(name).stat().st_size / 1e6:.1f} MB")
    print_figures()
