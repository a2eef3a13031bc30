"""Words whose sense a far word changes: those after a `not`, and those before a `but`."""

from collections.abc import Sequence
from itertools import chain, repeat

import numpy as np

from textclf.core.kernel import Kernel
from textclf.core.rows import Ints
from textclf.features.tokens import Sequences

# A word in a scope counts as a phrase of the scope's marker and itself.
MARKERS = "<not>", "<but>"
PLAIN, NEGATED, CONCEDED = range(3)
NEGATOR, CONTRAST, PAUSE, STOP = range(1, 5)
NEGATED_WORDS, CONCEDED_WORDS = 7, 20

NEGATORS = """not no never nobody nothing none nowhere neither nor without hardly barely cannot n't
    pas jamais rien aucun aucune sans ni nicht kein keine keinen keiner nie niemals nichts ohne
    nunca nada nadie ningún ninguna tampoco tidak tak bukan kurang belum gak nggak ga 不 没"""
AUXILIARIES = "ai are ca could did do does had has have is should was were wo would"
ROLES = {
    **dict.fromkeys(NEGATORS.split(), NEGATOR),
    **{f"{verb}{ending}": NEGATOR for verb in AUXILIARIES.split() for ending in ("n't", "nt")},
    **dict.fromkeys(
        [
            "but",
            "however",
            "yet",
            "mais",
            "aber",
            "jedoch",
            "doch",
            "pero",
            "tapi",
            "tetapi",
            "namun",
            "但",
        ],
        CONTRAST,
    ),
    **dict.fromkeys([",", ":", "(", ")", "-", "--", "–", "—", "、"], PAUSE),
    **{mark * times: STOP for mark in ".!?;。" for times in (1, 2, 3)},
}


def scopes(words: Sequence[str], texts: Sequences) -> Ints:
    """For each token: PLAIN, NEGATED or CONCEDED."""
    roles = np.fromiter(chain(map(ROLES.get, words, repeat(0)), [STOP]), np.int8, len(words) + 1)
    found = np.zeros(len(texts.symbols), np.int8)
    _mark.sized(len(found))(texts.symbols, roles, found)
    return found


@Kernel
def _mark(symbols: Ints, roles: Ints, found: Ints) -> None:
    left = sentence = 0
    for k in range(len(symbols)):
        role = roles[symbols[k]]
        if not role:
            found[k] = NEGATED if left > 0 else PLAIN
            left -= 1
            continue
        left = NEGATED_WORDS if role == NEGATOR else 0
        if role == CONTRAST:
            for earlier in range(max(sentence, k - CONCEDED_WORDS), k):
                if not roles[symbols[earlier]] and found[earlier] == PLAIN:
                    found[earlier] = CONCEDED
        if role in (CONTRAST, STOP):
            sentence = k + 1
