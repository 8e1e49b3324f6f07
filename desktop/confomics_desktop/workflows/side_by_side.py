"""Several results on one page."""

from confomics.report import describe_side_by_side
from confomics_desktop.desk import Desk
from confomics_desktop.pages.report import ReportPage
from confomics_desktop.widgets.prompts import ask_several


def start(desk: Desk) -> None:
    names, shown = {entry.id: entry.name for entry in desk.workspace.entries("analysis")}, desk.shown
    likely = [shown.id, shown.parent_id] if shown and shown.id in names else []
    ticked = [each for each in dict.fromkeys([*likely, *reversed(names)]) if each in names][:2]
    if chosen := ask_several(desk.window, "Which analyses do you want side by side?", names.items(), ticked):
        desk.read(
            lambda project, _: describe_side_by_side([(names[each], project.run(each)) for each in chosen]),
            lambda report: desk.display("Side by side", ReportPage(report)),
        )
