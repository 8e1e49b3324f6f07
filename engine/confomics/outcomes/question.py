"""What the user says about the outcome."""

from dataclasses import dataclass

from confomics.conformal.scores import SCORES
from confomics.options import AUTO, automatic_or, option, required
from confomics.outcomes.scale import FORMS

LOWEST_LEVEL, HIGHEST_LEVEL = 0.5, 0.999


@dataclass(frozen=True)
class Question:
    outcome: str = required(
        "Outcome",
        "The column that you want to predict, such as a diagnosis, a response to treatment or an IC50. It is "
        "never used as a feature. Samples whose outcome is blank get a prediction too.",
        metavar="COLUMN",
    )
    further_outcomes: tuple[str, ...] = option(
        (),
        "Further outcomes",
        "More numbers to predict in the same run, such as the other drugs of a panel. They may have gaps.",
        metavar="COLUMN",
    )
    through: str | None = option(
        None,
        "Last outcome",
        "Every column of the sheet from the outcome to this one is an outcome too.",
        metavar="COLUMN",
    )
    best: str = option(
        "none",
        "The best is",
        "With several outcomes, each sample also gets the set that holds its best one. For an IC50 the "
        "lowest is the best, and for an area above the curve the highest.",
        choices={"none": "Do not compare them", "low": "The lowest", "high": "The highest"},
    )
    relative: bool = option(
        False,
        "Compare each with its own usual value",
        "The best outcome is then the one that is furthest from its own mean, in standard deviations. "
        "Otherwise the most potent drug of a panel is the best for nearly every sample.",
    )
    event: str | None = option(
        None,
        "Event column",
        "For a time of follow-up: the column that says whether it ended with the event, such as death or "
        "relapse, or only with the last contact. It is found unless you name one.",
        metavar="COLUMN",
    )
    event_value: tuple[str, ...] = option(
        (),
        "The event is",
        "The value that means that the event happened. Words such as “Dead” or “1:DECEASED” are recognised.",
        metavar="VALUE",
    )
    horizon: float | None = option(
        None,
        "Horizon",
        "The time by which the event is ruled in or out, in the units of the follow-up. The more patients "
        "are lost before it, the fewer get a single answer.",
        metavar="TIME",
    )
    start: str | None = option(
        None,
        "Start date",
        "Where the outcome is the date of the event or of the last contact: the column with the date on "
        "which follow-up began. Times are then in days.",
        metavar="COLUMN",
    )
    last_seen: str | None = option(
        None,
        "Last contact",
        "Where the outcome is blank for patients without the event: the column with their last contact.",
        metavar="COLUMN",
    )
    order: tuple[str, ...] = option(
        (),
        "Order",
        "For grades or stages: every class, from the lowest to the highest. Answers are then ranges without "
        "a gap, such as “grade 2 or higher”.",
        metavar="LOW ... HIGH",
    )
    unlabelled: tuple[str, ...] = option(
        (),
        "Codes for unknown",
        "Outcomes that stand for “not measured”. Their samples take no part in learning, but get a "
        "prediction. The usual ones, such as “not reported” or 999, are recognised.",
        metavar="VALUE",
    )
    excluded: tuple[str, ...] = option(
        (),
        "Left out",
        "Outcomes whose samples take no part at all. The results then say nothing about patients like them.",
        flag="exclude",
        metavar="VALUE",
    )
    merged: tuple[tuple[str, str], ...] = option(
        (), "Merged", "A value that joins another class.", flag="merge", metavar="VALUE=CLASS"
    )
    literal: tuple[str, ...] = option(
        (),
        "Taken as typed",
        "Outcomes that look like a code for unknown, or like another name of a class, but are real.",
        metavar="VALUE",
    )
    keep_case: bool = option(
        False,
        "Upper and lower case make different classes",
        "Values such as “Tumour” and “tumour” are taken as one class, unless they mean different things.",
    )
    lowest: float | None = option(
        None,
        "Lowest outcome",
        "Leaves out the samples with a smaller outcome. The results then hold only for patients inside the "
        "range, so set it only where a value is truly impossible.",
        metavar="NUMBER",
    )
    highest: float | None = option(
        None, "Highest outcome", "Leaves out the samples with a larger outcome.", metavar="NUMBER"
    )
    confidence: float = option(
        0.95,
        "Confidence",
        "How often the answer should include the truth, over many patients. A higher level makes fewer "
        "misses, but sends more patients to an expert and needs a larger cohort. You can look at other "
        "levels afterwards without running again; the report records the one that you choose now.",
        metavar="LEVEL",
        limits=(LOWEST_LEVEL, HIGHEST_LEVEL),
        percent=True,
    )
    class_levels: tuple[tuple[str, float], ...] = option(
        (),
        "Level of a class",
        "A class's own level. At 99%, at most 1% of the patients of that class have it ruled out.",
        flag="level",
        metavar="CLASS=LEVEL",
        limits=(LOWEST_LEVEL, HIGHEST_LEVEL),
        percent=True,
    )
    prevalence: tuple[tuple[str, float], ...] = option(
        (),
        "Prevalence",
        "How common a class is where the test will be used. A case-control study holds far more cases than "
        "a clinic does, which flatters the predictive values.",
        metavar="CLASS=SHARE",
        limits=(0.00001, 0.99999),
        percent=True,
    )
    threshold: float | None = option(
        None, "Threshold", "Each sample also gets its chance of exceeding this value.", metavar="NUMBER"
    )
    pick: str | None = option(
        None,
        "Pick",
        "Picks the new samples that are most likely to have this class or, for a number, to lie “above” or "
        "“below” the threshold.",
        metavar="CLASS|above|below",
    )
    pick_error: float = option(
        0.1,
        "Wrong picks",
        "On average, at most this share of the picked samples is wrong.",
        metavar="SHARE",
        limits=(0.001, 0.5),
        percent=True,
    )
    guarantee: str = option(
        AUTO,
        "The level should hold",
        "Overall, misses are counted over all patients together, so a rare class can be missed more often "
        "than the rest. For each class, the level holds within every class, which needs enough patients in "
        "each. Automatic gives each class the highest level that it supports.",
        choices=automatic_or({"overall": "Overall", "per-class": "For each class"}),
    )
    outcome_scale: str = option(
        AUTO,
        "Outcome scale",
        "A skewed, positive outcome such as a concentration is modelled better on a log scale. Intervals "
        "are always reported in the outcome's own units.",
        choices=automatic_or(FORMS),
        advanced=True,
    )
    score: str = option(
        AUTO,
        "Score",
        "How the strangeness of a label is measured. Inverse probability tends to give the smallest "
        "regions, margin the most single answers, and APS the most even coverage across easy and hard "
        "patients.",
        choices=automatic_or({key: score.label for key, score in SCORES.items()}),
        advanced=True,
    )
    normalised: bool = option(
        False,
        "Wider intervals for harder samples",
        "Scales each interval by an estimate of how hard that sample is to predict.",
        advanced=True,
    )
    censoring_weights: bool = option(
        False,
        "Censoring weights (approximate)",
        "For a time to an event. More patients get a single answer, but the level is then approximate: it "
        "assumes that being lost to follow-up has nothing to do with a patient's outlook.",
        advanced=True,
    )
    batch_control: bool = option(
        False,
        "Control errors among single answers",
        "The usual guarantee counts misses over all patients, not only those with a single answer. This "
        "limits the average share of wrong answers among the single answers of a batch. A sample's answer "
        "then depends on the rest of its batch. It needs the inductive method and one sample per patient.",
        advanced=True,
    )

    @property
    def highest_level(self) -> float:
        return max([self.confidence, *(level for _, level in self.class_levels)])

    @property
    def subject(self) -> str:
        """What is predicted, for a title."""
        return (
            f"{self.outcome} and {len(self.further_outcomes):,} more"
            if self.further_outcomes
            else self.outcome
        )

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return tuple(
            filter(None, (self.outcome, *self.further_outcomes, self.event, self.start, self.last_seen))
        )
