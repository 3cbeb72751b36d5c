import numpy as np
import pytest

from moodgraph.arrays import Batch
from moodgraph.decoding import ATTRIBUTE_SIZES, BEGINS, OUTSIDE, Decoding, decode_opinions
from moodgraph.labels import SLOTS


def kept_expressions(polarities, discount):
    """A sure opinion at token 2 and a doubtful one at token 4, both on token 1."""
    zeros = np.zeros((1, 6), int)
    batch = Batch(zeros, zeros, zeros == 0, np.array([6]), zeros - 1)
    tags = np.full((1, 6, 3), 1e-9)
    tags[0, :, BEGINS] += [0, 0, 0.95, 0, 0.5, 0]
    tags[0, :, OUTSIDE] = 1 - tags[0, :, BEGINS] + 1e-6
    pointers = np.zeros((2, len(SLOTS), 2, 6))
    pointers[:, 0, :, 1] = pointers[:, 1:, :, 0] = 30
    logits = [pointers, 30 * np.eye(3)[polarities], *(np.zeros((2, size)) for size in ATTRIBUTE_SIZES[1:])]
    opinions = decode_opinions(batch, np.log(tags), lambda _: logits, Decoding(repeat_discount=discount))
    return opinions.spans[:, 0, 0].tolist()


@pytest.mark.parametrize(
    ("polarities", "discount", "kept"), [([0, 0], 0, [2, 4]), ([0, 0], 0.5, [2]), ([0, 1], 0.5, [2, 4])]
)
def test_only_a_doubtful_repeat_is_dropped(polarities, discount, kept):
    assert kept_expressions(polarities, discount) == kept
