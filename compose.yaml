# A team server. docs/guides/production.md says what to put in .env and in front of it.
name: cotejo

x-cotejo: &cotejo
  build: .
  init: true
  restart: unless-stopped
  # Also for the keys of model servers.
  env_file: .env
  environment:
    COTEJO_DATABASE_URL: postgresql://cotejo@database/cotejo
    # Apart from the URL, where some of its characters would have to be encoded.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    COTEJO_REDIS_URL: redis://redis:6379/0
    # The port is published on loopback only, so whatever reaches it is the host's proxy.
    COTEJO_PROXY: "*"
  volumes:
    - home:/data
  depends_on:
    database:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *cotejo
    command: [serve, --host, 0.0.0.0, --processes, "4"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:8000/ready/", timeout=9)
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *cotejo
    command: [worker]
    deploy:
      replicas: 2

  database:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: cotejo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cotejo]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only hints that a job is waiting, and those are sent again.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
  home:
