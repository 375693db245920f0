"""The ``workbook`` command. Each subcommand imports what it needs, so that help is immediate."""

import argparse
import atexit
import gc
import io
import signal
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from analysis.core.errors import AnalysisError, SettingError, listing, unknown
from analysis.reporting.notebook.protocol import OBJECTS_BETWEEN_COLLECTIONS, plain_warning

if TYPE_CHECKING:
    from analysis.reporting.runner.papermill_run import Kernel
    from analysis.reporting.runner.planning import Job

Parser = argparse.ArgumentParser
Arguments = argparse.Namespace


class _Parser(Parser):
    def error(self, message: str) -> NoReturn:
        raise SettingError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status: 0, 1 after an error, 130 if it was interrupted."""
    words = list(sys.argv[1:] if argv is None else argv)
    # Being told to stop should tidy up just as Ctrl-C does.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    warnings.formatwarning = plain_warning
    if argv is None:
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        # Without this, Python spends a third of a second collecting garbage as it exits.
        atexit.register(gc.freeze)
    try:
        return _dispatch(words) or 0
    except BrokenPipeError:  # Whoever was reading, such as head, has seen enough.
        return 1
    except (AnalysisError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted. No unfinished file was written.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _dispatch(words: list[str]) -> int | None:
    if not words or words[0] in ("-h", "--help"):
        print(_overview())
        return None
    if words[0] == "--version":
        from importlib.metadata import version

        print(f"auc-workbook {version('auc-workbook')}")
        return None
    if words[0] not in COMMANDS:
        raise SettingError(unknown("command", words[0], COMMANDS))
    command = COMMANDS[words[0]]
    parser = _Parser(f"workbook {words[0]}", description=command.__doc__, allow_abbrev=False)
    return command(parser, words[1:])


def _overview() -> str:
    commands = "\n".join(f"  {name:<10}{command.__doc__}" for name, command in COMMANDS.items())
    return (
        "usage: workbook COMMAND [options]\n\n"
        "Logistic regression and ROC/AUC analysis, from a data file to a report to share.\n\n"
        f"commands:\n{commands}\n\n"
        "example:\n"
        '  workbook report trial.csv --outcome died --model "smoker + ns(age, 3)" --out r.html\n\n'
        "workbook COMMAND --help lists a command's options; workbook --version gives the version."
    )


def _parse(parser: Parser, words: list[str]) -> Arguments:
    """Parse, giving the nearest match for an option that does not exist."""
    flags = [flag for action in parser._actions for flag in action.option_strings]
    for word in words:
        if word.startswith("--") and word != "--" and word.partition("=")[0] not in flags:
            raise SettingError(unknown("option", word.partition("=")[0], flags))
    return parser.parse_intermixed_args(words)


def _add_run_options(parser: Parser, *, parameters: bool) -> None:
    if parameters:
        parser.add_argument(
            "-p",
            "--parameter",
            nargs=2,
            action="append",
            default=[],
            metavar=("KEY", "VALUE"),
            help="Set one of the notebook's parameters. May be repeated.",
        )
        parser.add_argument(
            "--brief", action="store_true", help="Leave out the teaching and the side tables."
        )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Resample on this Dask cluster.")


def _parameters(arguments: Arguments) -> dict[str, Any]:
    return dict(arguments.parameter) | ({"brief": True} if arguments.brief else {})


def _add_read_options(parser: Parser) -> list[str]:
    from analysis.inputs.read_options import ReadOptions
    from analysis.reporting.parameters.flags import add_flags

    names = list(ReadOptions.model_fields)
    add_flags(parser.add_argument_group("reading the file"), ReadOptions, names)
    return names


def _given(arguments: Arguments, names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in names}


def _run(jobs: "list[Job]", scheduler: str | None, ahead: "Kernel | None" = None) -> int:
    from analysis.reporting.runner.pipeline import is_under_way, run_jobs

    if any(is_under_way(job.source) for job in jobs):
        return 0
    # jsonschema, under nbformat, spends a second on this optional grammar, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    started, status = time.perf_counter(), 0
    print(f"Running {listing(job.source.path.stem for job in jobs)}", file=sys.stderr)
    earlier = {job.files: job.files.json.stat() for job in jobs if job.files.json.exists()}
    for job, error in run_jobs(jobs, scheduler, ahead):
        if error is None:
            was = earlier.get(job.files)
            is_kept = was is not None and was.st_mtime_ns == job.files.json.stat().st_mtime_ns
            done = "The figures are still those of" if is_kept else "Wrote"
            print(f"{done} {job.files.document} ({time.perf_counter() - started:.1f} s)")
        else:
            where = f" in {job.source.path.stem}" if len(jobs) > 1 else ""
            print(f"Error{where}: {error}", file=sys.stderr)
            status = 1
    return status


def _build(parser: Parser, words: list[str]) -> int:
    """Run the worked analyses and write each as HTML or for Word."""
    parser.add_argument("names", nargs="*", metavar="NAME", help="Such as smoking. Default: all.")
    parser.add_argument(
        "--out", type=Path, default="reports", metavar="FOLDER", help="Default: reports."
    )
    parser.add_argument("--format", choices=("html", "docx"), default="html", help="Default: html.")
    _add_run_options(parser, parameters=True)
    arguments = _parse(parser, words)
    from analysis.reporting.runner.papermill_run import kernel_ahead

    with kernel_ahead() as kernel:
        from analysis.reporting.runner.planning import plan_build

        jobs = plan_build(arguments.names, arguments.out, _parameters(arguments), arguments.format)
        return _run(jobs, arguments.scheduler, kernel)


def _render(parser: Parser, words: list[str]) -> int:
    """Run a notebook that you wrote or edited, and write it as HTML or for Word."""
    parser.add_argument("notebook", type=Path, metavar="NOTEBOOK.ipynb")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="A .html or .docx file. Default: reports/NOTEBOOK.html.",
    )
    _add_run_options(parser, parameters=True)
    arguments = _parse(parser, words)
    from analysis.reporting.runner.planning import Job, Source

    out = arguments.out or Path("reports", f"{arguments.notebook.stem}.html")
    job = Job.plan(Source.open(arguments.notebook), out, _parameters(arguments))
    return _run([job], arguments.scheduler)


def _study(template: str, parser: Parser, words: list[str], *, of_model: bool = False) -> int:
    from analysis.reporting.runner.papermill_run import kernel_ahead

    with kernel_ahead() as kernel:
        job, scheduler = _plan_study(template, parser, words, of_model)
        return _run([job], scheduler, kernel)


def _plan_study(
    template: str, parser: Parser, words: list[str], of_model: bool
) -> "tuple[Job, str | None]":
    from analysis.reporting.parameters.flags import add_flags
    from analysis.reporting.parameters.study import STUDY_SUFFIXES, read_study
    from analysis.reporting.runner.planning import Job, Source

    source = Source.open(template)
    first = "MODEL.json FILE" if of_model else "FILE --outcome COLUMN"
    parser.usage = f"%(prog)s {first} [options]\n       %(prog)s STUDY.yml [options]"
    positional = ["file", "model"] if of_model else ["file"]
    if of_model:
        parser.add_argument(
            "model",
            type=Path,
            nargs="?",
            metavar="MODEL.json",
            help="A saved model, or a YAML file of a published model's coefficients.",
        )
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="A data file, or a YAML study file."
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help=f"A .html or .docx file. Default: reports/FILE_{template}.html.",
    )
    _add_run_options(parser, parameters=False)
    analysis_options = parser.add_argument_group("the analysis")
    reading = _add_read_options(parser)
    fields = list(source.model.model_fields)
    add_flags(analysis_options, source.model, [n for n in fields if n not in positional + reading])
    arguments = _parse(parser, words)
    given = _given(arguments, fields)
    if of_model and arguments.model is None:
        del given["model"]
    if arguments.file.suffix.lower() in STUDY_SUFFIXES:
        given = read_study(given.pop("file"), source.model, given) | given
    elif of_model and "model" not in given:
        raise SettingError(f"Give a saved model and then a data file. See {parser.prog} --help.")
    out = arguments.out or Path("reports", f"{arguments.file.stem}_{template}.html")
    return Job.plan(source, out, given), arguments.scheduler


def _report(parser: Parser, words: list[str]) -> int:
    """Fit, validate and compare models on your own file."""
    return _study("model_report", parser, words)


def _markers(parser: Parser, words: list[str]) -> int:
    """Assess and compare scores or markers that your file already holds."""
    return _study("marker_report", parser, words)


def _validate(parser: Parser, words: list[str]) -> int:
    """Check a saved model on later data, with or without outcomes."""
    return _study("validation_report", parser, words, of_model=True)


def _score(parser: Parser, words: list[str]) -> None:
    """Score the rows of a file with a saved model."""
    parser.add_argument("model", type=Path, metavar="MODEL.json")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="CSV", help="The predictions.")
    reading = _add_read_options(parser)
    arguments = _parse(parser, words)
    from analysis.saved.scoring import score_file

    print(score_file(arguments.model, arguments.file, arguments.out, **_given(arguments, reading)))


def _export(parser: Parser, words: list[str]) -> None:
    """Write a saved model as SQL, SAS code, a workbook, a calculator or a nomogram."""
    parser.add_argument("model", type=Path, metavar="MODEL.json")
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help="Ends in .sql, .sas, .xlsx, .html (a calculator), or .png, .pdf or .svg (a nomogram).",
    )
    code = parser.add_argument_group("code and workbooks", argument_default=argparse.SUPPRESS)
    code.add_argument("--table", metavar="NAME", help="The table or SAS data set to score.")
    code.add_argument("--dialect", help="sqlite (the default), duckdb, postgresql or sqlserver.")
    code.add_argument(
        "--keep", action="append", metavar="COLUMN", help="Select only these beside the risk."
    )
    code.add_argument(
        "--name-rare-levels",
        type=Path,
        metavar="FILE",
        help="Take the names of rare levels from the model's own data, and write them out.",
    )
    code.add_argument(
        "--complete-rows-only",
        action="store_true",
        help="For a model that imputes: give no risk for a row with a gap.",
    )
    parser.add_argument_group("nomograms", argument_default=argparse.SUPPRESS).add_argument(
        "--at",
        action="append",
        nargs="+",
        metavar=("COLUMN", "VALUE"),
        help="A number's range or ticks, or the values at which to draw what it interacts with.",
    )
    options = vars(_parse(parser, words))
    from analysis.saved.export import export_model

    model, out = options.pop("model"), options.pop("out")
    export_model(model, out, **options)
    print(f"Wrote {out}")


def _inspect(parser: Parser, words: list[str]) -> None:
    """Show how each column of a file is read, and a command to start from."""
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--out", type=Path, metavar="YAML", help="Write the codebook here, for you to correct."
    )
    reading = _add_read_options(parser)
    arguments = _parse(parser, words)
    from analysis.inputs.inspection import inspect_data

    inspection = inspect_data(arguments.file, **_given(arguments, reading))
    if arguments.out:
        inspection.codebook.save(arguments.out)
    print(inspection)
    if arguments.out:
        print(
            f"\nWrote the codebook. Correct it, and add to any command: --codebook {arguments.out}"
        )


def _init(parser: Parser, words: list[str]) -> None:
    """Copy the notebooks and example data into a folder of your own."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = _parse(parser, words).folder
    from analysis.reporting.runner.starter import copy_starter

    written, kept = copy_starter(folder)
    print(f"Copied {len(written)} files. Open them with: jupyter lab {folder / 'notebooks'}")
    if kept:
        print(f"Left as they were: {listing(path.name for path in kept)}.")


COMMANDS: dict[str, Callable[[Parser, list[str]], int | None]] = {
    "build": _build,
    "render": _render,
    "report": _report,
    "markers": _markers,
    "validate": _validate,
    "score": _score,
    "export": _export,
    "inspect": _inspect,
    "init": _init,
}
