// Takes dropped files and folders, and sends them with a progress bar. Without it, the form still takes chosen files.

// What the `arena` command never sends. The server applies the ignore files.
const NEVER_SENT = /(^|\/)(\.(git|hg|svn|idea|vscode|arena|tox|venv|env(\.[^/]*)?|[^/]*_cache)|__pycache__)(\/|$)/;
const ENVIRONMENT = /^(.+\/)(pyvenv\.cfg|conda-meta\/history)$/;

const form = document.querySelector("form.upload");
let chosen = [];

/** Returns [path, file] for every file under a dropped entry. */
async function filesOf(entry) {
  const path = entry.fullPath.slice(1);
  if (NEVER_SENT.test(path)) return [];
  if (entry.isFile) return [[path, await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  const [reader, entries] = [entry.createReader(), []];
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    entries.push(...some);
  }
  if (entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta")) return [];
  return (await Promise.all(entries.map(filesOf))).flat();
}

function choose(files) {
  const environments = files.flatMap(([path]) => path.match(ENVIRONMENT)?.[1] ?? []);
  chosen = files.filter(([path]) => !NEVER_SENT.test(path) && !environments.some((folder) => path.startsWith(folder)));
  const [path] = chosen[0] ?? [""];
  const many = `${chosen.length.toLocaleString("en")} files${path.includes("/") ? ` in ${path.split("/")[0]}` : ""}`;
  form.querySelector("output").textContent = chosen.length === 1 ? path : many;
  refuse("");
}

function refuse(...said) {
  const alert = form.querySelector("[role=alert]");
  alert.replaceChildren(...said);
  alert.hidden = !alert.textContent;
  form.querySelector("progress").hidden = true;
  form.ariaBusy = null;
}

function tooMuch() {
  const limits = JSON.parse(form.dataset.limits);
  const advice = chosen.length > 1 ? " Make a zip of what the bot needs, and submit that." : "";
  if (chosen.length > limits.files) return `A bot has at most ${limits.files.toLocaleString("en")} files.${advice}`;
  return chosen.reduce((bytes, [, file]) => bytes + file.size, 0) > limits.bytes ? limits.message + advice : "";
}

function answered(request) {
  if (request.status === 200) return location.assign(JSON.parse(request.responseText).page);
  const page = new DOMParser().parseFromString(request.responseText, "text/html");
  const cause = page.getElementById("cause")?.childNodes ?? [`The server answered ${request.status} ${request.statusText}.`];
  const signIn = request.status === 401 ? [...page.querySelectorAll("main a.primary")] : [];
  // In a new tab, so that the files stay chosen.
  signIn.forEach((link) => Object.assign(link, { target: "_blank", className: "", textContent: " Sign in, in a new tab." }));
  refuse(...cause, ...signIn);
}

function send(event) {
  event.preventDefault();
  if (form.ariaBusy) return;
  if (!chosen.length || tooMuch()) return refuse(tooMuch() || "Choose a .py file, an archive or a folder to submit.");
  const [data, request, bar] = [new FormData(form), new XMLHttpRequest(), form.querySelector("progress")];
  ["files", "whole"].forEach((name) => data.delete(name));
  chosen.forEach(([path, file]) => data.append("files", file, path));
  data.append("whole", "yes");
  refuse("");
  [form.ariaBusy, bar.hidden] = ["true", false];
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onerror = () => refuse("The upload was cut short. If you have changed a file, choose it again; then submit again.");
  request.onload = () => answered(request);
  request.open("POST", form.action);
  request.setRequestHeader("Arena-Upload", "1");
  request.send(data);
}

if (form) {
  const zone = form.querySelector(".drop");
  form.addEventListener("submit", send);
  form.addEventListener("change", ({ target }) => {
    if (target.files?.length) choose([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  });
  // The whole page takes a drop, or a near miss would make the browser open the file.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", async (event) => {
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    if (!items.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    choose((await Promise.all(dropped.map(([entry, file]) => (entry ? filesOf(entry) : [[file.name, file]])))).flat());
  });
}
