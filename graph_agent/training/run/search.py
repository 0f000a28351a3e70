"""The loop, on gepa: play a batch, criticise, rewrite, and keep the rewrite if it wins.

gepa's own resume is a pickle that is saved once an iteration. Ours starts gepa afresh from the prompts that stand,
and the store answers for the episodes and calls that an unfinished iteration had already made.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from graph_agent.training.client import LLMClient, together
from graph_agent.training.config import BaseConfig
from graph_agent.training.environment import BaseEnvironment, Trajectory
from graph_agent.training.run.critic import TEAM, Critic
from graph_agent.training.run.episodes import Episodes
from graph_agent.training.run.ledger import Ledger, halting
from graph_agent.training.run.optimiser import Optimiser
from graph_agent.training.run.progress import Progress
from graph_agent.training.run.results import Iteration, blank_iteration, standing_policies
from graph_agent.training.run.tasks import Case, batch

FAILURES_SHOWN = 2
"""The rejected rewrites of an agent that the optimiser is reminded of."""
_FLOAT_DUST = 1e-9

Policies = dict[str, str]
Batch = EvaluationBatch[Trajectory, Case]
Advice = Mapping[str, Sequence[Mapping[str, Any]]]


class Search:
    """gepa's adapter, batch sampler, acceptance criterion, stopper and logger, sharing an iteration's notes."""

    def __init__(
        self,
        env: BaseEnvironment,
        config: BaseConfig,
        cases: dict[str, list[Case]],
        episodes: Episodes,
        ledger: Ledger,
        progress: Progress,
        history: list[Iteration],
        commit: Callable[[Iteration], None],
        keep_budget_for: Callable[[Policies], None],
    ) -> None:
        self._env, self._config, self._cases, self._episodes = env, config, cases, episodes
        self._ledger, self._progress, self._history = ledger, progress, history
        self._commit, self._keep_budget_for = commit, keep_budget_for
        critic = LLMClient(config.get_critic_llm(), "critic")
        self._critic = Critic(critic, config.paradigm, env.description, config.max_episode_chars)
        self._optimiser = Optimiser(LLMClient(config.get_optimizer_llm(), "optimizer"), env.description)
        self._notes: Iteration | None = None
        self._groups = self._grouped()

    def run(self) -> None:
        adapter: Any = self
        optimize(
            standing_policies(self._history),
            self._cases["train"],
            self._cases["validation"],
            adapter=adapter,
            batch_sampler=adapter,
            acceptance_criterion=adapter,
            logger=adapter,
            stop_callbacks=self._between_iterations,
            candidate_selection_strategy="current_best",
            module_selector="all",
            skip_perfect_score=False,  # a reward of 1 is not the top of every scale
            track_best_outputs=False,
        )

    def log(self, message: str) -> None:
        """gepa would print every prompt on stdout."""

    def next_minibatch_ids(self, loader: object, state: object) -> list[int]:
        config = self._config
        return batch(self._groups, len(self._history) - 1, config.trajectories_per_iteration, config.seed)

    def evaluate(self, cases: list[Case], candidate: Policies, capture_traces: bool = False) -> Batch:
        phase = cases[0].name.partition("/")[0]
        if phase != "train":
            return EvaluationBatch(cases, self._episodes.rewards(candidate, cases, phase))
        played = self._episodes.play(candidate, cases, phase)
        return EvaluationBatch(cases, [episode.reward for episode in played], played)

    def make_reflective_dataset(self, candidate: Policies, played: Batch, components: list[str]) -> Advice:
        """The verdicts on those who will be rewritten: those at fault, or if none is, those with advice."""
        assert self._notes and played.trajectories
        number = self._notes["iteration"]

        def judged(pair: tuple[Case, Trajectory]) -> Json:
            case, episode = pair
            policies = {agent: candidate[agent] for agent in self._env.agents_in(case.task)}
            with self._ledger.scope("coach", f"{number}/{case.name}"):
                verdicts = self._critic.judge(episode, policies, played.scores)
            self._progress.advance()
            return {"task": case.name, "reward": episode.reward, "agents": list(policies), "verdicts": verdicts}

        self._progress.begin("verdicts", len(played.scores))
        with halting():  # gepa would log a failure here, and go on
            pairs = list(zip(played.outputs, played.trajectories, strict=True))
            self._notes["episodes"] = together(judged, pairs, self._config.concurrency)
        self._notes["train_before"] = fmean(played.scores)
        if any(v["verdict"] == "unclear" for episode in self._notes["episodes"] for v in episode["verdicts"].values()):
            self._progress.say('A reply of the critic held no verdict, and counts as advice. Check its "max_tokens".')
        advised: dict[str, list[Json]] = {}
        for episode in self._notes["episodes"]:
            for name, verdict in episode["verdicts"].items():
                if verdict["advice"] or verdict["verdict"] == "hurt":
                    advised.setdefault(name, []).append({"reward": episode["reward"], **verdict})
        at_fault = {name: said for name, said in advised.items() if any(v["verdict"] == "hurt" for v in said)}
        return at_fault or advised

    def propose_new_texts(self, candidate: Policies, verdicts: Advice, components: list[str]) -> Policies:
        assert self._notes
        notes, at_once = self._notes, self._config.concurrency
        as_team = self._config.paradigm == "central_global"
        agents = notes["episodes"][0]["agents"] if as_team and verdicts else list(verdicts)

        def rewritten(agent: str) -> str | None:
            failed = [
                r["rewrites"][agent] for r in self._history if r["outcome"] == "rejected" and agent in r["rewrites"]
            ]
            advice = notes["advice"][TEAM if as_team else agent]
            text = self._optimiser.rewrite(agent, candidate[agent], advice, failed[-FAILURES_SHOWN:])
            self._progress.advance()
            return text

        self._progress.begin("rewrites", len(agents))
        with halting(), self._ledger.scope("coach", f"{notes['iteration']}/rewrite"):
            merged = together(lambda name: self._optimiser.merge(name, verdicts[name]), list(verdicts), at_once)
            notes["advice"] = dict(zip(verdicts, merged, strict=True))
            texts = together(rewritten, agents, at_once)
        notes["rewrites"] = {agent: text for agent, text in zip(agents, texts, strict=True) if text}
        self._keep_budget_for(candidate | notes["rewrites"])
        return notes["rewrites"]

    def should_accept(self, proposal: Any, state: object) -> bool:
        """It must do no worse on the batch that it was written from, and win on the validation tasks."""
        assert self._notes
        notes = self._notes
        notes["outcome"] = "rejected"
        notes["train_after"] = after = fmean(proposal.subsample_scores_after)
        if after < fmean(proposal.subsample_scores_before) - _FLOAT_DUST:
            return False
        rewards = self._episodes.rewards(proposal.candidate, self._cases["validation"], "validation")
        notes["rewrite_validation"] = mean = fmean(rewards)
        if mean - notes["validation"] > self._config.min_gain + _FLOAT_DUST:
            notes["outcome"], notes["validation"] = "kept", mean
        return notes["outcome"] == "kept"

    def _between_iterations(self, gepa_state: object) -> bool:
        """Whether to stop. Here rather than in a callback, whose errors gepa swallows."""
        if self._notes:
            self._notes["usage"] = asdict(self._ledger.spent)
            self._commit(self._notes)
        self._keep_budget_for(standing_policies(self._history))
        self._notes = blank_iteration(len(self._history), self._history[-1]["validation"])
        return len(self._history) > self._config.num_iterations

    def _grouped(self) -> list[list[int]]:
        checkable = {agent for case in self._cases["validation"] for agent in self._env.agents_in(case.task)}
        groups: dict[tuple[str, ...], list[int]] = {}
        for index, case in enumerate(self._cases["train"]):
            if checkable.intersection(agents := self._env.agents_in(case.task)):
                groups.setdefault(tuple(agents), []).append(index)
        if not groups:
            raise UsageError('No validation task has a training task\'s agents. Raise "num_validation_tasks".')
        return list(groups.values())
