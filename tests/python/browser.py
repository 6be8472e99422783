"""Headless Chromium, offline, driven through the DevTools protocol on a pair of pipes."""

import json
import os
import shutil
import subprocess

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
NO_BUS = {"DBUS_SYSTEM_BUS_ADDRESS": "disabled:", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
FLAGS = [
    "--headless",
    "--no-sandbox",  # which root cannot have
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]


class Browser:
    def __init__(self, profile):
        arguments = [
            "sh",
            "-c",
            'exec "$@" 3<&0 4>&1 </dev/null >/dev/null',
            "sh",
            CHROMIUM,
            f"--user-data-dir={profile}",
        ]
        self.process = subprocess.Popen(
            [*arguments, *FLAGS], env=os.environ | NO_BUS, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread, self.events, self.session = b"", [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Log", "Network", "Runtime":
            self.call(f"{domain}.enable")
        self.call("Network.emulateNetworkConditions", offline=True, latency=0, downloadThroughput=0, uploadThroughput=0)

    def close(self):
        self.process.communicate()  # it ends when its pipe does

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "Chromium ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.process.stdin.write(
            json.dumps({"id": 1, "method": method, "params": params} | self.session).encode() + b"\0"
        )
        self.process.stdin.flush()
        while "id" not in (answer := self.receive()):
            pass
        return answer["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, page):
        """Returns the errors that it logged, and what it asked for outside itself."""
        self.events.clear()
        self.call("Page.navigate", url=page.absolute().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        asked = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        outside = [url for url in asked[1:] if not url.startswith("data:")]
        return outside + self.seen("Log.entryAdded", "Runtime.exceptionThrown", "Network.loadingFailed")

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]
