"""Packs an arrangement's plan small enough to send to the web server while the band plays."""

from dataclasses import replace

from msgspec import Struct

from sideman.music.chart import Chart
from sideman.music.form import Chorus, Plan
from sideman.music.harmony.chord import Chord


class RoadMap(Struct, frozen=True):
    choruses: tuple[tuple[str, int], ...]  # Each one's name, and its semitones from the chart.
    charts: dict[int, Chart]  # By semitones.
    final_chord: Chord
    loop: tuple[int, ...]
    ending: str
    vamps: int
    endless: bool
    your_head: bool  # Sideman does not play the melody.

    @property
    def plan(self) -> Plan:
        choruses = [Chorus(name, self.charts[semitones], semitones) for name, semitones in self.choruses]
        return Plan(choruses, self.final_chord, loop=self.loop or None, ending=self.ending, vamps=self.vamps)


def road_map_of(plan: Plan, endless: bool, your_head: bool) -> RoadMap:
    charts = {chorus.semitones: chorus.chart for chorus in plan.choruses}
    return RoadMap(
        tuple((chorus.name, chorus.semitones) for chorus in plan.choruses),
        {semitones: replace(chart, melody=()) for semitones, chart in charts.items()},
        plan.final_chord,
        tuple(plan.loop or ()),
        plan.ending,
        plan.vamps,
        endless,
        your_head,
    )
