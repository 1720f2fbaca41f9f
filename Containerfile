# factory with git, Claude Code and PostgreSQL. See docs/deployment.md.
ARG GO_IMAGE=docker.io/library/golang:1.26-trixie
ARG NODE_IMAGE=docker.io/library/node:22-trixie-slim
ARG BASE_IMAGE=docker.io/library/debian:trixie-slim

FROM ${GO_IMAGE} AS factory
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags "-s -w" -o /factory ./cmd/factory

# The version that the tests run. It is one native file, so Node.js stays behind.
FROM ${NODE_IMAGE} AS claude
WORKDIR /src
COPY tools/package.json pinned.json
RUN package=@anthropic-ai/claude-code \
    && npm install --no-audit --no-fund "$package@$(node -p "require('./pinned.json').dependencies['$package']")" \
    && cp -L node_modules/.bin/claude /claude

# Codex takes 400 MB, so it comes only with --build-arg CODEX=yes. Its native program needs no Node.js either.
FROM ${NODE_IMAGE} AS codex
ARG CODEX=no
WORKDIR /src
COPY tools/package.json pinned.json
RUN mkdir -p /out/bin /out/lib && package=@openai/codex && if [ "$CODEX" = yes ]; then \
        npm install --no-audit --no-fund "$package@$(node -p "require('./pinned.json').devDependencies['$package']")" \
        && mv node_modules/@openai/codex-*/vendor/* /out/lib/codex && ln -s ../lib/codex/bin/codex /out/bin/codex; \
    fi

FROM ${BASE_IMAGE}
# Without the setting, Debian would make a database cluster of its own.
RUN mkdir -p /etc/postgresql-common/createcluster.d \
    && echo "create_main_cluster = false" >/etc/postgresql-common/createcluster.d/factory.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates curl git openssh-client postgresql tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home factory \
    && install -d -m 700 -o factory -g factory /var/lib/factory \
    && install -d /etc/factory \
    && echo 'console: {listen: "0.0.0.0:8420"}' >/etc/factory/factory.yaml
COPY --from=claude /claude /usr/local/bin/claude
COPY --from=codex /out /usr/local
COPY --from=factory /factory /usr/local/bin/factory

USER factory
WORKDIR /home/factory
RUN claude --version
ENV FACTORY_CONFIG=/etc/factory/factory.yaml FACTORY_STATE_DIR=/var/lib/factory
VOLUME /var/lib/factory
EXPOSE 8420
HEALTHCHECK --start-period=1m CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:8420/readyz"]
ENTRYPOINT ["tini", "--", "factory"]
# The flag keeps the Console reachable under a config that is mounted over the one above.
CMD ["serve", "--listen", "0.0.0.0:8420"]
