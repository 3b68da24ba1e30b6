"""The limits of one worker. docs/deployment.md states them."""

from nogo.limits import InputLimits

INPUT_LIMITS = InputLimits(max_terms=5000, max_rows=1_000_000, max_cells=20_000_000)
MAX_BODY_BYTES = 5_000_000
MAX_FORM_FIELDS = 300_000  # a client may send each name of a gene list as a field
MAX_POSTS = 32  # from the first byte of the body to the response
MAX_HEAVY_REQUESTS = 32  # running or queued
MAX_DOWNLOADS = 16
# A query that is estimated to cost more is heavy. Writing 2,000 rows takes about one plain request.
MAX_QUICK_COST = 2000
CLIENT_TIMEOUT_SECONDS = 60
QUERY_TIMEOUT_SECONDS = 5
# How stale the list of releases may be. It must stay well under `writing.GRACE_SECONDS`.
CATALOG_TTL_SECONDS = 0.2
# How long a request may wait for a thread, behind a stalled database or other heavy requests.
QUICK_WAIT_SECONDS, HEAVY_WAIT_SECONDS = 5, 30
# With the other queues' threads and the warm-up's, these must fit the database's connection pool.
QUICK_THREAD_COUNT = 6
