"""A network to start training from."""

import os
import string
from collections.abc import Sequence

import torch
from tokenizers import Tokenizer, pre_tokenizers, processors
from torch import nn
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel, BertTokenizer, PreTrainedModel
from transformers.utils import logging as transformers_logging

from moodgraph.errors import MoodgraphError
from moodgraph.folder import SETTINGS_FILE, locate
from moodgraph.heads import TEXT_ONLY
from moodgraph.network import Network
from moodgraph.network.int8 import load_network
from moodgraph.runtime import read_tokenizer
from moodgraph.storage import local_copy
from moodgraph.training.probing import sample_of
from moodgraph.training.settings import BUNDLED, TINY, Settings
from moodgraph.training.shrinking import drop_layers, narrow_feed_forward
from moodgraph.training.vocabulary import extend_vocabulary
from moodgraph.windows import WINDOW_TOKENS


def new_network(settings: Settings, texts: Sequence[str], labels: Sequence[str]) -> tuple[Network, Tokenizer]:
    """`texts` are those of the training posts, whose slang joins a new encoder's vocabulary."""
    if settings.heads.fusion == TEXT_ONLY and not labels:
        raise MoodgraphError("A whole model reads its graphs, so fusion=none needs labels to learn.")
    torch.manual_seed(settings.seed)
    if start := model_folder(settings.encoder):
        earlier, tokenizer = load_network(start), read_tokenizer(locate(start))
        network = Network(earlier.encoder.transformer, settings.heads, labels)
        _take_what_fits(network, earlier)
    else:
        transformer, tokenizer = _tiny() if settings.encoder == TINY else _pretrained(settings.encoder)
        extend_vocabulary(tokenizer, transformer, texts if settings.slang_tokens else ())
        network = Network(transformer, settings.heads, labels)
    if settings.dropped_layers:
        drop_layers(network.encoder, settings.dropped_layers)
    if settings.feed_forward_width:
        narrow_feed_forward(network.encoder, settings.feed_forward_width, sample_of(texts, tokenizer))
    _set_up_for_training(network, settings)
    return network, tokenizer


def model_folder(encoder: str) -> os.PathLike[str] | None:
    if encoder == BUNDLED:
        return locate(None)
    return folder if ((folder := local_copy(encoder)) / SETTINGS_FILE).is_file() else None


def _take_what_fits(network: Network, earlier: Network) -> None:
    shapes = {name: weights.shape for name, weights in network.state_dict().items()}
    fitting = {name: each for name, each in earlier.state_dict().items() if shapes.get(name) == each.shape}
    network.load_state_dict(fitting, strict=False)


def _pretrained(encoder: str) -> tuple[PreTrainedModel, Tokenizer]:
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"  # It would ask a remote service.
    source = folder if (folder := local_copy(encoder)).is_dir() else encoder
    try:
        wrapper = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        transformer, loading = AutoModel.from_pretrained(
            source,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError) as error:
        raise MoodgraphError(
            f"The encoder {encoder} can't be loaded: {str(error).splitlines()[0]}"
        ) from error
    tokenizer = getattr(wrapper, "backend_tokenizer", None)
    if tokenizer is None or tokenizer.get_vocab_size() < transformer.config.vocab_size / 2:
        raise MoodgraphError(f"{encoder} has no tokenizer.json or vocabulary that fits its weights.")
    # Export takes attention to be BERT's. Later designs differ, and are known by their lack of biases.
    unbiased = any(part.bias is None for part in transformer.modules() if isinstance(part, nn.Linear))
    if None in (wrapper.cls_token, wrapper.sep_token) or transformer.config.is_encoder_decoder or unbiased:
        raise MoodgraphError(f"{encoder} is not an encoder like BERT or RoBERTa.")
    if missing := sorted(name for name in loading["missing_keys"] if "pooler" not in name):
        raise MoodgraphError(f"{encoder} lacks {len(missing)} of its weights, such as {missing[0]}.")

    tokenizer.no_padding()
    if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
        # RoBERTa's would make tokens of white space, which masking leaves much of and no span may hold.
        words = pre_tokenizers.ByteLevel(add_prefix_space=True, trim_offsets=False)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), words])
        tokenizer.post_processor = processors.BertProcessing(
            (wrapper.sep_token, wrapper.sep_token_id), (wrapper.cls_token, wrapper.cls_token_id)
        )
    return transformer, tokenizer


def _tiny() -> tuple[PreTrainedModel, Tokenizer]:
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *letters]
    tokens += [f"##{letter}" for letter in letters]
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=WINDOW_TOKENS + 8,
    )
    tokenizer = BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})
    return BertModel(config), tokenizer.backend_tokenizer


def _set_up_for_training(network: Network, settings: Settings) -> None:
    transformer = network.encoder.transformer
    # On short posts and a CPU, the fused kernel's backward pass is slower.
    transformer.set_attn_implementation("eager")
    for name, part in transformer.named_modules():
        if isinstance(part, nn.Dropout):
            part.p = 0.0 if name.endswith(("self.dropout", "attention.dropout")) else settings.heads.dropout

    if settings.frozen_layers:
        layers = network.encoder.layers
        if settings.frozen_layers > len(layers):
            raise MoodgraphError(f"frozen_layers is {settings.frozen_layers}, but there are {len(layers)}.")
        embeddings = transformer.get_submodule("embeddings")
        for frozen in (network.encoder.shapes, embeddings, layers[: settings.frozen_layers]):
            frozen.requires_grad_(False)
            for part in frozen.modules():
                if isinstance(part, nn.Dropout):
                    part.p = 0.0
