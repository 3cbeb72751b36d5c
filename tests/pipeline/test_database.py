import signal

import pytest

from moodgraph.pipeline.ingest.database import count, scratch_database


def test_ctrl_c_in_a_query_is_a_keyboard_interrupt(tmp_path):
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), scratch_database(tmp_path, records=0) as database:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
            count(database, "range(100_000_000_000) WHERE hash(range) = 7")
    finally:
        signal.signal(signal.SIGVTALRM, handler)
