# Kariba on PostgreSQL and Redis. It needs two secrets in .env: see docs/hosting/setup.md.
name: kariba

x-kariba: &kariba
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgres://kariba@postgres:5432/kariba}
    # Apart from the URL, so that it may hold any character. A password in the URL wins.
    PGPASSWORD: ${POSTGRES_PASSWORD:?see docs/hosting/setup.md}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    EMAIL_URL: ${EMAIL_URL:-smtp://mail:1025}
    KARIBA_SECRET_KEY: ${KARIBA_SECRET_KEY:?see docs/hosting/setup.md}
    KARIBA_BASE_URL: ${KARIBA_BASE_URL:-http://127.0.0.1:8000}
    KARIBA_DATA_DIR: /data # whatever .env says: a container cannot see the folders of its host
  volumes:
    - data:/data
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

# Worker and beat are well while sweeps happen.
x-sweeping: &sweeping
  test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://web:8000/readyz')"]
  interval: 30s
  timeout: 10s
  start_period: 30s

services:
  # Compose takes the $word in a password for a variable, and drops it. So before anything starts,
  # this refuses a $ in .env that is neither in single quotes nor the start of ${NAME}.
  check-env:
    build: .
    user: root # .env is for its owner alone
    network_mode: none
    volumes:
      - .:/project:ro
    command:
      - sh
      - -c
      - |
        ! sed -E 's/^[[:space:]]*(export )?//; s/ *= */=/; s/^([^"]*) #.*/\1/' /project/.env |
          grep -aE "^[^#=]+=([^'].*)?[$$][^{]" | cut -d= -f1 |
          sed 's/$$/ in .env holds a $$, which Compose would cut. Put its value in single quotes./' |
          grep .

  migrate:
    <<: *kariba
    command: [kariba, migrate, --no-input]
    restart: "no"
    depends_on:
      check-env:
        condition: service_completed_successfully
      postgres:
        condition: service_healthy

  web:
    <<: *kariba
    command: [kariba, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *sweeping
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *kariba
    command: [kariba, worker]
    healthcheck: *sweeping

  beat:
    <<: *kariba
    command: [kariba, beat]
    healthcheck: *sweeping

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: kariba
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/hosting/setup.md}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped
    depends_on:
      check-env: # or the first set-up would keep a password that was cut
        condition: service_completed_successfully
    healthcheck:
      # Over TCP, because the server that runs during the first set-up has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kariba]
      interval: 5s
      start_period: 60s

  # It holds nothing that must last, so it has no volume.
  redis:
    image: redis:7
    command: [redis-server, --save, ""]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  # Catches all mail, and shows it at http://127.0.0.1:8025. Set EMAIL_URL to send real mail.
  mail:
    image: axllent/mailpit:v1.27
    ports:
      - 127.0.0.1:8025:8025
    restart: unless-stopped
    healthcheck:
      test: [CMD, /mailpit, readyz]
      interval: 30s

volumes:
  data:
  postgres:
