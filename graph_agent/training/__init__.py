"""Training language policies: a policy is a system prompt, and a critic turns episodes into advice for rewriting it.

It imports without the extra `train`; a part that needs the extra names its install command.
"""

from graph_agent.training.client import LLMClient
from graph_agent.training.config import BaseConfig, LLMConfig
from graph_agent.training.config_file import load_config
from graph_agent.training.conformance import check_env
from graph_agent.training.environment import BaseEnvironment, Trajectory
from graph_agent.training.environments.glee import GleeConfig
from graph_agent.training.environments.language.environment import LanguageTaskConfig
from graph_agent.training.environments.overcooked.environment import OvercookedConfig
from graph_agent.training.environments.pistonball import PistonballConfig
from graph_agent.training.registry import list_envs, make_env, register_env
from graph_agent.training.run.results import TrainingResult
from graph_agent.training.run.trainer import Trainer, train

__all__ = [
    "BaseConfig",
    "BaseEnvironment",
    "GleeConfig",
    "LLMClient",
    "LLMConfig",
    "LanguageTaskConfig",
    "OvercookedConfig",
    "PistonballConfig",
    "Trainer",
    "TrainingResult",
    "Trajectory",
    "check_env",
    "list_envs",
    "load_config",
    "make_env",
    "register_env",
    "train",
]
