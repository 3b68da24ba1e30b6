"""`nogo demo`, whose first run serves a preview while another process builds."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import PIPE, Popen
from threading import Thread

import click

from nogo import settings
from nogo.cli import common
from nogo.cli.serve import UVICORN_OPTIONS, bind_options, serve
from nogo.errors import NogoError
from nogo.forks import terminate_with_parent

PREVIEW_MESSAGE = """
You can open {url} now. It shows a preview until the build below has finished.
"""
READY_MESSAGE = """
The demo is ready. Try these, and press Ctrl+C to stop.
  Genes that do not bind RNA    {url}/human/GO:0003723
  Negatives for your own genes  {url}/human/custom
  Labels for a model            {url}/human/labels
  From a script                 curl '{url}/api/human/GO:0003723/default?n=5'
"""


@click.command(cls=common.Command)
@bind_options
@click.pass_context
def demo(context: click.Context, host: str, port: int) -> None:
    """Serve the bundled human and worm releases, and build them if they are absent."""
    from nogo.build.demo import build_demo_releases, list_unbuilt_organisms
    from nogo.release.catalog import Catalog

    settings.get_cache_bytes()  # validate NOGO_CACHE_MB before any work
    database = common.open_database(no_timeout=True)
    organisms = list_unbuilt_organisms(database)
    if not Catalog(database).list_releases():
        common.print_notes(["Preparing a preview, which takes some seconds."])
        # A temporary database, so that no command or script mistakes the preview for a release.
        with common.exit_on_sigterm(), _create_temporary_directory() as directory:
            _serve_while_building(f"sqlite:///{directory}/preview.sqlite", organisms, host, port)
        return
    build_demo_releases(database, organisms)  # no preview, which would shadow existing releases
    database.close()
    common.print_notes([READY_MESSAGE.format(url=f"http://{host}:{port}")])
    context.invoke(serve, host=host, port=port)


@contextmanager
def _create_temporary_directory() -> Iterator[str]:
    """A shell deletes the directory when its stdin closes, even if this process gets SIGKILL."""
    directory = tempfile.mkdtemp(prefix="nogo-")
    cleanup_command = ["sh", "-c", 'read line; rm -rf "$0"', directory]
    with Popen(cleanup_command, stdin=PIPE, start_new_session=True):
        yield directory


def _serve_while_building(preview_url: str, organisms: list[str], host: str, port: int) -> None:
    from multiprocessing import get_context

    import uvicorn

    from nogo.build.demo import build_preview
    from nogo.release.catalog import Catalog
    from nogo.store.database import Database
    from nogo.web.app import create_worker_app
    from nogo.web.catalogs import PreviewCatalog

    preview_database = Database(preview_url)
    build_preview(preview_database, organisms[0])
    catalog = PreviewCatalog(Catalog(preview_database).find_release(organisms[0]))
    app, url = create_worker_app(catalog), f"http://{host}:{port}"
    config = uvicorn.Config(app, host, port, log_level="warning", **UVICORN_OPTIONS)
    server, socket = uvicorn.Server(config), config.bind_socket()
    builder = get_context("spawn").Process(target=_run_builder, args=[organisms], daemon=True)

    def wait_for_builder() -> None:
        builder.join()
        if builder.exitcode:
            server.should_exit = True
        else:
            catalog.is_building = False
            common.print_notes([READY_MESSAGE.format(url=url)])

    common.print_notes([PREVIEW_MESSAGE.format(url=url)])
    builder.start()  # as a daemon, it is terminated when this process exits
    Thread(target=wait_for_builder, daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run([socket])
    if builder.exitcode:
        raise click.ClickException("The build did not finish. Run `nogo demo` to try again.")


def _run_builder(organisms: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server handles Ctrl+C, and terminates this
    terminate_with_parent()
    os.nice(10)  # give the server priority

    from nogo.build.demo import build_demo_releases
    from nogo.store.database import Database

    try:
        with common.exit_on_sigterm():  # or a progress bar would leave the cursor hidden
            build_demo_releases(Database(timeout_seconds=None), organisms)
    except (NogoError, OSError) as error:
        sys.exit(f"Error: {error}")
