// The keyboard. What is typed while the next answer is on its way waits for that answer.

let held = null;
let act = () => false;

// `handler` says whether it took the key.
export function onKey(handler) {
  act = handler;
  document.addEventListener("keydown", event => {
    if (event.isComposing || event.altKey && !event.getModifierState("AltGraph")) return;
    if (isCommand(event) && event.key !== "Enter") return;
    if (held) held.push(event);
    if (held || act(event)) event.preventDefault();
  });
}

export function isCommand(event) {
  return (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
}

// The same keys work where digits need Shift, and in alphabets other than Latin.
export function keyName(event) {
  const [, letter] = /^Key(\w)$/.exec(event.code) ?? [];
  if (letter && /^\P{ASCII}$/u.test(event.key)) return letter.toLowerCase();
  const [, digit] = /^Digit(\d)$/.exec(event.code) ?? [];
  if (digit && !"/[]?".includes(event.key)) return digit;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

// If the work fails, the keys that were meant for its result are dropped.
export async function holdingKeys(work) {
  if (held) return;
  held = [];
  let keys = [];
  try {
    if (await work()) keys = held;
  } finally {
    held = null;
  }
  for (const event of keys) {
    if (held) held.push(event);
    else if (!act(event)) retype(event.key);
  }
}

function retype(key) {
  if (key === "Backspace") document.execCommand("delete");
  else if (key === "Enter") document.execCommand("insertLineBreak");
  else if (key === "Escape") document.querySelector("dialog[open]")?.close();
  else if (key === "Tab") document.activeElement.closest("form")?.querySelector("textarea")?.focus();
  else if ([...key].length === 1) document.execCommand("insertText", false, key);
}
