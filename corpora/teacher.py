"""Sentences of public reviews, labelled by a public transformer. The labels are kept in build/."""

import hashlib
import json
from functools import cache

from sources import HERE, reviews

from textclf import Document
from textclf.features.sentences import as_sentences

TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
REVISION = "714eb0fa89d2f80546fda750413ed43d93601a13"
SENTENCES = {"amazon": 40_000, "clothing-stars": 12_000, "android-apps": 8_000, "cebab": 5_000}
SURE = 0.95


@cache
def taught(name: str) -> list[Document]:
    """The sentences that the teacher is sure of. It calls most plain facts negative, so in a
    positive review only its surest negatives count."""
    several = (d for d in reviews(name) if len(d.text) > 80)
    owners = {d.text: d.label for d in as_sentences(several) if 15 < len(d.text) < 200}
    texts = list(owners)[: SENTENCES[name]]
    found = []
    for text, share in zip(texts, _positive_shares(texts), strict=True):
        label = "positive" if share > 0.5 else "negative"
        if max(share, 1 - share) >= (SURE if label == owners[text] else 0.999):
            found.append(Document("", text, label))
    return found


def _positive_shares(texts: list[str]) -> list[float]:
    digest = hashlib.sha256("\n".join([REVISION, *texts]).encode()).hexdigest()[:16]
    if not (path := HERE.parent / "build" / f"teacher-{digest}.json").exists():
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(_ask(texts)))
    return json.loads(path.read_text())


def _ask(texts: list[str]) -> list[float]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TEACHER, revision=REVISION)
    model = AutoModelForSequenceClassification.from_pretrained(TEACHER, revision=REVISION)
    model, by_length, shares = model.to(torch.bfloat16), sorted(texts, key=len), {}
    for start in range(0, len(texts), 64):
        some = by_length[start : start + 64]
        with torch.inference_mode():
            logits = model(**tokenizer(some, padding=True, return_tensors="pt")).logits.float()
        shares.update(zip(some, logits.softmax(dim=1)[:, 1].tolist(), strict=True))
    return [shares[text] for text in texts]
