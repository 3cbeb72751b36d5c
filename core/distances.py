"""How far each token is from each subject of a stance: a window, or one of its tickers.

Posts have no usable parse, so distance is counted in the text and in the opinion graph.
"""

import numpy as np

from moodgraph.arrays import ABSENT, EXPRESSION, Array, Batch, OpinionArrays

MOST_TOKENS = 16
# A stretch is a run of cashtags, or the words between two runs: `$A $B look good, unlike $C` has three.
MOST_STRETCHES = 3
# In the graph: the expression of an opinion on the subject, a slot of one, or another's expression.
ITS_EXPRESSION, ITS_SLOT, OTHER_EXPRESSION, NO_OPINION, PADDING = HOPS = range(5)


def measure_distances(
    batch: Batch, opinions: OpinionArrays, rows: Array, judged: Array, judges: Array
) -> Array:
    """[subject, token, signed tokens, signed stretches and hops]. A window is at no distance from its text.

    `rows` are the subjects' windows. Each subject in `judged` is a target of that opinion in `judges`.
    """
    windows, length = batch.ids.shape
    tokens = np.arange(length)
    distances = np.zeros((len(rows), length, 3), np.int64)

    symbols = batch.symbols[rows[windows:]]
    is_here = symbols == np.arange(len(symbols))[:, None]
    before = np.maximum.accumulate(np.where(is_here, tokens, -length), axis=1)
    after = np.minimum.accumulate(np.where(is_here, tokens, 2 * length)[:, ::-1], axis=1)[:, ::-1]
    nearest = np.where(tokens - before <= after - tokens, before, after)
    stretches = np.zeros_like(symbols)
    stretches[:, 1:] = np.diff(symbols >= 0, axis=1).cumsum(axis=1)
    distances[windows:, :, 0] = (tokens - nearest).clip(-MOST_TOKENS, MOST_TOKENS)
    crossed = stretches - np.take_along_axis(stretches, nearest, axis=1)
    distances[windows:, :, 1] = crossed.clip(-MOST_STRETCHES, MOST_STRETCHES)

    first, last = opinions.spans[..., :1], opinions.spans[..., 1:]
    covered = (tokens >= first) & (tokens <= last) & (first != ABSENT)  # [opinion, role, token]
    hops = np.where(batch.unpadded(), NO_OPINION, PADDING)
    opinion, token = np.nonzero(covered[:, EXPRESSION])
    hops[opinions.rows[opinion], token] = OTHER_EXPRESSION
    hops = hops[rows]
    for hop, within in ((ITS_SLOT, covered.any(axis=1)), (ITS_EXPRESSION, covered[:, EXPRESSION])):
        link, token = np.nonzero(within[judges])
        hops[judged[link], token] = hop
    distances[..., 2] = hops
    return distances
