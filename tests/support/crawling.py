"""Finds the product's pages by following its links, as a visitor would."""

from urllib.parse import parse_qs, urlsplit

from django.urls import resolve

#: Parameters that open another view of a page, where the rest only filter it.
_VIEWS = {"item", "entry", "idea", "policy", "constitution", "tab"}
_LINKS = """[...document.querySelectorAll("a[href^='/'], a[href^='?']")]
    .filter((link) => !link.hasAttribute("download")).map((link) => link.pathname + link.search)"""


def kind(address):
    """The same for all addresses that one template serves, such as every debate's."""
    parts = urlsplit(address)
    return resolve(parts.path).route, frozenset(_VIEWS & parse_qs(parts.query).keys())


def settle(page):
    """Waits until the panels that a page loads by itself have come."""
    page.wait_for_function("() => !document.querySelector('.htmx-request, .htmx-settling')")


def crawl(page, server, start=("/",)):
    """Shows one page of each kind in `page`, and yields its address. A link that is broken fails."""
    waiting, seen = list(start), set(map(kind, start))
    while waiting:
        address = waiting.pop(0)
        if "export" in address or address.startswith("/api/"):
            assert server.pages.get(address).status_code == 200, address
            continue
        assert page.goto(address).ok, address
        settle(page)
        for link in page.evaluate(_LINKS):
            if kind(link) not in seen:
                seen.add(kind(link))
                waiting.append(link)
        yield address
