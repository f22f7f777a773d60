FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 KARIBA_DATA_DIR=/data
RUN useradd --uid 10001 kariba && install -d -o kariba -m 700 /data

COPY requirements.txt /src/
RUN pip install --no-deps -r /src/requirements.txt
COPY . /src
RUN pip install --no-deps /src

USER kariba
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["kariba", "serve", "--host", "0.0.0.0"]
