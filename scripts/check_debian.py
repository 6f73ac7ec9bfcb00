"""Runs each step in its own copy of a minimal Debian 12 tree, with a copy of this checkout.

The trees use this machine's apt mirror, proxies, pip settings and added certificate authorities,
and share apt's downloads and a ccache folder: $CCACHE_DIR, or else one in build/debian. Mounts
exist only in the namespace of the command that needs them, and end with it.
"""

import argparse
import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build/debian"
TREES = WORK / "trees"
DOWNLOADS = WORK / "downloads"
CCACHE = Path(os.environ.get("CCACHE_DIR", WORK / "ccache")).resolve()

SUITE = "bookworm"
HOST_FILES = ["etc/hosts", "etc/pip.conf", "etc/resolv.conf", "usr/local/share/ca-certificates"]
HOST_VARIABLES = r"(?i)(https?|no)_proxy|PIP_(EXTRA_)?INDEX_URL|CXXFLAGS|LANG"
HOST_APT_OPTIONS = r"(?m)^Acquire::(?:https?::Proxy|Check-).*\n"

# Succeeds if `hopwave bfs`, given these words, finds a chain of three vertices.
SEARCH = "hopwave bfs {} --source 0 --json | tr -d ' \\n' | grep -F '\"level_sizes\":[1,1,1]'"
INSTALL = "DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends"
WRITE_CHAIN = "printf '0 1\\n1 2\\n' >/tmp/chain.txt"


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def output(*words: str) -> str:
    return subprocess.check_output(words, cwd=ROOT, text=True)


def remove(folder: Path) -> None:
    run("rm", "-rf", "--one-file-system", folder)


@functools.cache
def minimal_debian() -> Path:
    """Kept between runs, and never entered."""
    base, partial = WORK / "minimal", TREES / "partial"
    if not base.exists():
        sources = ["--format=$(REPO_URI)", "Label: Debian", f"Codename: {SUITE}"]
        mirror = output("apt-get", "indextargets", *sources).split()[:1]  # Or debootstrap's own.
        options = ["--variant=minbase", f"--cache-dir={DOWNLOADS}"]
        run("unshare", "--mount", "debootstrap", *options, SUITE, partial, *mirror)
        partial.rename(base)
    return base


@dataclass
class Tree:
    """A fresh Debian, with what a Dockerfile can say about it."""

    name: str
    user: str = "0:0"
    environment: dict[str, str] = field(default_factory=dict)
    entrypoint: list[str] = field(default_factory=list)
    health_check: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.root = TREES / self.name
        run("cp", "-a", minimal_debian(), self.root)
        present = [name for name in HOST_FILES if Path("/", name).exists()]
        run("cp", "-rL", "--parents", *(f"/{name}" for name in present), self.root)
        options = re.findall(HOST_APT_OPTIONS, output("apt-config", "dump"))
        self.path("/etc/apt/apt.conf.d/host").write_text("".join(options))

    def path(self, inside: str | Path) -> Path:
        return self.root / Path(inside).relative_to("/")

    def copy_checkout(self, destination: str | Path, *, ignored: list[str]) -> None:
        """What git would commit. It has no build outputs."""
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in output(*listing, "--", ".", *(f":!{path}" for path in ignored)).split("\0"):
            if (ROOT / name).is_file():
                copy = self.path(destination) / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(ROOT / name, copy)

    def run(self, script: str, *, network: bool = True) -> None:
        """No process of the script outlives it. With no network, it has a loopback of its own."""
        environment = {
            "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": "/root",
            "CCACHE_DIR": "/var/cache/ccache",
            **{k: v for k, v in os.environ.items() if re.fullmatch(HOST_VARIABLES, k)},
            **self.environment,
        }
        user, group = self.user.split(":")
        words = [
            *("bwrap", "--bind", self.root, "/", "--chdir", "/", "--cap-add", "ALL"),
            *("--dev", "/dev", "--proc", "/proc", "--ro-bind", "/sys", "/sys"),
            *("--bind", DOWNLOADS, "/var/cache/apt/archives"),
            *("--bind", CCACHE, environment["CCACHE_DIR"]),
            *("--unshare-pid", "--die-with-parent", *([] if network else ["--unshare-net"])),
            *("setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups"),
            *("--inh-caps=-all", "sh", "-ec", script),
        ]
        subprocess.run(list(map(str, words)), env=environment, stdin=subprocess.DEVNULL, check=True)


