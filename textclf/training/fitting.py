"""One recipe on one corpus, with some rows held out: counts in, blocks out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from textclf.core.network import Network
from textclf.core.rows import Bools, Floats, Ints, Rows
from textclf.core.targets import Targets, agree, are_several, balancing, label_totals
from textclf.features.batches import Batch
from textclf.features.familiarity import Standard
from textclf.features.terms import Terms
from textclf.features.trie import FRAGMENT, PHRASE
from textclf.features.weighting import Weighting, fit_evidence, inverse_frequency
from textclf.model import Block, TermBlock
from textclf.parallel import in_threads
from textclf.training.corpus import Corpus
from textclf.training.counting import Counted, is_common_enough
from textclf.training.crowding import is_crowded, promising
from textclf.training.learners import Task
from textclf.training.pruning import narrowed, strongest
from textclf.training.settings import Recipe

NO_ROWS: Ints = np.zeros(0, np.int64)  # What the final fit holds out.


@dataclass
class Fit:
    """Blocks over the whole vocabulary, in which only the `kept` terms have a scale."""

    blocks: list[TermBlock]
    kept: Bools
    held_out: Ints
    batch: Batch  # The held-out documents, already counted.
    history: list[float]
    accuracies: list[float]  # On the held-out rows, by epoch.
    others: Sequence[Block] = ()  # Blocks from elsewhere, to be weighed beside its own.

    def only(self, wanted: Bools, *others: Block) -> "Fit":
        """With only some of the held-out rows."""
        batch = self.batch if wanted.all() else self.batch.only(wanted)
        return replace(
            self, held_out=self.held_out[wanted], batch=batch, others=[*self.others, *others]
        )


def document_weights(corpus: Corpus, recipe: Recipe) -> Floats:
    """With `balanced`, every label has the same total. Several labels get thresholds instead."""
    if not recipe.balanced or corpus.several:
        return corpus.weights
    totals = label_totals(corpus.targets, len(corpus.labels), corpus.weights)
    weights: Floats = corpus.weights * balancing(totals)[corpus.targets]
    return weights


def training_weights(corpus: Corpus, recipe: Recipe, held_out: Ints) -> Floats:
    weights: Floats = document_weights(corpus, recipe) * corpus.has_text
    weights[held_out] = 0
    return weights


def fit_each(
    counted: Counted, recipe: Recipe, folds: list[Ints], traced: Ints | None = None
) -> list[Fit]:
    """Side by side, unless each takes much memory."""
    each = map if is_crowded(counted, recipe) else in_threads
    return list(each(lambda rows: fit(counted, recipe, rows, rows is traced), folds))


def fit(counted: Counted, recipe: Recipe, held_out: Ints, trace: bool = False) -> Fit:
    """Train on all rows but `held_out`. `trace` also scores those after every epoch."""
    weights = training_weights(counted.corpus, recipe, held_out)
    unseen = counted.counts.take(held_out)
    holding = (counted.document_counts - unseen.document_counts()) * counted.is_allowed
    if not is_crowded(counted, recipe):
        return _fit(counted, recipe, weights, holding, held_out, unseen, trace)
    chosen = promising(counted, recipe, weights, holding)
    unseen = unseen.narrowed(chosen)
    whole = _fit(counted.only(chosen), recipe, weights, holding[chosen], held_out, unseen, trace)
    chosen[chosen] = whole.kept
    blocks = narrowed(whole.blocks, whole.kept, Standard.of(counted.vocabulary, holding, chosen))
    return replace(whole, blocks=blocks, kept=whole.kept[whole.kept])


def _fit(
    counted: Counted,
    recipe: Recipe,
    weights: Floats,
    document_counts: Ints,
    held_out: Ints,
    unseen: Rows,
    trace: bool,
) -> Fit:
    corpus = counted.corpus
    batch = Batch(corpus.documents.take(held_out.tolist()), book=corpus.survey.tokens.book)
    batch.shared(counted.vocabulary, lambda: unseen)
    weighting, log_ratios = _weighting(counted, recipe, weights, document_counts)
    task = Task(corpus, recipe, counted.counts.through(weighting.apply), weights)
    traced = weighting.apply(unseen) if trace else None

    history, accuracies = [], []
    for cost, network in task.mlp(recipe.epochs) if recipe.model == "mlp" else task.perceptron():
        history.append(cost)
        accuracies += [_accuracy(network(), traced, corpus.targets[held_out])] if traced else []
    networks = [network()]
    del network  # And with it, the trainer's arrays.
    if log_ratios is not None and recipe.has_bayes:
        networks.append(task.bayes(log_ratios, networks[0]))
    if recipe.with_mlp:
        *_, (_, network) = task.mlp(None)
        networks.append(network())

    terms = Terms(counted.vocabulary, weighting, document_counts)
    kept = strongest(terms, networks, recipe.max_terms)
    terms = terms.with_scales(weighting.scales * kept)
    blocks = [TermBlock(terms, one) for one in networks]
    return Fit(blocks, kept, held_out, batch, history, accuracies)


def _accuracy(network: Network, rows: Rows, targets: Targets) -> float:
    scores = network.scores(rows)
    choices = scores > 0 if are_several(targets) else scores.argmax(axis=1)
    return float(agree(targets, choices).mean())


def _weighting(
    counted: Counted, recipe: Recipe, weights: Floats, document_counts: Ints
) -> tuple[Weighting, Floats | None]:
    corpus, seen = (
        counted.corpus,
        is_common_enough(counted.vocabulary, document_counts).astype(np.float32),
    )
    if recipe.weighting == "evidence":
        emphasis = _emphasis(counted, recipe) * seen
        return fit_evidence(
            counted.counts, corpus.targets, len(corpus.labels), weights, emphasis, recipe.padding
        )
    if recipe.weighting == "tfidf":
        idf = inverse_frequency(document_counts, int(np.count_nonzero(weights)))
        return Weighting(idf * seen, "log"), None
    return Weighting(seen, "count" if recipe.weighting == "count" else "presence", False), None


def _emphasis(counted: Counted, recipe: Recipe) -> Floats:
    kinds, lengths = counted.vocabulary.kinds_and_lengths
    by_length = (recipe.phrase_emphasis ** np.arange(-1.0, lengths.max())).astype(np.float32)
    others = np.where(
        kinds == FRAGMENT,
        recipe.fragment_emphasis * counted.fragment_shares,
        recipe.header_emphasis,
    )
    return np.where(kinds == PHRASE, by_length[lengths], others.astype(np.float32))
