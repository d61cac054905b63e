"""The HTML pages, each with the policy that says what it may load."""

import base64
import hashlib
import re
from html import escape
from pathlib import Path
from string import Template

from starlette.requests import Request
from starlette.responses import HTMLResponse

STATIC = Path(__file__).with_name("static")

_DOWNLOAD = re.compile(r"/api/(files/\w+/original/[^/]+|search\.csv)")
_POLICY = "default-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_PASSWORD_FORM = """<form method="post">
<p class="muted">Use the name and password of your account at work.</p>
<label for="username">Name</label>
<input id="username" name="username" value="$name" autocomplete="username" autocapitalize="off" required autofocus>
<label for="password">Password</label>
<input id="password" name="password" type="password" autocomplete="current-password" required>
<button class="button primary">Sign in</button>
</form>"""
_TOKEN_FORM = """<form method="post">
<p class="muted">Whoever runs this server can give you its token.</p>
<label for="token">Token</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
<button class="button primary">Sign in</button>
</form>"""


def search_page(*, guarded: bool) -> HTMLResponse:
    own = "; ".join(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect"))
    policy = f"{_POLICY}; {own}; require-trusted-types-for 'script'"
    page = Template(_read("index.html")).substitute(hidden_without_token="" if guarded else "hidden")
    return HTMLResponse(page, headers={"Content-Security-Policy": policy})


def sign_in_page(complaint: str = "", *, password: bool = False, token: bool = True, name: str = "") -> HTMLResponse:
    """It carries its own style, since the static files are guarded too. `name` is what was typed before."""
    forms = _TOKEN_FORM if token else ""
    if password:
        folded = f'<details><summary class="muted">Use the server\'s token</summary>{forms}</details>' if token else ""
        forms = Template(_PASSWORD_FORM).substitute(name=escape(name)) + folded
    return _card("sign-in.html", complaint=escape(complaint), forms=forms)


def is_followed_link(request: Request) -> bool:
    """Whether a person has opened the address of a download, and so should get a page where a program gets JSON."""
    return bool(_DOWNLOAD.fullmatch(request.scope["path"])) and "text/html" in request.headers.get("accept", "")


def fault_page(request: Request, error: str, remedy: str | None) -> HTMLResponse:
    home = "../" * (request.scope["path"].count("/") - 1)
    texts = {"error": _sentence(error), "remedy": _sentence(remedy or "")}
    return _card("fault.html", title="This cannot be opened", home=home, **texts)


def _sentence(text: str) -> str:
    return escape(text and f"{text[0].upper() if text.split()[0].isalpha() else text[0]}{text[1:].rstrip('.')}.")


def _card(template: str, **markup: str) -> HTMLResponse:
    style = _read("base.css") + _read("sign-in.css")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    page = Template(_read(template)).substitute(style=style, **markup)
    return HTMLResponse(page, headers={"Content-Security-Policy": f"{_POLICY}; style-src 'sha256-{digest}'"})


def _read(name: str) -> str:
    return (STATIC / name).read_text("utf-8")
