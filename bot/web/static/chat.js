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

function scrollToEnd() {
  log.scrollTop = log.scrollHeight;
}

function bubble(kind, ...children) {
  const made = log.appendChild(element("div", { className: `bubble ${kind}` }, ...children));
  scrollToEnd();
  return made;
}

function thumbnail(file) {
  const image = element("img", { src: URL.createObjectURL(file), alt: file.name });
  image.onload = () => URL.revokeObjectURL(image.src);
  // Most browsers can't show an iPhone's HEIC files, which the bot can read.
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

function show({ text, picture, buttons = [] }) {
  const image = element("img", { alt: "The picture that this answer describes", onload: scrollToEnd });
  const keys = buttons.map(({ id, label }) => {
    const press = () => {
      bubble("user", element("p", {}, label));
      post({ button: id });
    };
    return element("button", { onclick: press }, label);
  });
  const pictures = picture ? [Object.assign(image, { src: picture })] : [];
  bubble("bot", ...pictures, element("p", {}, text), ...keys);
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
      (await response.json()).forEach(show);
    } catch {
      show({ text: "That didn't reach the bot. Is whichcat serve still running?" });
    }
    waiting.remove();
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
