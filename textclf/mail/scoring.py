"""A model's verdict on one raw message, on SpamAssassin's scale of points."""

import math

import numpy as np

from textclf.core.calibration import log_odds
from textclf.core.targets import as_flags
from textclf.document import Document
from textclf.errors import TextclfError
from textclf.mail.marking import REQUIRED_POINTS, Score
from textclf.model import Model


def require_spam_label(model: Model) -> int:
    if (index := model.spam) is None:
        raise TextclfError(
            f"Filtering needs the label 'spam'; this model has: {', '.join(model.names[:9])}. "
            "Train with --spam and --ham, or with --relabel."
        )
    return index


def score_mail(model: Model, mail: Document) -> Score:
    """Five points is the model's threshold, and each further point doubles the odds of spam."""
    spam = require_spam_label(model)
    verdicts = model.judge([mail])
    flags = as_flags(verdicts.choices, len(model.labels))[0]
    is_spam = bool(flags[spam] and not verdicts.unsure[0]) and not mail.is_blank
    probability = float(verdicts.probabilities[0, spam])
    if not verdicts.known[0]:
        return Score(False, 0.0, probability, "too few known words")
    logits, threshold = verdicts.logits[0], model.decision.thresholds.get(spam, 0.5)
    rival = 0 if model.decision.several else np.delete(logits, spam).max()
    lead = logits[spam] - rival - log_odds(threshold)
    points = round(REQUIRED_POINTS + float(lead) / math.log(2), 1) + 0.0
    # Exim goes by the points and spamc by the verdict, so rounding must not part them.
    points = max(points, REQUIRED_POINTS) if is_spam else min(points, REQUIRED_POINTS - 0.1)
    return Score(is_spam, points, probability, "not likely enough" * bool(verdicts.unsure[0]))
