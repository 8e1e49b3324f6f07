"""Format 1 has no conditions of the guarantee. They follow from its settings, findings and shift tests."""

from typing import Any

Document = dict[str, Any]

_NOT_CHECKED = "Version 0.1.0, which made this, left that to the user. Run the analysis again to check it."
_SHARED_PATIENTS = ("patient-column-unused",)
_NOT_NEW_PATIENTS = ("training-samples-again", "patients-in-both")


def model_conditions(made: Document) -> Document:
    """Of a model, or of the patients that a run's model was made from."""
    column = made["spec"]["patient"]
    separate = _condition(
        "vouched", "No column names the patients, so each sample counts as a different one."
    )
    if column is not None:
        separate = _condition(
            "established", f"“{column}” names the patients, and every split goes by patient."
        )
    blind = _condition("vouched", _NOT_CHECKED)
    if made["spec"]["preselected"]:
        blind = _condition("failed", "The features were chosen using the outcome before import.")
    return {
        "separate_patients": _failed_by(made, _SHARED_PATIENTS) or separate,
        "blind_features": blind,
        "no_leak": _condition("vouched", _NOT_CHECKED),
        "unconfounded": _condition("vouched", _NOT_CHECKED),
        "same_meaning": _condition("established", "Every feature was matched by name."),
        "same_population": _condition(
            "established", "Each patient is answered from the others of this cohort."
        ),
    }


def cohort_conditions(run: Document, cohort: Document) -> Document:
    conditions = model_conditions(run)
    if cohort["name"] == "labelled":
        return conditions
    if cohort["name"] == "new" and (repeated := _failed_by(run, _NOT_NEW_PATIENTS)):
        conditions["separate_patients"] = repeated
    return conditions | {"same_population": _same_population(cohort)}


def _same_population(cohort: Document) -> Document:
    shift = cohort["shift"]
    if cohort["effective_size"] is not None:
        return _condition("untested", "The calibration was weighted towards this cohort.")
    if shift is None:
        return _condition("untested", "Too few samples were given to test for a shift.")
    if shift["p_value"] <= 0.05:
        return _condition("failed", "These samples differ from the training data.")
    return _condition("established", "A test found no shift from the training data, which is no proof.")


def _failed_by(made: Document, codes: tuple[str, ...]) -> Document | None:
    finding = next((finding for finding in made["findings"] if finding["code"] in codes), None)
    return finding and _condition("failed", finding["message"], finding)


def _condition(state: str, text: str, finding: Document | None = None) -> Document:
    return {"state": state, "text": text, "finding": finding}
