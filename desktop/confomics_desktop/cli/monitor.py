"""`confomics monitor`."""

import argparse

from confomics import claim, counted, findings_at
from confomics.workflows.monitor import MonitorSpec, monitor
from confomics_desktop.cli.results import RESULT_FILES, add_model_and_data, model_and_data
from confomics_desktop.cli.spec_options import add_spec_options, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_data(parser)
    add_spec_options(parser, MonitorSpec)


def execute(args: argparse.Namespace) -> None:
    use, terminal = spec_from(args, MonitorSpec), args.terminal
    model, dataset = model_and_data(args, RESULT_FILES)
    made = monitor(model, dataset, use, terminal.progress.part(0.2, 0.9))

    # Qt is slow to import, and a refused input should not wait for it.
    from confomics.report import write_monitored
    from confomics_desktop.renderers.outputs import start_qt_without_display
    from confomics_desktop.renderers.pdf import write_pdf

    terminal.progress.part(0.9, 1, "Writing the report").report(0)
    start_qt_without_display()
    written = write_monitored(made, args.out, write_pdf)
    run, level = made.run, model.spec.confidence
    for finding in findings_at(run, level):
        if finding.severity != "info" or finding.settings:
            terminal.warn(finding)
    if not made.history.alarm:
        terminal.say(f"No alarm in {counted(len(made.history.stream), 'sample')}.")
    terminal.say(claim(run, run.cohorts[0], level).text)
    terminal.say(f"Wrote {', '.join(written)} in {args.out}")
