FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/cotejo UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
# To read scans and photos: --build-arg EXTRAS="--extra postgres --extra ocr"
ARG EXTRAS="--extra postgres"
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project $EXTRAS
COPY README.md ./
COPY annotate annotate
COPY extraction extraction
COPY static static
COPY templates templates
RUN uv sync --frozen --no-dev --no-editable $EXTRAS

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home cotejo && install -d -o cotejo -g cotejo -m 700 /data
COPY --from=build /opt/cotejo /opt/cotejo
ENV PATH=/opt/cotejo/bin:$PATH COTEJO_HOME=/data COTEJO_LOG_FORMAT=json PYTHONUNBUFFERED=1
USER cotejo
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["cotejo"]
CMD ["serve", "--host", "0.0.0.0"]
