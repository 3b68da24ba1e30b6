"""Create the site's application, and warm it up."""

import ctypes
import gc
import logging
import platform
from asyncio import CancelledError
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from threading import Thread

from anyio import to_thread
from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from nogo import settings
from nogo.errors import NogoError
from nogo.forks import terminate_with_parent
from nogo.output.lists import serialize_json
from nogo.queries.lists.custom import CustomNegativesQuery
from nogo.queries.records.term_search import TermSearchQuery
from nogo.release.catalog import select_newest_releases
from nogo.version import __version__
from nogo.web import limits, pages
from nogo.web.api import downloads, routes
from nogo.web.catalogs import SiteCatalog
from nogo.web.http import error_handlers
from nogo.web.http.middleware import NormalizeRequests, StandardHeaders
from nogo.web.http.static_files import SiteFiles, compress_plotly
from nogo.web.scheduling.queues import Job, Scheduler

DESCRIPTION = (
    "Ranked negative examples for Gene Ontology terms. No key is needed. Organisms, methods and "
    "terms match in any letter case. Without release= the newest release answers; with it the "
    "answer never changes."
)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h


def create_app(url: str | None = None, ttl_seconds: float = limits.CATALOG_TTL_SECONDS) -> FastAPI:
    return _build_app(SiteCatalog(url, ttl_seconds), after_warm_up=lambda: None)


def create_worker_app(catalog: SiteCatalog | None = None) -> FastAPI:
    """Also tune the allocator and the garbage collector, in a process that NoGO has started."""
    terminate_with_parent()
    if platform.libc_ver()[0] == "glibc":
        # Each thread would keep a heap of its own at its largest, which adds half a gigabyte.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_ARENA_MAX, 1)
        mallopt(M_MMAP_THRESHOLD, 4_000_000)
        mallopt(M_TRIM_THRESHOLD, 64_000_000)
    # Unless frozen, the libraries' objects make each full garbage collection a long pause.
    return _build_app(catalog or SiteCatalog(), after_warm_up=gc.freeze)


def warm_up(catalog: SiteCatalog) -> None:
    """Load the first organism, and compile the methods' kernels, which all organisms share."""
    compress_plotly()
    try:
        for release in select_newest_releases(catalog.list_releases())[:1]:
            TermSearchQuery("binding", limit=1).execute(release)
            for method in release.methods:
                serialize_json(CustomNegativesQuery(release.genes.ids[:1], method).execute(release))
    except NogoError as error:
        logging.getLogger("uvicorn.error").warning("%s", error)


def _build_app(catalog: SiteCatalog, after_warm_up: Callable[[], None]) -> FastAPI:
    def run_warm_up(job: Job) -> None:
        try:
            with suppress(CancelledError):
                job.run(lambda: warm_up(catalog))
        finally:
            catalog.is_warming_up = False
        after_warm_up()

    @asynccontextmanager
    async def manage_lifespan(app: FastAPI) -> AsyncIterator[None]:
        catalog.is_warming_up, job = True, Job()
        thread = Thread(target=run_warm_up, args=[job])
        thread.start()
        yield
        job.is_cancelled = True
        await to_thread.run_sync(thread.join)
        catalog.database.close()

    app = FastAPI(
        title="NoGO",
        version=__version__,
        description=DESCRIPTION,
        root_path=settings.get_root_path(),
        docs_url=None,  # FastAPI's own pages load scripts from another host
        redoc_url=None,
        lifespan=manage_lifespan,
        responses=error_handlers.ERROR_RESPONSES,
        exception_handlers=dict.fromkeys(error_handlers.ERROR_TYPES, error_handlers.handle_error),
    )
    app.state.catalog, app.state.scheduler = catalog, Scheduler()
    app.mount("/static", SiteFiles())
    # The pages come last, since their patterns would also match the other paths.
    for router in (routes.router, downloads.router, *pages.ROUTERS):
        app.include_router(router)
    app.add_middleware(StandardHeaders)
    app.add_middleware(NormalizeRequests)
    app.add_middleware(
        CORSMiddleware,
        allow_origins=["*"],
        allow_methods=["GET", "HEAD", "POST"],
        allow_headers=["*"],
        expose_headers=["Content-Disposition", "ETag", "NoGO-Release", "NoGO-Unmatched"],
    )
    return app
