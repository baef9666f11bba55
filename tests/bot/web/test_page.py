import os
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.command import PATIENCE, saved
from tests.photos import cat_photos, chelsea, unzipped

NO_BACKGROUND_TRAFFIC = [
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
TRANSFER = """([kind, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "cat.jpg", {type: "image/jpeg"}));
    const options = {dataTransfer: transfer, clipboardData: transfer, bubbles: true};
    document.body.dispatchEvent(new (kind === "drop" ? DragEvent : ClipboardEvent)(kind, options));
}"""


@pytest.fixture
async def tab(page_url):
    chromium = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    )
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium, args=NO_BACKGROUND_TRAFFIC
        )
        tab = await browser.new_page()
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        await tab.goto(page_url)
        await bot_says(tab, "Hello")
        yield tab
        await browser.close()
    assert not errors


async def bot_says(tab, text):
    await expect(tab.locator(".bot").last).to_contain_text(text, timeout=PATIENCE * 1000)


async def send(tab, text="", photos=()):
    files = [{"name": "cat.jpg", "mimeType": "image/jpeg", "buffer": photo} for photo in photos]
    await tab.locator("#files").set_input_files(files)
    await tab.keyboard.type(text)
    await tab.keyboard.press("Enter")


@pytest.mark.parametrize("way", ["drop", "paste"])
async def test_register_and_name_a_cat_in_a_browser(tab, way):
    photos = cat_photos("Mochi")
    await tab.get_by_role("button", name="Register a cat").click()
    await send(tab, "Mochi", photos[:3])
    await bot_says(tab, "Registered Mochi with 3 photos.")
    await tab.evaluate(TRANSFER, [way, list(photos[3])])
    await tab.get_by_role("button", name="Send").click()
    await bot_says(tab, "That is Mochi.")
    await expect(tab.locator(".bot img")).not_to_have_js_property("naturalWidth", 0)


async def test_a_name_is_not_markup_and_buttons_answer(tab):
    await send(tab, photos=[chelsea()])
    await tab.get_by_role("button", name="Find look-alikes").click()
    await bot_says(tab, "no other pets")
    await send(tab, "/register <b>Tom</b>", [chelsea()])
    await bot_says(tab, "Registered <b>Tom</b>")
    assert await tab.locator("#log b").count() == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "rebound.example"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
    ],
)
async def test_other_origins_and_host_names_are_refused(page, headers):
    for method, path in (("GET", "/"), ("POST", "/messages")):
        async with page.session.request(method, path, headers=headers) as response:
            assert response.status == 403


async def test_a_file_past_the_limit_is_refused_by_name(page):
    assert "50 MB" in (await page.one(photos=[bytes(50_000_001)])).text


async def test_the_keyboard_alone_corrects_an_answer_at_phone_width(tab):
    async def tab_to(label):
        for _ in range(12):
            await tab.keyboard.press("Shift+Tab")
            if await tab.evaluate("document.activeElement.textContent") == label:
                return await tab.keyboard.press("Enter")
        pytest.fail(f"The keyboard can't reach {label}")

    await tab.set_viewport_size({"width": 320, "height": 640})
    async with tab.expect_file_chooser() as chooser:
        await tab_to("Add photos")
    await (await chooser.value).set_files(saved("cat.jpg", chelsea()))
    await expect(tab.locator("#text")).to_be_focused()
    await tab.keyboard.press("Enter")
    await bot_says(tab, "I don't know this cat")
    await tab_to("New cat")
    await bot_says(tab, "name?")
    await send(tab, "W" * 64)
    await bot_says(tab, "Registered")
    await send(tab, "/cats")
    await bot_says(tab, "I know 1 cat")
    assert await tab.evaluate(
        "[document.documentElement, log].every((box) => box.scrollWidth <= box.clientWidth)"
    )


async def test_an_export_can_be_saved(tab):
    await send(tab, "/register Tom", [chelsea()])
    await send(tab, "/export")
    async with tab.expect_download(timeout=PATIENCE * 1000) as download:
        await tab.get_by_role("link", name="Save whichcat.zip").click(timeout=PATIENCE * 1000)
    file = await (await download.value).path()
    assert list(unzipped(file.read_bytes())) == ["Tom/001.jpg", "manifest.json"]
