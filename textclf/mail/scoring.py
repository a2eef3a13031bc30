"""A model's verdict on one raw message, on SpamAssassin's scale of points."""

import math

import numpy as np

from textclf.document import Document
from textclf.errors import TextclfError
from textclf.mail.marking import REQUIRED_POINTS, Score
from textclf.model import Model
from textclf.model.guards import log_odds
from textclf.model.verdicts import spam_index


def require_spam_label(model: Model) -> int:
    if (index := spam_index(model.labels)) is None:
        raise TextclfError(
            f"Filtering needs the label 'spam'; this model has: {', '.join(model.labels[:9])}. "
            "Train with --spam and --ham, or with --relabel."
        )
    return index


def score_mail(model: Model, mail: Document) -> Score:
    """Five points is the model's threshold, and each further point doubles the odds of spam."""
    spam = require_spam_label(model)
    verdicts = model.judge([mail])
    is_spam = bool(verdicts.choices[0] == spam) and not mail.is_blank
    logits, threshold = verdicts.logits[0], model.threshold or 0.5
    lead = logits[spam] - np.delete(logits, spam).max() - log_odds(threshold)
    points = round(REQUIRED_POINTS + float(lead) / math.log(2), 1) + 0.0
    # Exim goes by the points and spamc by the verdict, so rounding must not part them.
    points = max(points, REQUIRED_POINTS) if is_spam else min(points, REQUIRED_POINTS - 0.1)
    return Score(is_spam, points, float(verdicts.probabilities[0, spam]))
