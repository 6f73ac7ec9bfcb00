"""A running `hopwave explore`, and calls to it."""

import contextlib
import http.client
import json
import subprocess
import urllib.parse


class Explorer(contextlib.AbstractContextManager):
    def __init__(self, *arguments):
        words = ["hopwave", "explore", *map(str, arguments)]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
        self.url = self.process.stdout.readline().removeprefix("explorer on ").strip()
        parts = urllib.parse.urlsplit(self.url)
        self.address, self.token = parts.netloc, parts.query.removeprefix("token=")

    def __exit__(self, *exception):
        with self.process:
            assert self.process.poll() is None
            self.process.terminate()

    def send(self, method, path, body=None, **headers):
        """Gives the response, with its `text`."""
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=120)) as link:
            link.request(method, path, body, {"Authorization": f"Bearer {self.token}"} | headers)
            response = link.getresponse()
            response.text = response.read().decode()
            return response

    def ask(self, graph, question, status=200, **body):
        response = self.send("POST", f"/api/graphs/{graph}/{question}", json.dumps(body))
        assert response.status == status, response.text
        return json.loads(response.text)
