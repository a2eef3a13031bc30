"""Words whose sense a far word changes: those after a `not`, and those before a `but`."""

from itertools import repeat

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints
from textclf.features.tokens import Sequences
from textclf.features.wordbook import WordBook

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
}


def scopes(book: WordBook, texts: Sequences) -> Ints:
    """For each token: PLAIN, NEGATED or CONCEDED."""
    (roles,) = book.about(
        scopes, lambda new: (np.fromiter(map(ROLES.get, book.words[new], repeat(0)), np.int8),)
    )
    roles, found = np.append(np.int8(STOP), roles), np.empty(len(texts.symbols), np.int8)
    _mark.sized(len(found))(texts.symbols, roles, found)
    return found


@Kernel
def _mark(symbols: Ints, roles: Ints, found: Ints) -> None:
    """The first of `roles` is for END."""
    left = sentence = 0
    for k in range(len(symbols)):
        role = roles[(symbols[k] + 1) & 0x7FFFFFFF]
        found[k] = NEGATED * ((left > 0) & (role == 0))
        left = (left - 1) * (role == 0) + NEGATED_WORDS * (role == NEGATOR)
        if role == CONTRAST:
            for earlier in range(max(sentence, k - CONCEDED_WORDS), k):
                if not roles[symbols[earlier] + 1] and found[earlier] == PLAIN:
                    found[earlier] = CONCEDED
        sentence = k + 1 if (role == CONTRAST) | (role == STOP) else sentence
