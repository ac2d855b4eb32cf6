from sideman.files.library.set_lists import SetList
from sideman.requests.number import Number
from sideman.stage.running_order import RunningOrder

BLUES, WALTZ, BOSSA = (Number(tune=name) for name in ("blues", "waltz", "bossa"))


def play(order, whole=True):
    number = order.upcoming
    order.begin()
    order.finish(whole)
    return number


def test_a_called_tune_comes_next_and_the_set_goes_on_where_it_was():
    order = RunningOrder(SetList(number=(BLUES, WALTZ)))
    order.begin()
    order.call(BOSSA)  # While the blues plays.
    order.finish(whole=True)
    assert [play(order, whole=False), play(order), play(order)] == [BOSSA, BOSSA, WALTZ]


def test_next_drops_a_called_tune_and_skips_nothing():
    order = RunningOrder(SetList(number=(BLUES, WALTZ)))
    order.call(BOSSA)
    order.walk(+1)
    assert order.upcoming == BLUES


def test_the_set_is_over_after_its_last_number_until_an_encore_is_added():
    order = RunningOrder(SetList(number=(BLUES, WALTZ)))
    assert [play(order) and order.over for _ in range(2)] == [False, True]
    order.call(BOSSA)
    assert play(order) == BOSSA and order.over
    order.use(SetList(number=(BLUES, WALTZ, BOSSA)))
    assert (order.upcoming, order.over) == (BOSSA, False)


def test_another_set_list_starts_from_its_top():
    order = RunningOrder(SetList("Friday", (BLUES, WALTZ)))
    order.select(1)
    order.use(SetList("Sunday", (BOSSA, WALTZ)))
    assert order.upcoming == BOSSA
