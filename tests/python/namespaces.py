"""Networks that a test makes for itself, and that nothing else can reach."""

import contextlib
import json
import os
import subprocess

import pytest

TIMEOUT = 120


class Network(contextlib.ExitStack):
    """Leaving it kills all that was started in it."""

    def __init__(self):
        super().__init__()
        rootless = os.geteuid() != 0
        unshare = ["unshare", "--net", *["--map-root-user"] * rootless]
        if subprocess.run([*unshare, "true"]).returncode != 0:
            pytest.skip("this system does not let this user make a network namespace")
        self.enter = []
        script = "ip link set lo up && echo up && exec cat"
        holder = self.start(*unshare, "sh", "-c", script, stdin=subprocess.PIPE)
        assert holder.stdout.readline() == "up\n"
        user = ["--user", "--preserve-credentials"] * rootless
        self.enter = ["nsenter", f"--target={holder.pid}", "--net", *user]

    def start(self, *words, **options):
        process = self.enter_context(
            subprocess.Popen([*self.enter, *words], stdout=subprocess.PIPE, text=True, **options)
        )
        self.callback(process.kill)
        return process

    def run(self, *words, env=None):
        return subprocess.run(
            [*self.enter, *words], env=env, capture_output=True, text=True, timeout=TIMEOUT
        )


class Hosts(Network):
    """Each has a network namespace and a name, and they share a bridge."""

    def __init__(self, count):
        super().__init__()
        self.addresses = [f"10.77.0.{host + 1}" for host in range(count)]
        self.entrances = []  # Each is the words that run a command on a host.
        self._shell([], "ip link add hub type bridge && ip link set hub up")
        for host, address in enumerate(self.addresses):
            script = f"hostname host{host} && ip link set lo up && echo up && exec cat"
            holder = self.start(
                "unshare", "--net", "--uts", "sh", "-c", script, stdin=subprocess.PIPE
            )
            assert holder.stdout.readline() == "up\n"
            self.entrances.append(["nsenter", f"--target={holder.pid}", "--net", "--uts"])
            cable = f"ip link add port{host} type veth peer name eth0 netns {holder.pid}"
            self._shell([], f"{cable} && ip link set port{host} master hub up")
            self._shell(
                self.entrances[-1], f"ip address add {address}/24 dev eth0 && ip link set eth0 up"
            )

    def cut(self, host):
        """Its packets vanish, and no end is told."""
        self._shell([], f"ip link set port{host} nomaster")

    def bytes_from(self, host):
        words = [*self.enter, "ip", "-json", "-stats", "link", "show", f"port{host}"]
        return json.loads(subprocess.check_output(words))[0]["stats64"]["rx"]["bytes"]

    def _shell(self, entrance, script):
        subprocess.run([*self.enter, *entrance, "sh", "-c", script], check=True)
