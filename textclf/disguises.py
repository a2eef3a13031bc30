"""Undoing what makes a Latin word look the same to a reader, and new to a filter."""

import re

# Cyrillic, Greek, Armenian and phonetic letters, by the Latin letter that they pass for.
LOOKALIKES = (
    "aаαɑ AАΑ bЬ BВΒв cсϲ CСϹ dԁ eеєε EЕΕ gɡց hһհ HНΗн iіι IІΙӀ jјϳ JЈ kкκ KКΚ lӏ MМΜм nпηո NΝ "
    "oоοօ OОΟՕ pрρ PРΡ qԛ QԚ rг sѕ SЅ tτ TТΤт uυս vνѵ wԝω WԜ xхχ XХΧ yуγ YУΥҮ ZΖ"
)
TO_LATIN = {ord(other): group[0] for group in LOOKALIKES.split() for other in group[1:]}
LOOKALIKE = re.compile(f"[{''.join(map(chr, TO_LATIN))}]")
LONG_WORD = re.compile(r"[^\W\d_]{3,}")
LINES = re.compile("[\u0305\u0332-\u0338\u033f\u035c-\u0362\u20d0-\u20f0]")
MARK = re.compile("[\u0300-\u036f]")
LATIN = re.compile("[A-Za-z]")
ALL_LATIN = re.compile("[\0-\u024f\u1e00-\u1eff]+")


def undisguised(word: str) -> str:
    """A word with no Latin letter stays as it is, and so does one with a letter like `ж`."""
    if MARK.search(word := LINES.sub("", word) or word):
        marks = MARK.findall(word)
        # No language puts one accent on every letter.
        if word[0] < "\u0250" and len(set(marks)) == 1 and 2 * len(marks) >= max(len(word), 4):
            word = MARK.sub("", word)
    if LATIN.search(word) and ALL_LATIN.fullmatch(latin := word.translate(TO_LATIN)):
        return latin
    return word


def is_disguised(text: str) -> bool:
    """Whether several words mix Latin letters with their look-alikes. One may be a slip."""
    if text.isascii() or not LOOKALIKE.search(text):
        return False
    mixed = {word for word in LONG_WORD.findall(text) if not word.isascii() and LATIN.search(word)}
    return sum(bool(LOOKALIKE.search(w)) and undisguised(w) != w for w in mixed) > 1
