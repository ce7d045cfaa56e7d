# A worker that takes tasks of your nights. From the repository's root: docker build -f deploy/Dockerfile .
ARG NODE_IMAGE=node:22-bookworm-slim

FROM ${NODE_IMAGE} AS package
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp

FROM ${NODE_IMAGE}
ARG AGENTS="@anthropic-ai/claude-code @openai/codex"
# Add here whatever your project's setup and checks need.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client procps socat tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=package /tmp/nightshift-*.tgz /tmp/
RUN npm install --global /tmp/nightshift-*.tgz ${AGENTS} \
  && npm cache clean --force \
  && rm /tmp/nightshift-*.tgz
COPY --chmod=755 deploy/start-worker.sh /usr/local/bin/start-worker

USER node
WORKDIR /home/node
VOLUME /home/node
# Jobs are detached, so something has to reap them.
ENTRYPOINT ["tini", "--", "start-worker"]
