// One answer is in view. Each change to its mark is saved at once, and kept here until it is.

import { holdingKeys, isCommand, keyName, onKey } from "./keys.js";
import { ask } from "./server.js";

const $ = selector => document.querySelector(selector);
const all = selector => [...document.querySelectorAll(selector)];
const UNSAVED = `gradeline unsaved ${document.body.dataset.folder}`;
const MARKER = "gradeline marker";
const PULSE_MS = 2000, TYPING_MS = 700;

let view = { exercise: "", list: "", answer: "", items: [], together: {}, unfinished: [] };
let marker = sessionStorage.getItem(MARKER) ?? localStorage.getItem(MARKER);
let withNames = false;
let chosen = new Set(); // of the rubric's items
let together = new Set(); // kinds of answers that get this mark too
let unsaved = null; // the request that would save what is in view
let saving = null;
let failure = null;
let typing;
let editsNext = false;
let isLeaving = false;
const visited = [];
const shownHtml = {};

// Showing

function say(selector, text) {
  $(selector).textContent = text;
  $(selector).hidden = !text;
}

function showPieces(html) {
  const focused = document.activeElement.id;
  for (const [id, piece] of Object.entries(html)) {
    if (shownHtml[id] !== piece) $(`#${id}`).innerHTML = shownHtml[id] = piece;
  }
  if (focused) document.getElementById(focused)?.focus();
}

function showFiles(files) {
  for (const place of all("#files, #end-files")) place.textContent = files.text;
  say("#files-problem", files.problem);
  say("#offline", "");
}

function show(reply) {
  view = reply.view;
  showPieces(view.html);
  showFiles(reply.files);
  showChoices();
  $("#questions").value = view.exercise;
  $("#lists").value = view.list;
  document.body.classList.toggle("at-end", !view.answer);
  document.body.dataset.answer = view.answer;
  history.replaceState(null, "", `#${new URLSearchParams(address())}`);
}

function showChoices() {
  for (const box of all("[data-item]")) box.checked = chosen.has(box.dataset.item);
  for (const box of all("[data-together]")) box.checked = together.has(box.dataset.together);
  const count = companions().length;
  if ($("#also")) $("#also").textContent = count ? `The ticked box adds ${count.toLocaleString("en")} more.` : "";
}

function showDraft(draft) {
  chosen = new Set(draft.items);
  $("#remark").value = draft.remark;
  $("#points").value = draft.points;
  showChoices();
}

function showFailure(error) {
  failure = error;
  $("#failure").hidden = !error;
  $("#saved").textContent = error ? "Not saved." : "";
  if (!error) return;
  for (const older of ["#notice", "#offline"]) say(older, "");
  $("#failure p").textContent = `Your mark is not saved. ${error.message}`;
  $("#retry").innerHTML = `${error.isClash ? "Save mine" : "Try again"} <kbd>s</kbd>`;
  $("#discard").innerHTML = `${error.isClash ? "Keep what is there" : "Discard my change"} <kbd>k</kbd>`;
}

// Saving

const address = () => ({ exercise: view.exercise, list: view.list, answer: view.answer });
const here = () => ({ ...address(), marker, withNames });
const companions = () => [...new Set([...together].flatMap(kind => view.together[kind] ?? []))];
const grounds = () => ({
  stamp: view.stamp,
  versions: Object.fromEntries(view.items.map(item => [item.id, item.version])),
  together: companions(),
});

function noteChange(extra) {
  const draft = { items: [...chosen], remark: $("#remark").value, points: $("#points").value };
  unsaved = { ...here(), ...grounds(), ...draft, ...extra };
  localStorage.setItem(UNSAVED, JSON.stringify(unsaved));
  if (!failure) $("#saved").textContent = "Saving…";
}

function change(extra) {
  showChoices();
  noteChange(extra);
  save();
}

