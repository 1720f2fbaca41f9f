# Two instances that share a database. Either takes over the other's work.
#
# Put your config beside this file as factory.yaml, and the variables below in
# .env, then run: docker compose -f configs/compose.yaml up --build

name: factory

x-instance: &instance
  build:
    context: ..
    dockerfile: Containerfile
  restart: unless-stopped
  stop_grace_period: 1m
  cap_drop: [ALL]
  depends_on:
    database:
      condition: service_healthy
  configs:
    - source: factory
      target: /etc/factory/factory.yaml
  environment:
    GITHUB_TOKEN: ${GITHUB_TOKEN:?set it in configs/.env}
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    CLAUDE_CODE_OAUTH_TOKEN: ${CLAUDE_CODE_OAUTH_TOKEN:-}
    DISCORD_WEBHOOK_URL: ${DISCORD_WEBHOOK_URL:-}
    SLACK_WEBHOOK_URL: ${SLACK_WEBHOOK_URL:-}
    FACTORY_EVENTS_URL: ${FACTORY_EVENTS_URL:-}
    FACTORY_EVENTS_SECRET: ${FACTORY_EVENTS_SECRET:-}
    FACTORY_API_TOKEN: ${FACTORY_API_TOKEN:?set it in configs/.env, to the output of openssl rand -hex 24}
    FACTORY_DATABASE_URL: postgres://factory:${DATABASE_PASSWORD:?set it in configs/.env, to the output of openssl rand -hex 24}@database/factory

services:
  one:
    <<: *instance
    ports: ["127.0.0.1:8420:8420"]
    volumes: ["one:/var/lib/factory"]

  two:
    <<: *instance
    ports: ["127.0.0.1:8421:8420"]
    volumes: ["two:/var/lib/factory"]

  database:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: factory
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      # Over TCP, which the server offers only once it has been set up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, factory]
      interval: 2s
      retries: 30
    volumes: ["database:/var/lib/postgresql/data"]

configs:
  factory:
    file: ./factory.yaml

volumes:
  one:
  two:
  database:
