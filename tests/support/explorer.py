"""What a reader of an explorer page sees and does."""

from contextlib import contextmanager

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
SELECTED = ".card[aria-selected]"

# Each must lie inside its frame, with nothing on top of its middle.
_ARE_IN_SIGHT = """elements => elements.map(element => {
    const box = element.getBoundingClientRect();
    const frame = element.closest("#viewport, #panel").getBoundingClientRect();
    const onTop = document.elementFromPoint(
        (box.left + Math.min(box.right, frame.right)) / 2, box.top + box.height / 2);
    return box.left >= frame.left && box.top >= frame.top && box.bottom <= frame.bottom
        && (box.right <= frame.right || element.matches("tr")) && element.contains(onTop);
})"""
_TEXT_SIZE = """texts => Math.min(...texts.map(text => {
    const card = text.closest(".card");
    const scale = text.getScreenCTM?.().a ?? card.getBoundingClientRect().width / card.offsetWidth;
    return parseFloat(getComputedStyle(text).fontSize) * scale;
}))"""


@contextmanager
def watched(page, url):
    """Fail if the page logs anything, or asks for anything but this address."""
    faults = []
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error.message),
        "dialog": lambda dialog: (faults.append("a dialog"), dialog.dismiss()),
        "request": lambda sent: sent.url.startswith(url) or faults.append(sent.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        yield
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
    assert faults == [], faults


def card(page, number):
    return page.locator(f'[data-link="#node={number}"]')


def numbers(page, selector=".card"):
    links = page.locator(selector).evaluate_all("all => all.map(card => card.dataset.link ?? '')")
    return sorted(int(link[6:]) for link in links if link.startswith("#node="))


def address(page):
    """`page.url` lags behind a change that the page makes itself."""
    return page.evaluate("location.href")


def in_sight(locator):
    sights = locator.evaluate_all(_ARE_IN_SIGHT)
    return bool(sights) and all(sights)


def smallest_text(page):
    """In pixels on the screen."""
    return page.locator(".card :is(text, small)").evaluate_all(_TEXT_SIZE)


def top_middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"]


def listed_ids(page):
    return "".join(page.locator(".id-block").all_text_contents()).split(", ")


def search(page, sample):
    page.fill("#query", sample)
    page.keyboard.press("Enter")


def drag(page, right, down=0):
    page.mouse.move(5, 400)
    page.mouse.down()
    page.mouse.move(5 + right, 400 + down)
    page.mouse.up()


def next_frames(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
