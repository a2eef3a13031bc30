"""Words whose sense a far word changes: those after a `not`, and those before a `but`."""

from itertools import repeat

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints
from textclf.features.tokens import Sequences
from textclf.features.wordbook import END_WORD, WordBook

# A word in a scope counts as a phrase of the scope's marker and itself.
MARKERS = "<not>", "<but>"
PLAIN, NEGATED, CONCEDED = range(3)
NEGATOR, CONTRAST, PAUSE, STOP = range(1, 5)
NEGATED_WORDS, CONCEDED_WORDS = 7, 20

NEGATORS = """not no never nobody nothing none nowhere neither nor without hardly barely cannot n't
    pas jamais rien aucun aucune sans ni nicht kein keine keinen keiner nie niemals nichts ohne
    nunca nada nadie ningún ninguna tampoco tidak tak bukan kurang belum gak nggak ga 不 没"""
CONTRASTS = "but however yet mais aber jedoch doch pero tapi tetapi namun 但"
AUXILIARIES = "ai are ca could did do does had has have is should was were wo would"
ROLES = {
    **dict.fromkeys(NEGATORS.split(), NEGATOR),
    **{f"{verb}{ending}": NEGATOR for verb in AUXILIARIES.split() for ending in ("n't", "nt")},
    **dict.fromkeys(CONTRASTS.split(), CONTRAST),
    **dict.fromkeys([",", ":", "(", ")", "-", "--", "–", "—", "、"], PAUSE),
    **{mark * times: STOP for mark in ".!?;。" for times in (1, 2, 3)},
    END_WORD: STOP,
}


def scopes(book: WordBook, texts: Sequences) -> Ints:
    """For each token: PLAIN, NEGATED or CONCEDED."""
    (roles,) = book.about(
        scopes, lambda new, _: (np.fromiter(map(ROLES.get, new, repeat(0)), np.int8),)
    )
    found = np.empty(len(texts.symbols), np.int8)
    _mark.sized(len(found))(texts.symbols, roles, found)
    return found


@Kernel
def _mark(symbols: Ints, roles: Ints, found: Ints) -> None:
    negated_until = 0
    for k in range(len(symbols)):
        role = roles[symbols[k] & 0x7FFFFFFF]
        is_plain = (role - 1) >> 63  # All ones, or none: a branch here would often be wrong.
        found[k] = NEGATED & is_plain & (k - negated_until) >> 63
        negated_until = negated_until & is_plain | (k + 1 + NEGATED_WORDS) * (role == NEGATOR)
        if role == CONTRAST:
            for earlier in range(k - 1, max(k - CONCEDED_WORDS, 0) - 1, -1):
                other = roles[symbols[earlier]]
                if (other == CONTRAST) | (other == STOP):
                    break
                found[earlier] += CONCEDED * ((other == 0) & (found[earlier] == PLAIN))
