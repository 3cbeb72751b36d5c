"""Peers that learn stance and seven emotions from the bundled model's corpus."""

import pickle
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from peers import int8_distilbert
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from moodgraph.arrays import softmax
from moodgraph.labels import EMOTION_GROUPS, EMOTIONS, STANCES
from moodgraph.readings import GROUP_OF_EMOTION
from moodgraph.training.batches import EVERY_EPOCH, Row, epoch_batches
from moodgraph.training.corpus import LabelledPost
from moodgraph.training.data import digest_of
from moodgraph.training.precision import autocast
from moodgraph.training.scores import macro_f1
from moodgraph.training.settings import Settings
from moodgraph.training.vocabulary import extend_vocabulary

# From texts to the probabilities of each stance, and of each group of emotions.
Classifier = Callable[[Sequence[str]], list[np.ndarray]]

_MODEL_LABEL_WEIGHT = 0.3  # Of an emotion that no person labelled.
_BATCH = 32


def _labels(posts: Sequence[LabelledPost]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For stance and then emotion: each post's class, and its weight."""
    groups = [
        list(EMOTION_GROUPS).index(post.emotion7)
        if post.emotion7
        else GROUP_OF_EMOTION[EMOTIONS.index(post.emotion)]
        for post in posts
    ]
    return [
        (np.array([STANCES.index(post.stance) for post in posts]), np.ones(len(posts))),
        (np.array(groups), np.array([1.0 if post.emotion7 else _MODEL_LABEL_WEIGHT for post in posts])),
    ]


def tfidf(train: Sequence[LabelledPost], val: Sequence[LabelledPost]) -> tuple[Classifier, int]:
    """Words, emoji and their pairs, with the penalty and class weights chosen on `val`. And its bytes."""
    words = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    features = words.fit_transform(post.text for post in train)
    held = words.transform(post.text for post in val)
    heads = []
    for (labels, weights), (wanted, worth) in zip(_labels(train), _labels(val), strict=True):
        fits = [
            LogisticRegression(C=strength, class_weight=balance, max_iter=300).fit(features, labels, weights)
            for strength in (1, 4)
            for balance in (None, "balanced")
        ]
        pairs = [zip(wanted[worth == 1], fit.predict(held[worth == 1]), strict=True) for fit in fits]
        heads.append(fits[np.argmax([macro_f1([(str(a), str(b)) for a, b in each]) for each in pairs])])

    def classify(texts: Sequence[str]) -> list[np.ndarray]:
        rows = words.transform(texts)
        return [head.predict_proba(rows) for head in heads]

    return classify, len(pickle.dumps((words, heads)))


def distilbert(train: Sequence[LabelledPost], epochs: int, cache: Path) -> tuple[Classifier, int]:
    """Fine-tuned once and kept in `cache`, then run as int8. And its bytes."""
    folder = cache / f"distilbert-{epochs}-epochs-{digest_of(train)[:8]}"
    if not (folder / "model.safetensors").exists():
        _fine_tune(train, epochs, folder)
    logits = int8_distilbert(folder / "int8.onnx", folder)

    def classify(texts: Sequence[str]) -> list[np.ndarray]:
        return [softmax(head) for head in np.split(logits(texts), [len(STANCES)], axis=1)]

    return classify, (folder / "int8.onnx").stat().st_size


def _fine_tune(train: Sequence[LabelledPost], epochs: int, folder: Path) -> None:
    torch.manual_seed(0)
    source, sizes = "distilbert/distilbert-base-uncased", [len(STANCES), len(EMOTION_GROUPS)]
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForSequenceClassification.from_pretrained(
        source, num_labels=sum(sizes), attn_implementation="eager", dropout=0.0, attention_dropout=0.0
    )
    extend_vocabulary(tokenizer.backend_tokenizer, model, ())  # It would be blind to emoji.
    tokens, labels = tokenizer([post.text for post in train], truncation=True).input_ids, _labels(train)
    rows = [Row(EVERY_EPOCH, len(ids), str(index).encode()) for index, ids in enumerate(tokens)]
    batches = [batch for epoch in range(epochs) for batch in epoch_batches(rows, epoch, _BATCH, seed=0)]
    optimizer = torch.optim.AdamW(model.train().parameters(), 7e-5, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    for batch in ([int(row.packed) for row in batch] for batch in batches):
        inputs = tokenizer.pad({"input_ids": [tokens[index] for index in batch]}, return_tensors="pt")
        with autocast(model.device, Settings()):
            heads = model(**inputs).logits.float().split(sizes, -1)
        sum(
            torch.nn.functional.cross_entropy(head, torch.tensor(wanted[batch]), reduction="none")
            .mul(torch.tensor(weights[batch]))
            .mean()
            for head, (wanted, weights) in zip(heads, labels, strict=True)
        ).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