def instructions(stage: str) -> list[list[str]]:
    """The Dockerfile's [keyword, arguments], from that stage's FROM up to the next."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    (block,) = re.findall(rf"(?ms)^FROM \S+ AS {stage}$.*?(?=^FROM|\Z)", text)
    return [line.split(maxsplit=1) for line in block.splitlines() if line[:1].isalpha()]


@functools.cache
def build_stage(stage: str) -> Tree:
    """Does what `docker build --target STAGE` would, for the instructions that ours uses."""
    tree = Tree(stage)
    for keyword, arguments in instructions(stage):
        print(f"==> {keyword} {arguments}", flush=True)
        match keyword, *arguments.split():
            case ("FROM", "debian:12-slim", "AS", _) | ("EXPOSE", _):
                pass
            case "COPY", ".", destination:
                ignored = (ROOT / ".dockerignore").read_text().split()
                tree.copy_checkout(destination, ignored=ignored)
            case "COPY", option, *patterns, destination if option.startswith("--from="):
                source = build_stage(option.removeprefix("--from="))
                tree.path(destination).mkdir(parents=True, exist_ok=True)
                for pattern in patterns:
                    (file,) = source.root.glob(pattern.lstrip("/"))
                    shutil.copy2(file, tree.path(destination))
            case "RUN", *_:
                tree.run(arguments)
            case "ENV", setting:
                name, _, value = setting.partition("=")
                tree.environment[name] = value
            case "USER", user:
                tree.user = user
            case "HEALTHCHECK", *_:
                tree.health_check = json.loads(arguments.partition("CMD")[2])
            case "ENTRYPOINT", *_:
                tree.entrypoint = json.loads(arguments)
            case _:
                raise SystemExit("scripts/check_debian.py does not know that instruction")
    return tree


def script_alone(name: str) -> None:
    tree = Tree(name)
    tree.copy_checkout(ROOT, ignored=[])  # At the same path, so that this machine's ccache serves.
    tree.run(shlex.quote(f"{ROOT}/scripts/{name}"))
    remove(tree.root)


def image() -> None:
    tree = build_stage("cpu")
    healthy = shlex.join(tree.health_check)
    script = f"""
        test "$(id -u)" != 0
        if {healthy}; then exit 1; fi
        mkfifo /tmp/ready
        {shlex.join(tree.entrypoint)} --insecure --state-dir /var/lib/hopwave >/tmp/ready &
        read -r _ </tmp/ready
        {healthy}
        {WRITE_CHAIN}
        export HOPWAVE_SERVER=127.0.0.1:50051
        hopwave load chain /tmp/chain.txt
        {SEARCH.format("chain")}
        kill $!
        wait $!
    """
    tree.run(script, network=False)


def deb() -> None:
    packages = build_stage("cpu-build").path("/src/build/release/packages")
    tree = Tree("deb")
    run("cp", "-r", *packages.glob("*.deb"), ROOT / "examples/cpp", tree.path("/tmp"))

    tree.run(f"apt-get update -qq; {INSTALL} /tmp/hopwave_*.deb >/dev/null")
    tree.run(f"{WRITE_CHAIN}; {SEARCH.format('/tmp/chain.txt')}", network=False)

    tree.run(f"{INSTALL} /tmp/libhopwave-dev_*.deb cmake g++ make >/dev/null")
    script = """
        cmake -S /tmp/cpp -B /tmp/cpp/build
        cmake --build /tmp/cpp/build
        mkfifo /tmp/ready
        hopwave-server >/tmp/ready &
        read -r _ </tmp/ready
        /tmp/cpp/build/distances | grep -x 'eve 2'
    """
    tree.run(script, network=False)


def with_python(name: str, *packages: str) -> Tree:
    tree = Tree(name)
    wanted = " ".join(["ca-certificates", "python3-venv", *packages])
    tree.run(f"apt-get update -qq; {INSTALL} {wanted} >/dev/null")
    return tree


def install_and_search(tree: Tree, requirement: str) -> None:
    """From Python with nothing on PATH, and from the command."""
    start = time.monotonic()
    tree.run(f"python3 -m venv /env; /env/bin/pip install --quiet {requirement}")
    search = "hopwave.connect().load('g', [(0, 1), (1, 2)]).bfs(0).reached"
    tree.run(f'/env/bin/python -c "import hopwave; assert {search} == 3"', network=False)
    print(f"==> From no environment to an answer in {time.monotonic() - start:.1f} s", flush=True)
    tree.run(f"{WRITE_CHAIN}; /env/bin/{SEARCH.format('/tmp/chain.txt')}", network=False)


def wheel() -> None:
    """It is built on this machine, so that it has the CUDA back end if this has the toolkit."""
    tree = with_python("wheel")
    run("/usr/bin/python3", "-m", "venv", TREES / "pip")
    run(TREES / "pip/bin/pip", "wheel", "--no-deps", "--wheel-dir", tree.path("/dist"), ROOT)
    (made,) = tree.path("/dist").iterdir()
    print(f"==> {made.name} has {made.stat().st_size / 1e6:.1f} MB", flush=True)
    install_and_search(tree, f"/dist/{made.name}")


def git() -> None:
    """Of the last commit. The first try must fail, and name all that the second needs."""
    tree = with_python("git", "git")
    run("git", "clone", "--quiet", "--no-hardlinks", ROOT, tree.path("/repository"))
    url = "git+file:///repository"
    tree.run(f"python3 -m venv /first; if /first/bin/pip install {url} >/log 2>&1; then exit 1; fi")
    (missing,) = re.findall(r"install --no-install-recommends (.*)", tree.path("/log").read_text())
    tree.run(f"{INSTALL} {missing} >/dev/null")
    install_and_search(tree, url)


STEPS = {
    "demo": lambda: script_alone("demo"),
    "test": lambda: script_alone("test"),
    "image": image,
    "deb": deb,
    "wheel": wheel,
    "git": git,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/check-debian", description=__doc__)
    parser.add_argument("steps", nargs="*", help=f"some of: {', '.join(STEPS)}; by default all")
    steps = parser.parse_args().steps or list(STEPS)
    if unknown := set(steps) - set(STEPS):
        parser.error(f"there is no step {unknown.pop()!r}; choose from: {', '.join(STEPS)}")

    remove(TREES)
    for folder in (TREES, DOWNLOADS, CCACHE):
        folder.mkdir(parents=True, exist_ok=True)
    for step in dict.fromkeys(steps):
        print(f"==> Step {step}", flush=True)
        start = time.monotonic()
        try:
            STEPS[step]()
        except subprocess.CalledProcessError:
            raise SystemExit(f"step {step} failed; its trees are left in {TREES}") from None
        print(f"==> Step {step} passed, in {time.monotonic() - start:.0f} s", flush=True)
    remove(TREES)


if __name__ == "__main__":
    main()