// Resolves to whether everything is saved. A clash waits for the marker's word.
function save() {
  clearTimeout(typing);
  if (!unsaved || failure?.isClash) return Promise.resolve(!unsaved);
  return saving ??= sendChanges().finally(() => { saving = null; });
}

async function sendChanges() {
  try {
    for (let sent; unsaved && unsaved !== sent;) {
      sent = unsaved;
      const reply = await ask("mark", sent);
      if (reply.isSaved && isLeaving) view = reply.view; // drawing it would delay the next answer
      else if (reply.isSaved || reply.isClash) show(reply);
      if (!reply.isSaved) throw Object.assign(new Error(reply.text), { isClash: reply.isClash });
      say("#notice", reply.text);
      if (unsaved !== sent) Object.assign(unsaved, grounds());
    }
  } catch (error) {
    showFailure(error);
    return false;
  }
  forgetChange();
  chosen = new Set(view.draft.items);
  showChoices();
  $("#saved").textContent = "Saved.";
  return true;
}

function forgetChange() {
  unsaved = null;
  localStorage.removeItem(UNSAVED);
  showFailure(null);
}

function toggleItem(item) {
  if (!item || !view.answer) return;
  if (!chosen.delete(item.id)) chosen.add(item.id);
  if (item.points) $("#points").value = "";
  change();
}

function toggleTogether(kind) {
  if (!kind) return;
  if (!together.delete(kind)) together.add(kind);
  const hasMark = chosen.size || $("#remark").value || $("#points").value;
  if (hasMark && together.has(kind) && view.together[kind]) change();
  else showChoices();
}

// Moving

async function load(where, { isRemembered = true } = {}) {
  const from = address();
  let reply;
  try {
    reply = await ask("look", { ...here(), ...where });
  } catch (error) {
    say(error.isOffline ? "#offline" : "#notice", error.message);
    return false;
  }
  if (unsaved) return false; // the answer in view was clicked meanwhile, so it stays
  const hasMoved = reply.view.answer !== from.answer || reply.view.exercise !== from.exercise;
  if (hasMoved) {
    if (from.answer && isRemembered) visited.push(from);
    // A marker who seeks out one student, or another question, may mean that answer alone.
    const carriesOn = reply.view.exercise === from.exercise && (where.go === "next" || !isRemembered);
    together = new Set(carriesOn && together.has("identical") ? ["identical"] : []);
    $("#saved").textContent = "";
    scrollTo(0, 0);
  }
  document.activeElement.blur();
  $("#find").value = "";
  say("#notice", "");
  show(reply);
  showDraft(view.draft);
  return true;
}

function whenSaved(work) {
  return holdingKeys(async () => {
    document.body.ariaBusy = "true";
    const isDone = await save() && await work();
    // So that s and k answer the message, and are not typed into a box.
    if (failure?.isClash || failure?.isOffline) document.activeElement.blur();
    document.body.ariaBusy = "false";
    $("#questions").value = view.exercise;
    $("#lists").value = view.list;
    return isDone;
  });
}

const go = where => whenSaved(() => load(where));
const openQuestion = exercise => go({ exercise, list: "", answer: "", go: "next" });

function stepQuestion(step) {
  const option = $("#questions").options[$("#questions").selectedIndex + step];
  if (option) openQuestion(option.value);
}

async function pulse() {
  if (failure?.isOffline) await save();
  else if (!unsaved && view.exercise) await refresh();
  setTimeout(pulse, PULSE_MS);
}

// Takes in other markers' work, but never swaps the mark that this marker is looking at.
async function refresh() {
  const asked = view;
  try {
    const reply = await ask("look", { ...here(), isBrief: true });
    if (view !== asked || unsaved || document.activeElement.matches("select")) return;
    if (reply.view.stamp === view.stamp && reply.view.exercise === view.exercise) return show(reply);
    showFiles(reply.files);
    say("#notice", `${reply.view.changed} Press r to load it again.`);
  } catch (error) {
    if (!failure) say("#offline", error.message);
  }
}

