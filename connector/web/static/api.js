// Asking the server. Addresses are relative, so the page also works under a proxy's prefix.

/** Longer than the server gives a search, so that its own explanation comes first. */
const USUAL_SECONDS = 40;
const RUNNING = "check that pagedex run is running";

/** `status` is 0 if there was no answer. */
export class Fault extends Error {
  constructor(status, { error, remedy }) {
    super(error);
    this.status = status;
    this.remedy = remedy;
  }
}

/** The JSON of an answer. Throws a `Fault`, or the signal's reason once it is aborted. */
export async function get(path, parameters = {}, signal = undefined, seconds = USUAL_SECONDS) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), seconds * 1000);
  let response;
  let body;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, { signal: AbortSignal.any([late.signal, signal ?? late.signal]) });
    body = await response.json();
  } catch {
    signal?.throwIfAborted();
    if (late.signal.aborted) throw new Fault(0, { error: `the server has not answered for ${seconds} seconds`, remedy: RUNNING });
    throw response
      ? new Fault(response.status, { error: `the server answered with status ${response.status}` })
      : new Fault(0, { error: "the server does not answer", remedy: RUNNING });
  } finally {
    clearTimeout(timer);
  }
  signal?.throwIfAborted();
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Fault(response.status, body);
  return body;
}

/** Gives a function for new signals, each of which aborts the one before: only the latest request counts. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
