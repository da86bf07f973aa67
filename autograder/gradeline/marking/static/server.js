// Requests to the server, one after another, so that no reply overtakes an earlier one.

const WAIT_MS = 45_000; // longer than the server waits for the ledger
let last = Promise.resolve();

export function ask(action, fields) {
  const reply = last.then(() => send(action, fields));
  last = reply.catch(() => {});
  return reply;
}

async function send(action, fields) {
  let response;
  try {
    response = await fetch(action, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(fields),
      signal: AbortSignal.timeout(WAIT_MS),
    });
    if (response.ok) return await response.json();
  } catch {
    const advice = "If it has stopped, run gradeline mark again, and open its new address.";
    throw Object.assign(new Error(`Gradeline does not answer. ${advice}`), { isOffline: true });
  }
  throw new Error(await response.text());
}
