# Temporal on PostgreSQL, its Web UI, and workers. Copy env.example to .env, fill it in, then: docker compose up -d
# Temporal has no authentication here, so its ports are published on loopback only.
name: nightshift

x-admin-tools: &admin-tools temporalio/admin-tools:1.31.0
x-password: &password ${POSTGRES_PASSWORD:?Set it in .env, to the output of openssl rand -hex 24}

services:
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *password
    networks: [database]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 2s
      retries: 60

  schema:
    image: *admin-tools
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    entrypoint: [sh, -euc]
    command:
      - |
        sql() { temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db "$$@"; }
        migrate() {
          sql "$$1" create
          sql "$$1" setup-schema -v 0.0
          sql "$$1" update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    configs: [{ source: dynamic, target: /etc/temporal/dynamic.yaml }]
    networks: [database, default]
    ports: [127.0.0.1:7233:7233]
    healthcheck:
      test: [CMD, nc, -z, localhost, "7233"]
      interval: 2s
      retries: 60

  namespace:
    image: *admin-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -euc]
    command:
      - |
        for try in $$(seq 30); do
          temporal operator namespace describe --namespace default && exit
          temporal operator namespace create --namespace default --retention 2160h || sleep 2
        done
        exit 1

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # It is served over plain HTTP.
      TEMPORAL_CSRF_COOKIE_INSECURE: "true"
    ports: [127.0.0.1:8233:8080]

  worker:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    deploy:
      replicas: ${WORKERS:-2}
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      REPO_URL: ${REPO_URL:?Set it in .env, to the origin of your repository}
      NIGHTSHIFT_USER: ${NIGHTSHIFT_USER:?Set it in .env, to your user name}
      NIGHTSHIFT_KEY: ${NIGHTSHIFT_KEY:?Set it in .env, to the output of nightshift service key}
      GIT_USER_NAME:
      GIT_USER_EMAIL:
      GH_TOKEN:
      CLAUDE_CODE_OAUTH_TOKEN:
      ANTHROPIC_API_KEY:
      CODEX_API_KEY:
    # The sandbox makes a user namespace and mounts its own /proc, which Docker's default profiles forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, no-new-privileges=true]
    cap_drop: [ALL]

networks:
  database: { internal: true }

volumes:
  postgres:

configs:
  dynamic:
    content: |
      history.timerProcessorMaxTimeShift: [{ value: 10ms }]
      frontend.enableServerVersionCheck: [{ value: false }]