// Dialogs

function editItem(item) {
  whenSaved(() => {
    const dialog = $("#item-dialog"), form = $("#item-dialog form"), remove = $("#item-remove");
    let version = item?.version;
    const send = removes => holdingKeys(async () => {
      const fields = Object.fromEntries(new FormData(form));
      try {
        const reply = await ask("item", { ...here(), ...fields, item: item?.id, version, removes });
        show(reply);
        showDraft(view.draft);
        version = view.items.find(other => other.id === item?.id)?.version;
        if (!reply.isSaved) throw new Error(reply.text + (reply.isClash ? " Save again to replace that." : ""));
        say("#notice", reply.text);
      } catch (error) {
        say("#item-problem", `Not saved. ${error.message}`);
        return false;
      }
      dialog.close();
      return true;
    });
    $("#item-title").textContent = item ? `Rubric item ${item.key}` : "New rubric item";
    form.points.value = item?.points ?? "";
    form.comment.value = item?.comment ?? "";
    const uses = `${item?.uses.toLocaleString("en")} student${item?.uses === 1 ? "" : "s"}`;
    say("#item-uses", item ? `A change reaches the ${uses} with this item.` : "");
    say("#item-problem", "");
    say("#item-remove", item ? "Remove" : "");
    remove.onclick = () => {
      if (remove.textContent !== "Remove" || !item.uses) return send(true);
      remove.textContent = "Yes, remove";
      say("#item-uses", `This takes the item from ${uses}. If that leaves an answer without points, it is to be marked again.`);
    };
    form.onsubmit = event => { event.preventDefault(); send(false); };
    dialog.showModal();
    form.points.select();
    return true;
  });
}

function showWhole() {
  whenSaved(async () => {
    try {
      $("#whole-files").innerHTML = (await ask("submission", here())).html;
    } catch (error) {
      return say("#notice", error.message);
    }
    $("#whole-dialog").showModal();
    $("#whole-files").scrollTop = 0;
    return true;
  });
}

function askName() {
  const dialog = $("#marker-dialog"), form = $("#marker-dialog form");
  form.marker.value = marker ?? form.marker.value;
  form.onsubmit = event => {
    event.preventDefault();
    marker = form.marker.value.trim();
    for (const storage of [localStorage, sessionStorage]) storage.setItem(MARKER, marker);
    dialog.close();
    start();
  };
  dialog.onclose = () => marker || dialog.showModal();
  dialog.showModal();
}

// Controls

const actions = {
  next() {
    isLeaving = true;
    save().then(() => { isLeaving = false; });
    whenSaved(() => {
      if (view.answer) return load({ go: "next" });
      const exercise = view.unfinished.find(other => other !== view.exercise) ?? view.unfinished[0];
      return exercise && load({ exercise, list: "", go: "next" });
    });
  },
  back: () => whenSaved(() => load(visited.pop() ?? { go: "previous" }, { isRemembered: false })),
  takeBack() {
    if (!view.answer) return;
    showDraft({ items: [], remark: "", points: "" });
    change({ takesBack: true });
  },
  names() {
    withNames = !withNames;
    $("#names").ariaPressed = withNames;
    go({});
  },
  retry() {
    if (!failure) return;
    if (failure.isClash) {
      chosen = new Set(view.items.map(item => item.id).filter(id => chosen.has(id)));
      noteChange({ takesBack: unsaved.takesBack });
    }
    showFailure(null);
    save();
  },
  discard() {
    if (!failure) return;
    forgetChange();
    showDraft(view.draft);
    go({});
  },
  addItem: () => editItem(null),
  whole: () => view.answer && showWhole(),
  help: () => $("#help-dialog").showModal(),
  marker: () => whenSaved(askName),
};

