"""Fuzz each parser under atheris: `python -m tests.fuzz [SECONDS [PARSER...]]`; the default is 600."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

PARSERS = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if "test_" not in path.name)


def fuzz(parser, seconds):
    import atheris

    with atheris.instrument_imports(include=["edged"]):
        target = import_module(f"tests.fuzz.{parser}")
    corpus = Path("build/fuzz", parser)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1024", "-verbosity=0"]
    atheris.Setup(
        [parser, str(corpus), f"-artifact_prefix={corpus}-", "-print_final_stats=1", *limits], target.fuzz
    )
    atheris.Fuzz()


if __name__ == "__main__":
    seconds, *parsers = sys.argv[1:] or ["600"]
    if len(parsers) == 1:
        fuzz(parsers[0], seconds)  # libFuzzer ends the process, so each parser needs its own
    for parser in parsers or PARSERS:
        print(f"== {parser}", flush=True)
        subprocess.run([sys.executable, "-m", "tests.fuzz", seconds, parser], check=True)
