FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --uid 10001 --create-home nogo \
    && install --directory --owner nogo /data

USER 10001
# Numba keeps its compiled loops beside the downloads, so a new container starts quickly.
ENV NOGO_DATA_DIR=/data NUMBA_CACHE_DIR=/data/numba
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=120s CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz', timeout=10)"]
ENTRYPOINT ["nogo"]
CMD ["serve", "--host", "0.0.0.0"]
