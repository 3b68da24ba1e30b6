"""`nogo serve`."""

import os
from typing import Any

import click

from nogo import settings
from nogo.cli import common

UVICORN_OPTIONS: dict[str, Any] = {
    "server_header": False,
    "timeout_graceful_shutdown": 5,
    "ws": "none",
}
bind_options = common.combine_decorators(
    click.option("--host", default="127.0.0.1", show_default=True),
    click.option("--port", type=common.IntegerRange(0, 65535), default=8000, show_default=True),
)


@click.command(cls=common.Command)
@bind_options
@click.option("--workers", type=common.IntegerRange(1), default=1, show_default=True)
@click.option("--root-path", metavar="/PREFIX", help="The path under which a proxy shows the site.")
@click.option("--access-log", is_flag=True, help="Log every request.")
def serve(host: str, port: int, workers: int, root_path: str | None, access_log: bool) -> None:
    """Serve the site and the API."""
    import uvicorn

    settings.get_cache_bytes()  # validate NOGO_CACHE_MB here, or each worker prints a traceback
    common.print_notes([f"Serving {common.open_database()}"])
    if root_path is not None:
        os.environ["NOGO_ROOT_PATH"] = root_path  # for the workers
    uvicorn.run(
        "nogo.web.app:create_worker_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        access_log=access_log,
        **UVICORN_OPTIONS,
    )
