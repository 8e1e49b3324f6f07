"""A locked model's card: what it predicts, for whom, and what it promises."""

from confomics.findings import counted, listing, percent
from confomics.report.document import Paragraph, Report, Section, notices_of, text_table
from confomics.report.state import state_notice
from confomics.results.claims import model_claim
from confomics.results.model import Model


def describe_model(model: Model) -> Report:
    plan, counts = model.plan, model.counts
    rows = [
        ("Outcome", f"{model.spec.outcome}: {listing(plan.classes, 12) or plan.outcome.label.lower()}"),
        ("Level", percent(model.spec.confidence)),
        ("Made on", f"{counted(counts.samples, 'sample')} from {counted(counts.patients, 'patient')}"),
        ("Reads", counted(len(model.needed), "feature")),
        ("Method", plan.method.label),
        ("Learner", plan.learner.label),
    ]
    blocks = (
        Paragraph(model.population, "lead"),
        state_notice(model_claim(model), model.conditions),
        *notices_of(model.findings),
        text_table("The model", ["Item", "Value"], rows),
    )
    return Report(
        f"Model for “{model.spec.outcome}”", f"Model {model.id}", (Section("card", "Card", blocks),)
    )
