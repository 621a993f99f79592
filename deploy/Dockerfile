# No Docker engine has built this file yet. From the project's root:
#   docker build -f deploy/Dockerfile -t lochan .
FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . .
# This runs the build too. The second install leaves only what the lock file names for production.
RUN npm ci && npm ci --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
COPY --from=build /src/package.json /src/LICENSE /opt/lochan/
COPY --from=build /src/bin /opt/lochan/bin
COPY --from=build /src/dist /opt/lochan/dist
COPY --from=build /src/node_modules /opt/lochan/node_modules
RUN ln -s /opt/lochan/bin/lochan.cjs /usr/local/bin/lochan && install -d -o node -g node /data
USER node
WORKDIR /data
VOLUME /data
ENV LOCHAN_HOME=/data/home
EXPOSE 8181
ENTRYPOINT ["lochan"]
CMD ["serve", "--host", "0.0.0.0"]
