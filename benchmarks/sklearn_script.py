"""The scikit-learn script that textclf is timed against: `train|predict TABLE MODEL`."""

import pickle
import sys
from pathlib import Path

import pandas as pd

command, table, model = sys.argv[1], pd.read_csv(sys.argv[2], dtype=str), Path(sys.argv[3])
if command == "train":
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
    model.write_bytes(pickle.dumps(pipeline.fit(table["text"], table["label"])))
else:
    print("\n".join(pickle.loads(model.read_bytes()).predict(table["text"])))
