"""A LangChain model that keeps its own bill in a file, and policies that call it."""

import asyncio
import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from graph_agent import LangChainNegotiationAgent

TOKENS = 100
BILL = Path("bill")
"""A folder with a file for each call, since Windows does not append atomically."""


def bill():
    return len(list(BILL.glob("*")))


def haggle(round_or_prompt):
    """Mostly rejects, so that some games are long."""
    luck = random.Random(round_or_prompt)
    return {"decision": "accept" if luck.random() < 0.1 else "reject", "alice_gain": f"{luck.choice([5, 15, 85, 95])}%"}


class BilledModel(BaseChatModel):
    model: str = "gpt-4o-mini"

    @property
    def _llm_type(self):
        return "billed"

    def _generate(self, messages, stop=None, run_manager=None, **options):
        BILL.mkdir(exist_ok=True)
        (BILL / os.urandom(8).hex()).touch()
        time.sleep(0.002)
        usage = {"input_tokens": TOKENS - 10, "output_tokens": 10, "total_tokens": TOKENS}
        message = AIMessage(json.dumps(haggle(messages[-1].text)), usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])


model = BilledModel()


def player(name="llm"):
    """It costs a cent a call."""
    return LangChainNegotiationAgent(name, runnable=model, input_price=100, output_price=100)


def _move(game):
    return haggle(game["game_id"] + str(game["game_state"]["round"]))


def careless(game):
    with suppress(Exception):
        model.invoke("Advise me.")
    return _move(game)


def reckless(game):
    try:
        model.invoke("Advise me.")
    except BaseException:
        return "no move"
    return _move(game)


def threaded(game):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(model.invoke, "Advise me.").exception()
    return _move(game)


async def twice(game):
    await asyncio.gather(model.ainvoke("Advise me."), asyncio.sleep(0))
    async for _ in model.astream("Once more."):
        pass
    return _move(game)


async def advised(game):
    """Plays what the model says, so a wrong reply from the store would change its games."""
    asked = f"{game['game_id']} {game['game_state']['round']}"
    _, second = await asyncio.gather(model.ainvoke("Advise me."), model.ainvoke(asked), return_exceptions=True)
    return json.loads(second.text)  # both have ended, so a refusal leaves no call in flight


_inner = player()


def wrapped(game):
    return _inner(game)