const shortcuts = {
  Enter: actions.next,
  ArrowRight: actions.next,
  ArrowLeft: actions.back,
  "[": () => stepQuestion(-1),
  "]": () => stepQuestion(1),
  "/": () => $("#find").select(),
  "?": actions.help,
  a: actions.addItem,
  c: () => $("#remark").focus(),
  e() {
    editsNext = true;
    say("#notice", "Press the number of the item to edit.");
  },
  i: () => toggleTogether(view.together.identical && "identical"),
  k: actions.discard,
  m: () => toggleTogether(Object.keys(view.together).find(kind => kind !== "identical")),
  n: actions.names,
  p: () => $("#points").select(),
  r: () => go({}),
  s: actions.retry,
  w: actions.whole,
  x: actions.takeBack,
};

function keyInField(event, field) {
  if (event.key === "Escape") field.blur();
  else if (event.key !== "Enter" || field.id === "remark" && !isCommand(event)) return false;
  else if (field.id === "find") go({ go: "student", student: field.value });
  else actions.next();
  return true;
}

onKey(event => {
  // A dialog that has just closed keeps the focus until the next frame.
  if (document.activeElement.closest("dialog:not([open])")) document.activeElement.blur();
  const focused = document.activeElement, key = keyName(event);
  if ($("dialog[open]")) {
    const submits = key === "Enter" && !event.shiftKey && focused.matches("input, textarea");
    if (submits) focused.form.requestSubmit();
    return submits;
  }
  if (focused.matches("textarea, input:not([type=checkbox])")) return keyInField(event, focused);
  if (focused.matches("select") || key === "Enter" && focused.matches("button, summary")) return false;
  if (event.repeat && !key.startsWith("Arrow")) return false;
  const edits = editsNext;
  if (edits && key !== "Shift") {
    editsNext = false;
    say("#notice", "");
  }
  if (/^\d$/.test(key)) {
    const item = view.items.find(other => other.key === (Number(key) || 10));
    if (item) (edits ? editItem : toggleItem)(item);
    return true;
  }
  shortcuts[key]?.();
  return key in shortcuts;
});

document.addEventListener("click", event => {
  const button = event.target.closest("button");
  if (!button) return;
  const { answer, exercise, edit, draft, do: action = button.id } = button.dataset;
  if (event.detail) button.blur(); // so that Enter still means "next"
  if (button.matches(".close")) button.closest("dialog").close();
  else if (answer) go({ answer });
  else if (exercise) go({ exercise, list: "" });
  else if (edit) editItem(view.items.find(item => item.id === edit));
  else if (draft) {
    showDraft(JSON.parse(draft));
    change();
  } else actions[action]?.();
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.item) toggleItem(view.items.find(item => item.id === target.dataset.item));
  else if (target.dataset.together) toggleTogether(target.dataset.together);
  else if (target.id === "questions") openQuestion(target.value);
  else if (target.id === "lists") go({ list: target.value, answer: "", go: "next" });
  if (target.matches("select")) target.blur();
});

$("#remark").addEventListener("input", () => {
  noteChange();
  clearTimeout(typing);
  typing = setTimeout(save, TYPING_MS);
});
$("#points").addEventListener("input", () => noteChange()); // half a number is no mark
for (const field of all("#remark, #points")) field.addEventListener("blur", save);
addEventListener("beforeunload", event => unsaved && event.preventDefault());

// A mark that an earlier visit could not save comes first.
function start() {
  $("#marker bdi").textContent = marker;
  const left = JSON.parse(localStorage.getItem(UNSAVED));
  const { exercise = "", list = "", answer = "" } = left ?? Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  whenSaved(async () => {
    if (!await load({ exercise, list, answer, go: answer ? "" : "next" })) return false;
    if (!left) return true;
    unsaved = left;
    showDraft(left);
    if (await save()) say("#notice", "The mark that you gave before Gradeline stopped is now saved.");
    return false;
  });
}

if (marker) start();
else askName();
setTimeout(pulse, PULSE_MS);
