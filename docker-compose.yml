# Set POSTGRES_PASSWORD in the environment or in .env: see docs/deployment.md.
x-nogo: &nogo
  build: .
  environment:
    NOGO_DATABASE_URL: postgresql://nogo@database/nogo
    # Outside the address, the password needs no escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    NOGO_GO_URL: ${NOGO_GO_URL:-}
    NOGO_NCBI_URL: ${NOGO_NCBI_URL:-}
    NOGO_ROOT_PATH: ${NOGO_ROOT_PATH:-}
    NOGO_CACHE_MB: ${NOGO_CACHE_MB:-}
    NUMBA_NUM_THREADS:  # passed on only if it is set, since Numba warns of an empty value
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:17
    environment:
      POSTGRES_USER: nogo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets the database up listens on a socket only.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "nogo"]
      interval: 5s
      retries: 20
    restart: unless-stopped

  # Runs once and exits. The site shows each organism as soon as it is published.
  build:
    <<: *nogo
    command: ["build", "--all"]
    healthcheck:
      disable: true  # the image's check is for the site

  site:
    <<: *nogo
    ports:
      - "127.0.0.1:8000:8000"
    restart: unless-stopped

volumes:
  data:
  database:
