"""What the user has set, and the intervals that follow from it."""

from glee_mcp.settings.addresses import ARENA_KEY_PREFIX as ARENA_KEY_PREFIX
from glee_mcp.settings.addresses import LIVE_URL as LIVE_URL
from glee_mcp.settings.addresses import PERSON_KEY_PREFIX as PERSON_KEY_PREFIX
from glee_mcp.settings.addresses import is_live as is_live
from glee_mcp.settings.addresses import is_loopback as is_loopback
from glee_mcp.settings.addresses import proxy_for as proxy_for
from glee_mcp.settings.addresses import refuse_arena_key_at_live as refuse_arena_key_at_live
from glee_mcp.settings.loading import LIVE_RATE_LIMIT as LIVE_RATE_LIMIT
from glee_mcp.settings.loading import LIVE_TURN_SECONDS as LIVE_TURN_SECONDS
from glee_mcp.settings.loading import MAX_NAME_LENGTH as MAX_NAME_LENGTH
from glee_mcp.settings.loading import PERSON_TURNS as PERSON_TURNS
from glee_mcp.settings.loading import RateLimit as RateLimit
from glee_mcp.settings.loading import Settings as Settings
from glee_mcp.settings.loading import Sources as Sources
from glee_mcp.settings.loading import load_settings as load_settings
from glee_mcp.settings.loading import parse_key as parse_key
from glee_mcp.settings.loading import parse_name as parse_name
from glee_mcp.settings.loading import parse_rate_limit as parse_rate_limit
from glee_mcp.settings.loading import parse_seconds as parse_seconds
from glee_mcp.settings.loading import parse_setting as parse_setting
from glee_mcp.settings.loading import parse_url as parse_url
from glee_mcp.settings.timing import ArenaLimits as ArenaLimits
from glee_mcp.settings.timing import RetryPolicy as RetryPolicy
from glee_mcp.settings.timing import Timing as Timing
from glee_mcp.settings.timing import now as now
