"""gpu-check's plan, and its runner with stand-ins for the programs."""

import os
import re
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import ROOT

sys.path.append(str(ROOT / "scripts"))

import mpi_check
from gpu_check import choose, summary
from gpu_steps import Host, most_seconds, plan
from step_runner import REPORT_SECONDS, Outcome, Process, Step, run_step

PATIENCE = 120
FULL_HOST = Host(gpus=8, sanitizer="sanitizer", gunrock=Path("/g"), blest=Path("/b"))
WAITING = "rank 1 has waited 12.0 s for collective 57, an all-gather of 40 bytes"


def shell(source):
    return Process(["sh", "-c", source])


def run(*processes, seconds=PATIENCE, say=lambda line: None):
    return run_step(Step("step", seconds, list(processes)), os.environ, say)


def names(steps):
    return [step.name for step in steps]


@pytest.fixture
def fifo(tmp_path):
    """A stand-in that reads it waits until the test writes to it."""
    os.mkfifo(tmp_path / "fifo")
    return tmp_path / "fifo"


def await_end(pid):
    try:
        process = os.pidfd_open(pid)
    except ProcessLookupError:
        return
    ended = select.select([process], [], [], PATIENCE)[0]
    os.close(process)
    assert ended


@pytest.mark.parametrize("host", [FULL_HOST, Host(gpus=4, emulated=True)])
def test_the_limits_of_each_run_fit_in_560_seconds(host):
    for each in plan(host):
        assert sum(step.seconds for step in each.steps) < most_seconds(each.steps) <= 560


def test_a_host_with_everything_skips_nothing_and_one_with_no_gpu_runs_the_cpu_steps():
    steps = [step for each in plan(FULL_HOST) for step in each.steps]
    assert not any(step.skip_because for step in steps)
    assert len(set(names(steps))) == len(steps)
    *others, last = plan(Host(gpus=0))
    assert {step.skip_because for each in others for step in each.steps} == {"no GPU"}
    assert not any(step.skip_because for step in last.steps)


def test_the_first_run_starts_with_the_large_searches_and_tests_both_grids():
    steps = plan(Host(gpus=1))[0].steps
    assert names(steps[:4]) == ["kronecker:22", "road:2000", "kronecker:24", "wiki-Vote"]
    processes = [process for step in steps if not step.skip_because for process in step.processes]
    kernels = [each for each in processes if each.command[0] == "test-bin/engine_test"]
    assert [each.env["HOPWAVE_TEST_DEVICES"] for each in kernels] == ["cuda:0+wide", "cuda:0"]


def test_steps_are_chosen_by_run_or_by_name():
    runs = plan(FULL_HOST)
    assert choose(runs, None, []) == runs[0].steps
    assert choose(runs, 2, []) == runs[1].steps
    assert names(choose(runs, None, ["racecheck", "of 64"])) == ["batch of 64", "racecheck"]
    assert names(choose(runs, 1, ["road:2000"])) == ["road:2000"]
    for number, words in [(0, []), (len(runs) + 1, []), (1, ["NCCL"]), (None, ["NCCL", "typo"])]:
        with pytest.raises(ValueError, match="--list"):
            choose(runs, number, words)


def test_a_line_is_passed_on_while_its_step_still_runs(fifo):
    def answer(line):
        if line == "first":
            fifo.write_text("heard\n")

    source = f"print('first'); print(open({str(fifo)!r}).read().strip(), end='')"
    outcome = run(Process([sys.executable, "-c", source]), say=answer)
    assert (outcome.verdict, outcome.lines) == ("passed", ["first", "heard"])


def test_the_processes_of_a_step_run_together_and_their_lines_stay_whole(fifo):
    outcome = run(shell(f"printf a; cat {fifo}"), shell(f"echo c >&2; echo b >{fifo}"))
    assert sorted(outcome.lines) == ["process 0: ab", "process 1: c"]


def test_ranks_are_asked_to_report_shortly_before_the_limit():
    before = time.time()
    (report_at,) = run(shell("echo $HOPWAVE_REPORT_AT"), seconds=100).lines
    assert before + 97 <= int(report_at) <= time.time() + 98


@pytest.mark.skipif(not shutil.which("mpirun"), reason="no Open MPI")
def test_mpi_ranks_get_the_time_to_report_at_and_are_heard(tmp_path, monkeypatch, capfd):
    server = tmp_path / "hopwave-server"
    server.write_text('#!/bin/sh\necho "rank $OMPI_COMM_WORLD_RANK at $HOPWAVE_REPORT_AT" >&2\n')
    server.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("HOPWAVE_REPORT_AT", "77")
    mpi_check.start_job(2, "cpu", "auto").communicate(timeout=PATIENCE)
    assert {"rank 0 at 77", "rank 1 at 77"} <= set(capfd.readouterr().err.splitlines())


