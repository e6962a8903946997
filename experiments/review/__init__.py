"""Which of a bot's decisions cost it most. The manual's page is docs/review.md."""

from experiments.review.output import print_review
from experiments.review.results import Review
from experiments.review.run import review

__all__ = ["Review", "print_review", "review"]
