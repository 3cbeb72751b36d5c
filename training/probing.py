"""What passes through an encoder's layers, on a sample of posts."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from moodgraph.arrays import Batch
from moodgraph.network.encoder import Encoder
from moodgraph.windows import Splitter, Window

_POSTS = 500
_MOST_TOKENS = 10_000  # For a large encoder, each takes a quarter of a megabyte.


def sample_of(texts: Sequence[str], tokenizer: Tokenizer) -> list[Window]:
    split = Splitter(tokenizer)
    windows = [split(text)[0] for text in texts[:: -(-len(texts) // _POSTS)]]
    return windows[:: -(-sum(len(window.ids) for window in windows) // _MOST_TOKENS)]


@torch.no_grad()
def inputs_of(layers: Sequence[nn.Module], encoder: Encoder, sample: Sequence[Window]) -> list[Tensor]:
    """For each of these layers of an encoder on the CPU: [token, input]."""
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers}
    hooks = [
        layer.register_forward_pre_hook(lambda it, inputs: seen[it].append(inputs[0][0])) for layer in layers
    ]
    encoder.eval()
    for batch in (Batch.of([window]) for window in sample):
        encoder(torch.as_tensor(batch.ids), torch.as_tensor(batch.shapes))
    for hook in hooks:
        hook.remove()
    return [torch.cat(seen.pop(layer)) for layer in layers]
