// Uploads charts, and lists the changes to the user's files, each with its way back.
import { $, make, named, notice, scene, watch } from "/page.js";
import { Refusal, edit, request } from "/line.js";
import { shown } from "/taps.js";

const READING_MS = 120000;
const SLOWEST_BYTES_A_MS = 50;

// Whichever was given last is the one that is sent.
$("#pasted").oninput = () => ($("#file").value = "");
$("#file").onchange = () => ($("#pasted").value = "");

$("#upload").onsubmit = shown(async () => {
  const file = $("#file").files[0] ?? new File([$("#pasted").value], "Pasted.txt");
  const query = new URLSearchParams({ name: file.name, as: $("#as-set-list").checked ? "set-list" : "tunes" });
  const options = { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: file };
  $("#uploaded").textContent = file.size ? "Reading…" : "Choose a file, or paste a link.";
  if (!file.size) return;
  try {
    $("#uploaded").textContent = await request(`upload?${query}`, options, READING_MS + file.size / SLOWEST_BYTES_A_MS);
    $("#upload").reset();
  } catch (error) {
    const refused = error instanceof Refusal;
    $("#uploaded").textContent = refused ? error.message : "No answer from Sideman. If it arrived, it is under Changes.";
    if (refused) $("#file").value = "";
  }
});

function stepRow({ id, said, at_s, undone }) {
  const when = new Date(1000 * at_s).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const onclick = shown(async () => notice((await edit("take-back", id))?.said ?? "That has been taken back already."));
  return make("li", {}, named(said, when), make("button", { onclick }, undone ? "Redo" : "Undo"));
}

watch(["history", "tab"], () => {
  if (scene.tab !== "files") return;
  const none = make("li", { className: "hint" }, "Nothing has been replaced or removed.");
  $("#history").replaceChildren(...(scene.history.length ? scene.history.map(stepRow) : [none]));
});
