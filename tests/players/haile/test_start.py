from sideman.files.library.phrase_sets import load_phrases
from sideman.players.haile.player import Haile


def test_silence_is_counted_from_the_start_of_the_jam_whatever_the_clock_reads():
    haile = Haile(load_phrases(None), seed=1, start_s=5000.0)
    haile.tick(haile.due_s)
    assert haile.due_s == 5006.0
