"""Model-written emoji, emoticons and ratings, each put with sentences that state only a fact."""

import random

from textclf import Document

EMOJI = {
    "positive": "😀😃😄😁😊☺🙂😍🥰😘🤩😎🥳😋🤤😻🤗😌😇👍👌👏🙌💪🤘🫶"
    "❤💕💖💗💙💚💛💜🧡♥💯🔥✨🌟🎉🎊🏆🥇✅🐐🤌",
    "negative": "😡🤬😠😤😞😔😟😕🙁☹😣😖😫😩😢😭😥😓😒🙄😑😐😬🤢🤮😷"
    "🥱😴👎🖕💔💩🗑🚮🤦🤡❌🚫⛔😾😿👿😱😰🥴",
}
EMOTICONS = {
    "positive": [
        ":)",
        ":-)",
        ":))",
        ":)))",
        ":D",
        ":-D",
        "=)",
        "=D",
        ";)",
        ";-)",
        "(:",
        "^_^",
        "^^",
        "<3",
        "xD",
        ":]",
        "\\o/",
    ],
    "negative": [
        ":(",
        ":-(",
        ":((",
        ":(((",
        ":'(",
        "=(",
        ">:(",
        ":/",
        ":-/",
        ":|",
        "-_-",
        "):",
        "D:",
        "T_T",
        ":[",
        "</3",
        ">_<",
        ":\\",
    ],
}
ROWS_OF_STARS = {
    "positive": ["★★★★★", "★★★★☆", "★★★★", "⭐⭐⭐⭐⭐", "⭐⭐⭐⭐"],
    "negative": ["★☆☆☆☆", "★★☆☆☆", "☆☆☆☆☆"],
}
SCORES = {
    "positive": {5: (4, 4.5, 5), 10: (8, 9, 10, 11)},
    "negative": {5: (0, 1, 2), 10: (0, 1, 2, 3, 4)},
}
NUMBERS = dict(
    enumerate(
        [
            "zero",
            "one",
            "two",
            "three",
            "four",
            "five",
            "six",
            "seven",
            "eight",
            "nine",
            "ten",
            "eleven",
        ]
    )
)
RATINGS = "{n}/{top}", "{n}/{top}", "{n} out of {top}", "I give it a {n}/{top}", "Rating: {n}/{top}"
STARS = "{n} star{s}", "{n} star{s} from me", "{n}/5 stars", "I'd give it {n} star{s}", "a {n}-star"
CLEAR_RATING = 1.3
PLAIN = "{}", "{}.", "It is {}.", "This was {}", "So {}!", "They were really {}.", "I found it {}"
NEGATED = (
    *(
        "Not {}.",
        "It isn't {}",
        "It was not at all {}.",
        "I don't think it is very {}.",
        "Never {}",
    ),
    *("Nothing about it was {}.", "Nobody was {}", "I wouldn't call it {}.", "Hardly {}.", "No {}"),
    *("It didn't feel {}.", "I can't say that it was {}.", "None of them were {}", "It wasn't {}."),
)


def marked(facts: list[Document]) -> list[Document]:
    rng, found = random.Random(0), []
    for label in EMOJI:
        marks = [emoji * rng.randint(1, 2) for emoji in EMOJI[label] for _ in range(10)]
        marks += [face for face in EMOTICONS[label] for _ in range(16)]
        marks += [_rating(label, rng) for _ in range(600)]
        marks += [row for row in ROWS_OF_STARS[label] for _ in range(30)]
        for mark in marks:
            fact = rng.choice(facts).text
            forms = f"{fact.rstrip('.')} {mark}", f"{fact} {mark}", f"{mark} {fact}", mark
            found.append(Document("", rng.choices(forms, (4, 2, 1, 2))[0], label))
    return found


def _rating(label: str, rng: random.Random) -> str:
    top = rng.choice((5, 5, 10))
    score, form = rng.choice(SCORES[label][top]), rng.choice(RATINGS + STARS * (top == 5))
    if "/" not in form and rng.random() < 0.5:
        return form.format(n=NUMBERS.get(score, score), top=NUMBERS[top], s="s" * (score != 1))
    return form.format(n=score, top=top, s="s" * (score != 1))


def rated_words() -> dict[str, str]:
    """The clearly positive and negative words of VADER's lexicon, which people rated."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    ratings = SentimentIntensityAnalyzer().lexicon.items()
    return {
        word: "positive" if rating > 0 else "negative"
        for word, rating in ratings
        if abs(rating) >= CLEAR_RATING and word.isalnum() and word[0].isalpha() and len(word) > 1
    }


def plain_and_negated() -> list[Document]:
    """Reviews hold few words in a negation often enough to learn what it does to them."""
    rng, found = random.Random(0), []
    for word, label in rated_words().items():
        opposite = "negative" if label == "positive" else "positive"
        for frames, said in [(PLAIN, label), (NEGATED, opposite)] * 2:
            found.append(Document("", rng.choice(frames).format(word), said))
    return found
