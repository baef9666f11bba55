const [log, composer, tray, text, files, choose] = [
  "log", "composer", "tray", "text", "files", "choose",
].map((id) => document.getElementById(id));

const attached = new Set();
let lastExchange = Promise.resolve();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// An answer that is taller than the window is read from its top.
function scrollToLatest() {
  log.lastElementChild?.scrollIntoView({ block: "start" });
}

function bubble(kind, ...children) {
  const made = log.appendChild(element("div", { className: `bubble ${kind}` }, ...children));
  scrollToLatest();
  return made;
}

function thumbnail(file) {
  const image = element("img", { src: URL.createObjectURL(file), alt: file.name });
  image.onload = () => URL.revokeObjectURL(image.src);
  // A browser can't show a zip, and most can't show an iPhone's HEIC files.
  image.onerror = () => image.replaceWith(element("span", {}, ` ${file.name} `));
  return image;
}

function attach(chosen) {
  for (const file of chosen) {
    const item = element("li", {});
    const remove = () => {
      attached.delete(file);
      item.remove();
      text.focus();
    };
    const properties = { type: "button", ariaLabel: `Remove ${file.name}`, onclick: remove };
    item.append(element("button", properties, thumbnail(file), "×"));
    attached.add(file);
    tray.append(item);
  }
  text.focus();
}

function downloadLink({ name, content }) {
  const decoded = atob(content);
  const bytes = new Uint8Array(decoded.length).map((_, index) => decoded.charCodeAt(index));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  return element("a", { href, download: name }, `Save ${name}`);
}

// A pet's link has a line to itself, which no name does.
function withLinks(words) {
  const link = (href) => element("a", { href, target: "_blank", rel: "noreferrer" }, href);
  return words.split(/^(https?:\/\/\S+)$/m).map((part, index) => (index % 2 ? link(part) : part));
}

function show({ text: words, picture, file, buttons = [], expectsAnswer }) {
  const image = element("img", { alt: "The picture that this answer describes", onload: scrollToLatest });
  const keys = buttons.map(({ id, label }) => {
    const press = () => {
      bubble("user", element("p", {}, label));
      post({ button: id });
    };
    return element("button", { onclick: press }, label);
  });
  const controls = [...(file ? [downloadLink(file)] : []), ...keys];
  const pictures = picture ? [Object.assign(image, { src: picture })] : [];
  bubble("bot", ...pictures, element("p", {}, ...withLinks(words)), ...controls);
  // Someone on the keyboard goes on from the answer, not from the button far above it.
  if (expectsAnswer) text.focus();
  else if (log.querySelector(":focus-visible")) (controls[0] ?? text).focus();
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines;
  }
}

function post(fields, photos = []) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  for (const photo of photos) form.append("photo", photo, "photo");
  const waiting = bubble("bot waiting", "…");
  // A small upload must not overtake the large one that registers its cat.
  lastExchange = lastExchange.then(async () => {
    try {
      const response = await fetch("/messages", { method: "POST", body: form });
      for await (const line of linesOf(response)) {
        show(JSON.parse(line));
        log.append(waiting);
      }
    } catch {
      show({ text: "That didn't reach the bot. Is whichcat serve still running?" });
    }
    waiting.remove();
    scrollToLatest();
  });
}

function send(typed) {
  const photos = [...attached];
  if (!typed.trim() && !photos.length) return;
  bubble("user", ...photos.map(thumbnail), element("p", {}, typed));
  post({ text: typed }, photos);
  attached.clear();
  tray.replaceChildren();
}

composer.onsubmit = (event) => {
  event.preventDefault();
  send(text.value);
  text.value = "";
};

for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => {
    if (button.dataset.send) send(button.dataset.send);
    else text.value = button.dataset.fill;
    text.focus();
  };
}

choose.onclick = () => files.click();
files.onchange = () => {
  attach(files.files);
  files.value = "";
};

document.addEventListener("paste", (event) => {
  if (!event.clipboardData.files.length) return;
  event.preventDefault();
  attach(event.clipboardData.files);
});
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  attach(event.dataTransfer.files);
});

post({ text: "/start" });
