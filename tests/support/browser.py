"""Headless Chromium, signed in to a server."""

from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support.programs import need

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Drawing on an emulated graphics card takes most of a test's time.
_QUICK = ["--disable-gpu", "--disable-gpu-rasterization"]
# The address bar's popups are web pages too. Each window would load them, at three times its own cost.
_UNUSED = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"]
# Playwright turns these off, but Chromium heeds only the last list that it is given.
_UNUSED += """AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
    DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
    NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch
    SuppressFullscreenFromUnfocusedView ThirdPartyStoragePartitioning""".split()  # noqa: SIM905
_AXE = Path(__file__).parents[1] / "browser/vendor/axe/axe.min.js"

expect.set_options(timeout=30_000)


class Browser:
    def __enter__(self):
        program = need("chromium", "chromium-browser", "google-chrome", hint="install Chromium")
        self._playwright = sync_playwright().start()
        flags = [*_QUIET, *_QUICK, f"--disable-features={','.join(_UNUSED)}"]
        self.browser = self._playwright.chromium.launch(executable_path=program, args=flags)
        self.errors = []
        return self

    def __exit__(self, *exception):
        self.browser.close()
        self._playwright.stop()

    def visit(self, server, path="/", **options):
        """A page in a context of its own. `options` are Playwright's, such as `viewport` and `color_scheme`."""
        context = self.browser.new_context(
            **{"viewport": {"width": 1360, "height": 900}, **options}, base_url=server.url
        )
        context.add_cookies(
            [{"name": it.name, "value": it.value, "url": server.url} for it in server.pages.cookies.jar]
        )
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        context.on("console", self._heard)
        page = context.new_page()
        page.goto(path)
        return page

    def close_pages(self):
        """Returns the script errors and policy violations that they had."""
        for context in self.browser.contexts:
            context.close()
        errors, self.errors = self.errors, []
        return errors

    def _heard(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)


def violations(page, within="html", only=None):
    """What axe finds serious or critical `within` a selector, by all its rules or by `only` one."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    options = {"preload": False, "resultTypes": ["violations"]} | ({"runOnly": [only]} if only else {})
    found = page.evaluate(
        "(given) => axe.run(...given).then((report) => report.violations)", [within, options]
    )
    return [
        f"{violation['id']}: {node['html'][:200]}"
        for violation in found
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
