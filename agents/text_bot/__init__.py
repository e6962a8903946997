"""A language model as a player."""

from agents.text_bot.bot import Answer, NoChoiceError, TextBot, TextPlayer
from agents.text_bot.calls import ServiceError

__all__ = ["Answer", "NoChoiceError", "ServiceError", "TextBot", "TextPlayer"]
