// Lets the rows of a list be dragged by their handles, or moved with the arrow keys.
const EDGE_PX = 56;
const SCROLL_PX = 12;

// `move` is given the row's id, and that of the row which is to follow it, or "" for the end.
export function draggable(handle, row, scroller, move) {
  let y;
  let before;

  const unmark = () => {
    for (const marked of row.parentNode?.querySelectorAll(".above, .below") ?? [])
      marked.classList.remove("above", "below");
  };

  function aim() {
    const list = row.parentNode;
    const view = scroller.getBoundingClientRect();
    const { top, bottom, left, width } = list.getBoundingClientRect();
    const within = Math.min(Math.max(y, top + 2, view.top + 2), bottom - 2, view.bottom - 2);
    const over = document.elementFromPoint(left + width / 2, within)?.closest("li");
    if (over?.parentNode !== list) return;
    const box = over.getBoundingClientRect();
    const above = y < box.top + box.height / 2;
    before = above ? over : over.nextElementSibling;
    unmark();
    over.classList.add(above ? "above" : "below");
  }

  function scrollAtEdges() {
    if (y === undefined || !row.isConnected) return;
    const { top, bottom } = scroller.getBoundingClientRect();
    if (before !== row) scroller.scrollTop += y < top + EDGE_PX ? -SCROLL_PX : y > bottom - EDGE_PX ? SCROLL_PX : 0;
    if (before !== row) aim();
    requestAnimationFrame(scrollAtEdges);
  }

  function letGo() {
    y = undefined;
    row.classList.remove("dragged");
    unmark();
  }

  const moveBefore = (next) => move(row.dataset.id, next?.dataset.id ?? "");

  handle.onpointerdown = (event) => {
    handle.setPointerCapture(event.pointerId);
    row.classList.add("dragged");
    [y, before] = [event.clientY, row];
    scrollAtEdges();
  };
  handle.onpointermove = (event) => {
    if (y === undefined) return;
    y = event.clientY;
    aim();
  };
  handle.onpointerup = () => {
    const moved = y !== undefined && before !== row && before !== row.nextElementSibling;
    letGo();
    if (moved) moveBefore(before);
  };
  handle.onpointercancel = letGo;
  handle.onkeydown = (event) => {
    const neighbour = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[event.key];
    if (!neighbour) return;
    event.preventDefault();
    moveBefore(event.key === "ArrowUp" ? neighbour : neighbour.nextElementSibling);
  };
}
