"""Score what an agent has learned about the Lab's objects, apart from the reward that it earns."""

from iga.lab.agent import Agent, Transition
from iga.lab.cards import CardRun, run_card
from iga.lab.probes import History, Probe, Question, roll_out
from iga.lab.report import Choices, Report, Score
from iga.lab.study import Study, score

__all__ = [
    "Agent",
    "CardRun",
    "Choices",
    "History",
    "Probe",
    "Question",
    "Report",
    "Score",
    "Study",
    "Transition",
    "roll_out",
    "run_card",
    "score",
]
