"""The loop, on gepa: play a batch, criticise, rewrite, and keep the rewrite if it wins.

gepa's own resume is a pickle that is saved once an iteration. Ours starts gepa afresh from the best prompts,
and the store answers for the episodes and calls that an unfinished iteration had already made.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch

from glee_mcp.errors import UsageError
from graph_agent.training.client import LLMClient, map_in_threads
from graph_agent.training.environment import Trajectory
from graph_agent.training.run.asking import stop_run_on_error
from graph_agent.training.run.critic import TEAM, Critic
from graph_agent.training.run.optimiser import Optimiser
from graph_agent.training.run.results import EpisodeReview, Iteration, blank_iteration
from graph_agent.training.run.tasks import NamedTask, batch
from graph_agent.training.run.training_run import TrainingRun

FAILURES_SHOWN = 2
"""The rejected rewrites of an agent that the optimiser is reminded of."""
_EPSILON = 1e-9

Policies = dict[str, str]
Batch = EvaluationBatch[Trajectory, NamedTask]
Advice = Mapping[str, Sequence[Mapping[str, object]]]


class GepaAdapter:
    """gepa's adapter, batch sampler, acceptance criterion, stopper and logger, which fill in one `Iteration`."""

    def __init__(self, run: TrainingRun) -> None:
        self._run, config, description = run, run.config, run.env.description
        critic = LLMClient(config.get_critic_llm(), "critic")
        self._critic = Critic(critic, config.paradigm, description, config.max_episode_chars)
        self._optimiser = Optimiser(LLMClient(config.get_optimizer_llm(), "optimizer"), description)
        self._record: Iteration | None = None
        self._groups = self._grouped()

    def optimize(self) -> None:
        adapter: Any = self
        optimize(
            self._run.best_policies(),
            self._run.tasks["train"],
            self._run.tasks["validation"],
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
        config = self._run.config
        return batch(self._groups, len(self._run.history) - 1, config.trajectories_per_iteration, config.seed)

    def evaluate(self, tasks: list[NamedTask], candidate: Policies, capture_traces: bool = False) -> Batch:
        phase = tasks[0].name.partition("/")[0]
        if phase != "train":
            return EvaluationBatch(tasks, self._run.rewards(candidate, tasks, phase))
        played = self._run.play(candidate, tasks, phase)
        return EvaluationBatch(tasks, [episode.reward for episode in played], played)

    def make_reflective_dataset(self, candidate: Policies, played: Batch, components: list[str]) -> Advice:
        """The verdicts on those who will be rewritten: those at fault, or if none is, those with advice."""
        assert self._record and played.trajectories
        run, record = self._run, self._record

        def review(pair: tuple[NamedTask, Trajectory]) -> EpisodeReview:
            named, episode = pair
            policies = {agent: candidate[agent] for agent in run.env.agents_in(named.task)}
            with run.asker.scope("coach", f"{record['iteration']}/{named.name}"):
                verdicts = self._critic.judge(episode, policies, played.scores)
            run.progress.advance()
            return {"task": named.name, "reward": episode.reward, "agents": list(policies), "verdicts": verdicts}

        run.progress.begin("verdicts", len(played.scores))
        with stop_run_on_error():  # gepa would log a failure here, and go on
            pairs = list(zip(played.outputs, played.trajectories, strict=True))
            record["episodes"] = map_in_threads(review, pairs, run.config.concurrency)
        record["train_before"] = fmean(played.scores)
        if any(v["verdict"] == "unclear" for episode in record["episodes"] for v in episode["verdicts"].values()):
            run.progress.say("A reply of the critic held no verdict, and counts as advice.")
        if not all(episode["verdicts"] for episode in record["episodes"]):
            run.progress.say('A reply of the critic was empty, cut off or refused. Check its "max_tokens".')
        advised: dict[str, list[Mapping[str, object]]] = {}
        for episode in record["episodes"]:
            for name, verdict in episode["verdicts"].items():
                if verdict["advice"] or verdict["verdict"] == "hurt":
                    advised.setdefault(name, []).append({"reward": episode["reward"], **verdict})
        at_fault = {name: said for name, said in advised.items() if any(v["verdict"] == "hurt" for v in said)}
        return at_fault or advised

    def propose_new_texts(self, candidate: Policies, verdicts: Advice, components: list[str]) -> Policies:
        assert self._record
        record, threads = self._record, self._run.config.concurrency
        rejected = [earlier["rewrites"] for earlier in self._run.history if earlier["outcome"] == "rejected"]
        as_team = self._run.config.paradigm == "central_global"
        agents = record["episodes"][0]["agents"] if as_team and verdicts else list(verdicts)

        def rewrite(agent: str) -> str | None:
            failed = [rewrites[agent] for rewrites in rejected if agent in rewrites]
            advice = record["advice"][TEAM if as_team else agent]
            text = self._optimiser.rewrite(agent, candidate[agent], advice, failed[-FAILURES_SHOWN:])
            self._run.progress.advance()
            return text

        self._run.progress.begin("rewrites", len(agents))
        with stop_run_on_error(), self._run.asker.scope("coach", f"{record['iteration']}/rewrite"):
            merged = map_in_threads(lambda name: self._optimiser.merge(name, verdicts[name]), list(verdicts), threads)
            record["advice"] = dict(zip(verdicts, merged, strict=True))
            texts = map_in_threads(rewrite, agents, threads)
        record["rewrites"] = {agent: text for agent, text in zip(agents, texts, strict=True) if text}
        self._run.reserve_test_budget(candidate | record["rewrites"])
        return record["rewrites"]

    def should_accept(self, proposal: Any, state: object) -> bool:
        """A rewrite must do no worse on the batch that it was written from, and win on the validation tasks."""
        assert self._record
        record = self._record
        record["outcome"] = "rejected"
        record["train_after"] = after = fmean(proposal.subsample_scores_after)
        if after < fmean(proposal.subsample_scores_before) - _EPSILON:
            return False
        rewards = self._run.rewards(proposal.candidate, self._run.tasks["validation"], "validation")
        record["rewrite_validation"] = mean = fmean(rewards)
        if mean - record["validation"] > self._run.config.min_gain + _EPSILON:
            record["outcome"], record["validation"] = "kept", mean
        return record["outcome"] == "kept"

    def _between_iterations(self, gepa_state: object) -> bool:
        """Commit the last iteration, and return whether to stop. gepa would swallow a callback's errors."""
        if self._record:
            self._run.commit(self._record)
        self._run.reserve_test_budget(self._run.best_policies())
        self._record = blank_iteration(len(self._run.history), self._run.history[-1]["validation"])
        return len(self._run.history) > self._run.config.num_iterations

    def _grouped(self) -> list[list[int]]:
        """The training tasks' indices, grouped by their agents, of which a validation task must have one."""
        checkable = {agent for named in self._run.tasks["validation"] for agent in self._run.env.agents_in(named.task)}
        groups: dict[tuple[str, ...], list[int]] = {}
        for index, named in enumerate(self._run.tasks["train"]):
            if checkable.intersection(agents := self._run.env.agents_in(named.task)):
                groups.setdefault(tuple(agents), []).append(index)
        if not groups:
            raise UsageError('No validation task has a training task\'s agents. Raise "num_validation_tasks".')
        return list(groups.values())
