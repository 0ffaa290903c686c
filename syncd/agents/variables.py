"""Names the environment variables that syncd's MCP server needs from the client that starts it."""

from syncd.base.assignment import RUN_VARIABLES
from syncd.core.definitions.documents import Document
from syncd.effects.models import find_endpoint

# How a request to the judge gets out of a company's network.
NETWORK_VARIABLES = (
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
)


def list_key_variables(config: Document) -> list[str]:
    """List the variables that hold the keys of the configured models and services."""
    models = config.get("models", {}).values()
    names = [find_endpoint(model).key_env for model in models if "api" in model]
    names += [service.get("token_env") for service in config.get("services", {}).values()]
    return sorted({name for name in names if name})


def list_server_variables(config: Document) -> list[str]:
    """List the keys' variables and syncd's own. To each of them, empty is the same as unset."""
    return list(dict.fromkeys([*list_key_variables(config), *RUN_VARIABLES]))
