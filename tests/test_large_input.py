"""What only large input reaches must give the same results as what small input does."""

import io
import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
import reference
from conftest import MAIL
from hypothesis import example, given
from hypothesis import strategies as st

import textclf
from textclf.core import spilled, spool
from textclf.core.rows import Rows
from textclf.document import ReadOptions
from textclf.features import batches, discovery, tokens, wordbook
from textclf.features.tokens import tokenize
from textclf.features.trie import Trie, keys_of
from textclf.readers import decoding
from textclf.readers.tables import columns, delimited, textfiles, valid
from textclf.readers.tables.blocks import RowBlock
from textclf.runs import Run, Utf8
from textclf.spread import file_verdicts
from textclf.training import corpus, trainer

CELLS = ["a", "é b", "", '"x"', '"x,y"', '"x""y"', '"p,q\nr,s"', '"p\r\n\nq"', "NA", " 1.0 "]
FAULTS = ['"', 'a"b', '"a"b', "\r", ",", "\n", "\ufeff", "\udcff", "\0"]
cells = st.sampled_from(CELLS * 6 + FAULTS)


def parsed(data, dialect, large):
    said, rows = [], []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE_BYTES", 0 if large else 10**9)
        patch.setattr(decoding, "CHUNK_BYTES", 40)
        patch.setattr(delimited, "BLOCK_BYTES", 70)
        patch.setattr(decoding, "encoding_of", lambda data: "utf-8")
        lines = decoding.Lines(io.BytesIO(data))
        try:
            for row in delimited.records(lines, dialect, lambda *what: said.append(what)):
                rows += [
                    [*one] for one in (row.rows() if isinstance(row, RowBlock) else [row]) if one
                ]
        except textclf.TextclfError as error:
            said.append(str(error))
    return rows, said


@given(
    st.lists(st.tuples(cells, cells), max_size=30), st.sampled_from(["\n", "\r\n"]), st.booleans()
)
@example([("a", '"p,q\nr,s"'), ('"p,q\nr"', "b"), ('"', "a"), ("b", '"')], "\n", False)
def test_arrow_reads_what_the_csv_module_does(rows, end, is_one_column):
    dialect = delimited.Dialect(*("\ud800", 1) if is_one_column else (",", 2))
    text = "".join(",".join(row[: dialect.width]) + end for row in rows)
    data = text.encode("utf-8", "surrogateescape")
    assert parsed(data, dialect, large=True) == parsed(data, dialect, large=False)


def test_arrow_takes_a_valid_block_up_to_its_last_whole_record():
    found = valid.parse(b'a,"b\nc"\r\n"",NA\nd,"e\n', ",", 2)
    assert ([*found.rows.rows()], found.size, found.lines) == ([("a", "b\nc"), ("", "NA")], 15, 3)


PLAIN_ROWS = ["1,so good", '2," awful, truly "', "3,很好", "4,", ',"Not bad\nat all"']
ODD_ROWS = ["n,text", ",", " ,\u3000", "", "a loose line", "Total,", '5,a "b"', "6,x,y"]


def judged(path, large):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "LARGE_BYTES", 0 if large else 10**9)
        for module, name, value in [
            *((decoding, "CHUNK_BYTES", 30), (delimited, "BLOCK_BYTES", 50)),
            *((textfiles, "SAMPLE_LINES", 3), (columns, "SAMPLE_ROWS", 4)),
            (batches, "BATCH_DOCUMENTS", 3),
        ]:
            patch.setattr(module, name, value)
        found = list(file_verdicts(sentiment(), [str(path)], ReadOptions(labels=False)))
    rows = [row for some in found for row in some.predictions()]
    seen = [(r.document.id, r.document.text, [*r.document.row.cells], *r[1:3]) for r in rows]
    return seen, sum(isinstance(some.documents, Run) for some in found)


@cache
def sentiment():
    return textclf.load("sentiment")


