"""Debian's Firefox, driven over its Marionette protocol: Playwright needs a build of its own."""

import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager

from tests.support import needs
from tests.support.daemon import PATIENCE_SECONDS, until

ENTER, SHIFT, RIGHT = "\ue007", "\ue008", "\ue014"
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "dom.push.connection.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)) != b":":
            assert digit, "Firefox has closed the connection"
            length += digit
        return json.loads(self._stream.read(int(length)))

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def shows(self, selector, text=""):
        texts = f"[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.textContent)"
        until(lambda: any(text in each for each in self.evaluate(texts)), lambda: (selector, self.evaluate(texts)))

    def click(self, selector):
        self.send("ElementClick", id=self._find(selector))

    def type(self, selector, keys):
        self.send("ElementSendKeys", id=self._find(selector), text=keys)

    def _find(self, selector):
        self.shows(selector)
        (reference,) = self.send("FindElement", using="css selector", value=selector)["value"].values()
        return reference


@contextmanager
def firefox(profile):
    program = needs.program("firefox-esr")
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile, "--window-size=1300,800"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, env=environment | {"MOZ_CRASHREPORTER_DISABLE": "1"}, process_group=0, **quiet
    ) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(until(lambda: announced.exists() and announced.read_text().strip()))
            with (
                socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
