"""Inside the machine: saves four kinds of file, round after round, and prints each round that is done."""

from dataclasses import replace
from itertools import count
from random import Random

from sideman.files.library import phrase_sets, soloists
from sideman.files.library.set_list_choice import make_tonights
from sideman.files.library.set_lists import SetList, as_text, load_set_list
from sideman.files.library.settings import Settings, change_settings, load_settings
from sideman.music.phrase import Phrase
from sideman.players.genjam.birth import new_soloist
from sideman.requests.number import Number


def rounds_stored():
    """The round that each file is from."""
    return {
        "soloist": soloists.load_soloist("bird").generation,
        "phrases": len(phrase_sets.load_phrases("mine")),
        "set list": round((load_set_list().number[0].tempo - 200) * 100),
        "settings": round(load_settings().input_delay_ms * 100),
    }


def save(number):
    soloists.update(soloists.load_soloist("bird"), lambda soloist: replace(soloist, generation=number))
    known = len(phrase_sets.load_phrases("mine")) if "mine" in phrase_sets.set_names() else 0
    phrase_sets.add_phrases("mine", [Phrase.from_notes([60, 64], [0.2, 0.2 + n / 1000]) for n in range(known, number)])
    make_tonights(as_text(SetList(number=(Number(tune="blues", tempo=200 + number / 100),))))
    change_settings(lambda _: Settings(input_delay_ms=number / 100))


if __name__ == "__main__":
    if not soloists.is_own("bird"):
        soloists.create_soloist(new_soloist("bird", Random(1)))
    for number in count(soloists.load_soloist("bird").generation + 1):
        save(number)
        print(number, flush=True)