@given(st.lists(st.sampled_from(PLAIN_ROWS * 10 + ODD_ROWS), min_size=10, max_size=40))
def test_rows_kept_as_bytes_are_judged_as_documents_are(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "rows.csv"
    path.write_text("\n".join(["n,text", *PLAIN_ROWS * 4, *lines, ""]), "utf-8")
    (expected, none), (found, runs) = judged(path, large=False), judged(path, large=True)
    assert found == expected and not none and runs


@pytest.mark.parametrize("widest", [50, 2**31 - 2])
def test_a_trie_finds_each_child_even_if_its_keys_do_not_fit(widest):
    rng = np.random.default_rng(0)
    keys = np.unique(keys_of(rng.integers(0, 3, 70_000), rng.integers(0, widest, 70_000)))
    first = Trie.empty().grown(keys)
    keys = keys_of(rng.integers(3, len(first), 70_000), rng.integers(0, widest, 70_000))
    trie = first.grown(np.unique(keys))
    nodes = {pair: n for n, pair in enumerate(zip(trie.parents, trie.symbols, strict=True))}
    parents = np.append(trie.parents[3:], rng.integers(-1, len(trie), 50_000)).astype(np.int32)
    symbols = np.append(trie.symbols[3:], rng.choice(trie.symbols + 1, 50_000)).astype(np.int32)
    expected = [nodes.get(pair, -1) for pair in zip(parents, symbols, strict=True)]
    assert trie.children(parents, symbols).tolist() == expected


def test_threads_share_a_book_of_words():
    rng, book = random.Random(0), wordbook.WordBook()
    texts = ["".join(rng.choices("abcdeABCé好 .'", k=20_000)) for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        found = list(
            pool.map(lambda text: tokenize(Utf8.of([text]), book).sequences.symbols[:-1], texts)
        )
    assert len(set(book.words)) == len(book.words) > 4_096
    for text, symbols in zip(texts, found, strict=True):
        assert [book.words[symbol] for symbol in symbols] == reference.tokens(text)


@pytest.mark.parametrize("name", ["spam", "sentiment"])
def test_verdicts_do_not_depend_on_batches_or_books(name, reviews, monkeypatch):
    model, documents = textclf.load(name), [*reviews, *textclf.read(MAIL)]
    expected = model.predict_proba(documents)
    monkeypatch.setattr(batches, "BATCH_DOCUMENTS", 7)
    monkeypatch.setattr(wordbook, "FULL", 900)
    np.testing.assert_allclose(model.predict_proba(documents), expected, rtol=1e-9)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_DOCUMENTS", 20)
    monkeypatch.setattr(spool, "HELD_BYTES", 4_000)
    monkeypatch.setattr(spilled, "HELD_ENTRIES", 1_000)


@pytest.mark.parametrize("options", [{"ngrams": 1}, {"weighting": "tfidf"}], ids=str)
def test_a_corpus_on_disk_gives_the_same_model(options, reviews, request):
    """Rare phrases stay on disk, where they would move evidence's overall shares a little."""
    options = options | {"start_from": "none", "max_terms": 500}
    held = textclf.train(reviews, **options)
    request.getfixturevalue("little_memory")
    on_disk = textclf.train(iter(reviews), **options)
    assert on_disk.info == held.info
    np.testing.assert_allclose(
        on_disk.predict_proba(reviews), held.predict_proba(reviews), atol=1e-3
    )


def test_windows_hold_every_row_once(little_memory, monkeypatch):
    monkeypatch.setattr(spilled, "RUN_ENTRIES", 30)
    monkeypatch.setattr(spilled, "WINDOW_RUNS", 8)
    rng = np.random.default_rng(0)
    bounds = np.append(0, rng.integers(0, 20, 500).cumsum())
    rows = Rows(
        rng.random(bounds[-1], np.float32), rng.integers(0, 9, bounds[-1], np.uint32), bounds, 9
    )
    on_disk = spilled.gathered([rows.take(part) for part in np.split(np.arange(500), 5)], 9, False)
    windows = list(on_disk.windows(rng))
    assert len(windows) > 10 and np.ptp(windows[0][0]) > 200
    assert sorted(np.concatenate([numbers for numbers, _ in windows])) == list(range(500))
    for numbers, window in windows:
        assert (window.dot(np.eye(9)) == rows.take(numbers).dot(np.eye(9))).all()


def test_phrases_are_found_in_a_sample_but_counted_everywhere(little_memory, monkeypatch):
    monkeypatch.setattr(discovery, "SAMPLE_TOKENS", 100)
    vectorizer = textclf.NgramVectorizer(ngram_range=(2, 2), term_limit=50)
    counts = vectorizer.fit_transform(["very good"] * 100 + ["not bad"] * 100 + ["a b", "c d"])
    assert counts.sum(axis=0).tolist() == [[100, 100, 1]]


def test_hundreds_of_labels_train_on_the_terms_that_tell_them_apart():
    rng = random.Random(0)
    filler = [f"x{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(600)]
    names = [f"k{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(150)]
    texts = [" ".join([*rng.choices(filler, k=12), name]) for name in names * 8]
    model = textclf.train(texts, names * 8, max_terms=600)
    assert model.term_count <= 600 and model.info["validation"]["accuracy"] > 0.99
    assert [model.top_words(name, 1)[0].term for name in names] == names


def test_a_huge_corpus_is_fitted_once_and_keeps_its_rare_labels(reviews, monkeypatch):
    monkeypatch.setattr(corpus, "HUGE_CORPUS", 100)
    monkeypatch.setattr(corpus, "ENOUGH_HELD_OUT", 20)
    rare = [textclf.Document("", f"zebra {word}", word) for word in "abcdefghijkl"]
    whole = corpus.Corpus.of([*reviews, *rare])
    (held_out,) = whole.validation_folds(0)
    assert len(held_out) >= 19 and held_out.max() < len(reviews)
    monkeypatch.setattr(trainer, "HUGE_CORPUS", 100)
    trained = trainer.train_corpus(whole, {"start_from": "none"})
    assert trained.model.predict(rare) == [document.label for document in rare]
    validated = trained.validation.verdicts
    np.testing.assert_allclose(
        trained.model.predict_proba(validated.documents), validated.probabilities, atol=0.01
    )


def test_a_model_is_unharmed_by_an_interruption(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model, texts = textclf.load("sentiment"), ["Truly awful", "Quite wonderful"]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tokens, "_tidied", interrupt)
        model.predict(texts)
    assert model.predict(texts[::-1]) == ["positive", "negative"]
