"""A chart as the page lays it out, in the horn's key."""

from typing import Any

from sideman.music.chart import Bar, Change, Chart
from sideman.music.harmony.cadence import final_chord
from sideman.music.harmony.home_key import key_of
from sideman.music.harmony.transpose import HORNS, transpose_chart
from sideman.music.meter import Meter


def sheet(concert: Chart, horn: str) -> dict[str, Any]:
    chart = transpose_chart(concert, HORNS[horn])
    last = Bar((Change(0, final_chord(chart)),), (chart.coda or chart.bars)[-1].meter)
    bars = (*chart.intro, *chart.bars, *chart.coda, last)
    coda = len(chart.intro) + len(chart.bars)
    labels = {coda: "Coda", len(bars) - 1: "End"} | ({0: "Intro", len(chart.intro): "Top"} if chart.intro else {})
    leaves = len(chart.intro) + chart.coda_from - 1 if chart.coda_from else None
    laid = [
        {
            "section": bar.section or labels.get(index, ""),
            "meter": str(bar.meter) if bar.meter != (bars[index - 1].meter if index else Meter()) else "",
            "mark": "To coda" if index == leaves else "",
            "chords": [(change.chord.symbol, change.beat / bar.meter.beats) for change in bar.changes],
        }
        for index, bar in enumerate(bars)
    ]
    keys = {"key": str(key_of(concert)), "written": str(key_of(chart))}
    return {"title": chart.title, "tempo": round(chart.tempo_bpm), **keys, "bars": laid}
