# Put this file and the archive from `make package` in your app's folder, and list node_modules in
# its .dockerignore.
FROM node:26-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev
COPY . .
RUN tar -xzf spindle-*-linux-x86_64.tar.gz -C /opt && mv /opt/spindle-* /opt/spindle \
    && rm spindle-*-linux-x86_64.tar.gz

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/spindle /usr/local
COPY --from=build /app /app
WORKDIR /app
ENV NODE_ENV=production PORT=3000
USER 65532:65532
EXPOSE 3000 9464
HEALTHCHECK CMD ["spindle", "-e", "fetch('http://127.0.0.1:9464/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
# The supervisor is a good first process. `docker stop` waits ten seconds, so the drain gets eight.
CMD ["spindle", "serve", "server.js", "--name=app", "--admin=0.0.0.0:9464", "--kill-timeout=8000"]
