"""Fitting a pretrained encoder's vocabulary to investor posts."""

import re
from collections import Counter
from collections.abc import Sequence

import emoji
import torch
from tokenizers import AddedToken, Tokenizer
from transformers import PreTrainedModel

from moodgraph.cashtags import find_symbols
from moodgraph.masking import STAND_INS, TICKER_STAND_INS, mask

_LEAST_USES = 12  # A rarer word is better read from its pieces.


def extend_vocabulary(tokenizer: Tokenizer, transformer: PreTrainedModel, texts: Sequence[str]) -> None:
    """Add the stand-ins, emoji and common slang. Each starts from the mean embedding of its description."""
    descriptions = {stand_in: name for name, stand_in in STAND_INS.items()}
    descriptions |= {
        stand_in: f"$ stock {'abcdefgh'[place]}" for place, stand_in in enumerate(TICKER_STAND_INS)
    }
    descriptions |= _emoji_names()
    added = [AddedToken(symbol, normalized=False) for symbol in descriptions]
    for word in _common_split_words(tokenizer, texts):
        descriptions[word] = word
        added.append(AddedToken(word, single_word=True))

    known = tokenizer.get_vocab()
    pieces = {
        token: tokenizer.encode(description, add_special_tokens=False).ids
        for token, description in descriptions.items()
        if token not in known
    }
    tokenizer.add_tokens(added)
    embeddings = transformer.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False).weight
    with torch.no_grad():
        for token, ids in pieces.items():
            embeddings[tokenizer.token_to_id(token)] = embeddings[ids].mean(0)


def _emoji_names() -> dict[str, str]:
    """Masking keeps only the first character of a composed emoji, so those are all that is needed."""
    names = {
        symbol: entry["en"].strip(":").replace("_", " ")
        for symbol, entry in emoji.EMOJI_DATA.items()
        if len(symbol) == 1
    }
    return names | dict.fromkeys(map(chr, range(0x1F1E6, 0x1F200)), "flag")


def _common_split_words(tokenizer: Tokenizer, texts: Sequence[str]) -> list[str]:
    uses = Counter(word for text in texts for word in re.findall(r"\b[a-z]{2,20}\b", mask(text).text.lower()))
    # A token of its own would help the model to form a view of that stock.
    symbols = Counter(symbol.lower() for text in texts for symbol in find_symbols(text))
    return [
        word
        for word, count in uses.most_common()
        if count >= _LEAST_USES
        and symbols[word] * 4 < count
        and len(tokenizer.encode(word, add_special_tokens=False)) > 1
    ]
