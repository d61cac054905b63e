# From the checkout's root: docker build -f deploy/Dockerfile -t pagedex .
FROM python:3.11-slim-bookworm AS build
ARG EXTRAS=s3,sftp,smb,ldap
COPY pyproject.toml README.md /src/
COPY connector /src/connector
COPY mappings /src/mappings
RUN python -m venv /opt/pagedex && /opt/pagedex/bin/pip install --no-cache-dir "/src[$EXTRAS]"

FROM python:3.11-slim-bookworm
# More Debian packages, such as "libreoffice-writer tesseract-ocr-deu".
ARG PACKAGES=
RUN apt-get update \
    && apt-get install -y --no-install-recommends libmagic1 tesseract-ocr tini \
        libarchive13 libvisio-tools libwpd-tools $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home pagedex \
    && install -d -o pagedex -m 0700 /data
COPY --from=build /opt/pagedex /opt/pagedex
ENV PATH=/opt/pagedex/bin:$PATH PAGEDEX_DATA=/data PAGEDEX_LISTEN=0.0.0.0:8480
USER pagedex
VOLUME /data
EXPOSE 8480
HEALTHCHECK CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8480); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
# tini reaps the programs that a killed worker leaves.
ENTRYPOINT ["tini", "--", "pagedex"]
CMD ["run", "/documents"]
