"""What the user asks for. Each option is declared here or in `Question`, and nowhere else."""

from dataclasses import dataclass
from typing import Any

from confomics.methods import METHODS
from confomics.models.learners import LEARNERS
from confomics.models.transforms import TRANSFORMS
from confomics.options import AUTO, automatic_or, bad_value, check_options, declared_by, option, options_of
from confomics.outcomes import KINDS
from confomics.outcomes.question import Question

ALL_FEATURES = 0
NO_COLUMN = "none"
LARGEST_PANEL = 100

_PATIENT = (
    "Two samples from one person (visits, replicates, tumour and normal) resemble each other. If one is used "
    "to learn and the other to test, the results look better than they will be for a new patient. A column "
    "that groups the samples so is found unless you name one, or “none”."
)
_WEIGHTED = (
    "Gives more weight to the calibration patients that resemble the new ones. It assumes that only the mix "
    "of patients has changed, not how the features relate to the outcome. The guarantee is then approximate, "
    "answers depend on the batch, and many may be uncertain. Adopting the model usually works better."
)
_MATCHED = "A value that the training data spell otherwise, such as sex:female=F."


@dataclass(frozen=True)
class Selection:
    """The samples whose annotation `column` holds one of `values`."""

    column: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class AnalysisSpec(Question):
    task: str = option(
        AUTO,
        "It holds",
        "Classes are named groups, such as responder and non-responder, even if they are coded 0 and 1. Each "
        "sample then gets the classes that cannot be ruled out. For a number, each sample gets an interval.",
        choices=automatic_or({key: kind.label for key, kind in KINDS.items()}),
    )
    patient: str | None = option(None, "Patient column", _PATIENT, metavar="COLUMN|none")
    site: str | None = option(
        None,
        "Site column",
        "The hospital, study or batch of each sample. It is found unless you name one, or “none”.",
        metavar="COLUMN|none",
    )
    preselected: bool = option(
        False,
        "The features were chosen using the outcome",
        "The file holds a shortlist made from these same samples: the top differentially expressed genes, "
        "say. Such a list has already seen the answers, so no guarantee can be given. Import the full matrix "
        "instead, and Confomics will choose features safely.",
    )
    fixed_panel: bool = option(
        False,
        "The features were fixed beforehand",
        "You vouch that the features were chosen without these samples' outcomes, as a published panel is.",
    )
    own_scores: tuple[str, ...] = option(
        (),
        "Your model's scores",
        "The column with the scores, probabilities or predictions of a model that you made elsewhere, or one "
        "column for each class. Confomics then calibrates that model, and uses no other measurement.",
        flag="own-score",
        metavar="COLUMN",
    )
    own_classes: tuple[str, ...] = option(
        (),
        "They are the probability of",
        "The class of each column of scores, in their order. It is found if a column's name holds it.",
        flag="own-class",
        metavar="CLASS",
    )
    own_rescale: bool = option(
        False,
        "The scores have a scale of their own",
        "For a signature or a risk score that is neither a probability nor a prediction in the outcome's "
        "units. How it relates to the outcome is then learned, inside the guarantee.",
    )
    own_model_saw: str = option(
        "unsure",
        "Did your model ever see these patients?",
        "A model that was fitted, tuned or given its features with these patients scores them better than "
        "it will score new ones, and then nothing can be guaranteed.",
        choices={
            "unsure": "I do not know",
            "no": "No, never",
            "cross-validated": "Each was scored by a fit that left it out",
            "yes": "Yes",
        },
    )
    not_batches: tuple[str, ...] = option(
        (),
        "Not a batch",
        "A column that follows the outcome and looks like a batch, but that you vouch had no effect on how "
        "the samples were collected or measured.",
        flag="not-a-batch",
        metavar="COLUMN",
    )
    real_features: tuple[str, ...] = option(
        (),
        "A real measurement",
        "A feature that was set aside as giving the outcome away, but that every new patient will have.",
        flag="keep-feature",
        metavar="NAME",
    )
    subset: Selection | None = option(
        None,
        "Subset",
        "Restricts the analysis to some samples, such as one tissue or the first visit. The results then "
        "apply to samples of that kind.",
        metavar="COLUMN=VALUE",
    )
    holdout: Selection | None = option(
        None,
        "Held out",
        "Samples that are kept out of all learning, and answered afterwards as a new cohort.",
        metavar="COLUMN=VALUE",
    )
    holdout_share: float = option(
        0.0,
        "Share held out at random",
        "Keeps this share of the patients out of all learning and calibration, as a check that can fail.",
        metavar="SHARE",
        limits=(0, 0.5),
        percent=True,
        advanced=True,
    )
    covariates: tuple[str, ...] = option(
        (),
        "Clinical features",
        "Columns such as age or sex that the model may use beside the measurements. Choose only what is "
        "known before the outcome, and will be known for every new patient.",
        flag="covariate",
        metavar="COLUMN",
    )
    subgroups: tuple[str, ...] = option(
        (),
        "Subgroups",
        "Columns by which the report describes the cohort and its coverage. No other column is exported.",
        flag="subgroup",
        metavar="COLUMN",
    )
    group: str | None = option(
        None,
        "And within each",
        "Makes the level hold separately for each value of a column, such as site or sex. Each group needs "
        "enough patients, and every new sample needs this column.",
        metavar="COLUMN",
    )
    matched: tuple[tuple[str, str], ...] = option(
        (), "Matched values", _MATCHED, flag="match", metavar="COLUMN:VALUE=KNOWN"
    )
    panel: str | None = option(
        None,
        "Panel",
        "A model that reads only this many features, from 1 to 100, or the size that is recommended. Its "
        "guarantee holds for a sample that is measured on those features alone.",
        metavar="N|auto",
    )
    required: tuple[str, ...] = option(
        (),
        "Required",
        "A feature or symbol that the panel must have, chosen without these outcomes.",
        flag="require",
        metavar="NAME",
    )
    barred: tuple[str, ...] = option(
        (), "Barred", "A feature or symbol that the panel may not have.", flag="bar", metavar="NAME"
    )
    reference_genes: int | None = option(
        None,
        "Reference genes",
        "How many of the panel's places go to stable genes, against which the others are taken. With 0, they "
        "are taken against their own mean. Counts and Ct values get up to three unasked.",
        metavar="N",
        limits=(0, 10),
    )
    method: str = option(
        AUTO,
        "Method",
        "Transductive learns afresh for each new sample and wastes no patient, which suits small cohorts. "
        "Inductive learns once and keeps some patients aside to calibrate, which suits large ones. "
        "Cross-conformal uses every patient for both; it usually reaches the level, but its proof promises "
        "less. By site keeps whole sites aside, so that the level holds at a site that was never seen.",
        choices=automatic_or({key: method.label for key, method in METHODS.items()}),
        advanced=True,
    )
    learner: str = option(
        AUTO,
        "Learner",
        "The model that predicts the outcome. The choice changes how many patients get a single answer, or "
        "how wide the intervals are. The guarantee does not depend on it.",
        flag="model",
        choices=automatic_or({key: learner.label for key, learner in LEARNERS.items()}),
        advanced=True,
    )
    features: int | None = option(
        None,  # For auto; or ALL_FEATURES.
        "Features",
        "How many features to keep. They are chosen for relevance and little redundancy (MRMR), anew in "
        "every fit, so that the choice cannot flatter the results.",
        metavar="auto|all|N",
        advanced=True,
    )
    transform: str = option(
        AUTO,
        "Transform",
        "Applied to each sample before learning. Log suits raw intensities, and log counts per million suits "
        "sequencing counts. Ranks within each sample ignore scale and units.",
        choices=automatic_or(TRANSFORMS),
        advanced=True,
    )
    tune: bool = option(
        False,
        "Tune the learner by grid search",
        "Tries several settings of the learner inside every fit. It takes several times as long.",
        advanced=True,
    )
    learning_curve: bool = option(
        False,
        "Draw a learning curve",
        "Fits the model again to fewer patients, to show whether more would help. It takes longer.",
        advanced=True,
    )
    weighted: bool = option(False, "Weight the calibration towards the new samples", _WEIGHTED, advanced=True)
    calibration_share: float = option(
        0.25,
        "Calibration share",
        "The share of patients that the inductive method keeps aside to measure its own errors. More gives "
        "steadier coverage, and leaves fewer to learn from.",
        metavar="SHARE",
        limits=(0.05, 0.5),
        percent=True,
        advanced=True,
    )
    folds: int = option(
        10,
        "Evaluation folds",
        "The patients are split into this many parts, and each part is answered from the others.",
        metavar="N",
        limits=(2, 100),
        advanced=True,
    )
    repeats: int = option(
        1,
        "Evaluation repeats",
        "Repeats the evaluation with new splits, to show how much the figures depend on the split.",
        metavar="N",
        limits=(1, 100),
        advanced=True,
    )
    seed: int = option(
        0,
        "Random seed",
        "Fixes the random splits. The same data, settings and seed give the same results.",
        metavar="N",
        limits=(0, 2**31 - 1),
        advanced=True,
    )
    estimator: Any = None  # A scikit-learn estimator in place of the learner. Only a program can give one.

    def __post_init__(self) -> None:
        check_options(self)
        if self.panel is not None:
            if str(self.panel) not in (AUTO, *map(str, range(1, LARGEST_PANEL + 1))):
                raise bad_value("panel", self.panel, f"auto or a number from 1 to {LARGEST_PANEL}")
            object.__setattr__(self, "panel", str(self.panel))  # A program may give a number.
        if self.features is not None and self.features < 0:
            raise bad_value("features", self.features, "auto, all or a positive number")

    @property
    def patient_column(self) -> str | None:
        return None if self.patient == NO_COLUMN else self.patient

    @property
    def site_column(self) -> str | None:
        return None if self.site == NO_COLUMN else self.site

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that have a role, and that therefore are never measurements."""
        selections = (selection.column for selection in (self.subset, self.holdout) if selection)
        roles = (self.patient_column, self.site_column, self.group, *self.covariates, *self.subgroups)
        return tuple(dict.fromkeys(filter(None, (*self.outcome_columns, *roles, *selections))))


@dataclass(frozen=True)
class UseSpec:
    """How other samples are given to a locked model."""

    patient: str | None = option(None, "Patient column", _PATIENT, metavar="COLUMN|none")
    matched: tuple[tuple[str, str], ...] = option(
        (), "Matched values", _MATCHED, flag="match", metavar="COLUMN:VALUE=KNOWN"
    )


@dataclass(frozen=True)
class PredictSpec(UseSpec):
    weighted: bool = option(False, "Weight the calibration towards the new samples", _WEIGHTED)
    prevalence: tuple[tuple[str, float], ...] = declared_by(Question, "prevalence")
    threshold: float | None = declared_by(Question, "threshold")
    pick: str | None = declared_by(Question, "pick")
    pick_error: float = declared_by(Question, "pick_error")

    def __post_init__(self) -> None:
        check_options(self)

    @property
    def asked(self) -> dict[str, Any]:
        """What is asked anew of these samples. The rest stays as the model has it."""
        given = {name: getattr(self, name) for name in options_of(self).keys() & options_of(Question).keys()}
        return {name: value for name, value in given.items() if value != getattr(Question, name)}