def test_a_stalled_step_shows_its_servers_logs_and_is_ended_with_them(tmp_path, fifo):
    # As a private server does, this one leaves its parent's session.
    server = "import os, signal; os.setsid(); print(os.getpid()); signal.pause()"
    source = f"(echo '{WAITING}' >&2; exec {sys.executable} -c '{server}') 2>{tmp_path}/log &"
    outcome = run(shell(f"{source} cat {fifo}"), seconds=REPORT_SECONDS + 1)
    pid, report = outcome.lines
    assert outcome.verdict == "TIMED OUT"
    assert outcome.seconds >= REPORT_SECONDS + 1
    assert report.endswith(f" {pid}: {WAITING}")
    await_end(int(pid))


def test_a_process_that_a_step_leaves_behind_does_not_hold_it_up(fifo):
    outcome = run(shell(f"cat {fifo} & echo $!"))
    assert outcome.verdict == "passed"
    await_end(int(outcome.lines[0]))


@pytest.mark.parametrize(
    ("process", "verdict", "last"),
    [
        (shell("kill -SEGV $$"), "FAILED", "sh ended with status -11"),
        (Process(["./absent"]), "FAILED", "No such file"),
        (shell("echo '[  PASSED  ] 0 tests.'"), "FAILED", "0 tests"),
        (shell("echo Device not supported; exit 1"), "skipped", "does not support this device"),
    ],
)
def test_a_step_that_proves_nothing_does_not_pass(process, verdict, last):
    outcome = run(process)
    assert outcome.verdict == verdict
    assert last in outcome.lines[-1]


def test_the_summary_repeats_reports_and_ends_with_the_figures_of_steps_that_passed():
    lines = ["g: 7 vertices", "  a root: 2 ms", "levels: 1 ms"]
    results = [
        (Step("good", 9, [], has_figures=True), Outcome("passed", 1, lines)),
        (Step("stuck", 9, [], has_figures=True), Outcome("TIMED OUT", 9, [WAITING, "end"])),
    ]
    said = list(summary(results))
    assert said[:3] == ["==> The last lines of stuck", WAITING, "end"]
    assert said[-3:] == ["==> good", "g: 7 vertices", "levels: 1 ms"]


@pytest.fixture
def rehearsal(tmp_path):
    """A pack whose programs print their arguments. The benchmark fails on the graph in $BAD."""
    files, pack = tmp_path / "files", tmp_path / "pack"
    for folder in (files / "bin", files / "test-bin", files / "data", pack):
        folder.mkdir(parents=True)
    (files / "emulated").touch()
    for name in ("bin/hopwave-bench", "test-bin/engine_test", "test-bin/service_test"):
        (files / name).write_text('#!/bin/sh\necho "$@" $HOPWAVE_TEST_DEVICES\n[ "$2" != $BAD ]\n')
        (files / name).chmod(0o755)
    shutil.make_archive(pack / "files", "gztar", files)
    shutil.copy(ROOT / "scripts/gpu_check.py", pack / "run")
    for module in ("gpu_steps.py", "step_runner.py"):
        shutil.copy(ROOT / "scripts" / module, pack)

    def call(*words, bad="none"):
        command, env = [sys.executable, "pack/run", *words], os.environ | {"BAD": bad}
        return subprocess.run(
            command, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE
        )

    return call


def test_every_line_of_a_rehearsal_has_its_time_and_is_marked_as_emulated(rehearsal, tmp_path):
    done = rehearsal("--log", "log")
    assert done.returncode == 0
    assert (tmp_path / "log").read_text() == done.stdout
    lines = done.stdout.splitlines()
    stamps = [float(re.match(r"\[emulated +(\d+\.\d\d)\] ", line)[1]) for line in lines]
    assert stamps == sorted(stamps) and stamps[0] < stamps[-1]
    assert "measure nothing" in lines[1] and "measure nothing" in lines[-1]
    assert "*RealGraphs* cuda:0 cuda:0,1,2,3" in done.stdout
    assert done.stdout.count("bfs road:40 --devices cuda:0 ") == 2  # Again in the summary.


def test_a_failure_fails_the_run_but_not_the_later_steps(rehearsal):
    done = rehearsal("road:40", "wiki-Vote", bad="road:40")
    assert done.returncode == 1
    verdicts = re.findall(r"<== (.*)", done.stdout)
    assert verdicts == ["road:40: FAILED", "wiki-Vote: passed"]


def test_a_run_in_which_every_step_is_skipped_fails(rehearsal):
    done = rehearsal("pinned copy")
    assert done.returncode == 1
    assert "nothing is checked" in done.stdout


def test_listing_runs_nothing_and_a_peer_that_would_not_be_run_is_refused(rehearsal):
    listed = rehearsal("--list").stdout
    assert listed.startswith("Run 1, the headline: at most ")
    assert "batch of 64" in listed and "--devices" not in listed
    assert "none of these steps runs BLEST" in rehearsal("--blest", sys.executable).stderr
    assert "absent is not a program" in rehearsal("--gunrock", "absent").stderr
