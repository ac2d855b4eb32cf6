// Shows the set list as it is stored, finds tunes, and asks for edits.
import { $, all, joined, make, named, newId, notice, offer, scene, watch } from "/page.js";
import { command, edit, latestOnly, post } from "/line.js";
import { shown } from "/taps.js";
import { draggable } from "/drag.js";
import { openEditor } from "/editor.js";

const COMING = 6;
let rows = new Map(); // By the number's id. Rows are kept, so that a finger keeps its hold while others edit.

const button = (label, work, properties = {}) =>
  make("button", { type: "button", onclick: shown(work), ...properties }, label);

async function editAndSay(...asked) {
  const step = await edit(...asked);
  notice(step?.said ?? "That was so already.");
}

const add = (settings) => editAndSay("add", newId(), { settings });

async function remove(id) {
  const step = await edit("remove", id);
  notice(step?.said ?? "It was removed already.", { button: button("Undo", () => editAndSay("put-back", id)) });
}

export async function call(settings, start = false) {
  await post("call", { settings, start });
  location.hash = "play";
}

function newRow(id) {
  const handle = make("button", { className: "handle", ariaLabel: "Drag to move" }, "☰");
  const row = make(
    "li",
    {},
    handle,
    button("", () => command("ready", id), { className: "name" }),
    button("Edit", () => openEditor(id)),
    button("✕", () => remove(id), { ariaLabel: "Remove" }),
  );
  row.dataset.id = id;
  draggable(handle, row, $("main"), async (moved, before) => {
    row.ariaBusy = "true";
    await editAndSay("move", moved, { before }).finally(() => (row.ariaBusy = null));
    handle.focus({ preventScroll: true });
  });
  return row;
}

function detailOf({ kind, tune, soloist, key, tempo, feel, choruses, mode, preset }) {
  const unusual = tune && scene.choices.kinds[kind];
  return joined(unusual, soloist, key, tempo && `${tempo} bpm`, feel, choruses?.join(" "), mode, preset);
}

function showNumbers() {
  const list = $("#numbers");
  const kept = new Map(scene.set.numbers.map(({ id }) => [id, rows.get(id) ?? newRow(id)]));
  for (const [id, row] of rows) if (!kept.has(id)) row.remove();
  rows = kept;
  let next = list.firstElementChild;
  scene.set.numbers.forEach(({ id, title, settings }, place) => {
    const row = rows.get(id);
    const [name, detail] = [`${place + 1}. ${title}`, detailOf(settings)];
    const label = row.querySelector(".name");
    if (label.textContent !== name + detail) label.replaceChildren(name, make("small", {}, detail));
    if (row === next) next = row.nextElementSibling;
    else list.insertBefore(row, next);
  });
}

watch(["set", "tab"], () => {
  if (scene.tab !== "set") return;
  const { title, numbers, troubles, undo, redo } = scene.set;
  showNumbers();
  $("#set-title").textContent = title;
  $("#set-troubles").textContent = numbers.length || troubles.length ? troubles.join(" ") : "It is empty.";
  $("#undo").disabled = !undo;
  $("#redo").disabled = !redo;
});

watch(["set", "night", "tab"], () => {
  const { place, called, number, title: titleInView } = scene.night;
  const { numbers } = scene.set;
  $("#numbers .here")?.classList.remove("here");
  if (!called) rows.get(numbers[place]?.id)?.classList.add("here");
  const coming = numbers.slice(place, place + COMING).map(({ title }, i) => `${place + i + 1}. ${title}`);
  const lines = [
    ...(called ? [`Called: ${called === number?.tune ? (titleInView ?? called) : called}`] : []),
    ...coming,
  ];
  $("#coming").replaceChildren(...lines.map((line, i) => make("li", { className: i ? "" : "here" }, line)));
});

watch(["set", "answered"], () => {
  const [tonights, ...others] = scene.set.lists;
  offer($("#list"), scene.set.lists, tonights);
  const rowOf = (title) =>
    make(
      "li",
      {},
      named(title, ""),
      button("Remove", () => editAndSay("remove-list", title)),
    );
  $("#lists").replaceChildren(...others.map(rowOf));
});

const findTunes = latestOnly(({ tunes, count }) => {
  const rowOf = ([tune, title, about]) =>
    make(
      "li",
      {},
      named(title, joined(...about)),
      button("Call", () => call({ tune })),
      button("Add", () => add({ tune })),
    );
  $("#tunes").replaceChildren(...tunes.map(rowOf));
  const more = count - tunes.length;
  $("#more-tunes").textContent = more ? `${more} more. Type to find them.` : count ? "" : "None found.";
  $("#found").hidden = false;
  $("#tunes").scrollTop = 0;
});

$("#find-tune").oninput = $("#find-tune").onfocus = ({ target }) => {
  findTunes(`tunes?find=${encodeURIComponent(target.value)}`);
};

function closeFound() {
  $("#found").hidden = true;
  $("#find-tune").value = "";
}
$("#close-found").onclick = closeFound;
watch(["tab"], () => scene.tab === "set" || closeFound());

for (const each of all("[data-add]")) each.onclick = shown(() => add({ kind: each.dataset.add }));
$("#undo").onclick = shown(() => editAndSay("take-back", scene.set.undo));
$("#redo").onclick = shown(() => editAndSay("take-back", scene.set.redo));
$("#list").onchange = shown(({ value }) => editAndSay("use-list", value));
$("#new-list").onsubmit = shown(async ({ value }) => {
  await editAndSay(value, $("#list-name").value);
  $("#new-list").reset();
});
$("#remove").onclick = shown(async () => {
  await remove($("#editor").dataset.id);
  location.hash = "set";
});
