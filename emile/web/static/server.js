// Asking the server from a page.

/** The response, or an error that carries the server's own sentence. */
export async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const text = await response.text();
  throw new Error(response.headers.get("content-type")?.includes("json") ? JSON.parse(text).error : text.trim());
}

/** The server's HTML, in which it has escaped all text. */
export async function fragment(address, options) {
  const holder = document.createElement("template");
  holder.innerHTML = await (await ask(address, options)).text();
  return holder.content;
}

export function withPicture(file, form) {
  const body = new FormData(form);
  body.set("picture", file);
  return { method: "POST", body };
}

/** Does `work` while the page's status line says so, and puts any failure in its alert. */
export async function attempt(doing, work) {
  const [status, alert] = ["status", "alert"].map((role) => document.querySelector(`[role=${role}]`));
  [status.textContent, alert.textContent] = [doing, ""];
  try {
    status.textContent = (await work()) ?? "";
  } catch (error) {
    [status.textContent, alert.textContent] = ["", error.message];
    alert.scrollIntoView({ block: "nearest" });
  }
}
