"""Fetch files over HTTP into a cache that holds only complete, validated files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import tenacity
from filelock import FileLock

from nogo.errors import DownloadError, InputError
from nogo.progress import Progress
from nogo.version import __version__

HEADERS = {"User-Agent": f"nogo/{__version__}", "Accept-Encoding": "identity"}
MAX_ATTEMPTS = 5
INITIAL_BACKOFF_SECONDS = 1.0
MAX_BACKOFF_SECONDS = 120
Validator = Callable[[Path], object]  # raises InputError if the file is invalid


class MissingFileError(DownloadError):
    """The server responded with 403, 404 or 410."""

    def __init__(self, message: str, *, is_certain: bool = True) -> None:
        super().__init__(message)
        self.is_certain = is_certain  # a 403 may also mean that we are blocked


class TransientError(DownloadError):
    """A failure that a retry may resolve."""

    def __init__(self, message: str, retry_after: str = "") -> None:
        super().__init__(message)
        self.retry_after = int(retry_after) if retry_after.isdecimal() else 0


def _compute_backoff(state: tenacity.RetryCallState) -> float:
    retry_after = getattr(state.outcome and state.outcome.exception(), "retry_after", 0)
    backoff = INITIAL_BACKOFF_SECONDS * 2 ** (state.attempt_number - 1)
    return min(max(retry_after, backoff), MAX_BACKOFF_SECONDS)


def _build_retry_policy(attempts: int) -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(TransientError),
        stop=tenacity.stop_after_attempt(attempts),
        wait=_compute_backoff,
        reraise=True,
    )


@contextmanager
def _open_stream(url: str) -> Iterator[httpx.Response]:
    try:
        with httpx.stream(
            "GET", url, headers=HEADERS, follow_redirects=True, timeout=60
        ) as response:
            status = response.status_code
            message = f"{_redact_url(url)} answered {status}"
            if status in (403, 404, 410):  # GO's current host says 403 for a missing file
                raise MissingFileError(
                    f"{message}: the file may not exist.", is_certain=status != 403
                )
            if status in (408, 429) or status >= 500:
                retry_after = response.headers.get("Retry-After", "")
                raise TransientError(f"{message}. Try again later.", retry_after)
            if status != 200:
                raise DownloadError(f"{message}.")
            yield response
    except (httpx.UnsupportedProtocol, httpx.InvalidURL) as error:
        raise DownloadError(
            "NOGO_GO_URL and NOGO_NCBI_URL must be http:// or https:// addresses."
        ) from error
    except httpx.HTTPError as error:
        raise TransientError(
            f"Cannot download {_redact_url(url)}: {error}. Without a connection, fetch the files "
            "elsewhere and pass them with --ontology, --annotations and --names."
        ) from error


def _redact_url(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b""))


@_build_retry_policy(MAX_ATTEMPTS).wraps
def fetch_text(url: str) -> str:
    with _open_stream(url) as response:
        response.read()
        return response.text


def fetch_file(
    url: str,
    target: Path,
    validate: Validator,
    progress: Progress,
    attempts: int = MAX_ATTEMPTS,
) -> Path:
    """Download `url` to `target`, unless it exists. It appears only once `validate` accepts it."""

    @_build_retry_policy(attempts).wraps
    def download_partial(partial: Path) -> None:
        with _open_stream(url) as response, partial.open("wb") as file:
            length = int(response.headers.get("Content-Length", 0)) or None
            label = f"Downloading {target.parent.name}/{target.name}"
            with progress.track_step(label, length) as advance:
                for chunk in response.iter_bytes():
                    advance(file.write(chunk))
        try:
            validate(partial)
        except InputError as error:
            raise TransientError(str(error).replace(str(partial), _redact_url(url))) from error

    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    with FileLock(target.parent / ".lock"):  # builds of two organisms share an ontology
        try:
            if not target.exists():
                download_partial(partial)
                partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    return target
