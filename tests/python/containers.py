"""Runs what deploy/ describes with no Docker engine.

A network namespace with only a loopback stands in for compose's network, so the server listens on
its real addresses and nothing can reach it. Paths in the container become what is mounted there.
"""

import json
import os
import re
import subprocess

import yaml

from support import ROOT

DEPLOY = ROOT / "deploy"
TIMEOUT = 120
PROFILES = ["--profile=monitoring", "--profile=inference", "--profile=explorer"]

# None of the caller's own settings, for compose or for Hopwave.
PLAIN = {k: v for k, v in os.environ.items() if not k.startswith(("HOPWAVE_", "COMPOSE_"))}


def compose(*overrides, **variables):
    """compose.yaml and the overrides, as docker-compose checks and merges them."""
    files = [f"--file=compose.{name}.yaml" for name in overrides]
    words = ["docker-compose", "--file=compose.yaml", *files, *PROFILES, "config"]
    return yaml.safe_load(subprocess.check_output(words, cwd=DEPLOY, env=PLAIN | variables))


def published(service):
    """Each port as (the host's address, the container's port). docker-compose has two forms."""
    return [
        (port.get("host_ip", "0.0.0.0"), port["target"])
        if isinstance(port, dict)
        else (port.split(":")[0], int(port.split(":")[2].removesuffix("/tcp")))
        for port in service.get("ports", [])
    ]


def image_command(service, instruction):
    """The ENTRYPOINT or HEALTHCHECK of the service's target in the Dockerfile."""
    stages = (ROOT / "Dockerfile").read_text().split("\nFROM ")
    (stage,) = (s for s in stages if re.match(rf"\S+ AS {service['build']['target']}\n", s))
    return json.loads(re.search(rf"^{instruction} .*?(\[.*\])$", stage, re.M)[1])


def on_host(word, mounts):
    scheme, path = re.fullmatch(r"(unix:|)(.*)", word).groups()
    if not path.startswith("/"):
        return word
    (target,) = (target for target in mounts if f"{path}/".startswith(f"{target}/"))
    return f"{scheme}{mounts[target]}{path.removeprefix(target)}"


class Container:
    """The `hopwave` service of a compose configuration. Named volumes are folders in `volumes`."""

    def __init__(self, network, config, volumes, **more_environment):
        self.network = network
        self.service = config["services"]["hopwave"]
        self._volumes = volumes
        mounts = {
            f"/run/secrets/{secret['source']}": config["secrets"][secret["source"]]["file"]
            for secret in self.service.get("secrets", [])
        } | self._mounts_of(self.service)
        settings = {k: on_host(v, mounts) for k, v in self.service["environment"].items()}
        self.environment = PLAIN | settings | more_environment
        self.command = image_command(self.service, "ENTRYPOINT")
        self.command += [on_host(word, mounts) for word in self.service["command"]]

    def _mounts_of(self, service):
        for mount in service["volumes"]:
            if mount["type"] == "volume":
                (self._volumes / mount["source"]).mkdir(exist_ok=True)
        return {mount["target"]: self._volumes / mount["source"] for mount in service["volumes"]}

    def command_of(self, service):
        """That of another service, with its own mounts."""
        return [on_host(word, self._mounts_of(service)) for word in service["command"]]

    def start(self):
        self.process = self.network.start(*self.command, env=self.environment)
        assert self.process.stdout.readline().startswith("listening on ")

    def healthy(self):
        kind, *words = self.service["healthcheck"]["test"]
        assert kind == "CMD"
        return self.network.run(*words, env=self.environment).returncode == 0

    def hopwave(self, *words):
        """Runs the command against the port that compose publishes."""
        (port,) = {port for _, port in published(self.service)}
        return self.network.run(
            "hopwave", *words, "--json", "--server", f"127.0.0.1:{port}", env=PLAIN
        )
