FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/whichcat && /opt/whichcat/bin/pip install --no-cache-dir -r requirements.txt

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /data --create-home whichcat
COPY --from=build /opt/whichcat /opt/whichcat
ENV PATH=/opt/whichcat/bin:$PATH DATABASE_URL=sqlite:////data/whichcat.sqlite3 PORT=8228
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8228
HEALTHCHECK --start-period=60s CMD ["python", "-c", \
    "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/health')"]
CMD ["whichcat", "serve"]
